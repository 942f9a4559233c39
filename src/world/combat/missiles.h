// Missiles, from launch to their one hit or miss, and the locked lists of their targets.
#pragma once

#include "world/state/lanes.h"

// How the missile of an INTENT_LAUNCH starts out.
Missile missile_leaving(const World *world, const Intent *launch);
// It has just spawned, and if it is guided locks on.
void missile_launch(World *world, Slot slot);
// Turns a guided one to another target. With NO_SLOT, or one that is no target, it misses.
void missile_decoy(World *world, Slot slot, Slot target);

// For the start of the resolve phase: warns, hits or loses its lock. True if its flight is over.
bool missile_is_spent(World *world, Slot slot);

// If the missile has yet to hit or miss, it misses for this reason.
void missile_give_up(World *world, Slot slot, const char *reason);
// The agent has died or despawned.
void missiles_lose_target(World *world, Slot target);

// The nearest on the agent's locked list, or NO_SLOT.
Slot nearest_missile(const World *world, Slot target);
