#include "server/base/budget.h"

#include <assert.h>

bool budget_allows(const Budget *budget, size_t bytes, Fault *fault)
{
    return atomic_load(&budget->used) + bytes <= budget->limit ||
           (fault && budget_refuse(budget, fault));
}

bool budget_lets_grow(const Budget *budget, size_t held, size_t bytes, Fault *fault)
{
    size_t used = atomic_load(&budget->used) + bytes;
    return used + held + bytes <= budget->limit + budget->limit / 4 ||
           budget_allows(budget, bytes, fault);
}

bool budget_refuse(const Budget *budget, Fault *fault)
{
    return fault_set(fault, RPC_LIMIT,
                     "this would pass the server's memory limit of %zu MiB; close some worlds, or "
                     "start the server with a higher --max-memory",
                     budget->limit >> 20);
}

void budget_charge(Budget *budget, size_t *charged, size_t bytes)
{
    assert(*charged <= atomic_load(&budget->used));
    if (bytes != *charged)
        atomic_fetch_add(&budget->used, bytes - *charged); // wraps round to subtract
    *charged = bytes;
}

bool budget_take_for_cache(Budget *budget, size_t bytes)
{
    if (atomic_fetch_add(&budget->cached, bytes) + bytes <= budget->limit / 4)
        return true;
    budget_return_from_cache(budget, bytes);
    return false;
}

void budget_return_from_cache(Budget *budget, size_t bytes)
{
    atomic_fetch_sub(&budget->cached, bytes);
}
