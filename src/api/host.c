// Turns a host's actions and functions into rows like the built-in ones, which call back to it.
#include <stdlib.h>
#include <string.h>

#include "api/api.h"
#include "scenario/load/shapes.h"
#include "world/actions/host.h"

static FrayCall action_call(Actor *actor, const Action *action)
{
    const FrayAction *own = action->type->data;
    return (FrayCall){.scope = &actor_mind(actor)->scope,
                      .action = action,
                      .argument_count = action->type->field_count,
                      .data = own->data};
}

// An action with no `tick` cannot run on, so for it "running" is a failure.
static Status status_of(FrayStatus status, const FrayAction *own)
{
    if (status == FRAY_RUNNING && own->tick)
        return STATUS_RUNNING;
    return status == FRAY_SUCCESS ? STATUS_SUCCESS : STATUS_FAILURE;
}

static Status start_action(Actor *actor, const Action *action, void *state)
{
    const FrayAction *own = action->type->data;
    FrayCall call = action_call(actor, action);
    return status_of(own->start(&call, state), own);
}

static Status tick_action(Actor *actor, const Action *action, void *state)
{
    const FrayAction *own = action->type->data;
    FrayCall call = action_call(actor, action);
    return status_of(own->tick(&call, state), own);
}

static void abort_action(Actor *actor, const Action *action, void *state)
{
    const FrayAction *own = action->type->data;
    FrayCall call = action_call(actor, action);
    own->abort(&call, state);
}

static Value call_function(const Expr *expr, Scope *scope)
{
    const FrayFunction *own = expr->function->data;
    const World *world = actor_world(scope->actor);
    FrayValue parameters[EXPR_MAX_ARGUMENTS];
    for (uint32_t i = 0; i < expr->argument_count; i++) {
        const Expr *argument = &expr->arguments[i];
        parameters[i] = value_export(world, argument->type, expr_value(argument, scope));
    }
    FrayCall call = {.scope = scope,
                     .parameters = parameters,
                     .argument_count = expr->argument_count,
                     .data = own->data};
    Value result;
    value_import(world, expr->type, own->evaluate(&call), &result);
    // The host may have kept an agent that has gone since.
    if (expr->type == TYPE_AGENT && isnan(actor_position_of(scope->actor, result.scalar).x))
        result.scalar = UNSET;
    return result;
}

static double call_for_scalar(const Expr *expr, Scope *scope)
{
    return call_function(expr, scope).scalar;
}

static Vec3 call_for_point(const Expr *expr, Scope *scope)
{
    return call_function(expr, scope).point;
}

static bool check_size(size_t size, size_t limit, const char *what, Error *error)
{
    return size <= limit ||
           error_set(error, ERROR_INPUT, "%s is over the limit of %zu", what, limit);
}

static bool check_type(FrayType type, TypeSet *set, Error *error)
{
    if (type < FRAY_BOOL || type > FRAY_AGENT)
        return error_set(error, ERROR_INPUT, "%d is not the type of a value", (int)type);
    *set = 1U << type;
    return true;
}

static bool keep_name(FrayHost *host, const char *name, const char **kept, Error *error)
{
    if (!name || strlen(name) > MAX_NAME_LENGTH || !expr_is_name(name))
        return error_set(error, ERROR_INPUT, "a name is letters, digits and '_', a letter first");
    *kept = arena_text(&host->arena, name, strlen(name));
    return *kept || error_memory(error);
}

// By an earlier field, or by what every node has.
static bool is_taken(const Field *fields, size_t count, const char *name)
{
    bool taken = strcmp(name, "type") == 0;
    for (const Field *common = shape_node.fields; common->name; common++)
        taken |= strcmp(name, common->name) == 0;
    for (size_t i = 0; i < count; i++)
        taken |= strcmp(name, fields[i].name) == 0;
    return taken;
}

static bool keep_fields(FrayHost *host, const FrayAction *action, Field *fields, Error *error)
{
    for (size_t i = 0; i < action->field_count; i++) {
        const char *fallback = action->fields[i].fallback;
        Field *field = &fields[i];
        *field = (Field){.help = "", .kind = FIELD_VALUE, .required = !fallback};
        if (!keep_name(host, action->fields[i].name, &field->name, error) ||
            !check_type(action->fields[i].type, &field->types, error))
            return error_prefix(error, "fields[%zu]", i);
        field->forms = FORMS_OF(field->types);
        if (is_taken(fields, i, field->name))
            return error_set(error, ERROR_INPUT, "the field name '%s' is taken", field->name);
        field->fallback_text =
            fallback ? arena_text(&host->arena, fallback, strlen(fallback)) : NULL;
        if (fallback && !field->fallback_text)
            return error_memory(error);
    }
    return true;
}

