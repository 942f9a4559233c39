// Of all equally short paths, only those that take their diagonal steps first are followed. Such a
// path turns only where it has just passed a wall, so only those cells become nodes.
#include "nav/jump.h"

#include <assert.h>
#include <stdlib.h>

#include "nav/scan.h"

enum {
    WORK_PER_NODE = 4,    // against 1 for a diagonal step
    CELLS_PER_WORK = 256, // of a straight scan
};

typedef struct {
    Frontier *frontier;
    Bits rows, columns;
    Cell goal;
    uint32_t parent; // the node being expanded
    int64_t horizon; // a diagonal whose estimate passes this is queued, to go on later
    uint32_t work;
} Jumper;

SPECIALISED bool is_open(const Jumper *jumper, int32_t x, int32_t y, int32_t side)
{
    return cells_ahead(&jumper->rows, y, x, 1, side) & 1;
}

SPECIALISED int64_t least_cost_to_goal(const Jumper *jumper, int32_t x, int32_t y)
{
    int64_t across = abs(x - jumper->goal.x), down = abs(y - jumper->goal.y);
    int64_t diagonal = across < down ? across : down;
    return (across + down) * COST_STRAIGHT + diagonal * (COST_DIAGONAL - 2 * COST_STRAIGHT);
}

SPECIALISED void offer(Jumper *jumper, int32_t x, int32_t y, int dx, int dy, int64_t cost)
{
    int64_t estimate = cost + least_cost_to_goal(jumper, x, y);
    PathNode *node = frontier_offer(jumper->frontier, (int16_t)x, (int16_t)y, cost, estimate);
    if (node) {
        node->parent = jumper->parent;
        node->dx = (int8_t)dx;
        node->dy = (int8_t)dy;
    }
}

// Offers the next node along a row or a column. False if not even one step can be taken.
SPECIALISED bool go_straight(Jumper *jumper, Cell from, int dx, int dy, int64_t cost, int32_t side)
{
    Scan found = dx ? scan(&jumper->rows, from.y, from.x, dx, side)
                    : scan(&jumper->columns, from.x, from.y, dy, side);
    jumper->work += (uint32_t)found.steps / CELLS_PER_WORK;
    if (dx ? from.y == jumper->goal.y : from.x == jumper->goal.x) {
        int32_t to_goal = (jumper->goal.x - from.x) * dx + (jumper->goal.y - from.y) * dy;
        if (to_goal > 0 && to_goal <= found.steps)
            found = (Scan){to_goal, true};
    }
    if (found.turns)
        offer(jumper, from.x + dx * found.steps, from.y + dy * found.steps, dx, dy,
              cost + found.steps * COST_STRAIGHT);
    return found.steps > 0;
}

// Steps along a diagonal, both of whose straight neighbours are open, and goes straight from each
// cell. One that leads away from the goal is put off, so a short query never scans a large map.
SPECIALISED void go_diagonally(Jumper *jumper, Cell at, int dx, int dy, int64_t cost, int32_t side)
{
    for (bool open = true; open && is_open(jumper, at.x + dx, at.y + dy, side);) {
        at = (Cell){at.x + dx, at.y + dy};
        cost += COST_DIAGONAL;
        jumper->work++;
        int64_t remaining = least_cost_to_goal(jumper, at.x, at.y);
        if (remaining == 0 || cost + remaining > jumper->horizon) {
            offer(jumper, at.x, at.y, dx, dy, cost);
            return;
        }
        open = go_straight(jumper, at, dx, 0, cost, side);
        open &= go_straight(jumper, at, 0, dy, cost, side);
    }
}

SPECIALISED void go_on_diagonally(Jumper *jumper, Cell at, int dx, int dy, int64_t cost,
                                  int32_t side)
{
    bool open = go_straight(jumper, at, dx, 0, cost, side);
    open &= go_straight(jumper, at, 0, dy, cost, side);
    if (open)
        go_diagonally(jumper, at, dx, dy, cost, side);
}

