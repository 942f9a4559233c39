// A hunt: the search for a seed and a few of the player's choices that break an expectation.
#pragma once

#include "base/parallel.h"
#include "hunt/attempt.h"
#include "run/coverage.h"

enum { HUNT_DEFAULT_STEPS = 1000000 };
#define HUNT_MAX_STEPS 1000000000000

typedef struct {
    const char *file; // names the scenario in the coverage
    uint64_t seed;    // the first to try, and that of the hunt's own choices
    uint64_t steps;   // the most to search for; a step is a tick if there is no environment
    Parallel parallel;
    const atomic_bool *interrupt;
    void (*progress)(void *data, uint64_t done, uint64_t total);
    void *progress_data;
} HuntOptions;

// Its user sets the first two members, zeroes the rest, and does not move it.
typedef struct {
    const Scenario *scenario;
    HuntOptions options;
    uint64_t steps, seeds; // how many were searched
    Coverage coverage;
    // The find.
    uint32_t broken; // an expectation, or NO_EXPECTATION
    Tick tick;       // of its failure
    Script script;
    Buffer commands; // the script as a timeline
    Verdict verdict; // from a plain run of `commands`
} Hunt;

// Searches, shrinks what it finds, and checks that by a plain run from tick 0. The result does not
// depend on `parallel`. The hunt is to be freed even after a failure.
bool hunt_run(Hunt *hunt, Error *error);
void hunt_free(Hunt *hunt);

// Why no hunt can break this expectation of the scenario, or NULL.
const char *hunt_excuse(const Scenario *scenario, const Expectation *expectation);

static inline bool hunt_is_interrupted(const Hunt *hunt)
{
    return atomic_load_explicit(hunt->options.interrupt, memory_order_relaxed);
}
