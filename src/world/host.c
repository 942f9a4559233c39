#include "world/host.h"

#include "world/variables.h"

Mind *actor_mind(Actor *actor)
{
    return &actor->mind;
}

Slot actor_slot(const Actor *actor)
{
    return actor->slot;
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
    Slot slot = slot_here(actor->world, handle);
    return slot != NO_SLOT ? position_in(actor->world, slot) : UNSET_POINT;
}

double actor_handle(const Actor *actor)
{
    return actor->agent ? actor->agent->handle : UNSET;
}

void actor_write(Actor *actor, const Variable *variable, Value value, const char *writer)
{
    // A host's state may have kept the handle of an agent that has gone.
    if (variable->type == TYPE_AGENT && slot_here(actor->world, value.scalar) == NO_SLOT)
        value.scalar = UNSET;
    variable_set(actor->lane, actor->slot, variable, value, writer);
}

void actor_damage(Actor *actor, double target, double amount)
{
    Intent blow = {INTENT_BLOW, actor->slot, .blow = {target, amount, INFINITY, 360}};
    LANE_PUSH(actor->lane, &actor->lane->intents, blow);
}
