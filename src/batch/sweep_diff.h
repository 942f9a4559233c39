// What a change did: compares two sweeps, run by run. Two runs are a pair if they have the same
// values of the varied params, and the same seed.
#pragma once

#include "batch/sweep_plan.h"
#include "platform/database.h"

enum { DIFF_SEEDS_LISTED = 5 }; // for each setting

typedef struct {
    const char *path; // what to call it
    const SweepPlan *plan;
    sqlite3 *rows;
    bool judged;       // whether its verdicts are known; it may have no expectations
    sqlite3 *verdicts; // then a sweep of the same runs that keeps them, if it has any
} DiffSide;

typedef struct {
    DiffSide sides[2];
    // With "--run N", N being A's, or else with "--seed N", this compares a single pair.
    const char *command;
    bool by_run;
    uint32_t most_settings; // if not 0, only that many are listed, and only those that changed
} SweepDiff;

// Appends the report as one JSON object, which docs/sweeps.md describes. The sweeps are the `same`
// if no pair differs in its hash, its metrics or its verdicts.
bool sweep_diff_write(const SweepDiff *diff, Buffer *out, bool *same, Error *error);

// The run of `b` that is a pair with that of `a`.
bool sweep_find_pair(const DiffSide *a, const DiffSide *b, uint32_t run, uint32_t *pair,
                     Error *error);
