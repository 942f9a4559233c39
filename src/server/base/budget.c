#include "server/base/budget.h"

#include <assert.h>

bool budget_allows(const Budget *budget, size_t bytes, Fault *fault)
{
    return atomic_load(&budget->used) + bytes <= budget->limit ||
           (fault && budget_refuse(budget, fault));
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
