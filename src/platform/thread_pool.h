// A parallel-for on real threads: for the phases of a tick, which it hands over within
// microseconds, as for a batch of whole runs.
#pragma once

#include "base/error.h"
#include "base/parallel.h"

enum { THREAD_POOL_MAX_THREADS = 256 };

typedef struct ThreadPool ThreadPool;

// How many cores this process may run on; at least 1.
uint32_t cores_available(void);

// `threads` counts the caller's own, so 1 starts none. If the machine gives fewer, those do all the
// work.
ThreadPool *thread_pool_new(uint32_t threads, Error *error);
void thread_pool_free(ThreadPool *pool); // accepts NULL

// Good until the pool is freed. One thread at a time may run it, and never from inside a job.
const Parallel *thread_pool_parallel(const ThreadPool *pool);