static bool add_action(FrayHost *host, const FrayAction *action, Error *error)
{
    if (!action->start || (action->field_count > 0 && !action->fields))
        return error_set(error, ERROR_INPUT, "`%s` is NULL", action->start ? "fields" : "start");
    if (!check_size(action->state_size, HOST_MAX_STATE_SIZE, "`state_size`", error) ||
        !check_size(action->field_count, HOST_MAX_FIELDS, "`field_count`", error))
        return false;
    ActionType *type = ARENA_NEW(&host->arena, ActionType, 1);
    Field *fields = ARENA_NEW(&host->arena, Field, action->field_count + 1);
    const FrayAction *own = arena_copy(&host->arena, action, 1, sizeof *action);
    if (!type || !fields || !own)
        return error_memory(error);
    *type = (ActionType){.help = "",
                         .fields = fields,
                         .field_count = (uint32_t)action->field_count,
                         .state_size = action->state_size,
                         .start = start_action,
                         .tick = action->tick ? tick_action : NULL,
                         .abort = action->abort ? abort_action : NULL,
                         .data = own};
    if (!keep_name(host, action->name, &type->name, error) ||
        !keep_fields(host, action, fields, error))
        return false;
    for (uint32_t i = 0; i < host->actions.count; i++) {
        if (strcmp(host->actions.items[i]->name, type->name) == 0)
            return error_set(error, ERROR_INPUT, "it was added before");
    }
    return ARRAY_PUSH(&host->actions, type) || error_memory(error);
}

static bool add_function(FrayHost *host, const FrayFunction *function, Error *error)
{
    if (!function->evaluate || (function->parameter_count > 0 && !function->parameters)) {
        return error_set(error, ERROR_INPUT, "`%s` is NULL",
                         function->evaluate ? "parameters" : "evaluate");
    }
    ExprFunction row = {.help = "",
                        .form = FORM_CALL,
                        .result = (ValueType)function->result,
                        .flags = EXPR_VOLATILE | (function->agentless ? 0 : EXPR_OWN),
                        .scalar = call_for_scalar,
                        .point = call_for_point,
                        .data = arena_copy(&host->arena, function, 1, sizeof *function)};
    TypeSet result;
    if (!keep_name(host, function->name, &row.name, error) ||
        !check_type(function->result, &result, error) ||
        !check_size(function->parameter_count, EXPR_MAX_ARGUMENTS, "`parameter_count`", error))
        return false;
    for (size_t i = 0; i < function->parameter_count; i++) {
        if (!check_type(function->parameters[i], &row.parameters[i], error))
            return false;
    }
    for (uint32_t i = 0; i < host->functions.count; i++) {
        if (strcmp(host->functions.items[i].name, row.name) == 0)
            return error_set(error, ERROR_INPUT, "it was added before");
    }
    return (row.data && ARRAY_PUSH(&host->functions, row)) || error_memory(error);
}

bool fray_host_add_action(FrayHost *host, const FrayAction *action, FrayError *error)
{
    Error cause;
    return add_action(host, action, &cause) ||
           error_prefix(&cause, "action '%s'", action->name ? action->name : "") ||
           api_fail(error, &cause);
}

bool fray_host_add_function(FrayHost *host, const FrayFunction *function, FrayError *error)
{
    Error cause;
    return add_function(host, function, &cause) ||
           error_prefix(&cause, "function '%s'", function->name ? function->name : "") ||
           api_fail(error, &cause);
}

FrayHost *fray_host_create(size_t agent_state_size, FrayError *error)
{
    Error cause;
    if (check_size(agent_state_size, HOST_MAX_STATE_SIZE, "`agent_state_size`", &cause)) {
        FrayHost *host = malloc(sizeof *host);
        if (host) {
            *host = (FrayHost){.references = 1, .agent_state_size = agent_state_size};
            return host;
        }
        error_memory(&cause);
    }
    api_fail(error, &cause);
    return NULL;
}

void fray_host_free(FrayHost *host)
{
    if (!host || atomic_fetch_sub(&host->references, 1) > 1)
        return;
    free(host->actions.items);
    free(host->functions.items);
    arena_free(&host->arena);
    free(host);
}

LoadOptions host_load_options(const FrayHost *host)
{
    if (!host)
        return (LoadOptions){0};
    return (LoadOptions){.actions = host->actions.items,
                         .action_count = host->actions.count,
                         .functions = host->functions.items,
                         .function_count = host->functions.count,
                         .host_state_size = host->agent_state_size};
}
