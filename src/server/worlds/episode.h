// One run of a scenario in the server: a Run, with the commands that it has had, its recorder, and
// its share of the budget. One thread uses an episode at a time, and all but a step and a fork may
// block.
#pragma once

#include "record/recorder.h"
#include "server/base/root.h"
#include "server/worlds/history.h"

// What a recorder's queue and SQLite's cache are taken to hold.
enum { EPISODE_RECORDER_BYTES = 2 << 20 };

typedef struct SharedScenario SharedScenario;

// A zeroed one with a `budget` is empty. Whatever fails, episode_end frees what there is.
typedef struct {
    Run run; // first, so that an observer finds its episode. Its world is NULL after a failed step.
    Budget *budget;
    SharedScenario *shared;
    uint64_t seed;
    History *history;
    size_t queued_bytes, queued_spawn_bytes;
    Recorder *recorder;
    char *recording_name, *recording_path; // as the client gave it, and where that leads
    char *failure;                         // why it cannot step any more; or NULL
    size_t charged;
    bool outgrown; // it grew while the budget was spent
} Episode;

// Where to record to. A zeroed one is nowhere.
typedef struct {
    const char *name; // of a file
    const char *path; // where the name leads
    bool overwrite;
    bool temporary; // instead, somewhere that only the recorder can read
} RecordTarget;

// When to give up simulating the past.
typedef struct {
    const atomic_bool *cancelled;
    uint64_t deadline; // by uv_hrtime; 0 for none
} Cancellation;

// Takes `scenario` over, even if this fails, as it does if its first agents would not fit the
// budget.
bool episode_adopt_scenario(Episode *episode, Scenario *scenario, Fault *fault);
void episode_share_scenario(Episode *episode, const Episode *from);
// Makes the world at tick 0, once there is a scenario.
bool episode_begin(Episode *episode, uint64_t seed, const RecordTarget *target, Fault *fault);
// `copy` is empty. It is not recorded.
bool episode_fork(Episode *copy, const Episode *episode, Fault *fault);
// Fills an empty episode from the recording at `path`, at `tick` or with TICK_NEVER its last.
bool episode_from_recording(Episode *episode, const char *path, Tick tick,
                            Cancellation cancellation, Fault *fault);

// Starts to record a fork. So that the file stands alone, the world is simulated again into it.
bool episode_record(Episode *episode, const RecordTarget *target, Cancellation cancellation,
                    Fault *fault);
// Completes the recording, if there is one.
bool episode_stop_recording(Episode *episode, Fault *fault);

// Queues a command or a list of them for the next tick: all, or if one would not apply, none.
bool episode_queue(Episode *episode, const JsonValue *commands, const Root *root, Fault *fault);
// Whether it may step: it has not failed, nor outgrown the budget.
bool episode_can_step(Episode *episode, Fault *fault);
// A tick whose spawns would not fit the budget is refused, and the episode stays as it is.
bool episode_step(Episode *episode, Fault *fault);
// Brings the budget up to date with the memory that it holds.
void episode_account(Episode *episode);
// The memory that work on it may have to go through: shared or not, and with the next tick's
// spawns.
size_t episode_footprint(const Episode *episode);

// Leaves it empty. A recording that was not completed is marked as interrupted.
void episode_end(Episode *episode);
