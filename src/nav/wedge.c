// Steering lets a walker press nearer to walls and to others than a path may go, so a search that
// began where it stands could find no first step. The search begins at the nearest open place
// instead, of those on a few rings round the walker. The rings have spokes along both axes, since
// the only way out of a thin wedge is along its wall.
#include "nav/wedge.h"

#include "base/array.h"
#include "base/trig.h"
#include "nav/sight.h"

static const double rings[] = {0.5, 0.75, 1.125, 1.75, 2.5, 3.75, 5.75, 8.5}; // in radii

enum { SPOKES = 16, MOST_DISCS = 64 }; // among more it is in a throng, and not in a wedge

static bool is_open(const Grid *grid, const PathQuery *query, Vec2 place)
{
    for (const Disc *disc = query->discs; disc < query->discs + query->disc_count; disc++) {
        Vec2 offset = vec2_sub(disc->centre, place);
        if (vec2_dot(offset, offset) < disc->radius * disc->radius)
            return false;
    }
    return !grid || sight_clearance(grid, place, query->radius) >= query->radius - SIGHT_SLACK;
}

Vec2 wedge_exit(const Grid *grid, const PathQuery *query)
{
    Vec2 from = query->from;
    if (is_open(grid, query, from))
        return from;
    double radius = query->radius, furthest = rings[COUNT_OF(rings) - 1] * radius;
    Disc discs[MOST_DISCS];
    PathQuery near = {.radius = radius, .discs = discs};
    for (const Disc *disc = query->discs; disc < query->discs + query->disc_count; disc++) {
        if (vec2_distance(from, disc->centre) > furthest + disc->radius)
            continue;
        if (near.disc_count == MOST_DISCS)
            return from;
        discs[near.disc_count++] = *disc;
    }
    double clearance = grid ? sight_clearance(grid, from, radius) : radius;
    Vec2 turn = trig_direction(360.0 / SPOKES);
    for (size_t ring = 0; ring < COUNT_OF(rings); ring++) {
        Vec2 spoke = {rings[ring] * radius, 0};
        for (uint32_t i = 0; i < SPOKES; i++, spoke = vec2_rotate(spoke, turn)) {
            Vec2 place = vec2_add(from, spoke);
            if (discs_clear(&near, from, place) && is_open(grid, &near, place) &&
                (!grid || sight_fits(grid, from, place, clearance)))
                return place;
        }
    }
    return from;
}
