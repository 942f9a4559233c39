// Maps for tests, held as a byte a cell so that a test can work out the right answer by itself.
#pragma once

#include "base/random.h"
#include "nav/grid.h"

typedef struct {
    Patch cells;
    uint8_t *bytes; // those of `cells`
    Grid *grid;
} Ground;

// Rows of `.` and `#`, each ending in a newline, from (0, 0).
Ground ground_drawn(const char *rows);
// Of any size up to `most_side`, near (0, 0), with scattered walls, boxes or both.
Ground ground_random(Random *random, uint32_t most_side);
void ground_free(Ground *ground);

bool ground_open(const Ground *ground, int32_t x, int32_t y);
// Any cell of the map, wall or not.
Cell ground_any_cell(const Ground *ground, Random *random);
// The least distance between the segment and a wall, if that is under `limit`.
double ground_clearance(const Ground *ground, Vec2 from, Vec2 to, double limit);
