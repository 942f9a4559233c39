// The methods that look at a world as it stands. None changes it or draws from its random streams.
#include "scenario/journal_json.h"
#include "server/methods/methods.h"
#include "server/worlds/observation.h"
#include "server/worlds/session.h"

static Next write_observation(Call *call)
{
    const World *world = call->session->episode.run.world;
    Observation observation;
    if (!observation_read(&observation, call->params, world_model(world), &call->fault.error) ||
        !observation_check_agents(&observation, world, &call->fault.error))
        return call_fail(call, RPC_INVALID_PARAMS);
    observation_write(&observation, world, &call->result);
    return CALL_ENDS;
}

static Next observe(Call *call)
{
    return (Next){write_observation, NEEDS_WORLD | call_worker_if_slow(call)};
}

const Method method_observe = {
    .name = "world.observe",
    .summary = "Gives agents' states and blackboards",
    .params =
        (const Field[]){
            PARAM_WORLD,
            OBSERVATION_FIELDS,
            {0},
        },
    .results =
        (const Field[]){
            {"tick", "The tick at which the world stands", IS_WHOLE},
            {"agents", "By name: the columns of agent_state, and `blackboard`", IS_OBJECT},
            {0},
        },
    .first = {observe, NEEDS_WORLD},
};

static Next describe(Call *call)
{
    const Episode *episode = &call->session->episode;
    const Scenario *scenario = episode->run.scenario;
    Buffer *out = &call->result;
    json_open(out, '{');
    session_write_state(call->session, out);
    json_text_field(out, "scenario", scenario->name);
    json_key(out, "seed");
    json_seed(out, episode->seed);
    json_number_field(out, "tick_rate", scenario->model.tick_rate);
    json_number_field(out, "duration_ticks", scenario->duration);
    json_key(out, "params");
    json_open(out, '{');
    for (uint32_t i = 0; i < scenario->param_count; i++) {
        json_key(out, scenario->params[i].name);
        json_value(out, episode->run.world, scenario->params[i].type, scenario->params[i].value);
    }
    json_close(out, '}');
    json_number_field(out, "resets", (double)episode->resets);
    json_bool_field(out, "playing", call->session->playback != NULL);
    json_number_field(out, "queued", episode->run.queued.count);
    json_open_field(out, "breakpoints", '[');
    JSON_EACH (breakpoint, call->session->breakpoints.given)
        json_tree(out, breakpoint);
    json_close(out, ']');
    json_key(out, "environment");
    json_raw(out, scenario->environment ? scenario->environment->declared : "null");
    json_key(out, "layout");
    json_raw(out, scenario->environment ? scenario->environment->layout : "null");
    json_close(out, '}');
    return CALL_ENDS;
}

const Method method_describe = {
    .name = "world.describe",
    .summary = "Tells what a world was made from, and how it is set to go on",
    .params = (const Field[]){PARAM_WORLD, {0}},
    .results =
        (const Field[]){
            RESULT_STATE,
            {"scenario", "The scenario's name", IS_TEXT},
            {"seed", "Above 2^53, as decimal text", IS_WHOLE | IS_TEXT},
            {"tick_rate", "Ticks in a simulated second", IS_NUMBER},
            {"duration_ticks", "The scenario's duration, which does not stop a step", IS_WHOLE},
            {"params", "The values of the scenario's params", IS_OBJECT},
            {"resets", "How many times it has been reset", IS_WHOLE},
            {"playing", "Whether it runs in real time", IS_BOOL},
            {"queued", "How many commands wait for the next tick", IS_WHOLE},
            {"breakpoints", "As world.set_breakpoints was given them", IS_LIST,
             .items = IS_TEXT | IS_OBJECT},
            {"environment", "The scenario's `environment`", IS_OBJECT | IS_NULL},
            {"layout",
             "The environment's learners, observations, actions, controls and infos, in order",
             IS_OBJECT | IS_NULL},
            {0},
        },
    .first = {describe, NEEDS_WORLD},
};

static bool write_value(Call *call, const JsonValue *source, Slot slot)
{
    const Episode *episode = &call->session->episode;
    const AgentType *type = slot == NO_SLOT ? NULL : world_agent(episode->run.world, slot).type;
    Error *error = &call->fault.error;
    Arena arena = {0};
    Texts literals = {0};
    const Expr *expr = scenario_compile(episode->run.scenario, source->valuestring, TYPES_ANY, type,
                                        &arena, &literals, error);
    if (expr) {
        Value value = world_evaluate(episode->run.world, expr, slot, NULL);
        bool is_text = expr->type == TYPE_TEXT && value_is_set(value);
        const char *literal = is_text ? texts_find(&literals, (TextId)value.scalar) : NULL;
        if (literal)
            json_text(&call->result, literal);
        else
            json_value(&call->result, episode->run.world, expr->type, value);
    }
    texts_free(&literals);
    arena_free(&arena);
    return expr || json_place_error(source, error);
}

