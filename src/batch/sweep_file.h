// A sweep's SQLite file: its plan, and a row for each run that has ended. See sweep.sql.
#pragma once

#include "batch/sweep_plan.h"
#include "record/recording.h"

// The columns of `runs`. The varied params follow them, and then the metrics.
enum { RUNS_RUN, RUNS_SEED, RUNS_TICKS, RUNS_HASH, RUNS_STATUS, RUNS_FIXED_COLUMNS };
#define RUN_OK "ok" // any other status says why the run failed

// Rows are written and read in order, so more than these few pages of cache would be wasted.
#define SWEEP_CACHE_PRAGMA "PRAGMA cache_size = 64"

// `file` is of kind FILE_SWEEP. `plan` must be empty, and is to be freed even after a failure.
bool sweep_read_plan(Recording *file, SweepPlan *plan, Error *error);
// Good until the file is closed. `*hash` is NULL if the run failed or has no row.
bool sweep_read_hash(Recording *file, uint32_t run, const char **hash, Error *error);
bool sweep_count_rows(sqlite3 *database, uint32_t *count, Error *error);
// Whether every run of `part` has its hash in `whole`, which has the same plan.
bool sweep_hashes_agree(sqlite3 *part, sqlite3 *whole, bool *agree, Error *error);
