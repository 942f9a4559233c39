// An attempt: a run in which the hunt is the player, and the script that would play it again.
#pragma once

#include "run/run.h"
#include "run/verdict.h"

// One learner's `choose`, in the first tick of a step. Steps count from 0.
typedef struct {
    uint32_t step, learner;
    uint32_t action;   // 0 if the environment has none
    uint32_t controls; // stands for the value of each; see move_control
} Move;

// A zeroed one is empty. Its owner frees `moves.items`.
typedef struct {
    uint64_t seed;
    ARRAY(Move) moves; // in order of step
} Script;

#define NO_EXPECTATION UINT32_MAX

// A zeroed one is empty. It may be moved.
typedef struct {
    Run run;           // with its learners and expectations attached
    Verdict *verdicts; // by expectation
    double *controls;  // scratch
    Script script;
    uint32_t step;   // the next
    uint32_t broken; // the first expectation that has failed, or NO_EXPECTATION
} Attempt;

// One of nine evenly spaced values, from the control's low to its high.
double move_control(const Environment *environment, Move move, uint32_t control);
Tick move_tick(const Environment *environment, Move move);
// Appends the script as a timeline, with a line for each command.
void script_write(const Script *script, const Environment *environment, Buffer *out);

// Both fill in an attempt that is to be freed even after a failure. The scenario has an
// environment. Only the expectation `only` is judged, or with NO_EXPECTATION all that have no rate.
bool attempt_start(Attempt *attempt, const Scenario *scenario, uint64_t seed, uint32_t only,
                   Error *error);
// Any number of threads may fork one attempt at once.
bool attempt_fork(Attempt *fork, const Attempt *attempt, Error *error);
void attempt_free(Attempt *attempt);

// Whether the learner is in play, and the action is not masked.
bool attempt_allows(const Attempt *attempt, Move move);
// Queues a move of the next step, which is allowed, and adds it to the script.
bool attempt_move(Attempt *attempt, Move move, Error *error);
// Plays the ticks of one step, or as many as come before the attempt is over.
bool attempt_step(Attempt *attempt, Error *error);
// Whether the run has ended, or an expectation has failed.
bool attempt_is_over(Attempt *attempt);
