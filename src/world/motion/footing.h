// What terrain does to a walker: its speed on each kind of cell, and crossing links.
#pragma once

#include "world/state/lanes.h"

// These three are only for a map with terrain.

// Whether any kind that it walks speeds or slows it.
bool footing_has_speeds(const World *world, Slot slot);
// Before it decides on a stride: sets its `pace` for this tick, and returns whether that holds on.
bool footing_set_pace(World *world, Slot slot);
// After: it decides again when its pace would change, and stops at a link to cross it.
void footing_limit_stride(World *world, Stride *stride, bool steady);

// Once all have moved: those who have been long enough on a link come out at its end.
void cross_links(World *world);
// footing_read, for the phases that run on one thread.
void footing_read_of(World *world, Slot slot);
