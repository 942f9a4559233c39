#include "server/base/executor.h"

#include "platform/thread_pool.h"

enum { LEAST_USUAL_THREADS = 2, WATCHDOG_MILLISECONDS = 10 };

static void push(TaskQueue *queue, Task *task)
{
    task->next = NULL;
    *(queue->count++ ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

static Task *pop(TaskQueue *queue)
{
    if (queue->count == 0)
        return NULL;
    Task *task = queue->first;
    queue->first = task->next;
    queue->count--;
    return task;
}

static void hand_back(Executor *executor, Task *task)
{
    uv_mutex_lock(&executor->lock);
    push(&executor->finished, task);
    uv_mutex_unlock(&executor->lock);
    uv_async_send(&executor->wake_loop);
}

static unsigned count_waiting(const Executor *executor)
{
    return executor->fresh.count + executor->slices.count;
}

// NULL when it is time to stop.
static Task *await_task(Executor *executor)
{
    uv_mutex_lock(&executor->lock);
    while (count_waiting(executor) == 0 && !executor->stopping)
        uv_cond_wait(&executor->wake_worker, &executor->lock);
    bool slice =
        executor->fresh.count == 0 || (executor->slices_next && executor->slices.count > 0);
    executor->slices_next = !slice;
    Task *task = pop(slice ? &executor->slices : &executor->fresh);
    atomic_fetch_sub(&executor->idle, 1);
    uv_mutex_unlock(&executor->lock);
    return task;
}

static void run_worker(void *data)
{
    Executor *executor = data;
    for (Task *task; (task = await_task(executor));) {
        task->work(task->data);
        atomic_fetch_add(&executor->idle, 1);
        hand_back(executor, task);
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

// If a thread cannot be added, tasks wait for one of those that there are.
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
    TaskQueue finished = executor->finished;
    executor->finished = (TaskQueue){0};
    uv_mutex_unlock(&executor->lock);
    for (Task *task; (task = pop(&finished));) {
        executor->any_ended |= task->work != NULL;
        task->done(task->data);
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

void executor_submit(Executor *executor, Task *task)
{
    count_out(executor);
    uv_mutex_lock(&executor->lock);
    push(task->continues ? &executor->slices : &executor->fresh, task);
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

void executor_defer(Executor *executor, Task *task)
{
    count_out(executor);
    hand_back(executor, task);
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
