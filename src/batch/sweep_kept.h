// The views that a sweep keeps of each run: those of a recording that say what happened, and the
// verdicts on its expectations. In the sweep's file each has `run` as its first column.
#pragma once

#include "batch/play.h"

// A bit for each view.
typedef uint32_t KeptViews;
enum { KEPT_VERDICTS = 1 }; // all the others need the run to be recorded

// Adds those of a list with commas between.
bool kept_parse(const char *list, KeptViews *kept, Error *error);
// Appends them as such a list, always in one order.
void kept_spell(KeptViews kept, Buffer *out);

// These three write to a sweep's file. A run's rows replace any that it had.
bool kept_create(sqlite3 *database, KeptViews kept, Error *error);
// The play has come to its end, and has judged and recorded what `kept` needs.
bool kept_add(sqlite3 *database, KeptViews kept, uint32_t run, const Play *play, Error *error);
bool kept_copy(sqlite3 *database, KeptViews kept, Recording *source, Error *error);
