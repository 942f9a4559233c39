// Runs the loop, and the work that could stall it. libuv's own pool is of a fixed size, so that a
// few long queries would hold up every load behind them; this one grows to a thread a core, and
// beyond that whenever all of its threads are stuck.
//
// "The loop" is a role, which one thread has at a time, though not always the same thread.
#pragma once

#include <uv.h>

#include "base/error.h"
#include "server/base/limits.h"

enum { PROMPT_MILLISECONDS = 50 }; // within which a short request is to be answered

// Its owner keeps it until `done` has been called.
typedef struct WorkItem {
    void (*work)(void *data); // on any thread; it may not use what is the loop's
    void (*done)(void *data); // afterwards, on the loop
    void *data;
    bool likely_quick; // not worth the trip to a worker. A wrong guess costs others a few ms.
    bool likely_slow;  // it could not be answered promptly, even if it began at once
    uint32_t slices;   // how many items of the same job went before
    // Private.
    uint64_t arrival;
    uint64_t submitted; // by the loop's clock
    struct WorkItem *earlier, *later;
} WorkItem;

typedef struct {
    WorkItem *first, *last;
} WorkList;

enum { FAIR_QUEUE_LEVELS = 8 };

typedef struct {
    WorkList levels[FAIR_QUEUE_LEVELS]; // by the logarithm of `slices`
    unsigned count;
    uint64_t arrivals;
    bool oldest_next;
} FairQueue;

// Some places for items to run in, and those that wait for one.
typedef struct {
    FairQueue waiting;
    unsigned working, allowed;
    unsigned stuck_looks; // the watchdog's, since a place last came free
} WorkTier;

typedef struct {
    // For the loop.
    uv_async_t wake_loop; // keeps the loop running only while items are out
    unsigned out;
    uv_timer_t watchdog; // for items that wait while none ends
    FairQueue quick;
    bool is_run;                                 // by executor_run
    bool polling;                                // uv_run is on the stack
    uv_thread_t threads[SERVER_MAX_WORKERS + 2]; // with one for the loop, and its deputy
    unsigned thread_count, usual_count;

    uv_mutex_t lock; // over all that follows
    uv_cond_t wake_worker, wake_deputy, wake_owner;
    WorkTier prompt, patient;
    WorkList finished;
    unsigned idle;        // threads
    uint64_t quick_begun; // how many items the loop's thread has begun
    bool loop_is_held;    // it is at one now
    uint64_t term;        // how often the loop has been taken over
    bool has_deputy, deputy_dozes;
    bool owner_is_back, loop_has_ended, stopping;
} Executor;

// All of these are for the loop. If this one fails, handles may still have to be closed.
bool executor_start(Executor *executor, uv_loop_t *loop, Error *error);
// In place of uv_run, under which every item goes to a worker. It returns when that would.
void executor_run(Executor *executor);
void executor_submit(Executor *executor, WorkItem *item);
// Only calls `done`, once the loop has seen to its sockets.
void executor_defer(Executor *executor, WorkItem *item);
// Ends the threads, when no item is out. The caller closes the handles with its others.
void executor_stop(Executor *executor);
