// Writing keys, stats and vitals, and letting other agents see what was written.
#pragma once

#include "world/lanes.h"

// As actor_write, for any agent.
void variable_set(Lane *lane, Slot slot, const Variable *variable, Value value, const char *writer);

// Shows everybody the changes journalled since the last call. Until then only their owner sees
// them, which is why the order in which agents think does not matter.
void publish_changes(World *world);

// Unsets every key that names an agent that has despawned since the last call.
void forget_despawned(World *world);
