// The commands that clients have given a world, kept so that it can be simulated again from tick 0.
// A history is its latest entry, or NULL. Entries are constant and counted, so forks share them.
#pragma once

#include "record/recording.h"
#include "server/base/budget.h"
#include "world/world.h"

typedef struct History {
    struct History *earlier;
    atomic_uint references;
    Tick tick;
    size_t charged;
    size_t total;    // bytes, with the earlier entries
    char commands[]; // a JSON list
} History;

// Adds the client commands of the world's latest tick, if it had any and they are not there
// already. False when memory runs out.
bool history_add(History **history, const World *world, Budget *budget);
// Adds those of a recording's ticks up to `last`.
bool history_read(History **history, Recording *recording, Tick last, Budget *budget, Error *error);
History *history_retain(History *history);
void history_release(History *history, Budget *budget);
