// Straight lines over the grid.
#pragma once

#include "nav/grid.h"

// How far a disc may overlap a wall and still fit, so that rounding a position never blocks it.
#define SIGHT_SLACK 0x1p-12
// Even a walker of no size keeps this far from walls, in cells, so that rounding cannot put it in.
#define LEAST_CLEARANCE 0.02

// Whether no wall lies between two points. It is the same from both ends, and never passes through
// the crack between two walls that touch at a corner, though it may graze one wall's corner.
bool sight_clear(const Grid *grid, Vec2 from, Vec2 to);

// The same by the terrain's `see` and heights. With an end above the ground, a wall under either
// end does not count, nor does what lies off the grid.
bool sight_over(const Grid *grid, Vec3 from, Vec3 to);

// The share of the way at which something that flies is first below the height of a solid cell, or
// INFINITY. It may leave a cell that it starts inside.
double sight_impact(const Grid *grid, Vec3 from, Vec3 to);

// Whether a disc can slide from one point to the other. A disc that already overlaps a wall at
// either end need only keep the clearance that it has there, from that wall; so it can leave or
// reach a spot against a wall, but not use that to slip through a door that is too narrow.
bool sight_fits(const Grid *grid, Vec2 from, Vec2 to, double radius);

// The distance from a point to the nearest wall, or `limit` if that is less.
double sight_clearance(const Grid *grid, Vec2 point, double limit);
