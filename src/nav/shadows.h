// What straight stretches of wall hide from one eye, on the ground. A shadow only ever holds what
// sight_over says is hidden, and tells that of a whole box at once.
#pragma once

#include "nav/grid.h"

enum { MOST_SHADOWS = 12 };

// The middle line of a stretch, from the eye, with x across it and y along it.
typedef struct {
    double x, low, high;
    bool transposed; // it lies along a row
} Shadow;

typedef struct {
    Vec2 eye;
    uint32_t count;
    Shadow items[MOST_SHADOWS];
} Shadows;

// Adds those of the row and the column of the first wall on the way to a point, if there is room.
void shadows_cast(Shadows *shadows, const Grid *grid, Vec2 toward);
// Whether the box with these corners is all in one of them.
bool shadows_hide(const Shadows *shadows, Vec2 low, Vec2 high);
