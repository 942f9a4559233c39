// Straight lines over the grid.
#pragma once

#include "nav/grid.h"

// Whether no wall lies between two points. It is the same from both ends, and never passes through
// the crack between two walls that touch at a corner.
bool sight_clear(const Grid *grid, Vec2 from, Vec2 to);

// Whether a disc can slide from one point to the other. A disc that already overlaps a wall at
// either end need only keep the clearance that it has there.
bool sight_fits(const Grid *grid, Vec2 from, Vec2 to, double radius);
