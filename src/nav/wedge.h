// The way out for a walker that has pressed in between a disc and a wall, or between discs.
#pragma once

#include "nav/path.h"

// Open ground close by that it can slide to from `query->from`, which is the answer itself if that
// is open, or if there is none. `grid` may be NULL.
Vec2 wedge_exit(const Grid *grid, const PathQuery *query);
