// What a sweep is to run: a scenario, a grid of values for its params, and seeds.
//
// A setting is one point of the grid. Settings count from 0, with the last param changing fastest.
// Runs count from 1, and go through every seed of one setting before the next.
#pragma once

#include "batch/sweep_kept.h"
#include "scenario/scenario.h"

enum {
    MAX_SWEEP_RUNS = 1000000000,
    MAX_VARIED_PARAMS = 32,
    MAX_VARIED_VALUES = 1000000, // of one param
    MAX_SWEEP_METRICS = 900,
    MAX_SHARDS = 1000000,
};

// A varied param or a metric. A metric of type bool is summed up as a share.
typedef struct {
    const char *name;
    ValueType type;
    const char **values; // a param's, as --set takes them
    uint32_t value_count;
} SweepColumn;

// A zeroed plan is empty. It owns all that it points at.
typedef struct {
    const char *name;     // the scenario's
    const char *resolved; // likewise
    int rules;
    SweepColumn params[MAX_VARIED_PARAMS];
    uint32_t param_count;
    SweepColumn *metrics;
    uint32_t metric_count;
    uint64_t first_seed;
    uint32_t seeds;
    Tick ticks; // TICK_NEVER: each setting's own duration
    KeptViews kept;
    // This part of the sweep has every `shards`th run, beginning with run `shard`.
    uint32_t shard, shards;
    Arena arena;
} SweepPlan;

// A plan of one setting, the scenario as it is. `plan` must be empty, and is to be freed even
// after a failure.
bool sweep_plan_start(SweepPlan *plan, const Scenario *scenario, uint64_t first_seed,
                      uint32_t seeds, Error *error);
// Adds a param to the grid, from "name=a,b,c", in which a number may be a range: "from:to:step".
bool sweep_plan_vary(SweepPlan *plan, const Scenario *scenario, const char *text, Error *error);
void sweep_plan_free(SweepPlan *plan);

uint32_t sweep_setting_count(const SweepPlan *plan);
// Of the whole sweep, and of the plan's shard.
uint32_t sweep_run_count(const SweepPlan *plan);
uint32_t sweep_shard_size(const SweepPlan *plan);

uint32_t sweep_run_setting(const SweepPlan *plan, uint32_t run);
uint64_t sweep_run_seed(const SweepPlan *plan, uint32_t run);
// One for each varied param.
void sweep_setting_values(const SweepPlan *plan, uint32_t setting,
                          ParamOverride values[MAX_VARIED_PARAMS]);
// The same as the field "params", inside an object that is open.
void sweep_setting_write(const SweepPlan *plan, uint32_t setting, Buffer *out);
// The scenario with the setting's values.
Scenario *sweep_setting_scenario(const SweepPlan *plan, uint32_t setting, Error *error);

// The first thing that makes them different sweeps, as in "other seeds", or NULL. Two shards of
// one sweep do not differ.
const char *sweep_plan_difference(const SweepPlan *a, const SweepPlan *b);

// Appends the shell command that makes a recording of one run of the sweep in the file at `path`.
void sweep_rerun_command(Buffer *out, const char *path, uint32_t run);
