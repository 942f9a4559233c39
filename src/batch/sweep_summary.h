// What a sweep found: each metric's mean for a setting, and how it compares with the first.
#pragma once

#include "batch/statistics.h"
#include "batch/sweep_plan.h"
#include "record/recording.h"

// Failed runs and unset values are left out. A metric that is no number or bool has no values.
typedef struct {
    Estimate value;
    Estimate difference; // from the first setting, seed by seed; of no values for that one itself
} MetricSummary;

// Fills in one summary for each of the plan's metrics. The plan is the file's own.
bool sweep_summarize(Recording *file, const SweepPlan *plan, uint32_t setting,
                     MetricSummary *summaries, Error *error);

static inline bool sweep_is_summarized(const SweepColumn *metric)
{
    return metric->type == TYPE_BOOL || metric->type == TYPE_NUMBER;
}
