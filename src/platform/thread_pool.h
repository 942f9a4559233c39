// Threads for the phases of one world's tick, which hand over work within microseconds.
#pragma once

#include "base/error.h"
#include "base/parallel.h"

enum { THREAD_POOL_MAX_THREADS = 256 };

typedef struct ThreadPool ThreadPool;

// How many cores this process may run on; at least 1.
uint32_t cores_available(void);

// `threads` counts the caller's own, so 1 starts none.
ThreadPool *thread_pool_new(uint32_t threads, Error *error);
void thread_pool_free(ThreadPool *pool); // accepts NULL

// Good until the pool is freed. One thread at a time may run it, and never from inside a job.
const Parallel *thread_pool_parallel(const ThreadPool *pool);
