// Where a path may end. A search moves from one place to the next of its own kind, and asks of each
// whether one last straight leg from there would do.
#pragma once

#include "nav/path.h"

#define OCTILE_EXCESS 1.0824 // the most by which an 8-way path is longer than a line

typedef struct {
    const Grid *grid; // NULL: no walls
    const PathQuery *query;
    int32_t side;     // of the block that holds the walker
    double clearance; // from walls, at the end
    double last_leg;  // at most
} Goal;

// The side of the square of whole cells that holds a walker.
int32_t block_side(double radius);

// Prefers ends at which the walker fits. Failing those, one that is no wider than a cell makes do
// with any floor, as it does when it is sent to a point. False if there is none that it could get
// to, as far as the grid's regions tell.
bool goal_prepare(Goal *goal, const Grid *grid, const PathQuery *query);
// Whether the path can be finished from a place where the walker fits, and where. Ignores discs.
bool goal_is_near(const Goal *goal, Vec2 place, Vec2 *end);
// The blocks from which it might be, counted from the grid's origin, with both ends included.
void goal_blocks(const Goal *goal, Cell *low, Cell *high);
// Whether a wall parts the goal from some of the floor within reach of it. If none does, the best
// way to that floor is a part of the best way to the goal.
bool goal_is_parted(const Grid *grid, const PathQuery *query);
// The point nearest to the goal at which the walker is still inside the block with this centre.
Vec2 goal_edge_of_block(const Goal *goal, Vec2 centre);
