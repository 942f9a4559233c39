// Checks the expectations of many scenarios over many seeds. What it finds does not depend on the
// number of threads.
#pragma once

#include "batch/batch.h"
#include "batch/paths.h"
#include "run/coverage.h"
#include "run/verdict.h"
#include "scenario/diagnostics.h"

enum {
    MAX_TEST_SEEDS = 100000000,
    RATE_SEEDS = 100, // for an expectation with a rate, unless a number of seeds is given
};
#define NO_SEED UINT32_MAX
// A share such as 3 in 10 must count as inside [0.3, 0.7].
#define RATE_TOLERANCE 1e-12

// All that it points at must outlive the suite.
typedef struct {
    const ParamOverride *overrides; // each applies to the scenarios that have its param
    uint32_t override_count;
    uint32_t seeds; // 0: one, and RATE_SEEDS for rates
    bool has_first_seed;
    uint64_t first_seed; // otherwise each scenario's own
    bool coverage;
    const char *keep; // the folder for the recordings of failures
    BatchOptions work;
} SuiteOptions;

// How to look into a run that went wrong.
typedef struct {
    const char *recording; // NULL if there is none
    const char *command;   // that shows it again
} Evidence;

// A seed is known here by its distance from the first. A zeroed SeedSet is empty.
typedef struct {
    uint8_t *bits; // one for each of a case's seeds
} SeedSet;

// The first in the set from `seed` on, or NO_SEED.
uint32_t seeds_next(const SeedSet *set, uint32_t seed, uint32_t seed_count);

// One expectation, over all its seeds.
typedef struct {
    VerdictKind kind;
    uint32_t runs, held;
    uint32_t first_held, first_failed; // or NO_SEED
    SeedSet failed;
    Verdict failure;  // in `first_failed`
    uint32_t example; // if it failed, the run that shows it
    Evidence evidence;
} Check;

typedef enum {
    CASE_PASSED,
    CASE_FAILED,
    CASE_ERROR,
    CASE_UNCHECKED, // it has no expectations, or none could be judged
    CASE_STATUS_COUNT,
} CaseStatus;

// One scenario.
typedef struct {
    const char *path;
    Scenario *scenario; // NULL if it did not load
    Diagnostics diagnostics;
    ParamOverride *overrides;
    uint32_t override_count;
    uint64_t first_seed;
    uint32_t seeds;
    Check *checks;       // by expectation
    Error error;         // why it did not load, or why a run failed; ERROR_NONE if all went well
    uint32_t error_seed; // or NO_SEED
    SeedSet errors;
    Evidence evidence; // of the run with that error
    double seconds;    // that its runs took
    CaseStatus status;
} Case;

// A zeroed Suite is empty.
typedef struct {
    SuiteOptions options;
    FoundFiles files;
    Case *cases; // one for each of `files.scenarios`
    uint32_t case_count;
    Coverage coverage;
    Arena arena;
} Suite;

// Finds and loads the scenarios. One that does not load is a case with an error.
bool suite_load(Suite *suite, const char *const *paths, uint32_t count, const SuiteOptions *options,
                Error *error);
// Plays every run and settles every check and case, unless it is interrupted.
bool suite_run(Suite *suite, Error *error);
// Plays each failure's example, and each run with an error, again, and fills in their evidence.
bool suite_keep_failures(Suite *suite, Error *error);
void suite_free(Suite *suite);

static inline uint32_t case_check_count(const Case *one)
{
    return one->checks ? one->scenario->expectation_count : 0;
}
