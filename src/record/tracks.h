// Puts the rows of a track, which come in order of time, into the form in which they are stored,
// and takes joined rows apart again. tables.sql explains that form.
#pragma once

#include "record/pending.h"

// The bytes that a change takes when it is joined to a row.
enum { MOTION_STEP_BYTES = 16, ANGLE_BYTES = 5 };

// Holds the rows until it is next used. A zeroed Sorter is ready.
typedef struct {
    ARRAY(uint32_t) places; // where each extent's next row goes
    ARRAY(double) cells, joined;
    ARRAY(char) texts;
} Sorter;

// Orders the rows by id, and adds `shift` to that. Of several with one id, the last counts. This
// and the next two return false when memory runs out.
bool tracks_sort(Sorter *sorter, RowSet *rows, double shift);
// Once they are sorted, these join rows to the one before as far as a world that is
// `large`, or one that is not, may have steps.
bool tracks_join_motions(Sorter *sorter, RowSet *rows, bool large);
bool tracks_join_headings(Sorter *sorter, RowSet *rows, bool large);

void sorter_free(Sorter *sorter);

// How many ticks after its row a step is, counting from step 1. `times` is 0 if the row has none.
int tracks_step_time(int64_t times, int step);
// How a step's x, y, vx and vy differ from its row's.
void tracks_read_motion(const unsigned char step[MOTION_STEP_BYTES], double numbers[4]);
double tracks_read_angle(const unsigned char bytes[ANGLE_BYTES]);
