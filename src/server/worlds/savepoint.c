#include "server/worlds/savepoint.h"

#include <stdlib.h>

bool savepoint_renew(Savepoint **savepoint, const World *world, Budget *budget)
{
    size_t bytes = world_bytes(world);
    if (!budget_take_for_cache(budget, bytes))
        return false;
    Error error;
    Savepoint *fresh = malloc(sizeof *fresh);
    World *copy = fresh ? world_fork(world, &error) : NULL;
    if (!copy) {
        free(fresh);
        budget_return_from_cache(budget, bytes);
        return false;
    }
    *fresh = (Savepoint){copy, 1, bytes};
    savepoint_release(*savepoint, budget);
    *savepoint = fresh;
    return true;
}

Savepoint *savepoint_retain(Savepoint *savepoint)
{
    if (savepoint)
        atomic_fetch_add(&savepoint->references, 1);
    return savepoint;
}

void savepoint_release(Savepoint *savepoint, Budget *budget)
{
    if (!savepoint || atomic_fetch_sub(&savepoint->references, 1) > 1)
        return;
    world_free(savepoint->world);
    budget_return_from_cache(budget, savepoint->charged);
    free(savepoint);
}
