// Items wait in a queue for the workers. A finished one goes to a list, which the loop empties when
// an async handle wakes it.
//
// Order. Every other item taken is the one that has waited longest, so that none starves. The rest
// go to the job that has had least, and among equals the latest, so that a short job passes any
// number of long ones: a multilevel feedback queue.
//
// Threads. More items at once than there are cores would not finish anything sooner, and would
// leave the loop little of the processor. But a short request must not wait behind long ticks. So
// there are two tiers, each with a place for every core. A job's first item is *prompt*, unless it
// is known to be slow or has waited too long to be answered promptly. All else is *patient*. While
// items wait, a watchdog looks every 10 ms for a tier in which no place has come free. To the
// prompt one it adds 1, then 3, then 7 places at a look. To the patient one it adds one, after a
// wait that grows with the places there are. Each item that has itself taken 10 ms takes an added
// place away.
//
// Quick items. The trip to a worker and back costs more than a small world's tick, so the loop's
// own thread does such work, between two calls of uv_run. Nobody can know that a tick will be
// quick, so a deputy looks every few milliseconds. If it twice finds the thread at the same item,
// it takes the loop over, and the other finishes as a worker: leader and followers, with the
// hand-over put off until it is needed. The thread that called executor_run gets the loop back
// when it is free, since forks are cheapest from the allocator's main heap.
#include "server/base/executor.h"

#include <assert.h>

#include "platform/thread_pool.h"

enum { LEAST_USUAL_THREADS = 2, WATCHDOG_MILLISECONDS = 10 };
enum { MOST_ADDED_AT_A_LOOK = 7, LOOKS_FOR_EACH_PATIENT_PLACE = 3 };
enum {
    QUICK_ROUND = 2000000, // nanoseconds of quick items, before the sockets are seen to again
    DEPUTY_PERIOD = 4000000,
    LOOKS_BEFORE_DOZING = 250,
};

static void list_push(WorkList *list, WorkItem *item)
{
    item->earlier = list->last;
    item->later = NULL;
    *(list->last ? &list->last->later : &list->first) = item;
    list->last = item;
}

static WorkItem *list_remove(WorkList *list, WorkItem *item)
{
    *(item->earlier ? &item->earlier->later : &list->first) = item->later;
    *(item->later ? &item->later->earlier : &list->last) = item->earlier;
    return item;
}

static void queue_push(FairQueue *queue, WorkItem *item)
{
    unsigned level = 0;
    while (level + 1 < FAIR_QUEUE_LEVELS && item->slices >> level)
        level++;
    item->arrival = queue->arrivals++;
    list_push(&queue->levels[level], item);
    queue->count++;
}

static WorkItem *queue_take(FairQueue *queue, bool oldest)
{
    assert(queue->count > 0);
    WorkList *chosen = queue->levels;
    while (!chosen->first)
        chosen++;
    for (WorkList *level = chosen; oldest && level < queue->levels + FAIR_QUEUE_LEVELS; level++) {
        if (level->first && level->first->arrival < chosen->first->arrival)
            chosen = level;
    }
    queue->count--;
    return list_remove(chosen, oldest ? chosen->first : chosen->last);
}

static WorkItem *queue_take_fairly(FairQueue *queue)
{
    queue->oldest_next = !queue->oldest_next;
    return queue_take(queue, queue->oldest_next);
}

// From here on, a function whose name ends in `locked` is called with the lock, and returns with
// it.

static void hand_back_locked(Executor *executor, WorkItem *item)
{
    list_push(&executor->finished, item);
    uv_async_send(&executor->wake_loop);
}

static void enqueue_locked(Executor *executor, WorkItem *item)
{
    bool prompt = item->slices == 0 && !item->likely_slow;
    queue_push(prompt ? &executor->prompt.waiting : &executor->patient.waiting, item);
}

