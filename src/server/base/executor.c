// Work waits in two queues, new items and the further slices of long jobs, from which the threads
// take in turn. A finished item goes to a third, which the loop empties when an async handle wakes
// it.
//
// Threads are started as they are needed, up to one a core. Beyond that more would not finish
// anything sooner, but a short request must not wait behind long ones. So while items wait a
// watchdog looks every 10 ms, and if none has ended since its last look it adds 1, then 3, then 7
// threads, and so on.
#include "server/base/executor.h"

#include <assert.h>

#include "platform/thread_pool.h"

enum { LEAST_USUAL_THREADS = 2, WATCHDOG_MILLISECONDS = 10 };

static void push(WorkQueue *queue, WorkItem *item)
{
    item->next = NULL;
    *(queue->count++ ? &queue->last->next : &queue->first) = item;
    queue->last = item;
}

static WorkItem *pop(WorkQueue *queue)
{
    if (queue->count == 0)
        return NULL;
    WorkItem *item = queue->first;
    queue->first = item->next;
    queue->count--;
    return item;
}

static void hand_back(Executor *executor, WorkItem *item)
{
    uv_mutex_lock(&executor->lock);
    push(&executor->finished, item);
    uv_mutex_unlock(&executor->lock);
    uv_async_send(&executor->wake_loop);
}

static unsigned count_waiting(const Executor *executor)
{
    return executor->fresh.count + executor->slices.count;
}

// NULL when it is time to stop.
static WorkItem *await_item(Executor *executor)
{
    uv_mutex_lock(&executor->lock);
    while (count_waiting(executor) == 0 && !executor->stopping)
        uv_cond_wait(&executor->wake_worker, &executor->lock);
    bool slice =
        executor->fresh.count == 0 || (executor->slices_next && executor->slices.count > 0);
    executor->slices_next = !slice;
    WorkItem *item = pop(slice ? &executor->slices : &executor->fresh);
    atomic_fetch_sub(&executor->idle, 1);
    uv_mutex_unlock(&executor->lock);
    return item;
}

static void run_worker(void *data)
{
    Executor *executor = data;
    for (WorkItem *item; (item = await_item(executor));) {
        item->work(item->data);
        atomic_fetch_add(&executor->idle, 1);
        hand_back(executor, item);
    }
}

static bool add_thread(Executor *executor)
{
    if (executor->thread_count == SERVER_MAX_WORKERS ||
        uv_thread_create(&executor->threads[executor->thread_count], run_worker, executor) != 0)
        return false;
    executor->thread_count++;
    atomic_fetch_add(&executor->idle, 1);
    return true;
}

static bool is_short_of_threads(Executor *executor)
{
    uv_mutex_lock(&executor->lock);
    bool is_short = count_waiting(executor) > atomic_load(&executor->idle);
    uv_mutex_unlock(&executor->lock);
    return is_short;
}

// If a thread cannot be added, items wait for one of those that there are.
static void add_threads_if_stuck(uv_timer_t *timer)
{
    Executor *executor = timer->data;
    executor->growth = executor->any_ended ? 0 : 2 * executor->growth + 1;
    executor->any_ended = false;
    for (unsigned i = 0; i < executor->growth && is_short_of_threads(executor); i++) {
        if (!add_thread(executor))
            executor->growth = 0;
    }
    if (!is_short_of_threads(executor))
        uv_timer_stop(timer);
}

static void collect(uv_async_t *handle)
{
    Executor *executor = handle->data;
    uv_mutex_lock(&executor->lock);
    WorkQueue finished = executor->finished;
    executor->finished = (WorkQueue){0};
    uv_mutex_unlock(&executor->lock);
    for (WorkItem *item; (item = pop(&finished));) {
        executor->any_ended |= item->work != NULL;
        item->done(item->data);
        if (--executor->out == 0)
            uv_unref((uv_handle_t *)handle);
    }
}

bool executor_start(Executor *executor, uv_loop_t *loop, Error *error)
{
    uint32_t cores = cores_available();
    executor->usual_count = cores > LEAST_USUAL_THREADS ? cores : LEAST_USUAL_THREADS;
    executor->wake_loop.data = executor->watchdog.data = executor;
    uv_timer_init(loop, &executor->watchdog);
    if (uv_mutex_init(&executor->lock) != 0 || uv_cond_init(&executor->wake_worker) != 0 ||
        uv_async_init(loop, &executor->wake_loop, collect) != 0 || !add_thread(executor))
        return error_set(error, ERROR_SYSTEM, "cannot start a thread");
    uv_unref((uv_handle_t *)&executor->wake_loop);
    return true;
}

static void count_out(Executor *executor)
{
    if (executor->out++ == 0)
        uv_ref((uv_handle_t *)&executor->wake_loop);
}

void executor_submit(Executor *executor, WorkItem *item)
{
    assert(item->work && item->done && !executor->stopping);
    count_out(executor);
    uv_mutex_lock(&executor->lock);
    push(item->continues ? &executor->slices : &executor->fresh, item);
    uv_mutex_unlock(&executor->lock);
    uv_cond_signal(&executor->wake_worker);
    if (!is_short_of_threads(executor) ||
        (executor->thread_count < executor->usual_count && add_thread(executor)) ||
        uv_is_active((uv_handle_t *)&executor->watchdog))
        return;
    executor->any_ended = false;
    executor->growth = 0;
    uv_timer_start(&executor->watchdog, add_threads_if_stuck, WATCHDOG_MILLISECONDS,
                   WATCHDOG_MILLISECONDS);
}

void executor_defer(Executor *executor, WorkItem *item)
{
    assert(!item->work && item->done);
    count_out(executor);
    hand_back(executor, item);
}

void executor_stop(Executor *executor)
{
    if (executor->thread_count == 0)
        return;
    uv_mutex_lock(&executor->lock);
    executor->stopping = true;
    uv_cond_broadcast(&executor->wake_worker);
    uv_mutex_unlock(&executor->lock);
    for (unsigned i = 0; i < executor->thread_count; i++)
        uv_thread_join(&executor->threads[i]);
    uv_cond_destroy(&executor->wake_worker);
    uv_mutex_destroy(&executor->lock);
}
