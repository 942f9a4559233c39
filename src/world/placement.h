// `"at": "random"`: finding walkable cells that nobody stands in.
#pragma once

#include "world/state/lanes.h"

// The centre of a free walkable cell, or of any walkable cell once all are taken.
Vec3 random_free_place(World *world, const AgentType *type, Random *random);
void note_place_taken(World *world, Vec3 position);
// Forgets who stands where, before anybody moves.
void placement_end(World *world);
