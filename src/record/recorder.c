// The queue is two sets of pending rows. The caller's thread fills one while the writer's stores
// the other, and they swap when the first has grown large or old. A snapshot for a checkpoint
// goes along with the rows of its tick, and the writer answers with the tick of the next.
#include "record/recorder.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "record/checkpoint.h"
#include "record/preamble.h"
#include "record/store.h"
#include "record/transcriber.h"
#include "run/metrics.h"

enum {
    // Tracks are cheapest to store a whole epoch at a time, so the swap waits for an epoch's end...
    WORTH_STORING_BYTES = 1 << 20,
    // ...unless this much is pending, or the oldest row has waited this long. Storing takes about
    // as long again at worst, which keeps the file within a second of the run.
    MOST_PENDING_BYTES = 32 << 20,
    MOST_PENDING_BYTES_IF_LARGE = 64 << 20, // the more ticks to a commit, the more steps to a row
    LONGEST_WAIT_NANOSECONDS = 450 * 1000 * 1000,
};

struct Recorder {
    char *path; // NULL if it is temporary
    Transcriber *transcriber;
    Store *store; // the writer's while `storing`, as is the ledger
    CheckpointLedger ledger;
    Tick next_tick;
    uv_thread_t writer;
    bool running; // whether there is a writer
    // The lock guards the rest.
    uv_mutex_t lock;
    uv_cond_t changed;
    Pending filling, stored;
    Snapshot taken, handed; // with each of those
    Tick checkpoint_due;
    bool planning;     // the writer has yet to say whether it is due later than that
    uint64_t deadline; // for the next swap
    bool storing, stopping;
    Error failure;
};

static bool check(const Recorder *recorder, Error *error)
{
    if (recorder->failure.kind == ERROR_NONE)
        return true;
    *error = recorder->failure;
    return false;
}

static void swap(Recorder *recorder)
{
    Pending emptied = recorder->stored;
    recorder->stored = recorder->filling;
    recorder->filling = emptied;
    recorder->handed = recorder->taken;
    recorder->taken = (Snapshot){0};
    recorder->storing = true;
    recorder->deadline = uv_hrtime() + LONGEST_WAIT_NANOSECONDS;
    uv_cond_broadcast(&recorder->changed);
}

// Lets go of the lock meanwhile. After a failure nothing more is stored, so the file has no gap.
static void store_swapped(Recorder *recorder)
{
    Error failure = recorder->failure;
    Store *store = recorder->store;
    bool snapshot = recorder->handed.tick > 0;
    uv_mutex_unlock(&recorder->lock);
    bool written =
        failure.kind == ERROR_NONE &&
        (!recorder->path || database_check_intact(store_database(store), &failure)) &&
        store_write(store, &recorder->stored, &failure) &&
        (!snapshot || ledger_settle(&recorder->ledger, store_database(store),
                                    store_least_bytes(store), &recorder->handed, &failure));
    pending_clear(&recorder->stored);
    snapshot_free(&recorder->handed);
    uv_mutex_lock(&recorder->lock);
    if (!written)
        recorder->failure = failure;
    if (snapshot) {
        recorder->checkpoint_due = recorder->ledger.due;
        recorder->planning = false;
    }
    recorder->storing = false;
    uv_cond_broadcast(&recorder->changed);
}

static void run_writer(void *data)
{
    Recorder *recorder = data;
    uv_mutex_lock(&recorder->lock);
    while (recorder->storing || !recorder->stopping) {
        uint64_t now = uv_hrtime();
        if (recorder->storing)
            store_swapped(recorder);
        else if (now < recorder->deadline)
            uv_cond_timedwait(&recorder->changed, &recorder->lock, recorder->deadline - now);
        else if (pending_bytes(&recorder->filling) > 0)
            swap(recorder);
        else
            recorder->deadline = now + LONGEST_WAIT_NANOSECONDS;
    }
    uv_mutex_unlock(&recorder->lock);
}

static void await_writer(Recorder *recorder)
{
    while (recorder->storing)
        uv_cond_wait(&recorder->changed, &recorder->lock);
}

static void hand_over(Recorder *recorder)
{
    await_writer(recorder);
    if (pending_bytes(&recorder->filling) > 0)
        swap(recorder);
}

