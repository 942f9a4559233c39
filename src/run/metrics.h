// Works out a scenario's metrics as a run goes by, with no recording.
#pragma once

#include "scenario/scenario.h"
#include "world/world.h"

// One metric so far. A zeroed Tally has seen no tick.
typedef struct {
    double value;
    uint32_t samples; // the ticks at which it had a value
} Tally;

// Whether any metric has to see every tick, and whether any counts events that are diagnostics.
bool metrics_need_ticks(const Scenario *scenario);
bool metrics_need_diagnostics(const Scenario *scenario);

// Takes in the world's latest tick. There is a tally for each of the scenario's metrics.
void metrics_observe(const Scenario *scenario, Tally *tallies, World *world);

ValueType metric_type(const Metric *metric);
// Its value if the run ends now.
Value metric_value(const Metric *metric, const Tally *tally, World *world);
// An object of all of them, by name.
void metrics_write_json(const Scenario *scenario, const Tally *tallies, World *world, Buffer *out);
