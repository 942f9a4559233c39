// Works out a scenario's metrics as a run goes by, with no recording.
#pragma once

#include "run/run.h"

// Whether any metric counts events that are diagnostics.
bool metrics_need_diagnostics(const Scenario *scenario);

// Tallies the run from its present tick on. The functions below need that.
bool metrics_attach(Run *run, Error *error);

ValueType metric_type(const Metric *metric);
// The value of the scenario's metric of that index, if the run ends now.
Value metric_value(const Run *run, uint32_t index);
// An object of all of them, by name.
void metrics_write_json(const Run *run, Buffer *out);
