// Plays the runs of a sweep, on many threads.
#pragma once

#include "batch/batch.h"
#include "batch/sweep_writer.h"

// Adds the rows that the writer's file lacks. A run that fails through its inputs is a row that
// says why. A fault of the machine is an error instead, since a row must be the same everywhere.
bool sweep_play(SweepWriter *writer, const BatchOptions *options, Error *error);
