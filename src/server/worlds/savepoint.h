// A copy of a world as it stood after some tick, from which it can soon be simulated again if a
// later tick is cut short. It is only a cache, and is made only while the budget has room for
// those. Savepoints are constant and counted, so forks share them.
#pragma once

#include "server/base/budget.h"
#include "world/world.h"

typedef struct {
    World *world;
    atomic_uint references;
    size_t charged;
} Savepoint;

// Replaces `*savepoint`, which may be NULL. False if there is no room, and it stays as it was.
bool savepoint_renew(Savepoint **savepoint, const World *world, Budget *budget);
// Both accept NULL.
Savepoint *savepoint_retain(Savepoint *savepoint);
void savepoint_release(Savepoint *savepoint, Budget *budget);
