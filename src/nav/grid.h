// The grid navmesh: which cells can be walked on, and which of them connect. All of `nav` measures
// in cells: cell (c, r) covers [c, c+1) x [r, r+1), and everything off the grid is wall.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vector.h"

typedef struct {
    int32_t x, y;
} Cell;

// A rectangle of cells: what a map file reads as, and what an edit stamps.
typedef struct {
    Cell origin;
    int32_t width, height;
    const uint8_t *walkable; // a byte a cell, row by row; NULL if all are as `fill` says
    bool fill;
} Patch;

// Counted references: a grid is shared, between threads too, until one holder edits it.
typedef struct Grid Grid;

Grid *grid_new(const Patch *patch, Error *error);
Grid *grid_retain(Grid *grid); // accepts NULL
void grid_release(Grid *grid); // accepts NULL

// Whether grid_stamp would accept the patch: without `grow` it must touch the grid, and with it the
// grid must stay within its limits.
bool grid_check_stamp(const Grid *grid, const Patch *patch, bool grow, Error *error);
// Edits `*grid`, first replacing it with a copy if it is shared. With `grow` the grid widens to
// hold the patch, with walls in any gap; without, the part of the patch outside is ignored.
bool grid_stamp(Grid **grid, const Patch *patch, bool grow, Error *error);

// The origin and size, with no cells.
Patch grid_bounds(const Grid *grid);
size_t grid_bytes(const Grid *grid);

// The cell under a point; for one that is unset or far away, a cell off every grid.
Cell cell_at(Vec2 point);
bool grid_walkable(const Grid *grid, Cell cell);
// The same number for cells that connect, and 0 for a wall.
uint32_t grid_region(const Grid *grid, Cell cell);

uint32_t grid_walkable_count(const Grid *grid);
// The walkable cell with `index` others before it, row by row.
Cell grid_walkable_cell(const Grid *grid, uint32_t index);
// The walkable cell whose centre is nearest to `point`. False if there is none at all.
bool grid_nearest_walkable(const Grid *grid, Vec2 point, Cell *nearest);
