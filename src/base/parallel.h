// A parallel-for, handed to code that knows nothing of threads.
#pragma once

#include <stdint.h>

typedef void ParallelJob(void *data, uint32_t index);

typedef struct {
    // Calls `job` once for each index below `count`, in any order, and returns when all have ended.
    void (*run)(void *pool, ParallelJob *job, void *data, uint32_t count);
    void *pool;
    uint32_t threads;
} Parallel;
