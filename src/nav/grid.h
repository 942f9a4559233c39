// The grid navmesh: which cells can be walked on, and which of them connect. All of `nav` measures
// in cells: cell (c, r) covers [c, c+1) x [r, r+1), and everything off the grid is wall.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vector.h"
#include "nav/regions.h"

enum {
    GRID_MAX_SIDE = 32768,
    GRID_MAX_CELLS = 8192 * 8192,
    GRID_MAX_COORDINATE = 1 << 24, // no cell lies further from 0, either way
};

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

// Counted references: a grid is shared, between threads too, until one holder edits it. Only
// `nav` reads the fields.
typedef struct Grid {
    Cell origin; // the bits count from here
    Bits rows, columns;
    Regions regions;
    uint32_t *walkable_above; // for each row, and for the end
    uint64_t edition;         // grids of one edition have the same cells
    atomic_uint references;
} Grid;

Grid *grid_new(const Patch *patch, Error *error);
Grid *grid_retain(Grid *grid); // accepts NULL
void grid_release(Grid *grid); // accepts NULL

// Whether grid_stamp would accept the patch: without `grow` it must touch the grid, and with it the
// grid must stay within its limits.
bool grid_check_stamp(const Grid *grid, const Patch *patch, bool grow, Error *error);
// Edits `*grid`, first replacing it with a copy if it is shared. With `grow` the grid widens to
// hold the patch, with walls in any gap; without, the part of the patch outside is ignored. A
// failure leaves the grid as it was.
bool grid_stamp(Grid **grid, const Patch *patch, bool grow, Error *error);

// The origin and size, with no cells.
Patch grid_bounds(const Grid *grid);
size_t grid_bytes(const Grid *grid);

// The row or column that holds a coordinate; for one that is unset or far away, one off every grid.
static inline int32_t cell_line(double coordinate)
{
    double near =
        lesser(greater(-2.0 * GRID_MAX_COORDINATE, coordinate), 2.0 * GRID_MAX_COORDINATE);
    int32_t whole = (int32_t)near;
    return whole - (near < whole);
}

static inline Cell cell_at(Vec2 point)
{
    return (Cell){cell_line(point.x), cell_line(point.y)};
}

static inline bool grid_walkable(const Grid *grid, Cell cell)
{
    uint32_t x = (uint32_t)cell.x - (uint32_t)grid->origin.x;
    uint32_t y = (uint32_t)cell.y - (uint32_t)grid->origin.y;
    return x < (uint32_t)grid->rows.length && y < (uint32_t)grid->rows.line_count &&
           bits_get(&grid->rows, (int32_t)y, (int32_t)x);
}

// Whether every cell is walkable in the box with these opposite corners.
static inline bool grid_box_open(const Grid *grid, Cell a, Cell b)
{
    Cell low = {a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y};
    Cell high = {a.x < b.x ? b.x : a.x, a.y < b.y ? b.y : a.y};
    return bits_box_open(&grid->rows, low.y - grid->origin.y, high.y - grid->origin.y,
                         low.x - grid->origin.x, high.x - grid->origin.x);
}

// The same number for cells that connect, and 0 for a wall. Only equality means anything.
uint32_t grid_region(const Grid *grid, Cell cell);

uint32_t grid_walkable_count(const Grid *grid);
// The walkable cell with `index` others before it, row by row.
Cell grid_walkable_cell(const Grid *grid, uint32_t index);
// The walkable cell whose centre is nearest to `point`. False if there is none at all.
bool grid_nearest_walkable(const Grid *grid, Vec2 point, Cell *nearest);
