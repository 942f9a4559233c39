// Commands and the agents that they spawn, wherever they are written.
#pragma once

#include "scenario/load/object.h"

// Adds to the loader's names whatever agents an entry of a list spawns. A whole list is declared
// before any of it is read, so that an entry can name the agents of a later one. `shape` is that of
// an agent, a command or a timeline entry.
void declare_agents(Loader *loader, const JsonValue *json, const Shape *shape);
// `object` has one of those shapes. NULL after a fault.
const Command *read_command(Loader *loader, const Object *object);

// Orders by tick, and keeps the order within a tick.
void sort_by_tick(Loader *loader, Scheduled *entries, uint32_t count);
