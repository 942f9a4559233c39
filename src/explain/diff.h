// Compares two runs: what went into them, where they first part, and how they came out.
#pragma once

#include "record/recording.h"

enum { DIFF_MOST_LISTED = 20 }; // differences among the inputs, and among the outcomes

// Appends the report, as one JSON object or as lines for people. Two runs are the `same` if they
// have the same ticks with the same hashes, whatever their inputs were.
bool diff_report(Recording *a, Recording *b, bool json, Buffer *out, bool *same, Error *error);

// The part of a report that says how two scenarios, given as JSON, differ: as fields inside an
// object that is open, and from such an object as lines that call the two `a` and `b`.
bool diff_write_inputs(const char *a, const char *b, Buffer *out, Error *error);
void diff_say_inputs(const JsonValue *report, const char *a, const char *b, Buffer *out);