static void end_work_locked(Executor *executor, WorkTier *tier, WorkItem *item, bool was_long)
{
    tier->working--;
    if (was_long && tier->allowed > executor->usual_count)
        tier->allowed--;
    else
        tier->stuck_looks = 0;
    hand_back_locked(executor, item);
}

static unsigned count_startable(const WorkTier *tier)
{
    unsigned room = tier->allowed - tier->working;
    return tier->waiting.count < room ? tier->waiting.count : room;
}

static unsigned count_startable_locked(const Executor *executor)
{
    return count_startable(&executor->prompt) + count_startable(&executor->patient);
}

static unsigned count_waiting_locked(const Executor *executor)
{
    return executor->prompt.waiting.count + executor->patient.waiting.count;
}

static void run_thread(void *data);

static bool add_thread_locked(Executor *executor)
{
    if (executor->thread_count == sizeof executor->threads / sizeof *executor->threads ||
        uv_thread_create(&executor->threads[executor->thread_count], run_thread, executor) != 0)
        return false;
    executor->thread_count++;
    executor->idle++;
    return true;
}

static void let_more_in_if_stuck(uv_timer_t *timer);

// Finds threads for what can start, and a deputy. If a thread cannot be added, items wait for one
// of those that there are.
static void staff_locked(Executor *executor)
{
    unsigned wanted = count_startable_locked(executor) + !executor->has_deputy;
    while (executor->idle < wanted && add_thread_locked(executor))
        continue;
    for (unsigned i = 0; i < wanted; i++)
        uv_cond_signal(&executor->wake_worker);
    if (count_waiting_locked(executor) > count_startable_locked(executor) &&
        !uv_is_active((uv_handle_t *)&executor->watchdog)) {
        executor->prompt.stuck_looks = executor->patient.stuck_looks = 1; // the period from now
        uv_timer_start(&executor->watchdog, let_more_in_if_stuck, WATCHDOG_MILLISECONDS,
                       WATCHDOG_MILLISECONDS);
    }
}

// How many whole periods of the watchdog its items have waited, with no place for them.
static unsigned look_at(WorkTier *tier)
{
    if (tier->waiting.count == 0 || tier->working < tier->allowed) {
        tier->stuck_looks = 0;
        return 0;
    }
    return tier->stuck_looks++;
}

static void add_places_locked(Executor *executor, WorkTier *tier, unsigned count)
{
    for (unsigned i = 0; i < count && i < tier->waiting.count; i++)
        tier->allowed += executor->prompt.allowed + executor->patient.allowed < SERVER_MAX_WORKERS;
}

static void let_more_in_if_stuck(uv_timer_t *timer)
{
    Executor *executor = timer->data;
    WorkTier *prompt = &executor->prompt, *patient = &executor->patient;
    uv_mutex_lock(&executor->lock);
    const WorkList *firsts = &prompt->waiting.levels[0];
    while (firsts->first && uv_now(timer->loop) - firsts->first->submitted > PROMPT_MILLISECONDS)
        queue_push(&patient->waiting, queue_take(&prompt->waiting, true));
    unsigned looks = look_at(prompt);
    add_places_locked(executor, prompt, looks < 3 ? (1U << looks) - 1 : MOST_ADDED_AT_A_LOOK);
    if (look_at(patient) >= LOOKS_FOR_EACH_PATIENT_PLACE * patient->allowed) {
        add_places_locked(executor, patient, 1);
        patient->stuck_looks = 0;
    }
    staff_locked(executor);
    if (count_waiting_locked(executor) == 0)
        uv_timer_stop(timer);
    uv_mutex_unlock(&executor->lock);
}

static void finish(Executor *executor, WorkItem *item)
{
    item->done(item->data);
    if (--executor->out == 0)
        uv_unref((uv_handle_t *)&executor->wake_loop);
}

static void collect(uv_async_t *handle)
{
    Executor *executor = handle->data;
    uv_mutex_lock(&executor->lock);
    WorkList finished = executor->finished;
    executor->finished = (WorkList){0};
    if (executor->owner_is_back)
        uv_stop(handle->loop);
    uv_mutex_unlock(&executor->lock);
    while (finished.first)
        finish(executor, list_remove(&finished, finished.first));
}

