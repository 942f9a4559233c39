// environment.step: the learners' step, in many worlds at once.
//
// All that can be refused is, before any world moves. Then each world's move is a part of the call,
// so the worlds that are slow go to workers side by side. A world that is to be reset goes through
// world.reset, and is then looked at.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "run/learners.h"
#include "scenario/journal_json.h"
#include "server/methods/methods.h"
#include "server/worlds/session.h"
#include "json/fields.h"
#include "json/write.h"

extern const Method method_reset;

enum { LONGEST_NUMBER = 25 }; // bytes of JSON, with its comma

typedef enum { MOVE_STEP, MOVE_RESET, MOVE_HOLD, MOVE_STEP_OR_RESET } Move;
static const char *const move_names[] = {"step", "reset", "hold", NULL};

typedef struct {
    Call call; // first, so that its stages find the rest
    Session *session;
    const Environment *environment; // the first world's, for its counts
    Move move;
    int32_t *actions;
    double *controls;
    uint64_t seed; // if it is reset
    StepGoal goal;
} WorldMove;

typedef struct {
    WorldMove *moves;
    uint32_t count;
} Round;

// ---- One world ----

typedef void ItemWriter(const void *items, size_t index, Buffer *out);

static void write_double(const void *items, size_t index, Buffer *out)
{
    json_value(out, NULL, TYPE_NUMBER, (Value){((const double *)items)[index]});
}

static void write_float(const void *items, size_t index, Buffer *out)
{
    write_double(&(double){((const float *)items)[index]}, 0, out);
}

static void write_flag(const void *items, size_t index, Buffer *out)
{
    json_bool(out, ((const uint8_t *)items)[index]);
}

static void write_list(const void *items, ItemWriter *write, size_t first, size_t count,
                       Buffer *out)
{
    json_open(out, '[');
    for (size_t i = 0; i < count; i++)
        write(items, first + i, out);
    json_close(out, ']');
}

static void write_arrays(const Run *run, Buffer *out)
{
    const Environment *environment = run->scenario->environment;
    const Learners *learners = run->learners;
    const struct {
        const char *key;
        const void *items;
        ItemWriter *write;
        bool has_rows;
        uint32_t width;
    } arrays[] = {
        {"observations", learners->observations, write_float, true, environment->observation_count},
        {"rewards", learners->rewards, write_double},
        {"terminated", learners->terminated, write_flag},
        {"truncated", learners->truncated, write_flag},
        {"active", learners->active, write_flag},
        {"masks", learners->masks, write_flag, true, environment->action_count},
        {"infos", learners->infos, write_double, true, environment->info_count},
    };
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        json_key(out, arrays[i].key);
        if (!arrays[i].has_rows) {
            write_list(arrays[i].items, arrays[i].write, 0, environment->learner_count, out);
            continue;
        }
        json_open(out, '[');
        for (size_t row = 0; row < environment->learner_count; row++)
            write_list(arrays[i].items, arrays[i].write, row * arrays[i].width, arrays[i].width,
                       out);
        json_close(out, ']');
    }
}

static Next report(Call *call)
{
    const WorldMove *move = (WorldMove *)call;
    Episode *episode = &call->session->episode;
    const Buffer *stopped = &move->goal.stopped;
    bool ended = episode->run.learners->ended;
    if (!episode->set_back && (move->move == MOVE_HOLD || stopped->length > 0))
        learners_look(&episode->run);
    Buffer *out = &call->result;
    json_open(out, '{');
    session_write_state(call->session, out);
    json_bool_field(out, "ended", ended);
    json_key(out, "stopped");
    json_raw(out, stopped->length > 0 ? stopped->bytes : "null");
    write_arrays(&episode->run, out);
    json_close(out, '}');
    return CALL_ENDS;
}

static Next step_slice(Call *call)
{
    WorldMove *move = (WorldMove *)call;
    if (!call_advance(call, &move->goal))
        return CALL_ENDS;
    if (goal_is_over(&move->goal, call->session))
        return report(call);
    return (Next){step_slice, NEEDS_WORLD | NEEDS_WORKER | AFTER_OTHERS};
}

// The world is checked again, since another client may have reset it while this waited its turn.
static Next begin_move(Call *call)
{
    WorldMove *move = (WorldMove *)call;
    Run *run = &call->session->episode.run;
    Error *error = &call->fault.error;
    if (!learners_attach(run, error) ||
        !learners_match(move->environment, run->scenario->environment, error))
        return call_fail(call, RPC_STATE);
    if (run->learners->ended && move->move == MOVE_STEP_OR_RESET) {
        move->move = MOVE_RESET;
        return CALL_ENDS;
    }
    if (run->learners->ended || move->move == MOVE_HOLD)
        return report(call);
    if (!episode_can_step(&call->session->episode, &call->fault))
        return CALL_ENDS;
    if (!learners_choose(run, move->actions, move->controls, error))
        return call_fail(call, RPC_INTERNAL);
    move->goal = (StepGoal){run->learners->step_ends, .for_learners = true};
    return step_slice(call);
}

