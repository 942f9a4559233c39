// The methods that step a world by request, command it, and stop it.
#include <string.h>

#include "server/methods/methods.h"
#include "server/rpc/client.h"
#include "server/worlds/observation.h"
#include "server/worlds/session.h"
#include "json/write.h"

typedef struct {
    Tick first_tick;
    StepGoal goal;
    Observation observation;
    bool observes;
} StepRequest;

static Next reply_to_step(Call *call)
{
    const StepRequest *request = call->state;
    const Buffer *stopped = &request->goal.stopped;
    Buffer *out = &call->result;
    json_open(out, '{');
    session_write_state(call->session, out);
    json_key(out, "stopped");
    json_raw(out, stopped->length > 0 ? stopped->bytes : "null");
    json_key(out, "observation");
    if (request->observes && !call->session->episode.set_back)
        observation_write(&request->observation, call->session->episode.run.world, out);
    else
        json_null(out);
    json_close(out, '}');
    return CALL_ENDS;
}

static Next step_slice(Call *call)
{
    StepRequest *request = call->state;
    if (!call_advance(call, &request->goal)) {
        Tick tick = call->session->episode.tick, ran = tick - request->first_tick;
        error_append(&call->fault.error, " (%u tick%s ran, and the world stands at tick %u)", ran,
                     ran == 1 ? "" : "s", tick);
        return CALL_ENDS;
    }
    if (goal_is_over(&request->goal, call->session))
        return reply_to_step(call);
    return (Next){step_slice, NEEDS_WORLD | NEEDS_WORKER | AFTER_OTHERS};
}

static bool read_goal(const Call *call, Tick *goal, Error *error)
{
    const Episode *episode = &call->session->episode;
    const JsonValue *ticks = call_param(call, "ticks");
    Tick now = world_tick(episode->run.world);
    Tick wanted = call_param(call, "until") ? episode->run.scenario->duration : 1;
    *goal = now + (ticks ? (Tick)ticks->valuedouble : wanted);
    if (*goal > MAX_TICKS && now < MAX_TICKS)
        *goal = MAX_TICKS;
    return *goal <= MAX_TICKS || error_set(error, ERROR_INPUT, "a run ends at tick %u", MAX_TICKS);
}

static const Field observe_fields[] = {OBSERVATION_FIELDS, {0}};

static bool read_step(Call *call, StepRequest *request, Error *error)
{
    const Episode *episode = &call->session->episode;
    const JsonValue *observe = call_param(call, "observe");
    const JsonValue *until = call_param(call, "until");
    request->goal.until.arena.meter = &call->loan.meter;
    request->first_tick = episode->tick;
    request->observes = json_is(observe, JSON_OBJECT) || call_flag(call, "observe");
    return read_goal(call, &request->goal.tick, error) &&
           fields_check(observe_fields, observe, error) &&
           observation_read(&request->observation, observe, &episode->run.scenario->model, error) &&
           (!until || conditions_read(&request->goal.until, until, episode->run.scenario,
                                      episode->run.world, error));
}

// All that can be refused is, before the commands are queued.
static Next begin_step(Call *call)
{
    Episode *episode = &call->session->episode;
    const JsonValue *commands = call_param(call, "commands");
    if (!read_step(call, call->state, &call->fault.error))
        return call_fail(call, RPC_INVALID_PARAMS);
    if (atomic_load(&call->cancelled))
        fault_cancelled(&call->fault);
    if (call->fault.code || !episode_can_step(episode, &call->fault) ||
        (commands &&
         !episode_queue(episode, commands, &call->server->root, &call->loan.meter, &call->fault)))
        return CALL_ENDS;
    loan_repay(&call->loan);
    return step_slice(call);
}

static Next step(Call *call)
{
    if (call->session->playback) {
        fault_set(&call->fault, RPC_STATE,
                  "the world is playing; call world.pause first, or use world.command");
        return CALL_ENDS;
    }
    return (Next){begin_step, NEEDS_WORLD | call_worker_if_slow(call)};
}

static void clean_up_step(Call *call)
{
    StepRequest *request = call->state;
    goal_free(&request->goal);
}