static void give_quick_items_to_workers_locked(Executor *executor)
{
    while (executor->quick.count > 0)
        enqueue_locked(executor, queue_take(&executor->quick, true));
    staff_locked(executor);
}

// False if the loop was taken over meanwhile.
static bool run_quick_item_locked(Executor *executor)
{
    WorkItem *item = queue_take_fairly(&executor->quick);
    uint64_t term = executor->term;
    executor->quick_begun++;
    executor->loop_is_held = true;
    if (executor->deputy_dozes) {
        executor->deputy_dozes = false;
        uv_cond_signal(&executor->wake_deputy);
    }
    uv_mutex_unlock(&executor->lock);
    item->work(item->data);
    uv_mutex_lock(&executor->lock);
    if (executor->term != term) {
        end_work_locked(executor, &executor->prompt, item, true);
        return false;
    }
    executor->loop_is_held = false;
    uv_mutex_unlock(&executor->lock);
    finish(executor, item);
    uv_mutex_lock(&executor->lock);
    return true;
}

// Runs the loop until it ends, is taken over, or is wanted back.
static void lead_locked(Executor *executor)
{
    while (!executor->owner_is_back) {
        uv_mutex_unlock(&executor->lock);
        executor->polling = true;
        bool alive = uv_run(executor->wake_loop.loop,
                            executor->quick.count > 0 ? UV_RUN_NOWAIT : UV_RUN_DEFAULT);
        executor->polling = false;
        uv_mutex_lock(&executor->lock);
        executor->loop_has_ended = !alive;
        if (!alive)
            break;
        uint64_t deadline = uv_hrtime() + QUICK_ROUND;
        for (bool more = executor->quick.count > 0; more;) {
            if (!executor->has_deputy)
                give_quick_items_to_workers_locked(executor);
            else if (!run_quick_item_locked(executor))
                return;
            more = executor->quick.count > 0 && uv_hrtime() < deadline;
        }
    }
    executor->owner_is_back = false;
    uv_cond_signal(&executor->wake_owner);
}

// Returns once the loop's thread has been at one item for a whole period, or with false when it is
// time to stop.
static bool await_overrun_locked(Executor *executor)
{
    for (unsigned quiet_looks = 0; !executor->stopping;) {
        uint64_t seen = executor->quick_begun;
        uv_cond_timedwait(&executor->wake_deputy, &executor->lock, DEPUTY_PERIOD);
        quiet_looks = seen == executor->quick_begun ? quiet_looks + 1 : 0;
        if (quiet_looks > 0 && executor->loop_is_held)
            return true;
        executor->deputy_dozes = quiet_looks >= LOOKS_BEFORE_DOZING;
        while (executor->deputy_dozes && !executor->stopping)
            uv_cond_wait(&executor->wake_deputy, &executor->lock);
    }
    return false;
}

// The items that were to follow the slow one may well be like it, and go to the workers.
static void deputise_locked(Executor *executor)
{
    executor->has_deputy = true;
    if (!await_overrun_locked(executor))
        return;
    executor->has_deputy = executor->loop_is_held = false;
    executor->term++;
    executor->prompt.working++;
    executor->prompt.allowed++;
    give_quick_items_to_workers_locked(executor);
    lead_locked(executor);
}

static void work_locked(Executor *executor)
{
    WorkTier *tier =
        count_startable(&executor->prompt) > 0 ? &executor->prompt : &executor->patient;
    WorkItem *item = queue_take_fairly(&tier->waiting);
    tier->working++;
    uv_mutex_unlock(&executor->lock);
    uint64_t began = uv_hrtime();
    item->work(item->data);
    bool was_long = (uv_hrtime() - began) / 1000000 >= WATCHDOG_MILLISECONDS;
    uv_mutex_lock(&executor->lock);
    end_work_locked(executor, tier, item, was_long);
}

