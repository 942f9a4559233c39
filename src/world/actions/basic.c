// Actions that need no body: waiting, results, the blackboard, the log, and tasks for a client.
#include <string.h>

#include "world/actions/actions.h"
#include "world/state/variables.h"

enum { WAIT_SECONDS, WAIT_DEVIATION };
static const Field wait_fields[] = {
    {"seconds", "How long to wait.", TAKES_AMOUNT, .required = true},
    {"deviation", "Up to this many seconds more or less, uniformly.", TAKES_AMOUNT},
    {0},
};

static Status wait_tick(Actor *actor, const Action *action, void *state)
{
    (void)action;
    const Tick *until = state;
    return actor->mind.now >= *until ? STATUS_SUCCESS : rest_until(actor, *until);
}

static Status wait_start(Actor *actor, const Action *action, void *state)
{
    double seconds = number_in(actor, action, WAIT_SECONDS);
    double deviation = number_in(actor, action, WAIT_DEVIATION);
    if (isnan(seconds))
        return fail_because(actor, "seconds is unset");
    if (deviation > 0)
        seconds += random_between(actor->mind.scope.random, -deviation, deviation);
    *(Tick *)state = actor->mind.now + ticks_of(seconds, actor->mind.tick_rate);
    return wait_tick(actor, action, state);
}

const ActionType action_wait = {
    .name = "wait",
    .help = "Succeeds after a time.",
    FIELDS(wait_fields),
    .state_size = sizeof(Tick),
    .never_fails = true,
    .start = wait_start,
    .tick = wait_tick,
};

static Status idle(Actor *actor, const Action *action, void *state)
{
    (void)action, (void)state;
    return rest_until(actor, TICK_NEVER);
}

const ActionType action_idle = {
    .name = "idle",
    .help = "Runs until it is aborted.",
    .never_succeeds = true,
    .never_fails = true,
    .start = idle,
    .tick = idle,
};

static Status succeed(Actor *actor, const Action *action, void *state)
{
    (void)actor, (void)action, (void)state;
    return STATUS_SUCCESS;
}

const ActionType action_succeed = {
    .name = "succeed",
    .help = "Succeeds at once.",
    .never_fails = true,
    .start = succeed,
};

static Status fail(Actor *actor, const Action *action, void *state)
{
    (void)actor, (void)action, (void)state;
    return STATUS_FAILURE;
}

const ActionType action_fail = {
    .name = "fail",
    .asks = true,
    .help = "Fails at once.",
    .never_succeeds = true,
    .start = fail,
};

static const Field check_fields[] = {
    {"if", "The condition.", TAKES_TEST(TYPES_BOOL), .required = true},
    {0},
};

static Status check(Actor *actor, const Action *action, void *state)
{
    (void)state;
    const Expr *condition = action->arguments[0].expr;
    return expr_holds(condition, &actor->mind.scope) ? STATUS_SUCCESS
                                                     : fail_because(actor, condition->source);
}

const ActionType action_check = {
    .name = "check",
    .asks = true,
    .help = "Succeeds at once if a condition holds, and otherwise fails.",
    FIELDS(check_fields),
    .start = check,
};

enum { SET_KEY, SET_TO };
static const Field set_fields[] = {
    {"key", "One of the agent's keys or stats, or hp or mp.", TAKES_VARIABLE, .required = true},
    {"to", "The new value.", TAKES_ASSIGNED, .required = true},
    {0},
};

static Status set(Actor *actor, const Action *action, void *state)
{
    (void)state;
    const Variable *key = action->arguments[SET_KEY].variable;
    const Expr *to = action->arguments[SET_TO].expr;
    if (!is_plain_key(key)) {
        Value value = expr_value(to, &actor->mind.scope);
        variable_set(actor->lane, actor->slot, key, value, action->label);
        return STATUS_SUCCESS;
    }
    double value = expr_scalar(to, &actor->mind.scope);
    if (value != actor->mind.scope.cells[key->cell])
        write_plain_key(actor, &(KeyWrite){to, key->cell, NULL, key, action->label}, value);
    return STATUS_SUCCESS;
}

static KeyWrite set_as_key_write(const Action *action)
{
    const Variable *key = action->arguments[SET_KEY].variable;
    if (!is_plain_key(key))
        return (KeyWrite){0};
    return (KeyWrite){action->arguments[SET_TO].expr, key->cell, write_plain_key, key,
                      action->label};
}

