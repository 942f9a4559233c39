// The count of memory that clients have made the server hold, against its limit. Any thread may use
// it.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "base/meter.h"
#include "server/base/fault.h"

typedef struct {
    atomic_size_t used;
    atomic_size_t cached; // apart from that, in copies that only save time
    atomic_size_t lent;   // and in loans
    size_t limit;
} Budget;

// Whether `bytes` more would fit. `fault` may be NULL.
bool budget_allows(const Budget *budget, size_t bytes, Fault *fault);
// The same for a world that is there already, and has `held`. So that one which fills the budget
// does not stop the rest, a small one may go past the limit: the smaller it is the further, and a
// quarter at most. This is the dynamic threshold by which a switch shares its buffer among ports.
bool budget_lets_grow(const Budget *budget, size_t held, size_t bytes, Fault *fault);
// Says that the limit has been reached, and returns false.
bool budget_refuse(const Budget *budget, Fault *fault);
// Notes that the holder of `*charged` now holds `bytes`, whether or not they fit.
void budget_charge(Budget *budget, size_t *charged, size_t bytes);

// Caches have a quarter of the limit to themselves, so that nothing is ever refused for their sake.
bool budget_take_for_cache(Budget *budget, size_t bytes);
void budget_return_from_cache(Budget *budget, size_t bytes);

// Memory that a request takes only for a moment: to be parsed, to load a scenario, to write its
// reply. Loans may take what is used to one and a half times the limit. They count against nothing
// else, so a large one stops no world.
typedef struct {
    Meter meter;
    Budget *budget;
    size_t taken;
    bool refused; // since it was opened
} Loan;

Loan loan_open(Budget *budget);
// It can be drawn on again afterwards.
void loan_repay(Loan *loan);
