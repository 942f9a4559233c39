#include "platform/workers.h"

#include "platform/thread_pool.h"

bool workers_run(Workers *workers, void (*work)(void *data), void *data, Error *error)
{
    if (uv_mutex_init(&workers->lock) < 0)
        return error_memory(error);
    uv_thread_t threads[THREAD_POOL_MAX_THREADS];
    uint64_t left = workers->total - workers->done;
    uint32_t started = 0;
    // If the machine gives fewer threads than were asked for, those do all the work.
    while (started + 1 < workers->options.jobs && started + 1 < left &&
           started < THREAD_POOL_MAX_THREADS &&
           uv_thread_create(&threads[started], work, data) == 0)
        started++;
    work(data);
    for (uint32_t i = 0; i < started; i++)
        uv_thread_join(&threads[i]);
    uv_mutex_destroy(&workers->lock);
    if (workers->failure.kind == ERROR_NONE)
        return true;
    *error = workers->failure;
    return false;
}

bool workers_should_stop(const Workers *workers)
{
    return workers->failure.kind != ERROR_NONE ||
           (workers->options.interrupt && *workers->options.interrupt);
}

void workers_count_run(Workers *workers)
{
    workers->done++;
    if (workers->options.progress)
        workers->options.progress(workers->options.progress_data, workers->done, workers->total);
}

void workers_fail(Workers *workers, const Error *error)
{
    if (workers->failure.kind == ERROR_NONE)
        workers->failure = *error;
}