static void run_thread(void *data)
{
    Executor *executor = data;
    uv_mutex_lock(&executor->lock);
    while (!executor->stopping) {
        if (executor->has_deputy && count_startable_locked(executor) == 0) {
            uv_cond_wait(&executor->wake_worker, &executor->lock);
            continue;
        }
        // The last free thread rather works, since without a deputy all items go to workers.
        bool works =
            count_startable_locked(executor) > 0 && (executor->has_deputy || executor->idle == 1);
        executor->idle--;
        if (works)
            work_locked(executor);
        else
            deputise_locked(executor);
        executor->idle++;
    }
    uv_mutex_unlock(&executor->lock);
}

bool executor_start(Executor *executor, uv_loop_t *loop, Error *error)
{
    uint32_t cores = cores_available();
    executor->usual_count = cores > LEAST_USUAL_THREADS ? cores : LEAST_USUAL_THREADS;
    executor->prompt.allowed = executor->patient.allowed = executor->usual_count;
    executor->wake_loop.data = executor->watchdog.data = executor;
    uv_timer_init(loop, &executor->watchdog);
    bool started =
        uv_mutex_init(&executor->lock) == 0 && uv_cond_init(&executor->wake_worker) == 0 &&
        uv_cond_init(&executor->wake_deputy) == 0 && uv_cond_init(&executor->wake_owner) == 0 &&
        uv_async_init(loop, &executor->wake_loop, collect) == 0;
    if (started) {
        uv_unref((uv_handle_t *)&executor->wake_loop);
        uv_mutex_lock(&executor->lock);
        for (int i = 0; i < 2; i++) // a deputy and a worker
            started = started && add_thread_locked(executor);
        uv_mutex_unlock(&executor->lock);
    }
    return started || error_set(error, ERROR_SYSTEM, "cannot start a thread");
}

void executor_run(Executor *executor)
{
    executor->is_run = true;
    uv_mutex_lock(&executor->lock);
    while (!executor->loop_has_ended) {
        lead_locked(executor);
        executor->owner_is_back = !executor->loop_has_ended;
        // It finished as a worker, but leaves the next item to another.
        uv_cond_signal(&executor->wake_worker);
        while (executor->owner_is_back)
            uv_cond_wait(&executor->wake_owner, &executor->lock);
    }
    uv_mutex_unlock(&executor->lock);
}

static void count_out(Executor *executor)
{
    if (executor->out++ == 0)
        uv_ref((uv_handle_t *)&executor->wake_loop);
}

void executor_submit(Executor *executor, WorkItem *item)
{
    assert(item->work && item->done);
    count_out(executor);
    item->submitted = uv_now(executor->wake_loop.loop);
    if (item->likely_quick && executor->is_run) {
        queue_push(&executor->quick, item);
        if (executor->polling)
            uv_stop(executor->wake_loop.loop);
        return;
    }
    uv_mutex_lock(&executor->lock);
    enqueue_locked(executor, item);
    staff_locked(executor);
    uv_mutex_unlock(&executor->lock);
}

void executor_defer(Executor *executor, WorkItem *item)
{
    assert(!item->work && item->done);
    count_out(executor);
    uv_mutex_lock(&executor->lock);
    hand_back_locked(executor, item);
    uv_mutex_unlock(&executor->lock);
}

void executor_stop(Executor *executor)
{
    if (executor->thread_count == 0)
        return;
    uv_mutex_lock(&executor->lock);
    executor->stopping = true;
    uv_cond_broadcast(&executor->wake_worker);
    uv_cond_broadcast(&executor->wake_deputy);
    uv_mutex_unlock(&executor->lock);
    for (unsigned i = 0; i < executor->thread_count; i++)
        uv_thread_join(&executor->threads[i]);
    uv_cond_destroy(&executor->wake_worker);
    uv_cond_destroy(&executor->wake_deputy);
    uv_cond_destroy(&executor->wake_owner);
    uv_mutex_destroy(&executor->lock);
}
