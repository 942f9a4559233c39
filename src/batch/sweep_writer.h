// Writes a sweep's file. Whenever the program is killed, the file holds whole runs and can be gone
// on with. One thread uses a writer at a time.
#pragma once

#include "batch/sweep_file.h"

// A metric's value: `text` if that is not NULL, or else `number`, in which NaN is unset.
typedef struct {
    double number;
    const char *text;
} RunValue;

typedef struct {
    uint32_t run;
    uint64_t started;   // by uv_hrtime
    const char *status; // RUN_OK, or why it failed; then the rest is not read
    Tick ticks;
    uint64_t hash;
    const RunValue *metrics;
    const Play *play; // for the views that are kept
} RunResult;

typedef struct {
    const SweepPlan *plan;
    sqlite3 *database; // NULL if the file was complete already
    sqlite3_stmt *insert, *find;
    bool temporary;
    uint32_t rows;
    uint64_t last_commit; // in nanoseconds
} SweepWriter;

// Both need `plan` to outlive the writer, which is to be freed even after a failure. The first
// starts a new file; with no `path` a temporary one, which is read through `database` and needs no
// finishing. The second goes on with a file, if that is of the same sweep and shard.
bool sweep_writer_create(SweepWriter *writer, const char *path, const SweepPlan *plan,
                         bool overwrite, Error *error);
bool sweep_writer_resume(SweepWriter *writer, const char *path, const SweepPlan *plan,
                         Error *error);

bool sweep_writer_has(SweepWriter *writer, uint32_t run, bool *has, Error *error);
bool sweep_writer_add(SweepWriter *writer, const RunResult *result, Error *error);
// Adds the rows of another file of the same sweep.
bool sweep_writer_copy(SweepWriter *writer, Recording *source, Error *error);

// Commits, marks the file complete if it has all its rows, and leaves it as one file.
bool sweep_writer_finish(SweepWriter *writer, Error *error);
void sweep_writer_free(SweepWriter *writer);
