#include "batch/batch.h"

#include <assert.h>

bool batch_run(Batch *batch, ParallelJob *work, void *data, Error *error)
{
    assert(batch->options.jobs >= 1);
    if (batch->done >= batch->total)
        return true;
    uint64_t left = batch->total - batch->done;
    uint32_t jobs = left < batch->options.jobs ? (uint32_t)left : batch->options.jobs;
    if (uv_mutex_init(&batch->lock) < 0)
        return error_memory(error);
    ThreadPool *pool = thread_pool_new(jobs, &batch->failure);
    if (pool)
        thread_pool_parallel(pool)->run(pool, work, data, jobs);
    thread_pool_free(pool);
    uv_mutex_destroy(&batch->lock);
    if (batch->failure.kind == ERROR_NONE)
        return true;
    *error = batch->failure;
    return false;
}

bool batch_should_stop(const Batch *batch)
{
    return batch->failure.kind != ERROR_NONE ||
           (batch->options.interrupt && *batch->options.interrupt);
}

void batch_count_run(Batch *batch)
{
    batch->done++;
    if (batch->options.progress)
        batch->options.progress(batch->options.progress_data, batch->done, batch->total);
}

void batch_fail(Batch *batch, const Error *error)
{
    if (batch->failure.kind == ERROR_NONE)
        batch->failure = *error;
}
