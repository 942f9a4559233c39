// A disc touches a cell when its centre enters the cell grown by its radius, which is two
// rectangles and a circle at each corner. The way is taken a cell's length at a time, and only the
// walls beside that piece of it are tried.
#include "nav/slide.h"

#include "nav/sight.h"

typedef struct {
    double from, to;
} Stretch;

// Where a coordinate is strictly within `half` of 0.
static Stretch within_slab(double start, double rate, double half)
{
    if (rate == 0)
        return fabs(start) < half ? (Stretch){-INFINITY, INFINITY} : (Stretch){INFINITY, -INFINITY};
    double one = (-half - start) / rate, other = (half - start) / rate;
    return (Stretch){lesser(one, other), greater(one, other)};
}

// These three take `from` as seen from the shape's centre, and return INFINITY for a miss.
static double enter_rectangle(Vec2 from, Vec2 way, Vec2 half)
{
    Stretch x = within_slab(from.x, way.x, half.x), y = within_slab(from.y, way.y, half.y);
    double enters = greater(0, greater(x.from, y.from));
    return enters < lesser(x.to, y.to) ? enters : INFINITY;
}

static double enter_circle(Vec2 from, Vec2 way, double radius)
{
    double nearest = -vec2_dot(from, way);
    double squared = radius * radius - (vec2_dot(from, from) - nearest * nearest);
    return nearest > 0 && squared > 0 ? greater(0, nearest - sqrt(squared)) : INFINITY;
}

static double touch_cell(Vec2 from, Vec2 way, double radius)
{
    Vec2 gap = {from.x - clamp(from.x, -0.5, 0.5), from.y - clamp(from.y, -0.5, 0.5)};
    if (vec2_dot(gap, gap) < radius * radius)
        return vec2_dot(gap, way) < 0 ? 0 : INFINITY;
    double least = lesser(enter_rectangle(from, way, (Vec2){0.5 + radius, 0.5}),
                          enter_rectangle(from, way, (Vec2){0.5, 0.5 + radius}));
    for (int corner = 0; corner < 4; corner++) {
        Vec2 at = {(corner & 1) - 0.5, (corner >> 1) - 0.5};
        least = lesser(least, enter_circle(vec2_sub(from, at), way, radius));
    }
    return least;
}

// A wall that it only grazes does not stop it.
static double touch_wall(Cell wall, Vec2 from, Vec2 way, double radius)
{
    from = vec2_sub(from, (Vec2){wall.x + 0.5, wall.y + 0.5});
    double overlaps = touch_cell(from, way, greater(radius - SIGHT_SLACK, SIGHT_SLACK));
    return overlaps < INFINITY ? lesser(overlaps, touch_cell(from, way, radius)) : INFINITY;
}

double slide_distance(const Grid *grid, Vec2 from, Vec2 way, double radius, double most)
{
    if (!grid_walkable(grid, cell_at(from)) || 2 * radius > GRID_MAX_SIDE)
        return 0;
    double reach = radius + 0.5 + SIGHT_SLACK;
    for (uint32_t piece = 0; piece < most; piece++) {
        Vec2 middle = vec2_add(from, vec2_scale(way, piece + 0.5));
        Cell low = cell_at((Vec2){middle.x - reach, middle.y - reach});
        Cell high = cell_at((Vec2){middle.x + reach, middle.y + reach});
        if (grid_box_open(grid, low, high))
            continue;
        for (Cell cell = low; cell.y <= high.y; cell.y++) {
            for (cell.x = low.x; cell.x <= high.x; cell.x++) {
                if (!grid_walkable(grid, cell))
                    most = lesser(most, touch_wall(cell, from, way, radius));
            }
        }
    }
    return most;
}
