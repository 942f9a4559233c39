// Groups: the agents of a team, and those of a type. A team and a type of one name are one group.
// Missiles are in none, and an agent with no body is in that of its type alone.
#pragma once

#include "world/state/lanes.h"

// A group that is no larger is quicker to go through than to look for in the index.
enum { SMALL_GROUP = 32 };

// These three are for phases that run on one thread.
bool groups_join(World *world, Slot slot); // false when memory runs out
void groups_leave(World *world, Slot slot);
// It has come to life, with a `change` of 1, or died, with -1.
void groups_count_life(World *world, Slot slot, int change);

// Fills in the names of the agent's groups, and returns how many there are.
uint32_t groups_of(const World *world, Slot slot, TextId names[2]);
// NULL if nobody has ever been in it.
const Group *group_named(const World *world, TextId name);
// The member, alive or dead, that spawned after this one; or NO_SLOT.
Slot group_next(const World *world, const Group *group, Slot slot);