// Writes `source` with each expression in it replaced by its value.
static bool write_values(Call *call, const JsonValue *source, Slot slot)
{
    if (atomic_load(&call->cancelled))
        return fault_cancelled(&call->fault);
    if (json_kind(source) == JSON_TEXT)
        return write_value(call, source, slot) || fault_as(&call->fault, RPC_INVALID_PARAMS);
    bool listed = json_kind(source) == JSON_ARRAY;
    if (!listed && json_kind(source) != JSON_OBJECT) {
        call_refuse(call, source, "an expression is text");
        return false;
    }
    json_open(&call->result, listed ? '[' : '{');
    JSON_EACH (item, source) {
        if (!listed)
            json_key(&call->result, item->string);
        if (!write_values(call, item, slot))
            return false;
    }
    json_close(&call->result, listed ? ']' : '}');
    return true;
}

static Next evaluate(Call *call)
{
    const World *world = call->session->episode.run.world;
    const JsonValue *agent = call_param(call, "agent");
    Slot slot = NO_SLOT;
    if (agent && !observation_find_agent(world, agent, &slot, &call->fault.error))
        return call_fail(call, RPC_INVALID_PARAMS);
    json_open(&call->result, '{');
    json_number_field(&call->result, "tick", world_tick(world));
    json_key(&call->result, "value");
    write_values(call, call_param(call, "expression"), slot);
    json_close(&call->result, '}');
    return CALL_ENDS;
}

static Next schedule_evaluation(Call *call)
{
    return (Next){evaluate, NEEDS_WORLD | call_worker_if_slow(call)};
}

const Method method_eval = {
    .name = "world.eval",
    .summary = "Evaluates expressions",
    .params =
        (const Field[]){
            PARAM_WORLD,
            {"expression", "One, or lists and objects of them", IS_TEXT | IS_LIST | IS_OBJECT,
             .required = true},
            {"agent", "Evaluate as this agent, with its keys and stats", IS_TEXT},
            {0},
        },
    .results =
        (const Field[]){
            {"tick", "The tick at which the world stands", IS_WHOLE},
            {"value", "In the shape of `expression`; null is unset, and 1e999 infinite", IS_ANY},
            {0},
        },
    .first = {schedule_evaluation, NEEDS_WORLD},
};

// `*radius` becomes the agent's, if the place is an agent.
static bool read_place(const World *world, const JsonValue *place, Vec2 *point, double *radius,
                       Error *error)
{
    if (json_kind(place) == JSON_TEXT) {
        Slot slot;
        if (!observation_find_agent(world, place, &slot, error))
            return false;
        AgentView agent = world_agent(world, slot);
        *point = vec3_flat(agent.motion.position);
        *radius = agent.cells[CELL_RADIUS];
        return true;
    }
    if (json_count(place) < 2 || json_count(place) > 3)
        return json_fail(place, error, "a point is [x, y]");
    *point = (Vec2){json_item(place, 0)->valuedouble, json_item(place, 1)->valuedouble};
    return (fabs(point->x) <= MAX_COORDINATE && fabs(point->y) <= MAX_COORDINATE) ||
           json_fail(place, error, "a coordinate can be at most %g either way", MAX_COORDINATE);
}

static void write_path(Vec2 from, const Vec2 *corners, uint32_t count, Buffer *out)
{
    double length = count > 0 ? 0 : UNSET;
    json_open(out, '{');
    json_key(out, "path");
    json_raw(out, count > 0 ? "[" : "null");
    for (uint32_t i = 0; i < count; i++) {
        length += vec2_distance(i > 0 ? corners[i - 1] : from, corners[i]);
        json_open(out, '[');
        json_number(out, corners[i].x);
        json_number(out, corners[i].y);
        json_close(out, ']');
    }
    if (count > 0)
        json_close(out, ']');
    json_number_field(out, "length", length);
    json_close(out, '}');
}

static Next find_path(Call *call)
{
    World *world = call->session->episode.run.world;
    const JsonValue *given_radius = call_param(call, "radius");
    double radius = builtin_variables[CELL_RADIUS].fallback;
    double goal_radius;
    Vec2 from;
    Vec2 to;
    if (!read_place(world, call_param(call, "from"), &from, &radius, &call->fault.error) ||
        !read_place(world, call_param(call, "to"), &to, &goal_radius, &call->fault.error))
        return call_fail(call, RPC_INVALID_PARAMS);
    if (given_radius && given_radius->valuedouble < 0)
        return call_refuse(call, given_radius, "a radius is 0 or more");
    const Vec2 *corners;
    uint32_t count;
    if (world_find_path(world, from, to, given_radius ? given_radius->valuedouble : radius,
                        &corners, &count))
        write_path(from, corners, count, &call->result);
    else
        fault_memory(&call->fault);
    return CALL_ENDS;
}

const Method method_path = {
    .name = "world.path",
    .summary = "Finds the way that a walker would take",
    .params =
        (const Field[]){
            PARAM_WORLD,
            {"from", "A point or an agent", IS_LIST | IS_TEXT, .required = true,
             .items = IS_NUMBER},
            {"to", "A point or an agent", IS_LIST | IS_TEXT, .required = true, .items = IS_NUMBER},
            {"radius", "The walker's; by default that of `from`, or the usual one", IS_NUMBER,
             .range = AT_MOST(MAX_COORDINATE)},
            {0},
        },
    .results =
        (const Field[]){
            {"path", "The corners, ending in the goal; null if there is no way", IS_LIST | IS_NULL,
             .items = IS_LIST},
            {"length", "Along those corners", IS_NUMBER | IS_NULL},
            {0},
        },
    .first = {find_path, NEEDS_WORLD | NEEDS_WORKER},
};
