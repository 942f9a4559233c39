// A round of jobs is two counters. Every thread, the caller's too, claims a job by counting down
// the first, and counts down the second when it is done. The caller waits only for jobs that were
// claimed, never for a worker to arrive, so a worker that has no core to run on costs nothing.
// Whoever waits spins for a millisecond, which covers the serial part of a tick, and then sleeps.
#include "platform/thread_pool.h"

#include <assert.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

enum {
    CACHE_LINE = 64,
    LOOKS_PER_YIELD = 256,
    WAKEFUL_NANOSECONDS = 1000000,
};

typedef struct {
    atomic_uint count;
    uv_sem_t alarm;
} Sleepers;

struct ThreadPool {
    Parallel parallel;
    uv_thread_t workers[THREAD_POOL_MAX_THREADS];
    uint32_t worker_count;
    // Written only while no job is unclaimed or running.
    ParallelJob *job;
    void *data;
    uint32_t count;
    atomic_bool closing;
    Sleepers idle_workers, caller;
    char apart[CACHE_LINE]; // the counters below change with every job
    atomic_uint unclaimed, unfinished;
};

// Spins, but lets any other thread that wants this core have it.
static void wait_a_moment(uint32_t looks)
{
    if (looks % LOOKS_PER_YIELD == 0)
        sched_yield();
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#endif
}

// Takes one from the counter unless it is 0, and returns what it was.
static uint32_t take_one(atomic_uint *counter)
{
    unsigned seen = atomic_load(counter);
    while (seen > 0 && !atomic_compare_exchange_weak(counter, &seen, seen - 1))
        continue;
    return seen;
}

static void wake(Sleepers *sleepers, uint32_t wanted)
{
    for (; wanted > 0 && take_one(&sleepers->count) > 0; wanted--)
        uv_sem_post(&sleepers->alarm);
}

static void await(ThreadPool *pool, bool (*is_ready)(ThreadPool *pool), Sleepers *sleepers)
{
    uint64_t bedtime = uv_hrtime() + WAKEFUL_NANOSECONDS;
    for (uint32_t looks = 1; looks % LOOKS_PER_YIELD != 0 || uv_hrtime() < bedtime; looks++) {
        if (is_ready(pool))
            return;
        wait_a_moment(looks);
    }
    // Either this look sees the change, or whoever makes it sees this sleeper.
    atomic_fetch_add(&sleepers->count, 1);
    if (!is_ready(pool) || take_one(&sleepers->count) == 0)
        uv_sem_wait(&sleepers->alarm);
}

static void run_jobs(ThreadPool *pool)
{
    for (uint32_t left; (left = take_one(&pool->unclaimed)) > 0;) {
        pool->job(pool->data, pool->count - left);
        if (atomic_fetch_sub(&pool->unfinished, 1) == 1)
            wake(&pool->caller, 1);
    }
}

static bool needs_workers(ThreadPool *pool)
{
    return atomic_load(&pool->unclaimed) > 0 || atomic_load(&pool->closing);
}

static bool is_finished(ThreadPool *pool)
{
    return atomic_load(&pool->unfinished) == 0;
}

static void work(void *argument)
{
    ThreadPool *pool = argument;
    while (!atomic_load(&pool->closing)) {
        run_jobs(pool);
        await(pool, needs_workers, &pool->idle_workers);
    }
}

static void run(void *argument, ParallelJob *job, void *data, uint32_t count)
{
    ThreadPool *pool = argument;
    assert(is_finished(pool));
    if (count == 1)
        job(data, 0);
    if (count <= 1)
        return;
    pool->job = job;
    pool->data = data;
    pool->count = count;
    atomic_store(&pool->unfinished, count);
    atomic_store(&pool->unclaimed, count);
    wake(&pool->idle_workers, count - 1);
    run_jobs(pool);
    while (!is_finished(pool)) // the waking may be a late one, from the round before
        await(pool, is_finished, &pool->caller);
}

uint32_t cores_available(void)
{
#if UV_VERSION_HEX >= 0x012C00 // 1.44
    return uv_available_parallelism();
#else
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (uint32_t)online : 1;
#endif
}

ThreadPool *thread_pool_new(uint32_t threads, Error *error)
{
    if (threads < 1 || threads > THREAD_POOL_MAX_THREADS) {
        error_set(error, ERROR_INPUT, "the number of threads must be from 1 to %d",
                  THREAD_POOL_MAX_THREADS);
        return NULL;
    }
    ThreadPool *pool = calloc(1, sizeof *pool);
    if (!pool || uv_sem_init(&pool->idle_workers.alarm, 0) < 0 ||
        uv_sem_init(&pool->caller.alarm, 0) < 0) {
        free(pool);
        error_memory(error);
        return NULL;
    }
    pool->parallel = (Parallel){run, pool, threads};
    while (pool->worker_count + 1 < threads &&
           uv_thread_create(&pool->workers[pool->worker_count], work, pool) == 0)
        pool->worker_count++;
    return pool;
}

void thread_pool_free(ThreadPool *pool)
{
    if (!pool)
        return;
    atomic_store(&pool->closing, true);
    wake(&pool->idle_workers, pool->worker_count);
    for (uint32_t i = 0; i < pool->worker_count; i++)
        uv_thread_join(&pool->workers[i]);
    uv_sem_destroy(&pool->idle_workers.alarm);
    uv_sem_destroy(&pool->caller.alarm);
    free(pool);
}

const Parallel *thread_pool_parallel(const ThreadPool *pool)
{
    return &pool->parallel;
}
