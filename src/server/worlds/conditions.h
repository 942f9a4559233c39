// What can stop a world after a tick: a step's `until`, and breakpoints. Each condition is an
// expression, perhaps an agent's own, or a pattern for a record of the journal.
#pragma once

#include "scenario/scenario.h"
#include "world/world.h"

typedef struct StopCondition StopCondition;

// A zeroed list is empty.
typedef struct {
    StopCondition *items;
    uint32_t count;
    bool reads_journal;
    bool on_change; // an expression is met when it comes true, and not again while it stays so
    const JsonValue *given; // for breakpoints, what they were read from; otherwise NULL
    Arena arena;
} Conditions;

// `json` is one condition or a list; nothing of it is kept. Free the list even after a failure.
bool conditions_read(Conditions *conditions, const JsonValue *json, const Scenario *scenario,
                     const World *world, Error *error);
// The same for a world's breakpoints, of which it keeps a copy.
bool breakpoints_read(Conditions *breakpoints, const JsonValue *json, const Scenario *scenario,
                      const World *world, Error *error);
// Tests them all against the latest tick. If one is met and `stopped` is still empty, writes there
// {"reason": …, "index": …, "records": […]}. Running out of memory shows in `stopped` too.
void conditions_test(Conditions *conditions, World *world, const char *reason, Buffer *stopped);
// Forgets which expressions have been true.
void conditions_rearm(Conditions *conditions);
void conditions_free(Conditions *conditions);
