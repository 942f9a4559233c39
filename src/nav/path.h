// Shortest 8-way paths that cut no corner.
#pragma once

#include "nav/grid.h"

enum { PATH_MAX_WIDTH = 256 }; // cells; a wider walker goes in a straight line or not at all

// Scratch memory for one thread's searches, and a cache of lengths. Neither can affect a result.
typedef struct Search Search;

Search *search_new(void);
void search_free(Search *search); // accepts NULL
size_t search_bytes(const Search *search);
// How many queries so far needed a search: not a straight line, a refusal or a known length.
uint64_t search_count(const Search *search);

typedef struct {
    const Vec2 *corners; // without the start, the goal last; good until the search's next use
    uint32_t count;      // 0 if there is no way
    uint32_t work;       // steps spent, for budgets; a function of the grid and the query alone
} Path;

// The way for a walker of `radius`, straightened where it fits. One that is over a cell wide needs
// room for a square of whole cells round it, except along a straight line to the goal. There is no
// way from or to a point in a wall. False when memory runs out.
bool path_find(Search *search, const Grid *grid, Vec2 from, Vec2 to, double radius, Path *path);

// The length from cell to cell, INFINITY if there is no way. Asking again about the same cells of
// an unchanged grid does not search again. False when memory runs out.
bool path_length(Search *search, const Grid *grid, Cell from, Cell to, double *length);
