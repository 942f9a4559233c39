// A run as its learners see it: the scenario's `environment`, carried out by an observer.
//
// A step gives each learner's `choose`, and lasts `ticks_per_step` ticks or until the episode ends.
// A learner is done once its `terminated` or the scenario's `stop_when` holds, its agent has gone,
// or the duration is over. The episode ends when every learner is done.
#pragma once

#include "run/run.h"

// What the latest step came to. Each array has a row for each of the environment's learners. The
// rows of one who is done stay as they were in that tick, but that later rewards are 0; those of
// one who has yet to spawn are 0.
struct Learners {
    float *observations; // clipped; unset is 0
    double *rewards;     // 0 at tick 0
    double *infos;
    uint8_t *masks; // by action: whether choosing it would do anything
    uint8_t *terminated, *truncated;
    uint8_t *active; // it is here and not done, so the next step takes its choice
    bool ended;
    Tick step_ends; // the last tick of the step under way
};

// Sets `run->learners`, unless it is set, to show the present tick, which may be any. Fails if the
// scenario has no environment.
bool learners_attach(Run *run, Error *error);
// Gives a copy of the run its learners, since a world does not say who was done in an earlier tick,
// or what they last saw.
bool learners_fork(Run *copy, const Run *run, Error *error);

// Whether the arrays of the two have the same rows and columns.
bool learners_match(const Environment *first, const Environment *second, Error *error);
// Whether each action is an index into the environment's, and each control is finite. `actions` has
// an entry for each learner and `controls` a row; either is ignored if the environment has none.
// The message names the first that is not.
bool learners_check(const Environment *environment, const int32_t *actions, const double *controls,
                    Error *error);
// Begins a step, by queuing the `choose` of each active learner. The arguments have been checked,
// and controls are clipped. The caller steps the run until learners_step_is_over.
bool learners_choose(Run *run, const int32_t *actions, const double *controls, Error *error);
// Only queues the `choose` of one learner, with its row of `controls`.
bool learners_choose_one(Run *run, uint32_t learner, uint32_t action, const double *controls,
                         Error *error);
bool learners_step_is_over(const Run *run);
// learners_choose, and the ticks of the step.
bool learners_step(Run *run, const int32_t *actions, const double *controls, Error *error);
// Brings the arrays up to the present tick, which they otherwise reach only as a step ends.
void learners_look(Run *run);
