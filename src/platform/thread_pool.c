// The caller works too, and waits only for jobs that were claimed, never for a worker to arrive. So
// a worker that has no core to run on costs nothing.
#include "platform/thread_pool.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

enum {
    CACHE_LINE = 64,
    LOOKS_PER_YIELD = 256,
    // An idle worker stays awake across the serial part of a tick, but not across a pause.
    WAKEFUL_NANOSECONDS = 1000000,
};

struct ThreadPool {
    Parallel parallel;
    uv_thread_t *workers;
    uint32_t worker_count;
    uv_sem_t alarm;
    // Written only while no job is unclaimed or running.
    ParallelJob *job;
    void *data;
    uint32_t count;
    atomic_bool closing;
    atomic_uint sleepers;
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

static void run_jobs(ThreadPool *pool)
{
    for (uint32_t left; (left = take_one(&pool->unclaimed)) > 0;) {
        pool->job(pool->data, pool->count - left);
        atomic_fetch_sub(&pool->unfinished, 1);
    }
}

static bool is_wanted(ThreadPool *pool)
{
    return atomic_load(&pool->unclaimed) > 0 || atomic_load(&pool->closing);
}

static void await_jobs(ThreadPool *pool)
{
    uint64_t bedtime = uv_hrtime() + WAKEFUL_NANOSECONDS;
    for (uint32_t looks = 1; looks % LOOKS_PER_YIELD != 0 || uv_hrtime() < bedtime; looks++) {
        if (is_wanted(pool))
            return;
        wait_a_moment(looks);
    }
    // Either this look sees the new jobs, or whoever posts them sees this sleeper.
    atomic_fetch_add(&pool->sleepers, 1);
    if (!is_wanted(pool) || take_one(&pool->sleepers) == 0)
        uv_sem_wait(&pool->alarm);
}

static void work(void *argument)
{
    ThreadPool *pool = argument;
    while (!atomic_load(&pool->closing)) {
        run_jobs(pool);
        await_jobs(pool);
    }
}

static void wake(ThreadPool *pool, uint32_t wanted)
{
    for (; wanted > 0 && take_one(&pool->sleepers) > 0; wanted--)
        uv_sem_post(&pool->alarm);
}

static void run(void *argument, ParallelJob *job, void *data, uint32_t count)
{
    ThreadPool *pool = argument;
    if (count == 1)
        job(data, 0);
    if (count <= 1)
        return;
    pool->job = job;
    pool->data = data;
    pool->count = count;
    atomic_store(&pool->unfinished, count);
    atomic_store(&pool->unclaimed, count);
    wake(pool, count - 1);
    run_jobs(pool);
    for (uint32_t looks = 1; atomic_load(&pool->unfinished) > 0; looks++)
        wait_a_moment(looks);
}

static bool start_workers(ThreadPool *pool, uint32_t count, Error *error)
{
    if (count == 0)
        return true;
    pool->workers = calloc(count, sizeof *pool->workers);
    if (!pool->workers)
        return error_memory(error);
    for (; pool->worker_count < count; pool->worker_count++) {
        int status = uv_thread_create(&pool->workers[pool->worker_count], work, pool);
        if (status < 0)
            return error_set(error, ERROR_SYSTEM, "cannot start a thread: %s", uv_strerror(status));
    }
    return true;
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
    if (!pool || uv_sem_init(&pool->alarm, 0) < 0) {
        free(pool);
        error_memory(error);
        return NULL;
    }
    pool->parallel = (Parallel){run, pool, threads};
    // Threads beyond the cores could only take turns, so one spare is all that is started.
    uint32_t cores = cores_available();
    if (start_workers(pool, threads - 1 < cores ? threads - 1 : cores, error))
        return pool;
    thread_pool_free(pool);
    return NULL;
}

void thread_pool_free(ThreadPool *pool)
{
    if (!pool)
        return;
    atomic_store(&pool->closing, true);
    wake(pool, pool->worker_count);
    for (uint32_t i = 0; i < pool->worker_count; i++)
        uv_thread_join(&pool->workers[i]);
    uv_sem_destroy(&pool->alarm);
    free(pool->workers);
    free(pool);
}

const Parallel *thread_pool_parallel(const ThreadPool *pool)
{
    return &pool->parallel;
}
