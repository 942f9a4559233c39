// A line is followed from cell to cell (Amanatides and Woo, 1987), in whole numbers, so that it
// gives one answer from either end. A disc fits along a clear line unless it meets a corner at
// which a wall juts out, and those are found a word of cells at a time. Most queries are in open
// ground, so each first asks whether the box round it holds any wall at all.
#include "nav/sight.h"

#include <stdlib.h>

#include "nav/line.h"

// Both points are on walkable cells.
static bool follow_line(const Grid *grid, Vec2 from, Vec2 to)
{
    const Bits *rows = &grid->rows;
    Axis x = axis_between(from.x, to.x, grid->origin.x);
    Axis y = axis_between(from.y, to.y, grid->origin.y);
    // Negative while the line meets the next column before the next row.
    int64_t lead = x.to_edge * y.length - y.to_edge * x.length;
    while (x.cell != x.last && y.cell != y.last) {
        if (lead == 0 && !bits_get(rows, y.cell, x.cell + x.step) &&
            !bits_get(rows, y.cell + y.step, x.cell))
            return false;
        bool across = lead <= 0, down = lead >= 0;
        x.cell += across ? x.step : 0;
        y.cell += down ? y.step : 0;
        lead += SUBCELLS * ((across ? y.length : 0) - (down ? x.length : 0));
        if (!bits_get(rows, y.cell, x.cell))
            return false;
    }
    Cell reached = {grid->origin.x + x.cell, grid->origin.y + y.cell};
    return grid_box_open(grid, reached, (Cell){grid->origin.x + x.last, grid->origin.y + y.last});
}

bool sight_clear(const Grid *grid, Vec2 from, Vec2 to)
{
    Cell first = cell_at(from), last = cell_at(to);
    return grid_box_open(grid, first, last) ||
           (grid_walkable(grid, first) && grid_walkable(grid, last) && follow_line(grid, from, to));
}

#define NO_CELL ((Cell){INT32_MIN, INT32_MIN})

// The cells that stop a line which passes below their heights.
typedef struct {
    const Grid *grid;
    KindSet blocks;
    Cell spared[2]; // these do not
} Skyline;

static bool rises_above(const Skyline *skyline, Cell cell, double z)
{
    const Grid *grid = skyline->grid;
    uint8_t kind = grid_kind(grid, cell);
    if (!kinds_have(skyline->blocks, kind) || z >= grid->terrain->kinds[kind].height)
        return false;
    return grid_holds(grid, cell) && !cell_equal(cell, skyline->spared[0]) &&
           !cell_equal(cell, skyline->spared[1]);
}

// The share of the way at which the line first passes below a cell's height, or INFINITY.
static double meet_skyline(const Skyline *skyline, Vec3 from, Vec3 to)
{
    const Grid *grid = skyline->grid;
    Line line;
    double rise = to.z - from.z;
    if (lesser(from.z, to.z) >= grid_tallest(grid, skyline->blocks) ||
        !line_begin(&line, grid, vec3_flat(from), vec3_flat(to)))
        return INFINITY;
    do {
        Cell cell = line_cell(&line);
        double entering = from.z + rise * line.entered, leaving = from.z + rise * line.left;
        if (rises_above(skyline, cell, entering) ||
            (line.by_corner &&
             rises_above(skyline, (Cell){cell.x - line.x.step, cell.y}, entering) &&
             rises_above(skyline, (Cell){cell.x, cell.y - line.y.step}, entering)))
            return line.entered;
        if (rises_above(skyline, cell, leaving))
            return (grid->terrain->kinds[grid_kind(grid, cell)].height - from.z) / rise;
    } while (line_next(&line));
    return INFINITY;
}

bool sight_over(const Grid *grid, Vec3 from, Vec3 to)
{
    Cell first = cell_at(vec3_flat(from)), last = cell_at(vec3_flat(to));
    Skyline skyline = {grid, ~grid->terrain->see_through, {NO_CELL, NO_CELL}};
    if (from.z <= 0 && to.z <= 0) {
        if (grid->terrain->plain)
            return sight_clear(grid, vec3_flat(from), vec3_flat(to));
        if (!grid_holds(grid, first) || !grid_holds(grid, last))
            return false;
    } else {
        skyline.spared[0] = grid_kind(grid, first) == TERRAIN_WALL ? first : NO_CELL;
        skyline.spared[1] = grid_kind(grid, last) == TERRAIN_WALL ? last : NO_CELL;
    }
    if (grid->walks == grid->terrain->see_through && grid_box_open(grid, first, last))
        return true;
    // Always from the same end, so that rounding cannot make the two ways differ.
    bool forward = from.y != to.y ? from.y < to.y : from.x < to.x;
    return meet_skyline(&skyline, forward ? from : to, forward ? to : from) == INFINITY;
}

double sight_impact(const Grid *grid, Vec3 from, Vec3 to)
{
    Skyline skyline = {grid, grid->terrain->solid, {NO_CELL, NO_CELL}};
    Cell first = cell_at(vec3_flat(from));
    if (rises_above(&skyline, first, from.z))
        skyline.spared[0] = first;
    return meet_skyline(&skyline, from, to);
}

