// Estimates the memory that spawn commands are about to take, so that a crowd is refused before it
// is made, and a tick that makes one goes to a worker. What triggers and actions spawn cannot be
// foreseen, and is counted as it is taken.
#pragma once

#include "world/state/command.h"

size_t forecast_commands(const Model *model, const Command *const *commands, uint32_t count);
// For the scenario's own commands of that tick, which at tick 0 include its `agents`.
size_t forecast_tick(const Model *model, Tick tick);
