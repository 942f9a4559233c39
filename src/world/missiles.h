// Missiles, from launch to their one hit or miss, and the locked lists of their targets.
#pragma once

#include "world/lanes.h"

static inline Missile *missile_in(const World *world, Slot slot)
{
    return &world->bodies.items[slot].missile;
}

void missile_launch(World *world, Slot shooter, Slot target, const Weapon *weapon);

// The first half of the move phase: guidance.
void missile_decide(const World *world, Stride *stride);

// The start of the resolve phase: warnings, hits, broken locks and expiry.
void missiles_resolve(World *world);
// Its end: drops those that have despawned from the world's list.
void missiles_sweep(World *world);

// If the missile is still locked, it is unlocked for this reason, and has missed.
void missile_give_up(World *world, Slot slot, const char *reason);
// The agent has died or despawned.
void missiles_lose_target(World *world, Slot target);

// The nearest on the agent's locked list, or NO_SLOT.
Slot nearest_missile(const World *world, Slot target);
