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

// So much is always allowed and never counted, so that a full server can still be asked things.
enum { PETTY_BYTES = 1 << 20 };

static size_t counted(size_t taken)
{
    return taken > PETTY_BYTES ? taken - PETTY_BYTES : 0;
}

static bool lend(Meter *meter, size_t bytes)
{
    Loan *loan = (Loan *)meter;
    Budget *budget = loan->budget;
    size_t more = counted(loan->taken + bytes) - counted(loan->taken);
    if (more > 0 && atomic_fetch_add(&budget->lent, more) + more + atomic_load(&budget->used) >
                        budget->limit + budget->limit / 2) {
        atomic_fetch_sub(&budget->lent, more);
        loan->refused = true;
        return false;
    }
    loan->taken += bytes;
    return true;
}

Loan loan_open(Budget *budget)
{
    return (Loan){{lend}, budget};
}

void loan_repay(Loan *loan)
{
    if (counted(loan->taken) > 0)
        atomic_fetch_sub(&loan->budget->lent, counted(loan->taken));
    loan->taken = 0;
}
