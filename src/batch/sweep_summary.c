#include "batch/sweep_summary.h"

#include <stdlib.h>

#include "batch/sweep_file.h"

typedef struct {
    Sample value, difference;
} Samples;

// Each run of the setting, beside the first setting's run with the same seed.
static const char paired_runs[] =
    "SELECT own.*, first.* FROM results AS own"
    " LEFT JOIN results AS first ON first.run = own.run - ?1 AND ?1 > 0"
    " WHERE own.run > ?1 AND own.run <= ?1 + ?2 ORDER BY own.run";

bool sweep_summarize(Recording *file, const SweepPlan *plan, uint32_t setting,
                     MetricSummary *summaries, Error *error)
{
    Samples *samples = calloc(plan->metric_count + 1, sizeof *samples);
    if (!samples)
        return error_memory(error);
    int offset = RUNS_FIXED_COLUMNS + (int)plan->param_count;
    int width = offset + (int)plan->metric_count;
    Rows rows = rows_start(file->database, paired_runs);
    rows_bind_integer(&rows, 1, (int64_t)setting * plan->seeds);
    rows_bind_integer(&rows, 2, plan->seeds);
    while (rows_next(&rows)) {
        for (int i = 0; i < (int)plan->metric_count; i++) {
            if (!sweep_is_summarized(&plan->metrics[i]))
                continue;
            double value = rows_number(&rows, offset + i);
            sample_add(&samples[i].value, value);
            sample_add(&samples[i].difference, value - rows_number(&rows, width + offset + i));
        }
    }
    for (uint32_t i = 0; i < plan->metric_count; i++) {
        summaries[i].value = plan->metrics[i].type == TYPE_BOOL ? estimate_share(&samples[i].value)
                                                                : estimate_mean(&samples[i].value);
        summaries[i].difference = estimate_mean(&samples[i].difference);
    }
    free(samples);
    return rows_end(&rows, error);
}