static bool check_paused(const Session *session, Fault *fault)
{
    return !session->playback ||
           fault_set(fault, RPC_STATE, "the world is playing; call world.pause first");
}

static Next schedule_move(Call *call)
{
    if (((WorldMove *)call)->move != MOVE_HOLD && !check_paused(call->session, &call->fault))
        return CALL_ENDS;
    return (Next){begin_move, NEEDS_WORLD | call_worker_if_slow(call)};
}

static const Method moving = {.first = {schedule_move, NEEDS_TURN}};

static void start_move(Call *whole, WorldMove *move)
{
    Call *call = &move->call;
    buffer_clear(&call->result);
    call->method = move->move == MOVE_RESET ? &method_reset : &moving;
    call->params = NULL;
    if (move->move == MOVE_RESET) {
        char text[48];
        snprintf(text, sizeof text, "{\"seed\":\"%" PRIu64 "\"}", move->seed);
        call->params =
            json_parse(text, strlen(text), JSON_STRICT, NULL, call->arena, &call->fault.error);
        move->move = MOVE_HOLD;
    }
    if (atomic_load(&whole->cancelled))
        fault_cancelled(&call->fault);
    else if (call->method == &method_reset && !call->params)
        fault_memory(&call->fault);
    else
        call_start_part(whole, call, move->session);
}

static void go_on(Call *call)
{
    WorldMove *move = (WorldMove *)call;
    if (!call->fault.code && (call->method == &method_reset || move->move == MOVE_RESET))
        start_move(call->whole, move);
}

// ---- The request ----

// The item of a param that has one for each world; NULL if either is absent or null.
static const JsonValue *item_of(const Call *call, const char *name, uint32_t index)
{
    const JsonValue *list = call_param(call, name);
    return list && json_kind(json_item(list, index)) != JSON_NULL ? json_item(list, index) : NULL;
}

static bool check_list(const JsonValue *list, uint32_t count, const char *each, Error *error)
{
    return (json_kind(list) == JSON_ARRAY && json_count(list) == count) ||
           json_fail(list, error, "expected a list of %u, one for each %s", count, each);
}

static bool read_actions(const JsonValue *list, WorldMove *move, Arena *arena, Error *error)
{
    const Environment *environment = move->environment;
    const Range range = {0, environment->action_count - 1, .whole = true};
    if (!check_list(list, environment->learner_count, "learner", error))
        return false;
    int32_t *action = move->actions = arena_take(arena, json_count(list), sizeof *action);
    if (!action)
        return error_memory(error);
    JSON_EACH (json, list) {
        if (!forms_check(IS_NUMBER, json, error) || !range_check(&range, json->valuedouble, error))
            return json_place_error(json, error);
        *action++ = (int32_t)json->valuedouble;
    }
    return true;
}

static bool read_controls(const JsonValue *rows, WorldMove *move, Arena *arena, Error *error)
{
    uint32_t width = move->environment->control_count;
    if (!check_list(rows, move->environment->learner_count, "learner", error))
        return false;
    double *control = move->controls = arena_take(arena, json_count(rows), width * sizeof *control);
    if (!control)
        return error_memory(error);
    JSON_EACH (row, rows) {
        if (!check_list(row, width, "control", error))
            return false;
        JSON_EACH (json, row) {
            if (json_kind(json) != JSON_NUMBER)
                return json_fail(json, error, "expected a number");
            *control++ = json->valuedouble;
        }
    }
    return true;
}

static bool read_move(const Call *call, uint32_t index, WorldMove *move, Error *error)
{
    const Environment *environment = move->environment;
    const JsonValue *name = item_of(call, "moves", index), *seed = item_of(call, "seeds", index);
    const JsonValue *actions = item_of(call, "actions", index);
    const JsonValue *controls = item_of(call, "controls", index);
    move->move = name ? MOVE_STEP : MOVE_STEP_OR_RESET;
    while (name && move_names[move->move] && strcmp(move_names[move->move], name->valuestring) != 0)
        move->move++;
    if (name && !move_names[move->move])
        return json_fail(name, error, "a move is step, reset or hold");
    move->seed = move->session->episode.seed + json_count(call_param(call, "worlds"));
    if (seed && !json_to_seed(seed, &move->seed))
        return json_fail(seed, error, "a seed is a whole number from 0 to 2^64 - 1");
    if (move->move == MOVE_RESET || move->move == MOVE_HOLD)
        return true;
    return (!actions || environment->action_count == 0 ||
            read_actions(actions, move, call->arena, error)) &&
           (!controls || environment->control_count == 0 ||
            read_controls(controls, move, call->arena, error)) &&
           learners_check(environment, move->actions, move->controls, error);
}

// A copy of the counts alone, which outlasts the world's scenario.
static const Environment *shape_of(const Environment *environment, Arena *arena)
{
    Environment *shape = arena_take(arena, 1, sizeof *shape);
    if (shape)
        *shape = (Environment){.learner_count = environment->learner_count,
                               .observation_count = environment->observation_count,
                               .control_count = environment->control_count,
                               .action_count = environment->action_count,
                               .info_count = environment->info_count};
    return shape;
}

