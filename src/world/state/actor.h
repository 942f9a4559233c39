// Readying an Actor, in which an agent's brain, actions and expressions run.
#pragma once

#include "world/state/lanes.h"

// For the agent in `slot`, or for none with NO_SLOT. It is good until an agent spawns or the heap
// is next taken from.
void actor_begin(Actor *actor, Lane *lane, Slot slot);

// Turns an actor that has begun to another agent.
static inline void actor_become(Actor *actor, Slot slot)
{
    actor->slot = slot;
    actor->agent = agent_in(actor->world, slot);
    actor->type = type_in(actor->world, slot);
    actor->stirred = false;
    actor->mind.scope.cells = agent_cells(actor->world, actor->agent);
    actor->mind.scope.random = &actor->agent->random;
    actor->mind.scope.margin = INFINITY;
    actor->mind.focus = (StateFocus){0};
    actor->mind.wake = TICK_NEVER;
}