// Turns toward (`tx`, `ty`) if a wall on that side has just ended.
SPECIALISED void turn(Jumper *jumper, const PathNode *node, Cell step, int tx, int ty, bool ahead,
                      int32_t side)
{
    Cell at = {node->x, node->y};
    if (!is_open(jumper, at.x + tx, at.y + ty, side) ||
        is_open(jumper, at.x + tx - step.x, at.y + ty - step.y, side))
        return;
    go_straight(jumper, at, tx, ty, node->cost, side);
    if (ahead)
        go_diagonally(jumper, at, step.x + tx, step.y + ty, node->cost, side);
}

SPECIALISED void go_on_straight(Jumper *jumper, const PathNode *node, int dx, int dy, int32_t side)
{
    bool ahead = go_straight(jumper, (Cell){node->x, node->y}, dx, dy, node->cost, side);
    turn(jumper, node, (Cell){dx, dy}, dy, dx, ahead, side);
    turn(jumper, node, (Cell){dx, dy}, -dy, -dx, ahead, side);
}

SPECIALISED void go_all_ways(Jumper *jumper, Cell at, int32_t side)
{
    bool east = go_straight(jumper, at, 1, 0, 0, side);
    bool west = go_straight(jumper, at, -1, 0, 0, side);
    bool south = go_straight(jumper, at, 0, 1, 0, side);
    bool north = go_straight(jumper, at, 0, -1, 0, side);
    if (south && east)
        go_diagonally(jumper, at, 1, 1, 0, side);
    if (south && west)
        go_diagonally(jumper, at, -1, 1, 0, side);
    if (north && east)
        go_diagonally(jumper, at, 1, -1, 0, side);
    if (north && west)
        go_diagonally(jumper, at, -1, -1, 0, side);
}

#define DIRECTION(dx, dy) (3 * (dy) + (dx))

SPECIALISED void expand(Jumper *jumper, PathNode node, int32_t side)
{
    Cell at = {node.x, node.y};
    switch (DIRECTION(node.dx, node.dy)) {
    case DIRECTION(1, 0):
        go_on_straight(jumper, &node, 1, 0, side);
        break;
    case DIRECTION(-1, 0):
        go_on_straight(jumper, &node, -1, 0, side);
        break;
    case DIRECTION(0, 1):
        go_on_straight(jumper, &node, 0, 1, side);
        break;
    case DIRECTION(0, -1):
        go_on_straight(jumper, &node, 0, -1, side);
        break;
    case DIRECTION(1, 1):
        go_on_diagonally(jumper, at, 1, 1, node.cost, side);
        break;
    case DIRECTION(-1, 1):
        go_on_diagonally(jumper, at, -1, 1, node.cost, side);
        break;
    case DIRECTION(1, -1):
        go_on_diagonally(jumper, at, 1, -1, node.cost, side);
        break;
    case DIRECTION(-1, -1):
        go_on_diagonally(jumper, at, -1, -1, node.cost, side);
        break;
    default:
        go_all_ways(jumper, at, side);
    }
}

uint32_t jump_search(Frontier *frontier, const Grid *grid, JumpQuery query, uint32_t *work)
{
    Jumper jumper = {frontier, grid->rows, grid->columns, query.goal, NO_NODE};
    assert(query.side >= 1 && is_open(&jumper, query.start.x, query.start.y, query.side));
    frontier_reset(frontier);
    offer(&jumper, query.start.x, query.start.y, 0, 0, 0);
    while ((jumper.parent = frontier_take(frontier)) != NO_NODE) {
        PathNode node = frontier->nodes.items[jumper.parent];
        int64_t remaining = least_cost_to_goal(&jumper, node.x, node.y);
        if (remaining == 0)
            break;
        jumper.horizon = node.cost + remaining + (node.cost + remaining) / 8;
        jumper.work += WORK_PER_NODE;
        if (query.side == 1)
            expand(&jumper, node, 1);
        else
            expand(&jumper, node, query.side);
    }
    uint64_t total = *work + (uint64_t)jumper.work * (uint64_t)query.side;
    *work = total < UINT32_MAX / 2 ? (uint32_t)total : UINT32_MAX / 2;
    return jumper.parent;
}
