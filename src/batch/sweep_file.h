// A sweep's SQLite file: its plan, and a row for each run that has ended. See sweep.sql.
#pragma once

#include "batch/sweep_plan.h"
#include "record/recording.h"

// `file` is of kind FILE_SWEEP. `plan` must be empty, and is to be freed even after a failure.
bool sweep_read_plan(Recording *file, SweepPlan *plan, Error *error);
