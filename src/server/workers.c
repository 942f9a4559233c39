#include "server/workers.h"

#include "platform/thread_pool.h"

enum { LEAST_USUAL_THREADS = 2, LOOKOUT_MILLISECONDS = 10 };

static void push(ErrandQueue *queue, Errand *errand)
{
    errand->next = NULL;
    *(queue->count++ ? &queue->last->next : &queue->first) = errand;
    queue->last = errand;
}

static Errand *pop(ErrandQueue *queue)
{
    if (queue->count == 0)
        return NULL;
    Errand *errand = queue->first;
    queue->first = errand->next;
    queue->count--;
    return errand;
}

static void hand_back(Workers *workers, Errand *errand)
{
    uv_mutex_lock(&workers->lock);
    push(&workers->finished, errand);
    uv_mutex_unlock(&workers->lock);
    uv_async_send(&workers->wake_loop);
}

static unsigned count_waiting(const Workers *workers)
{
    return workers->fresh.count + workers->slices.count;
}

// NULL when it is time to stop.
static Errand *await_errand(Workers *workers)
{
    uv_mutex_lock(&workers->lock);
    while (count_waiting(workers) == 0 && !workers->stopping)
        uv_cond_wait(&workers->wake_worker, &workers->lock);
    bool slice = workers->fresh.count == 0 || (workers->slices_next && workers->slices.count > 0);
    workers->slices_next = !slice;
    Errand *errand = pop(slice ? &workers->slices : &workers->fresh);
    atomic_fetch_sub(&workers->idle, 1);
    uv_mutex_unlock(&workers->lock);
    return errand;
}

static void run_worker(void *data)
{
    Workers *workers = data;
    for (Errand *errand; (errand = await_errand(workers));) {
        errand->work(errand->data);
        atomic_fetch_add(&workers->idle, 1);
        hand_back(workers, errand);
    }
}

static bool add_thread(Workers *workers)
{
    if (workers->thread_count == SERVER_MAX_WORKERS ||
        uv_thread_create(&workers->threads[workers->thread_count], run_worker, workers) != 0)
        return false;
    workers->thread_count++;
    atomic_fetch_add(&workers->idle, 1);
    return true;
}

static bool is_short_of_threads(Workers *workers)
{
    uv_mutex_lock(&workers->lock);
    bool is_short = count_waiting(workers) > atomic_load(&workers->idle);
    uv_mutex_unlock(&workers->lock);
    return is_short;
}

// If a thread cannot be added, errands wait for one of those that there are.
static void look_out(uv_timer_t *timer)
{
    Workers *workers = timer->data;
    workers->reinforcement = workers->any_ended ? 0 : 2 * workers->reinforcement + 1;
    workers->any_ended = false;
    for (unsigned i = 0; i < workers->reinforcement && is_short_of_threads(workers); i++) {
        if (!add_thread(workers))
            workers->reinforcement = 0;
    }
    if (!is_short_of_threads(workers))
        uv_timer_stop(timer);
}

static void collect(uv_async_t *handle)
{
    Workers *workers = handle->data;
    uv_mutex_lock(&workers->lock);
    ErrandQueue finished = workers->finished;
    workers->finished = (ErrandQueue){0};
    uv_mutex_unlock(&workers->lock);
    for (Errand *errand; (errand = pop(&finished));) {
        workers->any_ended |= errand->work != NULL;
        errand->done(errand->data);
        if (--workers->out == 0)
            uv_unref((uv_handle_t *)handle);
    }
}

bool workers_start(Workers *workers, uv_loop_t *loop, Error *error)
{
    uint32_t cores = cores_available();
    workers->usual_count = cores > LEAST_USUAL_THREADS ? cores : LEAST_USUAL_THREADS;
    workers->wake_loop.data = workers->lookout.data = workers;
    uv_timer_init(loop, &workers->lookout);
    if (uv_mutex_init(&workers->lock) != 0 || uv_cond_init(&workers->wake_worker) != 0 ||
        uv_async_init(loop, &workers->wake_loop, collect) != 0 || !add_thread(workers))
        return error_set(error, ERROR_SYSTEM, "cannot start a thread");
    uv_unref((uv_handle_t *)&workers->wake_loop);
    return true;
}

static void count_out(Workers *workers)
{
    if (workers->out++ == 0)
        uv_ref((uv_handle_t *)&workers->wake_loop);
}

void workers_send(Workers *workers, Errand *errand)
{
    count_out(workers);
    uv_mutex_lock(&workers->lock);
    push(errand->goes_on ? &workers->slices : &workers->fresh, errand);
    uv_mutex_unlock(&workers->lock);
    uv_cond_signal(&workers->wake_worker);
    if (!is_short_of_threads(workers) ||
        (workers->thread_count < workers->usual_count && add_thread(workers)) ||
        uv_is_active((uv_handle_t *)&workers->lookout))
        return;
    workers->any_ended = false;
    workers->reinforcement = 0;
    uv_timer_start(&workers->lookout, look_out, LOOKOUT_MILLISECONDS, LOOKOUT_MILLISECONDS);
}

void workers_defer(Workers *workers, Errand *errand)
{
    count_out(workers);
    hand_back(workers, errand);
}

void workers_stop(Workers *workers)
{
    if (workers->thread_count == 0)
        return;
    uv_mutex_lock(&workers->lock);
    workers->stopping = true;
    uv_cond_broadcast(&workers->wake_worker);
    uv_mutex_unlock(&workers->lock);
    for (unsigned i = 0; i < workers->thread_count; i++)
        uv_thread_join(&workers->threads[i]);
    uv_cond_destroy(&workers->wake_worker);
    uv_mutex_destroy(&workers->lock);
}