static bool swap_is_due(const Recorder *recorder)
{
    bool between_epochs = recorder->next_tick % EPOCH_TICKS == 0;
    size_t most = recorder->filling.large ? MOST_PENDING_BYTES_IF_LARGE : MOST_PENDING_BYTES;
    return recorder->taken.tick > 0 ||
           pending_bytes(&recorder->filling) >= (between_epochs ? WORTH_STORING_BYTES : most);
}

// Whether one is to follow the next tick, as far as is known.
static bool checkpoint_is_due(const Recorder *recorder)
{
    return (recorder->next_tick + 1) % EPOCH_TICKS == 0 &&
           recorder->next_tick >= recorder->checkpoint_due;
}

// The file is made in one piece from a temporary one that holds tick 0, so that whenever the
// program dies, what stands under that name is a recording.
static bool move_to_file(Recorder *recorder, bool overwrite, Error *error)
{
    sqlite3 *database =
        database_create_from(store_database(recorder->store), recorder->path, overwrite, error);
    if (!database)
        return false;
    store_close(recorder->store);
    recorder->store = store_open(database, error);
    return recorder->store != NULL;
}

static bool store_beginning(Recorder *recorder, const Scenario *scenario, const World *world,
                            Error *error)
{
    sqlite3 *database =
        recorder->path ? database_open_memory(error) : database_open_temporary(error);
    if (!database || !(recorder->store = store_open(database, error)))
        return false;
    preamble_add(&recorder->filling, scenario, world_seed(world));
    transcribe_tick(recorder->transcriber, world, &recorder->filling);
    recorder->next_tick = 1;
    recorder->ledger = ledger_start(scenario, world);
    recorder->checkpoint_due = recorder->ledger.due;
    bool stored =
        store_lay_out(database, world_slot_count(world), recorder->filling.large, error) &&
        store_write(recorder->store, &recorder->filling, error);
    pending_clear(&recorder->filling);
    return stored;
}

static bool start_writer(Recorder *recorder, Error *error)
{
    recorder->deadline = uv_hrtime() + LONGEST_WAIT_NANOSECONDS;
    int status = uv_thread_create(&recorder->writer, run_writer, recorder);
    recorder->running = status == 0;
    return status == 0 || error_set(error, ERROR_SYSTEM, "cannot start a thread to record on: %s",
                                    uv_strerror(status));
}

static Recorder *recorder_new(void)
{
    Recorder *recorder = calloc(1, sizeof *recorder);
    if (recorder && uv_mutex_init(&recorder->lock) == 0) {
        if (uv_cond_init(&recorder->changed) == 0)
            return recorder;
        uv_mutex_destroy(&recorder->lock);
    }
    free(recorder);
    return NULL;
}

Recorder *recorder_open(const char *path, bool overwrite, const Scenario *scenario,
                        const World *world, Error *error)
{
    assert(world_tick(world) == 0);
    Recorder *recorder = recorder_new();
    if (!recorder || !(recorder->transcriber = transcriber_new(&scenario->model)) ||
        (path && !(recorder->path = strdup(path))))
        error_memory(error);
    else if (store_beginning(recorder, scenario, world, error) &&
             (!path || move_to_file(recorder, overwrite, error)) && start_writer(recorder, error))
        return recorder;
    recorder_free(recorder);
    return NULL;
}

// Ends a call that added rows under the lock.
static bool release(Recorder *recorder, Error *error)
{
    if (recorder->filling.failed && recorder->failure.kind == ERROR_NONE)
        error_memory(&recorder->failure);
    bool fine = check(recorder, error);
    uv_mutex_unlock(&recorder->lock);
    return fine;
}

bool recorder_take(Recorder *recorder, const World *world, Error *error)
{
    uv_mutex_lock(&recorder->lock);
    if (recorder->failure.kind == ERROR_NONE) {
        assert(recorder->running && world_tick(world) == recorder->next_tick);
        if (swap_is_due(recorder))
            hand_over(recorder);
        // Waiting for the answer keeps the writer's pace from deciding which ticks get one.
        while (recorder->planning && checkpoint_is_due(recorder))
            uv_cond_wait(&recorder->changed, &recorder->lock);
        transcribe_tick(recorder->transcriber, world, &recorder->filling);
        if (checkpoint_is_due(recorder)) {
            Snapshot *taken = &recorder->taken;
            snapshot_take(taken, world);
            transcriber_save_landmarks(recorder->transcriber, world, &taken->parts[PART_LANDMARKS]);
            recorder->checkpoint_due = taken->next;
            recorder->planning = true;
        }
        recorder->next_tick++;
    }
    return release(recorder, error);
}

