// A run: a world, its source of commands, and the observers that see each of its ticks. Whatever
// steps a world does it through one of these. One thread uses a run at a time.
#pragma once

#include "scenario/commands.h"

enum { RUN_OBSERVER_ROOM = 8 }; // more than the program ever attaches

typedef struct Learners Learners;
typedef struct Run Run;
typedef struct Tallies Tallies;

// Its `data` also names it.
typedef struct {
    // Takes in the world's latest tick. A failure fails the step, and later observers miss it.
    bool (*observe)(void *data, Run *run, Error *error);
    void *data;
    void (*release)(void *data); // when it is detached; may be NULL
} Observer;

typedef struct {
    // Queues the commands of `tick`, which is about to be stepped.
    bool (*supply)(void *data, Run *run, Tick tick, Error *error);
    void *data;
} CommandSupply;

// A zeroed one is empty. It may be moved, unless an observer holds its address, as a replay does.
struct Run {
    const Scenario *scenario; // must outlive it
    World *world;
    bool broken;                   // a step failed so that the world can only be freed
    CommandSupply source;          // its owner's to set; zeroed for none
    ARRAY(const Command *) queued; // for the next tick; each holds its store
    Tallies *tallies;              // after metrics_attach; otherwise NULL
    Learners *learners;            // after learners_attach; otherwise NULL
    // Private.
    Observer observers[RUN_OBSERVER_ROOM];
    uint32_t observer_count;
    bool judged, stopped; // whether `stop_when` has been evaluated at this tick, and what it gave
};

// Both fill in a run that is to be freed even after a failure. `options` may be NULL.
bool run_start(Run *run, const Scenario *scenario, uint64_t seed, const WorldOptions *options,
               Error *error);
// The copy has the world, as world_fork gives it, the queue and any learners, but no source or
// other observer.
bool run_fork(Run *copy, const Run *run, Error *error);
// Releases the observers too, and leaves it empty.
void run_free(Run *run);

// Shows it the present tick at once, and then each later one, in order of attachment. It is
// attached even if that first look fails.
bool run_attach(Run *run, Observer observer, Error *error);
// Releases the observer, and drops the source, that have this `data`, if any do.
void run_detach(Run *run, const void *data);

bool run_queue(Run *run, const Command *const *commands, uint32_t count, Error *error);
// Reads one command or a list of them, and queues those. `reader` is as in CommandOptions.
bool run_queue_text(Run *run, const char *json, const FileReader *reader, Error *error);
// The same for those that an earlier run had in this tick, in their recorded form.
bool run_queue_recorded(Run *run, const char *json, Error *error);
// Leaves only the first `kept` commands in the queue.
void run_unqueue(Run *run, uint32_t kept);

// One tick: asks the source, steps the world with all that is queued, and shows the observers. If
// that breaks the world, the commands stay queued.
bool run_step(Run *run, Error *error);

// Private: run_is_stopped, for a scenario that has a `stop_when`.
bool run_judge_stop(Run *run);

// Whether the scenario's `stop_when` holds after the latest step. It never does at tick 0.
static inline bool run_is_stopped(Run *run)
{
    return run->scenario->stop_when && run_judge_stop(run);
}
