// The commands phase.
#pragma once

#include "world/lanes.h"

// Tick 0: the model's own agents.
void spawn_cast(World *world);
// The timeline's commands for this tick, those whose `when` has come true, and then a client's.
void apply_commands(World *world, const Command *const *commands, uint32_t count);