const Method method_step = {
    .name = "world.step",
    .summary = "Applies commands, steps a world, and observes it",
    .params =
        (const Field[]){
            PARAM_WORLD,
            {"ticks", "By default 1, or with `until` as many as the scenario's duration", IS_WHOLE,
             .range = AT_MOST(MAX_TICKS)},
            {"commands",
             "For the first tick stepped. If one is invalid, none applies and nothing steps",
             IS_LIST},
            {"until",
             "Stop after the first tick that meets one of these conditions: an expression, "
             "{when, agent} or {event, agent, other, where}",
             IS_TEXT | IS_OBJECT | IS_LIST},
            {"observe", "true, or {agents, teams, types, fields} as for world.observe",
             IS_BOOL | IS_OBJECT},
            {0},
        },
    .results =
        (const Field[]){
            RESULT_STATE,
            {"stopped",
             "Its `reason` is until or breakpoint, both with the condition's `index` and the "
             "`records` that met it; stop_when; or cancelled",
             IS_OBJECT | IS_NULL},
            {"observation", "As world.observe gives it, if it was asked for", IS_OBJECT | IS_NULL},
            {0},
        },
    .first = {step, NEEDS_TURN},
    .state_size = sizeof(StepRequest),
    .clean_up = clean_up_step,
    .runs_long = true,
};

static const JsonValue *commands_of(const Call *call)
{
    const JsonValue *list = call_param(call, "commands");
    return list ? list : call_param(call, "command");
}

static Next queue_commands(Call *call)
{
    Episode *episode = &call->session->episode;
    if (!episode_queue(episode, commands_of(call), &call->server->root, &call->loan.meter,
                       &call->fault))
        return CALL_ENDS;
    episode_account(episode);
    json_open(&call->result, '{');
    session_write_state(call->session, &call->result);
    json_number_field(&call->result, "queued", episode->run.queued.count);
    json_close(&call->result, '}');
    return CALL_ENDS;
}

static Next schedule_queueing(Call *call)
{
    return (Next){queue_commands, NEEDS_WORLD | call_worker_if_slow(call)};
}

static Next command(Call *call)
{
    if (!call_param(call, "commands") == !call_param(call, "command"))
        return call_refuse(call, call->params, "give either 'commands' or 'command'");
    return (Next){schedule_queueing, NEEDS_WORLD};
}

const Method method_command = {
    .name = "world.command",
    .summary = "Queues commands for the tick after the one in the result",
    .params =
        (const Field[]){
            PARAM_WORLD,
            {"commands", "If one is invalid, none is queued", IS_LIST},
            {"command", "Instead, just one", IS_OBJECT},
            {0},
        },
    .results =
        (const Field[]){
            RESULT_STATE,
            {"queued", "How many commands now wait for the next tick", IS_WHOLE},
            {0},
        },
    .first = {command, 0},
};

static Next set_breakpoints(Call *call)
{
    Session *session = call->session;
    Conditions breakpoints = {.arena.meter = &call->loan.meter};
    if (!breakpoints_read(&breakpoints, call_param(call, "breakpoints"),
                          session->episode.run.scenario, session->episode.run.world,
                          &call->fault.error)) {
        conditions_free(&breakpoints);
        return call_fail(call, RPC_INVALID_PARAMS);
    }
    conditions_free(&session->breakpoints);
    breakpoints.arena.meter = NULL;
    session->breakpoints = breakpoints;
    json_open(&call->result, '{');
    json_number_field(&call->result, "breakpoints", breakpoints.count);
    json_close(&call->result, '}');
    return CALL_ENDS;
}

const Method method_set_breakpoints = {
    .name = "world.set_breakpoints",
    .summary = "Replaces the conditions that stop every step of a world, and its play",
    .params =
        (const Field[]){
            PARAM_WORLD,
            {"breakpoints",
             "As for `until`; an expression stops the world each time that it comes true", IS_LIST,
             .required = true, .items = IS_TEXT | IS_OBJECT},
            {0},
        },
    .results = (const Field[]){{"breakpoints", "How many there now are", IS_WHOLE}, {0}},
    .first = {set_breakpoints, NEEDS_WORLD | NEEDS_WORKER},
};

static Next cancel(Call *call)
{
    clients_cancel_long_calls(call->server, call->session);
    return (Next){method_reply_with_state, NEEDS_TURN};
}

static bool names_busy_world(const JsonValue *params, const Client *client)
{
    const Session *session = client->call.session;
    return session && json_get(params, "world")->valuedouble == (double)session->id;
}

const Method method_cancel = {
    .name = "world.cancel",
    .summary = "Cancels the steps and queries of a world that are under way, on any connection",
    .params = (const Field[]){PARAM_WORLD, {0}},
    .results = method_state_results,
    .first = {cancel, 0},
    .accepts_lost_world = true,
    .uncancellable = true,
    .interrupts = names_busy_world,
};
