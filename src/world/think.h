// The think phase, and whatever else runs an agent's brain or expressions.
#pragma once

#include "world/lanes.h"

void think(World *world);

// Readies `actor` for the agent in `slot`, or for none with NO_SLOT. It is good until an agent
// spawns or the heap is next taken from.
void actor_begin(Actor *actor, Lane *lane, Slot slot);

// Runs an `act` from the next think phase, in place of any that is running.
void begin_order(World *world, Slot slot, const Command *order);
// Aborts the `act` that is running, if any.
void cancel_order(World *world, Slot slot, const char *reason);
// Aborts the brain.
void stop_brain(World *world, Slot slot, const char *reason);

// Keeps a store until the next step, since the journal points into it. Takes over one reference.
void hold_store(World *world, CommandStore *store);
