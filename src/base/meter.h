// Lets whoever keeps to a memory limit have a say before much is taken. To the taker, a refusal
// looks like memory running out. A meter is not told of what is freed, so it suits one short job.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Meter Meter;
struct Meter {
    bool (*allows)(Meter *meter, size_t bytes);
};

// Always true if `meter` is NULL.
static inline bool meter_allows(Meter *meter, size_t bytes)
{
    return !meter || meter->allows(meter, bytes);
}
