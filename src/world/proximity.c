#include "world/proximity.h"

#include <stdlib.h>

// A bucket is this many mean radii wide, and the index is rebuilt after this share of one.
#define RADII_PER_BUCKET 8.0
#define LEAST_SPACING 0.5
#define MOST_DRIFT 0.15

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
        if (!agent->alive || agent->type->body == BODY_MISSILE)
            continue;
        const Motion *motion = &pose_in(world, slot)->motion;
        bool solid = agent->type->body == BODY_WALKER && agent->type->solid;
        proximity->things.items[count++] =
            (Neighbour){vec3_flat(motion->position), slot, team_tag(agent->team) | solid};
        fastest_squared = greater(fastest_squared, vec3_dot(motion->velocity, motion->velocity));
        radii += agent->radius;
        if (solid)
            proximity->widest = greater(proximity->widest, agent->radius);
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

static int by_slot(const void *a, const void *b)
{
    Slot first = *(const Slot *)a, second = *(const Slot *)b;
    return (first > second) - (first < second);
}

void agents_near(Lane *lane, Slot self, double range, TextId team, bool other_teams)
{
    const Proximity *proximity = &lane->world->proximity;
    Query query = {lane, self, position_in(lane->world, self), range, team, other_teams};
    lane->nearby.count = 0;
    if (!(range >= 0) || !proximity_refresh(lane->world))
        return;
    neighbours_visit(&proximity->index, vec3_flat(query.centre), range + proximity->drift, collect,
                     &query);
    if (lane->nearby.count > 1)
        qsort(lane->nearby.items, lane->nearby.count, sizeof(Slot), by_slot);
}
