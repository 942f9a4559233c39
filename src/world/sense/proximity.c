// The index of who stands where is built seldom. In between, `drift` bounds how far anybody can
// have gone from where it has them; a query reaches that much further, and then measures true
// positions.
#include "world/sense/proximity.h"

#include <stdlib.h>

#include "base/sort.h"

// A bucket is this many mean radii wide, and the index is rebuilt after this share of one.
#define RADII_PER_BUCKET 8.0
#define LEAST_SPACING 0.5
#define MOST_DRIFT 0.15

enum { LOOKS_IN_A_UNIT_OF_WORK = 1024 };

static uint32_t team_tag(TextId team)
{
    return (uint32_t)team & ~(uint32_t)TAG_SOLID;
}

void proximity_note_move(World *world, double fastest)
{
    Proximity *proximity = &world->proximity;
    proximity->fastest = greater(proximity->fastest, fastest);
    proximity->drift += proximity->fastest;
    if (proximity->drift > proximity->spacing * MOST_DRIFT)
        proximity->built = false;
}

bool proximity_refresh(World *world)
{
    Proximity *proximity = &world->proximity;
    if (proximity->built)
        return true;
    if (!ARRAY_RESERVE(&proximity->things, world->agents.count)) {
        lane_fail(main_lane(world));
        return false;
    }
    uint32_t count = 0;
    double radii = 0, fastest_squared = 0;
    proximity->widest = 0;
    for (Slot slot = 0; slot < world->agents.count; slot++) {
        const Agent *agent = agent_in(world, slot);
        if (!agent->alive || agent->body == BODY_MISSILE)
            continue;
        const Motion *motion = motion_in(world, slot);
        bool solid = world->solid.items[slot];
        proximity->things.items[count++] =
            (Neighbour){vec3_flat(motion->position), slot, team_tag(agent->team) | solid};
        fastest_squared = greater(fastest_squared, vec3_dot(motion->velocity, motion->velocity));
        radii += radius_in(world, slot);
        if (solid)
            proximity->widest = greater(proximity->widest, radius_in(world, slot));
    }
    proximity->fastest = sqrt(fastest_squared);
    proximity->drift = 1.0 / FINE_STEPS; // covers rounding in the distances
    proximity->spacing = greater(LEAST_SPACING, count > 0 ? RADII_PER_BUCKET * radii / count : 0);
    proximity->built =
        neighbours_build(&proximity->index, proximity->things.items, count, proximity->spacing);
    if (!proximity->built)
        lane_fail(main_lane(world));
    return proximity->built;
}

void proximity_free(Proximity *proximity)
{
    neighbours_free(&proximity->index);
    free(proximity->things.items);
}

size_t proximity_bytes(const Proximity *proximity)
{
    return ARRAY_BYTES(&proximity->things) + neighbours_bytes(&proximity->index);
}

typedef struct {
    Lane *lane;
    Slot self;
    Vec3 centre;
    double range;
    TextId team;
    bool other_teams;
} Query;

static inline void collect(const Neighbour *neighbour, void *data)
{
    const Query *query = data;
    if (!query->other_teams && team_tag(neighbour->tag) != team_tag(query->team))
        return;
    const World *world = query->lane->world;
    const Agent *agent = agent_in(world, neighbour->id);
    if (neighbour->id != query->self && agent->alive &&
        (agent->team == query->team) != query->other_teams &&
        vec3_distance(position_in(world, neighbour->id), query->centre) <= query->range)
        LANE_PUSH(query->lane, &query->lane->nearby, neighbour->id);
}

void agents_near(Lane *lane, Slot self, double range, TextId team, bool other_teams)
{
    const Proximity *proximity = &lane->world->proximity;
    Query query = {lane, self, position_in(lane->world, self), range, team, other_teams};
    lane->nearby.count = 0;
    // It may have to look at everybody.
    int32_t work = 1 + (int32_t)(proximity->things.capacity / LOOKS_IN_A_UNIT_OF_WORK);
    if (!(range >= 0) || !lane_goes_on(lane, work) || !proximity_refresh(lane->world))
        return;
    neighbours_visit(&proximity->index, vec3_flat(query.centre), range + proximity->drift, collect,
                     &query);
    uint32_t count = lane->nearby.count;
    if (ARRAY_RESERVE(&lane->nearby, 2 * (size_t)count))
        sort_numbers(lane->nearby.items, count, lane->world->agents.count);
    else
        lane_fail(lane);
}
