// Threads that each play whole runs. Unlike a ThreadPool's, they sleep while they wait.
#pragma once

#include <stdatomic.h>
#include <stdint.h>
#include <uv.h>

#include "base/error.h"

typedef struct {
    uint32_t jobs;
    const atomic_bool *interrupt; // abandons the runs under way once it is set; may be NULL
    // Called after each run, by one thread at a time; may be NULL.
    void (*progress)(void *data, uint64_t done, uint64_t total);
    void *progress_data;
} WorkOptions;

// What the threads share. `lock` guards the rest, and whatever else their work shares.
typedef struct {
    WorkOptions options;
    uv_mutex_t lock;
    uint64_t done, total;
    Error failure; // the first fault, which stops them all
} Workers;

// Calls `work` once on each of `options.jobs` threads, the caller's among them, and waits for all.
// The options and both counts must be set. False, with the error, if any reported a failure.
bool workers_run(Workers *workers, void (*work)(void *data), void *data, Error *error);

// These three are for `work`, while it holds the lock.
bool workers_should_stop(const Workers *workers);
void workers_count_run(Workers *workers);
void workers_fail(Workers *workers, const Error *error);
