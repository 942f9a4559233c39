// The count of memory that clients have made the server hold, against its limit. Any thread may use
// it.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "server/base/fault.h"

typedef struct {
    atomic_size_t used;
    size_t limit;
} Budget;

// Whether `bytes` more would fit. `fault` may be NULL.
bool budget_allows(const Budget *budget, size_t bytes, Fault *fault);
// Says that the limit has been reached, and returns false.
bool budget_refuse(const Budget *budget, Fault *fault);
// Notes that the holder of `*charged` now holds `bytes`, whether or not they fit.
void budget_charge(Budget *budget, size_t *charged, size_t bytes);
