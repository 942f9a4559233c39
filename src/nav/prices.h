// What ground costs a walker, and so what a line over it does. path.h has the rest of prices.c.
#pragma once

#include "nav/path.h"

// What the cells that can be walked cost.
typedef struct {
    const Going *going;
    double cheapest;
    bool even; // all the same
} Prices;

Prices prices_of(const Grid *grid, const Going *going);
// Whether a line keeps to the cheapest ground, and no way by links can beat it.
bool line_is_cheapest(const Grid *grid, const Prices *prices, Vec2 from, Vec2 to);
