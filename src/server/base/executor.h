// Threads for work that would stall the loop. libuv's own pool is of a fixed size, so that a few
// long queries would hold up every load behind them; this one grows to a thread a core, and
// beyond that whenever all of its threads are stuck.
#pragma once

#include <stdatomic.h>
#include <uv.h>

#include "base/error.h"
#include "server/base/limits.h"

// Its owner keeps it until `done` has been called.
typedef struct WorkItem {
    void (*work)(void *data); // on a worker
    void (*done)(void *data); // afterwards, on the loop
    void *data;
    bool continues; // it is one more slice of a long job
    struct WorkItem *next;
} WorkItem;

typedef struct {
    WorkItem *first, *last;
    unsigned count;
} WorkQueue;

typedef struct {
    uv_async_t wake_loop; // keeps the loop running only while items are out
    unsigned out;
    uv_timer_t watchdog; // for items that wait while none ends
    bool any_ended;      // since it last looked
    unsigned growth;     // the threads to add if it finds that
    uv_thread_t threads[SERVER_MAX_WORKERS];
    unsigned thread_count, usual_count;
    atomic_uint idle;
    uv_mutex_t lock; // over all that follows
    uv_cond_t wake_worker;
    // Taken from in turn, so that many long jobs do not delay a short one.
    WorkQueue fresh, slices;
    bool slices_next;
    WorkQueue finished;
    bool stopping;
} Executor;

// All of these are for the loop's thread. If this one fails, handles may still have to be
// closed.
bool executor_start(Executor *executor, uv_loop_t *loop, Error *error);
void executor_submit(Executor *executor, WorkItem *item);
// Only calls `done`, once the loop has seen to its sockets.
void executor_defer(Executor *executor, WorkItem *item);
// Ends the threads, when no item is out. The caller closes the handles with its others.
void executor_stop(Executor *executor);
