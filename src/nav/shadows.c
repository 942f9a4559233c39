// A line that crosses the middle of a stretch of wall, short of its very ends, passes well inside a
// wall however it is rounded. The points to which that is so make a convex wedge, so a box is in it
// if its corners are.
#include "nav/shadows.h"

#include "nav/line.h"

enum { SHORTEST_STRETCH = 3 };
#define END_MARGIN (1.0 / 64)

static bool is_opaque(const Grid *grid, Cell cell)
{
    uint8_t kind = grid_kind(grid, cell);
    return !kinds_have(grid->terrain->see_through, kind) && grid->terrain->kinds[kind].height > 0 &&
           grid_holds(grid, cell);
}

static int32_t opaque_beyond(const Grid *grid, Cell cell, int32_t across, int32_t down)
{
    int32_t count = 0;
    while (is_opaque(grid, cell = (Cell){cell.x + across, cell.y + down}))
        count++;
    return count;
}

static Vec2 turned(Vec2 point, bool transposed)
{
    return transposed ? (Vec2){point.y, point.x} : point;
}

static void add_stretch(Shadows *shadows, const Grid *grid, Cell wall, bool row)
{
    int32_t before = opaque_beyond(grid, wall, -row, -!row);
    int32_t after = opaque_beyond(grid, wall, row, !row);
    Vec2 corner = turned(vec2_sub((Vec2){wall.x, wall.y}, shadows->eye), row);
    Shadow shadow = {corner.x + 0.5, corner.y - before + END_MARGIN,
                     corner.y + 1 + after - END_MARGIN, row};
    for (const Shadow *known = shadows->items; known < shadows->items + shadows->count; known++) {
        if (known->transposed == row && known->x == shadow.x &&
            fabs(known->low - shadow.low) < END_MARGIN)
            return;
    }
    if (before + 1 + after >= SHORTEST_STRETCH && shadow.x != 0 && shadows->count < MOST_SHADOWS)
        shadows->items[shadows->count++] = shadow;
}

void shadows_cast(Shadows *shadows, const Grid *grid, Vec2 toward)
{
    Line line;
    if (shadows->count == MOST_SHADOWS || !line_begin(&line, grid, shadows->eye, toward))
        return;
    while (!is_opaque(grid, line_cell(&line))) {
        if (!line_next(&line))
            return;
    }
    add_stretch(shadows, grid, line_cell(&line), false);
    add_stretch(shadows, grid, line_cell(&line), true);
}

static bool hides(const Shadow *shadow, Vec2 low, Vec2 high)
{
    double wall = fabs(shadow->x);
    double near = shadow->x > 0 ? low.x : -high.x, far = shadow->x > 0 ? high.x : -low.x;
    return near >= wall && low.y * wall >= greater(shadow->low * near, shadow->low * far) &&
           high.y * wall <= lesser(shadow->high * near, shadow->high * far);
}

bool shadows_hide(const Shadows *shadows, Vec2 low, Vec2 high)
{
    low = vec2_sub(low, shadows->eye);
    high = vec2_sub(high, shadows->eye);
    for (const Shadow *at = shadows->items; at < shadows->items + shadows->count; at++) {
        if (hides(at, turned(low, at->transposed), turned(high, at->transposed)))
            return true;
    }
    return false;
}
