// What the threads of a test suite or a sweep share, as each claims whole runs and plays them.
#pragma once

#include <stdatomic.h>
#include <uv.h>

#include "platform/thread_pool.h"

typedef struct {
    uint32_t jobs;
    const atomic_bool *interrupt; // abandons the runs under way once it is set; may be NULL
    // Called after each run, by one thread at a time; may be NULL.
    void (*progress)(void *data, uint64_t done, uint64_t total);
    void *progress_data;
} BatchOptions;

// `lock` guards the rest, and whatever else their work shares.
typedef struct {
    BatchOptions options;
    uv_mutex_t lock;
    uint64_t done, total;
    Error failure; // the first fault, which stops them all
} Batch;

// Calls `work` once for each of `options.jobs`, or each run that is left if those are fewer, and
// waits for all. The options and both counts must be set. False if any reported a failure.
bool batch_run(Batch *batch, ParallelJob *work, void *data, Error *error);

// These three are for `work`, while it holds the lock.
bool batch_should_stop(const Batch *batch);
void batch_count_run(Batch *batch);
void batch_fail(Batch *batch, const Error *error);
