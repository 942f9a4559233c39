// Finds where two recordings differ. Each difference is a JSON object with the two values as `a`
// and `b`, null where one recording lacks it, or 0 if it is a count.
#pragma once

#include "record/recording.h"

typedef struct {
    Recording *a, *b;
    Buffer *out;
    uint32_t room;  // for how many more differences
    uint32_t found; // also those that there was no room for
} Comparison;

// Runs `query` on both. Its rows are (agent, field, value...), in order of the first two, which
// are text. With an empty `field`, each value is named for its column; otherwise the first is
// named `field`, and the others `field.column`. ?1 is `tick`; give
// TICK_NEVER for a query of no one tick. Writes {tick, agent, field, a, b} for each difference.
bool compare_rows(Comparison *comparison, const char *query, Tick tick, Error *error);

// Writes the first difference at `tick`: in an agent or the map, or else in the hash alone.
bool compare_tick(Recording *a, Recording *b, Tick tick, Buffer *out, Error *error);

// Appends a difference as a line for people. `a` and `b` are what to call the recordings.
void compare_say(Buffer *out, const JsonValue *difference, const char *a, const char *b);
