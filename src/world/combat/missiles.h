// Missiles, from launch to their one hit or miss, and the locked lists of their targets.
#pragma once

#include "world/state/lanes.h"

// How a missile of one of the shooter's weapons starts out.
Missile missile_leaving(const World *world, Slot shooter, uint32_t weapon, Slot target);
// It has just spawned, and locks on.
void missile_launch(World *world, Slot slot, Slot target);

// For the start of the resolve phase: warns, hits or loses its lock. True if it has hit or expired.
bool missile_is_spent(World *world, Slot slot);

// If the missile is still locked, it is unlocked for this reason, and has missed.
void missile_give_up(World *world, Slot slot, const char *reason);
// The agent has died or despawned.
void missiles_lose_target(World *world, Slot target);

// The nearest on the agent's locked list, or NO_SLOT.
Slot nearest_missile(const World *world, Slot target);