static bool read_world(Call *call, uint32_t index, const Environment *first, WorldMove *move)
{
    Fault *fault = &call->fault;
    const JsonValue *id = json_item(call_param(call, "worlds"), index);
    move->session = session_retain(session_find(&call->server->sessions, id, fault));
    if (!move->session)
        return false;
    const Environment *own = move->environment = move->session->episode.run.scenario->environment;
    bool fits = own ? !first || learners_match(first, own, &fault->error)
                    : error_set(&fault->error, ERROR_INPUT, "its scenario has no `environment`");
    if (!fits)
        json_place_error(id, &fault->error);
    if (!fits || !read_move(call, index, move, &fault->error))
        return fault_as(fault, RPC_INVALID_PARAMS);
    move->environment = first ? first : shape_of(own, call->arena);
    return (move->environment || fault_memory(fault)) &&
           (move->move == MOVE_HOLD || check_paused(move->session, fault));
}

static bool check_size(Call *call, const Environment *environment, uint32_t worlds)
{
    enum { OTHER_ITEMS = 4 }; // than those of its rows, for each learner
    double items = (double)environment->observation_count + environment->action_count +
                   environment->info_count + OTHER_ITEMS;
    double bytes = items * environment->learner_count * worlds * LONGEST_NUMBER;
    if (bytes > SERVER_MAX_RESULT)
        return fault_set(&call->fault, RPC_LIMIT,
                         "the reply could pass the limit of %d MiB; step fewer worlds at a time",
                         SERVER_MAX_RESULT >> 20);
    return budget_allows(&call->server->budget, (size_t)bytes, &call->fault);
}

static bool read_round(Call *call, Round *round)
{
    static const char *const lists[] = {"actions", "controls", "moves", "seeds"};
    uint32_t count = json_count(call_param(call, "worlds"));
    if (count > call->server->options.max_worlds)
        return fault_set(&call->fault, RPC_LIMIT, "the server has a limit of %u worlds",
                         call->server->options.max_worlds);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const JsonValue *list = call_param(call, lists[i]);
        if (list && !check_list(list, count, "world", &call->fault.error))
            return fault_as(&call->fault, RPC_INVALID_PARAMS);
    }
    round->moves = arena_take(call->arena, count, sizeof *round->moves);
    if (!round->moves)
        return fault_memory(&call->fault);
    round->count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (!read_world(call, i, round->moves[0].environment, &round->moves[i]) ||
            (i == 0 && !check_size(call, round->moves[0].environment, count)))
            return false;
    }
    return true;
}

static Next reply(Call *call)
{
    const Round *round = call->state;
    json_open(&call->result, '{');
    json_open_field(&call->result, "worlds", '[');
    for (const WorldMove *move = round->moves; move < round->moves + round->count; move++) {
        if (move->call.fault.code) {
            call->fault = move->call.fault;
            error_prefix(&call->fault.error, "world %" PRIu64, move->session->id);
            return CALL_ENDS;
        }
        json_raw(&call->result, move->call.result.bytes);
    }
    buffer_text(&call->result, "]}");
    return CALL_ENDS;
}

static Next step_environment(Call *call)
{
    Round *round = call->state;
    if (!read_round(call, round))
        return CALL_ENDS;
    for (WorldMove *move = round->moves; move < round->moves + round->count; move++) {
        move->call.server = call->server;
        move->call.client = call->client;
        move->call.arena = call->arena;
        move->call.ended = go_on;
        start_move(call, move);
    }
    return (Next){reply, AFTER_PARTS};
}

static void clean_up_round(Call *call)
{
    Round *round = call->state;
    for (uint32_t i = 0; i < round->count; i++) {
        session_release(round->moves[i].session);
        buffer_free(&round->moves[i].call.result);
        goal_free(&round->moves[i].goal);
    }
}

const Method method_step_environment = {
    .name = "environment.step",
    .summary = "Takes the learners' step in many worlds, and resets those that have ended",
    .params =
        (const Field[]){
            {"worlds", "Their numbers. Each other param has an item for each of them", IS_LIST,
             .required = true, .items = IS_WHOLE},
            {"actions", "For each learner, the index of its action", IS_LIST,
             .items = IS_LIST | IS_NULL},
            {"controls", "For each learner, a list of the controls' values", IS_LIST,
             .items = IS_LIST | IS_NULL},
            {"moves", "step, reset or hold; by default a step, or a reset if the episode has ended",
             IS_LIST, .items = IS_TEXT | IS_NULL},
            {"seeds", "For a reset; by default the last plus the number of worlds", IS_LIST,
             .items = IS_WHOLE | IS_TEXT | IS_NULL},
            {0},
        },
    .results =
        (const Field[]){
            {"worlds",
             "Each has world, tick, hash, ended and stopped, and by learner observations, rewards, "
             "terminated, truncated, active, masks and infos",
             IS_LIST, .items = IS_OBJECT},
            {0},
        },
    .first = {step_environment, 0},
    .state_size = sizeof(Round),
    .clean_up = clean_up_round,
    .runs_long = true,
};
