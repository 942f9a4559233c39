// The resolve phase: what agents do to each other, once all have moved.
#pragma once

#include "world/state/state.h"

void resolve(World *world);
