// Holds a recording's rows against those that simulating it again gave. The hashes alone would not
// show a row that was edited or damaged afterwards.
#pragma once

#include "record/recording.h"

// Compares the ticks up to the last of `simulated`. `*first` is the earliest that differs, or
// TICK_NEVER; a difference in it is then written as compare_rows does, with the recorded value as
// `a`. In a file of another release, whose names and reasons may since have been corrected, only
// the state that is hashed counts.
bool audit_rows(Recording *recorded, Recording *simulated, Tick *first, Buffer *out, Error *error);
