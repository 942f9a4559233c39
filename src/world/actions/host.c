#include "world/actions/host.h"

#include "world/state/variables.h"

// A host may pass any number at all, such as the handle of an agent that has long gone.
static double checked_handle(const World *world, double handle)
{
    bool plausible = handle > 0 && handle < 0x1p53;
    return plausible && slot_here(world, handle) != NO_SLOT ? handle : UNSET;
}

Mind *actor_mind(Actor *actor)
{
    return &actor->mind;
}

const AgentType *actor_type(const Actor *actor)
{
    return actor->type;
}

const World *actor_world(const Actor *actor)
{
    return actor->world;
}

void *actor_host_state(Actor *actor)
{
    if (!actor->agent)
        return NULL;
    return agent_weapons(actor->world, actor->agent) + actor->type->weapon_count;
}

Vec3 actor_position_of(const Actor *actor, double handle)
{
    Slot slot = slot_here(actor->world, checked_handle(actor->world, handle));
    return slot != NO_SLOT ? place_in(actor->world, slot) : UNSET_POINT;
}

double actor_handle(const Actor *actor)
{
    return actor->agent ? handle_in(actor->world, actor->slot) : UNSET;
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
    intend(actor, NULL, (Intent){INTENT_BLOW, .blow = {target, greater(0, amount), INFINITY, 360}});
}
