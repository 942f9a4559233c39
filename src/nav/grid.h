// The grid navmesh: what each cell is, which can be walked on, and which of those connect. All of
// `nav` measures in cells: cell (c, r) covers [c, c+1) x [r, r+1), and everything off the grid is
// wall.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vector.h"
#include "nav/regions.h"
#include "nav/terrain.h"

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
    const uint8_t *kinds; // a byte a cell, row by row; NULL if all are of the kind `fill`
    uint8_t fill;
    const Terrain *terrain; // NULL stands for terrain_plain
} Patch;

static inline const Terrain *patch_terrain(const Patch *patch)
{
    return patch->terrain ? patch->terrain : &terrain_plain;
}

static inline bool patch_holds(const Patch *patch, Cell cell)
{
    return (uint32_t)cell.x - (uint32_t)patch->origin.x < (uint32_t)patch->width &&
           (uint32_t)cell.y - (uint32_t)patch->origin.y < (uint32_t)patch->height;
}

// These two count from the patch's corner.
static inline uint8_t patch_kind(const Patch *patch, int64_t x, int64_t y)
{
    return patch->kinds ? patch->kinds[y * patch->width + x] : patch->fill;
}

static inline char patch_symbol(const Patch *patch, int64_t x, int64_t y)
{
    return patch_terrain(patch)->kinds[patch_kind(patch, x, y)].symbol;
}

// A cell's byte in a grid is its kind, and whether the 3 by 3 cells round it are of several kinds.
enum {
    CELL_KIND = TERRAIN_MAX_KINDS - 1,
    CELL_MIXED = TERRAIN_MAX_KINDS,
    CELL_MIXED_BESIDES_WALL = 2 * TERRAIN_MAX_KINDS,
};

// Counted references: a grid is shared, between threads too, until one holder edits it. Only
// `nav` reads the fields, but for `terrain`.
typedef struct Grid {
    Cell origin; // the bits count from here
    Bits rows, columns;
    Regions regions;
    uint32_t *walkable_above; // for each row, and for the end
    uint64_t edition;         // grids of one edition have the same cells
    atomic_uint references;
    const Terrain *terrain;
    KindSet walks;      // the kinds whose bits are set
    KindSet present;    // that some cell is of
    uint8_t *cells;     // at grid_index, with a margin of one wall; NULL if the terrain is plain
    uint64_t *passages; // in order, the pairs of regions that a link leads from and to
    uint32_t passage_count;
    uint32_t census[TERRAIN_MAX_KINDS]; // cells of each kind; not kept in a view
    const struct Grid *viewed;          // NULL unless this is a view, which borrows its `cells`
    _Atomic(struct Grid *) next_view;
} Grid;

Grid *grid_new(const Patch *patch, Error *error);
Grid *grid_retain(Grid *grid); // accepts NULL
void grid_release(Grid *grid); // accepts NULL

// Takes in links that were added to its terrain, before it is first used. False when memory runs
// out.
bool grid_connect_links(Grid *grid);

// Whether grid_stamp would accept the patch: without `grow` it must touch the grid, and with it the
// grid must stay within its limits.
bool grid_check_stamp(const Grid *grid, const Patch *patch, bool grow, Error *error);
// Edits `*grid`, first replacing it with a copy if it is shared. With `grow` the grid widens to
// hold the patch, with walls in any gap; without, the part of the patch outside is ignored. A
// failure leaves the grid as it was.
bool grid_stamp(Grid **grid, const Patch *patch, bool grow, Error *error);

const Grid *grid_find_view(const Grid *grid, KindSet walks);

// The same cells for one who walks just these kinds. A view is made on first use, by any thread,
// and is good until the grid is next edited. NULL when memory runs out.
static inline const Grid *grid_view(const Grid *grid, KindSet walks)
{
    return walks == grid->walks ? grid : grid_find_view(grid, walks);
}

// The origin, size and terrain, with no cells.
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

static inline bool cell_equal(Cell a, Cell b)
{
    return a.x == b.x && a.y == b.y;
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

// Starts to bring the cells round this one into the cache.
static inline __attribute__((always_inline)) void grid_fetch(const Grid *grid, Cell cell)
{
    const Bits *rows = &grid->rows;
    uint32_t x = (uint32_t)cell.x - (uint32_t)grid->origin.x;
    uint32_t y = (uint32_t)cell.y - (uint32_t)grid->origin.y;
    if (x >= (uint32_t)rows->length || y >= (uint32_t)rows->line_count)
        return;
    for (ptrdiff_t line = (ptrdiff_t)y - 1; line <= (ptrdiff_t)y + 1; line++)
        __builtin_prefetch(rows->first + line * rows->stride + x / 8);
}

static inline bool grid_holds(const Grid *grid, Cell cell)
{
    return (uint32_t)cell.x - (uint32_t)grid->origin.x < (uint32_t)grid->rows.length &&
           (uint32_t)cell.y - (uint32_t)grid->origin.y < (uint32_t)grid->rows.line_count;
}

// Of a cell that is counted from the grid's origin, in an array with a margin of one all round.
static inline int32_t grid_index(const Grid *grid, int32_t x, int32_t y)
{
    return (y + 1) * (grid->rows.length + 2) + x + 1;
}

static inline uint8_t grid_kind(const Grid *grid, Cell cell)
{
    if (!grid->cells || !grid_holds(grid, cell))
        return grid_walkable(grid, cell) ? TERRAIN_FLOOR : TERRAIN_WALL;
    return grid->cells[grid_index(grid, cell.x - grid->origin.x, cell.y - grid->origin.y)] &
           CELL_KIND;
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
// Whether there is a way from one cell to the other, by links too, for a walker of no size.
bool grid_leads(const Grid *grid, Cell from, Cell to);

// The greatest height of the cells of these kinds; -INFINITY if there are none.
double grid_tallest(const Grid *grid, KindSet kinds);

uint32_t grid_walkable_count(const Grid *grid);
// The walkable cell with `index` others before it, row by row.
Cell grid_walkable_cell(const Grid *grid, uint32_t index);
// The walkable cell whose centre is nearest to `point`. False if there is none at all.
bool grid_nearest_walkable(const Grid *grid, Vec2 point, Cell *nearest);
