// Following a line from cell to cell (Amanatides and Woo, 1987). It goes in whole numbers of a
// small part of a cell, so that every comparison is exact, and the cells are the same from either
// end.
#pragma once

#include <stdlib.h>

#include "nav/grid.h"

enum { SUBCELLS = 65536 };

// One axis of a walk from cell to cell.
typedef struct {
    int32_t cell, last, step;
    int64_t length;  // of the whole line
    int64_t to_edge; // from its start to where it leaves `cell`
} Axis;

static inline int64_t subcells(double coordinate)
{
    double scaled = coordinate * SUBCELLS;
    int64_t whole = (int64_t)scaled;
    return whole - (scaled < (double)whole);
}

// Its cells count from `origin`.
static inline Axis axis_between(double from, double to, int32_t origin)
{
    int64_t start = subcells(from), end = subcells(to), inside = start & (SUBCELLS - 1);
    return (Axis){
        .cell = (int32_t)((start - inside) / SUBCELLS) - origin,
        .last = (int32_t)((end - (end & (SUBCELLS - 1))) / SUBCELLS) - origin,
        .step = end < start ? -1 : 1,
        .length = llabs(end - start),
        .to_edge = end < start ? inside : SUBCELLS - inside,
    };
}

typedef struct {
    Axis x, y;
    double entered, left; // the shares of the way between which it is in the cell
    bool by_corner;       // it came in exactly through one
    double skipped, kept; // the shares of the way before the part that is followed, and in it
} Line;

// Starts in the first cell. What lies far off the grid is left out; false if all of it does.
bool line_begin(Line *line, const Grid *grid, Vec2 from, Vec2 to);
// Moves to the next cell. False after the last.
bool line_next(Line *line);

static inline Cell line_cell(const Line *line)
{
    return (Cell){line->x.cell, line->y.cell};
}
