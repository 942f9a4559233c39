// Threads for work that would stall the loop. libuv's own pool is of a fixed size, so that a few
// long queries would hold up every load behind them; this one grows whenever no thread is idle.
#pragma once

#include <stdatomic.h>
#include <uv.h>

#include "base/error.h"
#include "server/limits.h"

// Its owner keeps it until `done` has been called.
typedef struct Errand {
    void (*work)(void *data); // on a worker
    void (*done)(void *data); // afterwards, on the loop
    void *data;
    struct Errand *next;
} Errand;

typedef struct {
    Errand *first, *last;
    unsigned count;
} ErrandQueue;

typedef struct {
    uv_async_t wake_loop; // keeps the loop running only while errands are out
    unsigned out;
    uv_thread_t threads[SERVER_MAX_WORKERS];
    unsigned thread_count;
    atomic_uint idle;
    uv_mutex_t lock; // over all that follows
    uv_cond_t wake_worker;
    ErrandQueue waiting, finished;
    bool stopping;
} Workers;

// All of these are for the loop's thread. If this one fails, the handle may still have to be
// closed.
bool workers_start(Workers *workers, uv_loop_t *loop, Error *error);
void workers_send(Workers *workers, Errand *errand);
// Only calls `done`, once the loop has seen to its sockets.
void workers_defer(Workers *workers, Errand *errand);
// Ends the threads, when no errand is out. The caller closes `wake_loop` with its other handles.
void workers_stop(Workers *workers);
