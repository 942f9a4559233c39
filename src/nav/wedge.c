// Steering lets a walker press nearer to walls and to others than a path may go, so a search that
// began where it stands could find no first step. The search begins at the nearest open place
// instead, of those on a few rings round the walker. The rings have spokes along both axes, since
// the only way out of a thin wedge is along its wall.
#include "nav/wedge.h"

#include "base/array.h"
#include "base/trig.h"
#include "nav/sight.h"
#include "nav/spokes.h"

static const double rings[] = {0.5, 0.75, 1.125, 1.75, 2.5, 3.75, 5.75, 8.5}; // in radii

enum { SPOKES = 16, MOST_DISCS = 64 }; // among more it is in a throng, and not in a wedge

static bool is_clear_of_walls(const Grid *grid, Vec2 place, double radius)
{
    return !grid || sight_clearance(grid, place, radius) >= radius - SIGHT_SLACK;
}

Vec2 wedge_exit(const Grid *grid, const PathQuery *query)
{
    Vec2 from = query->from;
    double radius = query->radius, furthest = rings[COUNT_OF(rings) - 1] * radius;
    SeenDisc discs[MOST_DISCS];
    uint32_t count = 0;
    bool in_a_disc = false;
    for (const Disc *disc = query->discs; disc < query->discs + query->disc_count; disc++) {
        Vec2 offset = vec2_sub(disc->centre, from);
        if (vec2_dot(offset, offset) > (furthest + disc->radius) * (furthest + disc->radius))
            continue;
        if (count == MOST_DISCS)
            return from;
        discs[count] = disc_seen(offset, disc->radius, 0);
        in_a_disc |= discs[count++].apart < 0;
    }
    if (!in_a_disc && is_clear_of_walls(grid, from, radius))
        return from;

    double clearance = grid ? sight_clearance(grid, from, radius) : radius;
    Vec2 turn = trig_direction(360.0 / SPOKES);
    for (size_t ring = 0; ring < COUNT_OF(rings); ring++) {
        Spokes spokes = {0};
        Vec2 places[SPOKES], spoke = {rings[ring] * radius, 0};
        for (uint32_t i = 0; i < SPOKES; i++, spoke = vec2_rotate(spoke, turn)) {
            places[i] = vec2_add(from, spoke);
            spokes_add(&spokes, (float)spoke.x, (float)spoke.y);
        }
        Meetings meetings = SIMD_CALL(meetings, &spokes, discs, count);
        for (uint32_t i = 0; i < SPOKES; i++) {
            if (!((meetings.cut | meetings.in_ring) >> i & 1) &&
                is_clear_of_walls(grid, places[i], radius) &&
                (!grid || sight_fits(grid, from, places[i], clearance)))
                return places[i];
        }
    }
    return from;
}
