// Means with 95% confidence intervals. Only exact arithmetic is used, so that a summary has the
// same digits on every machine.
#pragma once

#include <stdint.h>

#include "base/buffer.h"

// Values seen so far, in constant space (Welford's method). A zeroed Sample is empty.
typedef struct {
    uint64_t count;
    double sum;
    double mean;
    double squares; // of the distances from the mean
} Sample;

// Whatever the values do not settle is NaN: the mean of none, or the spread of one.
typedef struct {
    uint64_t count;
    double mean, low, high;
} Estimate;

// Passes over a value that is unset or infinite. For a paired comparison, add the differences.
void sample_add(Sample *sample, double value);

// The mean, with Student's t interval.
Estimate estimate_mean(const Sample *sample);
// The share of ones among values that are 0 or 1, with Wilson's score interval.
Estimate estimate_share(const Sample *sample);

// As "n", "mean", "low" and "high", inside a JSON object that is open.
void estimate_write_fields(Estimate estimate, Buffer *out);
