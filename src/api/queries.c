// Questions that a host asks of a world between steps. None changes it or draws from its streams.
#include <stdlib.h>
#include <string.h>

#include "api/api.h"

struct FrayExpression {
    FrayModel *model;
    const AgentType *type; // NULL if it is of no agent
    const Expr *expr;
    Arena arena;
    Texts literals;
};

size_t fray_agents_list(const FrayWorld *world, const char *group, FrayAgent *agents,
                        size_t capacity)
{
    const World *inner = world->run.world;
    TextId wanted = group ? text_id(group) : 0;
    size_t count = 0;
    for (Slot slot = 0; slot < world_slot_count(inner); slot++) {
        AgentView view = world_agent(inner, slot);
        if (view.presence != PRESENCE_HERE ||
            (group && view.team != wanted && view.type->id != wanted))
            continue;
        if (count < capacity)
            agents[count] = (FrayAgent)view.handle;
        count++;
    }
    return count;
}

size_t fray_agents_read(const FrayWorld *world, size_t count, const FrayAgent *agents,
                        FrayVector *positions, double *headings, FrayVector *desired_velocities,
                        double *desired_headings)
{
    const World *inner = world->run.world;
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        double handle = agent_import(agents[i]);
        bool here = world_holds(inner, handle);
        BodyView body = here ? world_body(inner, slot_of_handle(handle))
                             : (BodyView){UNSET_POINT, UNSET_POINT, UNSET, UNSET};
        found += here;
        if (positions)
            positions[i] = vector_export(body.position);
        if (headings)
            headings[i] = body.heading;
        if (desired_velocities)
            desired_velocities[i] = vector_export(body.desired_velocity);
        if (desired_headings)
            desired_headings[i] = body.desired_heading;
    }
    return found;
}

static bool compile(FrayExpression *expression, const char *source, const char *type, Error *error)
{
    const Scenario *scenario = expression->model->scenario;
    if (!source)
        return error_set(error, ERROR_INPUT, "the expression is NULL");
    if (type && !(expression->type = scenario_find_type(scenario, type)))
        return error_set(error, ERROR_INPUT, "the scenario has no type '%s'", type);
    const char *kept = arena_text(&expression->arena, source, strlen(source));
    if (!kept)
        return error_memory(error);
    expression->expr = scenario_compile(scenario, kept, TYPES_ANY, expression->type,
                                        &expression->arena, &expression->literals, error);
    return expression->expr != NULL;
}

FrayExpression *fray_expression_compile(FrayModel *model, const char *source, const char *type,
                                        FrayError *error)
{
    Error cause;
    FrayExpression *expression = malloc(sizeof *expression);
    if (expression) {
        *expression = (FrayExpression){model};
        atomic_fetch_add(&model->references, 1);
    }
    if (expression ? compile(expression, source, type, &cause) : error_memory(&cause))
        return expression;
    fray_expression_free(expression);
    api_fail(error, &cause);
    return NULL;
}

void fray_expression_free(FrayExpression *expression)
{
    if (!expression)
        return;
    arena_free(&expression->arena);
    texts_free(&expression->literals);
    fray_model_free(expression->model);
    free(expression);
}

static bool find_subject(const FrayWorld *world, const FrayExpression *expression, FrayAgent agent,
                         Slot *slot, Error *error)
{
    *slot = NO_SLOT;
    if (expression->model != world->model)
        return error_set(error, ERROR_INPUT, "the expression was compiled for another model");
    if (!expression->type)
        return true;
    if (!find_present(world->run.world, agent, slot, error))
        return false;
    const AgentType *type = world_agent(world->run.world, *slot).type;
    return type == expression->type ||
           error_set(error, ERROR_INPUT, "the expression was compiled for type '%s', not '%s'",
                     expression->type->name, type->name);
}

bool fray_world_evaluate(FrayWorld *world, const FrayExpression *expression, FrayAgent agent,
                         FrayValue *value, FrayError *error)
{
    Error cause;
    Slot slot;
    *value = (FrayValue){FRAY_UNSET};
    if (!check_whole(world, &cause) || !find_subject(world, expression, agent, &slot, &cause))
        return api_fail(error, &cause);
    ValueType type = expression->expr->type;
    Value result = world_evaluate(world->run.world, expression->expr, slot, NULL);
    const char *literal = type == TYPE_TEXT && value_is_set(result)
                              ? texts_find(&expression->literals, (TextId)result.scalar)
                              : NULL;
    *value = literal ? (FrayValue){FRAY_TEXT, .text = literal}
                     : value_export(world->run.world, type, result);
    return true;
}

static bool check_trip(Vec3 from, Vec3 to, double radius, Error *error)
{
    if (!point_is_in_bounds(from) || !point_is_in_bounds(to))
        return refuse_point(error) || error_prefix(error, point_is_in_bounds(from) ? "to" : "from");
    return (radius >= 0 && radius <= MAX_COORDINATE) ||
           error_set(error, ERROR_INPUT, "a radius is from 0 to %.0f", MAX_COORDINATE);
}

bool fray_world_path(FrayWorld *world, FrayVector from, FrayVector to, double radius,
                     FrayVector *corners, size_t capacity, size_t *count, FrayError *error)
{
    Error cause;
    const Vec2 *found;
    uint32_t found_count;
    *count = 0;
    if (!check_whole(world, &cause) ||
        !check_trip(vector_import(from), vector_import(to), radius, &cause))
        return api_fail(error, &cause);
    if (!world_find_path(world->run.world, (Vec2){from.x, from.y}, (Vec2){to.x, to.y}, radius,
                         &found, &found_count))
        return error_memory(&cause) || api_fail(error, &cause);
    for (size_t i = 0; i < found_count && i < capacity; i++)
        corners[i] = (FrayVector){found[i].x, found[i].y, from.z};
    *count = found_count;
    return true;
}
