// Works out a scenario's metrics as a run goes by, with no recording.
#pragma once

#include "run/run.h"

// One metric so far. A zeroed Tally has seen no tick.
typedef struct {
    double value;
    uint32_t samples; // the ticks at which it had a value
} Tally;

// Whether any metric counts events that are diagnostics.
bool metrics_need_diagnostics(const Scenario *scenario);

// Tallies the run from its present tick on. The result, one for each metric, is the run's to free.
const Tally *metrics_attach(Run *run, Error *error);

ValueType metric_type(const Metric *metric);
// Its value if the run ends now.
Value metric_value(const Metric *metric, const Tally *tally, World *world);
// An object of all of them, by name.
void metrics_write_json(const Run *run, const Tally *tallies, Buffer *out);
