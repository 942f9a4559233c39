// Compares two runs: what went into them, where they first part, and how they came out.
#pragma once

#include "record/recording.h"

enum { DIFF_MOST_LISTED = 20 }; // differences among the inputs, and among the outcomes

// Appends the report, as one JSON object or as lines for people. Two runs are the `same` if they
// have the same ticks with the same hashes, whatever their inputs were.
bool diff_report(Recording *a, Recording *b, bool json, Buffer *out, bool *same, Error *error);
