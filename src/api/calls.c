// What a host's action or function can see and do while it is called.
#include "api/api.h"
#include "world/actions/host.h"

static const World *world_of(const FrayCall *call)
{
    return actor_world(call->scope->actor);
}

// NULL if there is no agent, or it has no such variable.
static const Variable *own_variable(const FrayCall *call, const char *name)
{
    const AgentType *type = actor_type(call->scope->actor);
    return type ? variable_named(type, name) : NULL;
}

FrayValue fray_call_argument(const FrayCall *call, size_t index)
{
    if (index >= call->argument_count)
        return (FrayValue){FRAY_UNSET};
    if (!call->action)
        return call->parameters[index];
    const Expr *field = call->action->arguments[index].expr;
    return value_export(world_of(call), field->type, expr_value(field, call->scope));
}

void *fray_call_data(const FrayCall *call)
{
    return call->data;
}

uint64_t fray_call_tick(const FrayCall *call)
{
    return world_tick(world_of(call));
}

double fray_call_tick_rate(const FrayCall *call)
{
    return world_model(world_of(call))->tick_rate;
}

FrayAgent fray_call_agent(const FrayCall *call)
{
    Value handle = {.scalar = actor_handle(call->scope->actor)};
    return value_export(world_of(call), TYPE_AGENT, handle).agent;
}

const void *fray_call_agent_state(const FrayCall *call)
{
    return actor_host_state(call->scope->actor);
}

FrayValue fray_call_get(const FrayCall *call, const char *name)
{
    const Variable *variable = own_variable(call, name);
    if (!variable)
        return (FrayValue){FRAY_UNSET};
    return value_export(world_of(call), variable->type,
                        variable_read(variable, call->scope->cells));
}

FrayValue fray_call_position(const FrayCall *call, FrayAgent agent)
{
    Value position = {.point = actor_position_of(call->scope->actor, agent_import(agent))};
    return value_export(world_of(call), TYPE_POINT, position);
}

void *fray_call_edit_agent_state(FrayCall *call)
{
    return call->action ? actor_host_state(call->scope->actor) : NULL;
}

bool fray_call_set(FrayCall *call, const char *name, FrayValue value)
{
    const Variable *variable = call->action ? own_variable(call, name) : NULL;
    Value inner;
    if (!variable || !value_import(world_of(call), variable->type, value, &inner))
        return false;
    actor_write(call->scope->actor, variable, inner, call->action->label);
    return true;
}

void fray_call_damage(FrayCall *call, FrayAgent target, double amount)
{
    if (call->action && target != 0 && isfinite(amount) && amount >= 0)
        actor_damage(call->scope->actor, agent_import(target), amount);
}

double fray_call_random(FrayCall *call)
{
    return call->action ? random_unit(call->scope->random) : 0;
}
