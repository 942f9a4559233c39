// Signals, which set a key on all of a team who are within a radius.
#pragma once

#include "world/state/lanes.h"

// For the resolve phase. While a still lasts, nothing else may set a key.
void deliver_signal(World *world, const Intent *intent);
