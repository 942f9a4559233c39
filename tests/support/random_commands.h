// Random lists of commands for tests/world/siege.json. Many name agents, cells or tasks that an
// earlier one in the list has changed.
#pragma once

#include "scenario/commands.h"

// Up to `most` commands that can be read, though they need not apply. Release the list's store.
CommandList random_commands(const Scenario *scenario, const World *world, Random *random,
                            uint32_t most);