// Bit i is set where the top left of cell (x + i, y) is a corner at which a wall juts out.
static uint64_t jutting_corners(const Bits *rows, int32_t x, int32_t y)
{
    uint64_t north_west = bits_from(rows, y - 1, x - 1), north_east = north_west >> 1;
    uint64_t south_west = bits_from(rows, y, x - 1), south_east = south_west >> 1;
    return (north_west & south_east & ~(north_east & south_west)) |
           (north_east & south_west & ~(north_west & south_east));
}

// The ground that a disc covers as it slides down the rows, counted from the grid's origin.
typedef struct {
    Vec2 from, to;
    double radius;
} Capsule;

static bool capsule_hits(const Capsule *capsule, Vec2 corner)
{
    Vec2 along = vec2_sub(capsule->to, capsule->from), offset = vec2_sub(corner, capsule->from);
    double squared_length = vec2_dot(along, along), progress = vec2_dot(offset, along);
    if (progress <= 0 || progress >= squared_length)
        return false;
    double side = vec2_cross(along, offset);
    if (side * side >= capsule->radius * capsule->radius * squared_length)
        return false;
    double at_an_end = lesser(vec2_length(offset), vec2_distance(corner, capsule->to));
    return fabs(side) < (at_an_end - SIGHT_SLACK) * sqrt(squared_length);
}

static bool capsule_hits_row(const Capsule *capsule, const Bits *rows, int32_t y, double left,
                             double right)
{
    int32_t first = (int32_t)greater(left, 0), last = (int32_t)lesser(right, rows->length);
    for (int32_t x = first; x <= last; x += BITS_SPAN) {
        uint64_t corners = jutting_corners(rows, x, y) & bits_mask(last - x + 1);
        for (; corners; corners &= corners - 1) {
            if (capsule_hits(capsule, (Vec2){x + __builtin_ctzll(corners), y}))
                return true;
        }
    }
    return false;
}

// A line that crosses no wall is nearest to each wall either at one of its own ends or at one of
// the wall's jutting corners, so only those corners need a look.
static bool capsule_hits_corner(const Capsule *capsule, const Bits *rows)
{
    Vec2 from = capsule->from, to = capsule->to;
    double radius = capsule->radius, left = lesser(from.x, to.x), right = greater(from.x, to.x);
    bool slants = to.y - from.y > 1;
    double slope = slants ? (to.x - from.x) / (to.y - from.y) : 0;
    double half_width = slants ? radius * (1 + fabs(slope)) : INFINITY;
    int32_t last = (int32_t)lesser(to.y + radius, rows->line_count);
    for (int32_t y = (int32_t)greater(from.y - radius, 0) + 1; y <= last; y++) {
        double middle = from.x + (y - from.y) * slope;
        if (capsule_hits_row(capsule, rows, y, greater(middle - half_width, left - radius),
                             lesser(middle + half_width, right + radius)))
            return true;
    }
    return false;
}

// The quick answer in open ground: whether all cells within `margin` of a box are walkable.
static inline bool all_open(const Grid *grid, Vec2 low, Vec2 high, double margin)
{
    const Bits *rows = &grid->rows;
    double left = low.x - margin - grid->origin.x, right = high.x + margin - grid->origin.x;
    double top = low.y - margin - grid->origin.y, bottom = high.y + margin - grid->origin.y;
    return left >= 0 && top >= 0 && right < rows->length && bottom < rows->line_count &&
           bits_box_open(rows, (int32_t)top, (int32_t)bottom, (int32_t)left, (int32_t)right);
}

bool sight_fits(const Grid *grid, Vec2 from, Vec2 to, double radius)
{
    radius = lesser(greater(0, radius - SIGHT_SLACK), GRID_MAX_SIDE);
    // In these orders, an unset coordinate of either point reaches one of the two corners.
    Vec2 low = {lesser(from.x, to.x), lesser(from.y, to.y)};
    Vec2 high = {greater(to.x, from.x), greater(to.y, from.y)};
    if (all_open(grid, low, high, radius))
        return true;
    if (!sight_clear(grid, from, to))
        return false;
    // Always swept from the same end, so that rounding cannot make the two ways differ.
    bool forward = from.y != to.y ? from.y < to.y : from.x < to.x;
    Vec2 origin = {grid->origin.x, grid->origin.y};
    Capsule capsule = {vec2_sub(forward ? from : to, origin), vec2_sub(forward ? to : from, origin),
                       radius};
    return !capsule_hits_corner(&capsule, &grid->rows);
}

double sight_clearance(const Grid *grid, Vec2 point, double limit)
{
    if (!(limit > 0) || all_open(grid, point, point, limit))
        return limit;
    Cell centre = cell_at(point);
    if (!grid_walkable(grid, centre))
        return 0;
    double squared = limit * limit;
    // Square rings of cells, outward, until a whole ring is further than the nearest wall.
    for (int32_t ring = 1; (ring - 1.0) * (ring - 1.0) < squared; ring++) {
        for (int32_t y = centre.y - ring; y <= centre.y + ring; y++) {
            int32_t step = abs(y - centre.y) == ring ? 1 : 2 * ring;
            for (int32_t x = centre.x - ring; x <= centre.x + ring; x += step) {
                Vec2 gap = {point.x - clamp(point.x, x, x + 1), point.y - clamp(point.y, y, y + 1)};
                if (!grid_walkable(grid, (Cell){x, y}))
                    squared = lesser(squared, vec2_dot(gap, gap));
            }
        }
    }
    return squared < limit * limit ? sqrt(squared) : limit;
}
