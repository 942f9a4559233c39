// Puts the rows of a track, which come in order of time, into the form in which they are stored.
#pragma once

#include "record/pending.h"

// Holds the rows until it is next used. A zeroed Sorter is ready.
enum { ANGLE_DIGITS = 8 }; // for each heading that is joined to the row before

typedef struct {
    ARRAY(uint32_t) places; // where each extent's next row goes
    ARRAY(double) cells;
    ARRAY(char) texts;
} Sorter;

// Orders the rows by id. Of several with one id, the last counts. False when memory runs out.
bool tracks_sort(Sorter *sorter, RowSet *rows);
// For raw_headings, once sorted: moves the angles of successive ticks into the first one's `later`.
bool tracks_join_headings(Sorter *sorter, RowSet *rows);

void sorter_free(Sorter *sorter);
