#include "world/actions/host.h"

#include "world/variables.h"

// A host may pass any number at all, such as the handle of an agent that has long gone.
static double checked_handle(const World *world, double handle)
{
    bool plausible = handle > 0 && handle < 0x1p53 && slot_of_handle(handle) < world->agents.count;
    return plausible && slot_here(world, handle) != NO_SLOT ? handle : UNSET;
}

Mind *actor_mind(Actor *actor)
{
    return &actor->mind;
}

Slot actor_slot(const Actor *actor)
{
    return actor->slot;
}

const AgentType *actor_type(const Actor *actor)
{
    return actor->agent ? actor->agent->type : NULL;
}

const World *actor_world(const Actor *actor)
{
    return actor->world;
}

void *actor_host_state(Actor *actor)
{
    if (!actor->agent)
        return NULL;
    return agent_weapons(actor->world, actor->agent) + actor->agent->type->weapon_count;
}

Vec3 actor_position_of(const Actor *actor, double handle)
{
    Slot slot = slot_here(actor->world, checked_handle(actor->world, handle));
    return slot != NO_SLOT ? position_in(actor->world, slot) : UNSET_POINT;
}

double actor_handle(const Actor *actor)
{
    return actor->agent ? actor->agent->handle : UNSET;
}

void actor_write(Actor *actor, const Variable *variable, Value value, const char *writer)
{
    if (variable->type == TYPE_AGENT)
        value.scalar = checked_handle(actor->world, value.scalar);
    variable_set(actor->lane, actor->slot, variable, value, writer);
}

void actor_damage(Actor *actor, double target, double amount)
{
    target = checked_handle(actor->world, target);
    Intent blow = {INTENT_BLOW, actor->slot, .blow = {target, greater(0, amount), INFINITY, 360}};
    LANE_PUSH(actor->lane, &actor->lane->intents, blow);
}
