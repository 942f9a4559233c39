// How far a disc can slide in a straight line.
#pragma once

#include "nav/grid.h"

// In cells, along the unit vector `way`, until it touches a wall, or `most` if that is less. A disc
// that overlaps a wall already may go along it or away from it, but no nearer.
double slide_distance(const Grid *grid, Vec2 from, Vec2 way, double radius, double most);
