// The parts of stepping that making and freeing a world need too.
#pragma once

#include "world/state/state.h"

bool run_tick_zero(World *world, Error *error);
// Lets go of the stores that the last tick's journal pointed into.
void release_held_stores(World *world);