bool recorder_would_wait(Recorder *recorder)
{
    uv_mutex_lock(&recorder->lock);
    bool would = (recorder->storing && swap_is_due(recorder)) ||
                 (recorder->planning && checkpoint_is_due(recorder));
    uv_mutex_unlock(&recorder->lock);
    return would;
}

bool recorder_note(Recorder *recorder, const char *key, const char *value, Error *error)
{
    uv_mutex_lock(&recorder->lock);
    preamble_note(&recorder->filling, key, value);
    return release(recorder, error);
}

bool recorder_flush(Recorder *recorder, Error *error)
{
    uv_mutex_lock(&recorder->lock);
    if (recorder->running) {
        hand_over(recorder);
        await_writer(recorder);
    }
    return release(recorder, error);
}

Recording *recorder_read(Recorder *recorder, Error *error)
{
    if (!recorder_flush(recorder, error))
        return NULL;
    return recorder->path ? recording_open(recorder->path, FILE_RECORDING, error)
                          : recording_borrow(store_database(recorder->store), error);
}

bool recorder_check_unshared(Recorder *recorder, Error *error)
{
    assert(recorder->path && recorder->running);
    Error unheard;
    recorder_flush(recorder, &unheard); // which leaves the connection to us, even if it fails
    return database_check_unshared(store_database(recorder->store), recorder->path, error);
}

static void stop_writer(Recorder *recorder)
{
    uv_mutex_lock(&recorder->lock);
    hand_over(recorder);
    recorder->stopping = true;
    uv_cond_broadcast(&recorder->changed);
    uv_mutex_unlock(&recorder->lock);
    uv_thread_join(&recorder->writer);
    recorder->running = false;
}

bool recorder_finish(Recorder *recorder, bool interrupted, Error *error)
{
    if (!recorder->running)
        return check(recorder, error);
    recorder_note(recorder, "status", interrupted ? "interrupted" : "complete", error);
    stop_writer(recorder);
    if (recorder->path) {
        if (recorder->failure.kind == ERROR_NONE)
            database_fold_log(store_database(recorder->store), &recorder->failure);
        store_close(recorder->store);
        recorder->store = NULL;
    }
    return check(recorder, error);
}

void recorder_free(Recorder *recorder)
{
    if (!recorder)
        return;
    Error unheard;
    recorder_finish(recorder, true, &unheard);
    store_close(recorder->store);
    transcriber_free(recorder->transcriber);
    ledger_free(&recorder->ledger);
    snapshot_free(&recorder->taken);
    pending_free(&recorder->filling);
    pending_free(&recorder->stored);
    uv_cond_destroy(&recorder->changed);
    uv_mutex_destroy(&recorder->lock);
    free(recorder->path);
    free(recorder);
}

static bool take_tick(void *recorder, Run *run, Error *error)
{
    return world_tick(run->world) == 0 || recorder_take(recorder, run->world, error);
}

static void release_recorder(void *recorder)
{
    recorder_free(recorder);
}

Recorder *recorder_attach(Run *run, const char *path, bool overwrite, Error *error)
{
    Recorder *recorder = recorder_open(path, overwrite, run->scenario, run->world, error);
    const Observer observer = {take_tick, recorder, release_recorder};
    return recorder && run_attach(run, observer, error) ? recorder : NULL;
}

bool recorder_note_tick(Recorder *recorder, const char *key, Tick tick, Error *error)
{
    char text[16];
    snprintf(text, sizeof text, "%u", tick);
    return recorder_note(recorder, key, text, error);
}

bool recorder_note_metrics(Recorder *recorder, const Run *run, Error *error)
{
    Buffer metrics = {0};
    metrics_write_json(run, &metrics);
    bool noted = (!metrics.failed || error_memory(error)) &&
                 recorder_note(recorder, "metrics", metrics.bytes, error);
    buffer_free(&metrics);
    return noted;
}
