// Bodies that a host places, and those that only a host may move.
#pragma once

#include "world/state/lanes.h"

// The `place` command. Those who are not here, or have no body, are passed over.
void place_bodies(World *world, const Placement *placements, uint32_t count);

// For an agent whose type is `hosted`, once it has its stats.
void hosted_begin(World *world, Slot slot);

// The move phase calls these: before bodies decide, after a lane's have, and once all have moved.
void placed_prepare(World *world);
void placed_overrule(Lane *lane);
void placed_conclude(World *world);
