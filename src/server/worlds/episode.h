// One run of a scenario in the server: a Run, with the commands that it has had, its recorder, and
// its share of the budget. One thread uses an episode at a time, and most of this may block.
#pragma once

#include "record/recorder.h"
#include "server/base/root.h"
#include "server/worlds/history.h"
#include "server/worlds/savepoint.h"

// What a recorder's queue and SQLite's cache are taken to hold.
enum { EPISODE_RECORDER_BYTES = 2 << 20 };

typedef struct SharedScenario SharedScenario;

// A zeroed one with a `budget` is empty. Whatever fails, episode_end frees what there is.
typedef struct {
    Run run; // first, so that an observer finds its episode. Its world is NULL if it broke, or is
             // set back.
    Budget *budget;
    SharedScenario *shared;
    uint64_t seed;
    uint64_t resets; // the episodes that its session had before it
    History *history;
    size_t queued_bytes, queued_spawn_bytes;
    Recorder *recorder;
    char *recording_name, *recording_path; // as the client gave it, and where that leads
    char *failure;                         // why it cannot step any more; or NULL
    size_t charged;
    size_t credit;    // what the episode that it is to replace will give back
    bool diagnostics; // its owner's to set, for the steps to come
    // The latest whole tick.
    Tick tick;
    uint64_t hash;
    size_t world_bytes;
    bool set_back;        // the next was cut short, and the world has yet to be made again
    Savepoint *savepoint; // may be NULL, which stands for tick 0
    uint64_t redo_time;   // nanoseconds of stepping since that
} Episode;

// Where to record to. A zeroed one is nowhere.
typedef struct {
    const char *name; // of a file
    const char *path; // where the name leads
    bool overwrite;
    bool temporary; // instead, somewhere that only the recorder can read
} RecordTarget;

// When to give up simulating, even within a tick.
typedef struct {
    const atomic_bool *cancelled;
    uint64_t deadline; // by uv_hrtime; 0 for none
} Cancellation;

// Takes `scenario` over, even if this fails, as it does if its first agents would not fit the
// budget.
bool episode_adopt_scenario(Episode *episode, Scenario *scenario, Fault *fault);
void episode_share_scenario(Episode *episode, const Episode *from);
// Makes the world at tick 0, once there is a scenario.
bool episode_begin(Episode *episode, uint64_t seed, Cancellation cancellation, Fault *fault);
// For one that has just begun. The first tells whether the budget has room for the second.
bool episode_may_record(const Episode *episode, Fault *fault);
bool episode_start_recording(Episode *episode, const RecordTarget *target, Fault *fault);
// `copy` is empty. It is not recorded.
bool episode_fork(Episode *copy, const Episode *episode, Fault *fault);
// Fills an empty episode from the recording at `path`, at `tick` or with TICK_NEVER its last.
bool episode_from_recording(Episode *episode, const char *path, Tick tick, Meter *meter,
                            Cancellation cancellation, Fault *fault);

// Starts to record a fork. So that the file stands alone, the world is simulated again into it.
bool episode_record(Episode *episode, const RecordTarget *target, Cancellation cancellation,
                    Fault *fault);
// Completes the recording, if there is one.
bool episode_stop_recording(Episode *episode, Fault *fault);

// Queues a command or a list of them for the next tick: all, or if one would not apply, none.
bool episode_queue(Episode *episode, const JsonValue *commands, const Root *root, Meter *meter,
                   Fault *fault);
// Whether it has not failed.
bool episode_can_step(const Episode *episode, Fault *fault);
// A tick that would pass the budget, or goes on long after it was cancelled, does not happen: the
// episode stays at the tick before, with its queue. It may then be set back.
bool episode_step(Episode *episode, const atomic_bool *cancelled, Fault *fault);
// Makes the world of an episode that is set back, which may take as long as its run so far. It does
// nothing to any other.
bool episode_recover(Episode *episode, Cancellation cancellation, Fault *fault);
// Its own part of the budget, and its history's.
size_t episode_holding(const Episode *episode);
// Brings the budget up to date with the memory that it holds.
void episode_account(Episode *episode);
// The memory that work on it may have to go through: shared or not, and with the next tick's
// spawns.
size_t episode_footprint(const Episode *episode);

// Leaves it empty. A recording that was not completed is marked as interrupted.
void episode_end(Episode *episode);