const ActionType action_set = {
    .name = "set",
    .help = "Sets a key, a stat, hp or mp of the agent itself.",
    FIELDS(set_fields),
    .never_fails = true,
    .start = set,
    .as_key_write = set_as_key_write,
};

static const Field clear_fields[] = {
    {"key", "One of the agent's keys.", TAKES_KEY(TYPES_ANY), .required = true},
    {0},
};

static Status clear(Actor *actor, const Action *action, void *state)
{
    (void)state;
    actor_write(actor, action->arguments[0].variable, (Value){.point = UNSET_POINT}, action->label);
    return STATUS_SUCCESS;
}

const ActionType action_clear = {
    .name = "clear",
    .help = "Unsets a key.",
    FIELDS(clear_fields),
    .never_fails = true,
    .start = clear,
};

static const Field log_fields[] = {
    {"text", "What to record: text such as 'hello', or any other value.", TAKES_VALUE(TYPES_ANY),
     .required = true},
    {0},
};

static Event event_with_value(Actor *actor, EventKind kind, const Expr *expr)
{
    Event event = event_with(kind, NO_SLOT);
    if (expr) {
        event.type = expr->type;
        event.value = expr_value(expr, &actor->mind.scope);
    }
    return event;
}

static Status write_log(Actor *actor, const Action *action, void *state)
{
    (void)state;
    // It is evaluated even if nobody listens, since it may draw from the agent's stream.
    Event event = event_with_value(actor, EVENT_LOG, action->arguments[0].expr);
    if (actor->world->options.diagnostics)
        lane_event(actor->lane, actor->slot, event);
    return STATUS_SUCCESS;
}

const ActionType action_log = {
    .name = "log",
    .help = "Records a `log` event.",
    FIELDS(log_fields),
    .never_fails = true,
    .start = write_log,
};

enum { REMOTE_TASK, REMOTE_ARGUMENT };
static const Field remote_fields[] = {
    {"task", "The name that the client knows the task by.", TAKES_LABEL, .required = true},
    {"argument", "A value for the client.", TAKES_VALUE(TYPES_ANY)},
    {0},
};

static const char *task_name(const Actor *actor, const Action *action)
{
    const char *name = world_text(actor->world, action->arguments[REMOTE_TASK].text);
    return name ? lane_keep(actor->lane, name, strlen(name) + 1) : NULL;
}

static Status remote_tick(Actor *actor, const Action *action, void *state)
{
    (void)action;
    Status result = *(const Status *)state;
    if (result == STATUS_FAILURE)
        return fail_because(actor, "the client reported failure");
    return result == STATUS_RUNNING ? rest_until(actor, TICK_NEVER) : STATUS_SUCCESS;
}

static Status remote_start(Actor *actor, const Action *action, void *state)
{
    Event event = event_with_value(actor, EVENT_TASK, action->arguments[REMOTE_ARGUMENT].expr);
    event.text = task_name(actor, action);
    lane_event(actor->lane, actor->slot, event);
    return remote_tick(actor, action, state);
}

static void remote_abort(Actor *actor, const Action *action, void *state)
{
    (void)state;
    Event event = event_with(EVENT_TASK_ABORTED, NO_SLOT);
    event.text = task_name(actor, action);
    lane_event(actor->lane, actor->slot, event);
}

const ActionType action_remote = {
    .name = "remote",
    .help = "Records a `task` event, and runs until a client's `finish_task` command ends it.",
    FIELDS(remote_fields),
    .state_size = sizeof(Status),
    .start = remote_start,
    .tick = remote_tick,
    .abort = remote_abort,
};

typedef struct {
    TextId task;
    Status *result;
} TaskSearch;

static void match_task(const Node *leaf, void *state, void *data)
{
    TaskSearch *search = data;
    if (!search->result && leaf->action.type == &action_remote &&
        leaf->action.arguments[REMOTE_TASK].text == search->task &&
        *(Status *)state == STATUS_RUNNING)
        search->result = state;
}

Status *find_task(const World *world, Slot slot, TextId task)
{
    const Agent *agent = agent_in(world, slot);
    TaskSearch search = {task};
    const Brain *brain = type_in(world, slot)->brain;
    if (agent->act_row != NO_ROW)
        brain_each_leaf(agent_act(world, agent), agent_act_memory(world, agent), match_task,
                        &search);
    if (brain)
        brain_each_leaf(brain, agent_brain_memory(world, agent), match_task, &search);
    return search.result;
}
