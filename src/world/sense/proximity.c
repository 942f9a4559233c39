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
    enum { FEW = 8 }; // to look at all of so few costs less than to index them again
    if (proximity->drift > proximity->spacing * MOST_DRIFT && proximity->index.sorted.count > FEW)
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
    uint32_t count = 0, living = 0;
    double radii = 0, fastest_squared = 0;
    proximity->widest = proximity->largest = 0;
    for (Slot slot = 0; slot < world->agents.count; slot++) {
        const Agent *agent = agent_in(world, slot);
        if (agent->presence != PRESENCE_HERE || agent->body == BODY_MISSILE ||
            agent->body == BODY_NONE)
            continue;
        const Motion *motion = motion_in(world, slot);
        bool solid = world->solid.items[slot];
        proximity->things.items[count++] =
            (Neighbour){vec3_flat(motion->position), slot, team_tag(agent->team) | solid};
        if (!agent->alive)
            continue;
        living++;
        proximity->largest = greater(proximity->largest, radius_in(world, slot));
        fastest_squared = greater(fastest_squared, vec3_dot(motion->velocity, motion->velocity));
        radii += radius_in(world, slot);
        if (solid)
            proximity->widest = greater(proximity->widest, radius_in(world, slot));
    }
    proximity->fastest = sqrt(fastest_squared);
    proximity->drift = 1.0 / FINE_STEPS; // covers rounding in the distances
    proximity->spacing = greater(LEAST_SPACING, living > 0 ? RADII_PER_BUCKET * radii / living : 0);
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

double proximity_spacing(World *world)
{
    return proximity_refresh(world) ? world->proximity.spacing : LEAST_SPACING;
}

typedef struct {
    Lane *lane;
    Vicinity vicinity;
} Collecting;

static inline bool is_among(const World *world, Slot slot, const Vicinity *vicinity)
{
    bool on_team = agent_in(world, slot)->team == vicinity->name;
    switch (vicinity->among) {
    case AMONG_TEAM:
        return on_team;
    case AMONG_OTHER_TEAMS:
        return !on_team;
    case AMONG_GROUP:
        return on_team || type_in(world, slot)->id == vicinity->name;
    case AMONG_ALL:
        break;
    }
    return true;
}

// A handle sorts as its serial does, and still tells the slot.
static inline void collect(const Neighbour *neighbour, void *data)
{
    Collecting *collecting = data;
    Vicinity *vicinity = &collecting->vicinity;
    vicinity->seen++;
    if (vicinity->among == AMONG_TEAM && team_tag(neighbour->tag) != team_tag(vicinity->name))
        return;
    Lane *lane = collecting->lane;
    const World *world = lane->world;
    Slot slot = neighbour->id;
    const Agent *agent = agent_in(world, slot);
    if (agent->alive != vicinity->dead && agent->presence == PRESENCE_HERE &&
        is_among(world, slot, vicinity) &&
        vec3_distance(position_in(world, slot), vicinity->centre) <= vicinity->range)
        LANE_PUSH(lane, &lane->nearby,
                  vicinity->in_spawn_order ? (uint64_t)handle_in(world, slot) : slot);
}

uint32_t agents_near(Lane *lane, Vicinity *vicinity)
{
    const Proximity *proximity = &lane->world->proximity;
    uint32_t first = lane->nearby.count;
    // It may have to look at everybody.
    int32_t work = 1 + (int32_t)(proximity->things.capacity / LOOKS_IN_A_UNIT_OF_WORK);
    if (!(vicinity->range >= 0) || isnan(vicinity->centre.x) || !lane_goes_on(lane, work) ||
        !proximity_refresh(lane->world))
        return first;
    Collecting collecting = {lane, *vicinity};
    neighbours_visit(&proximity->index, vec3_flat(vicinity->centre),
                     vicinity->range + proximity->drift, collect, &collecting);
    vicinity->seen = collecting.vicinity.seen;
    uint32_t count = lane->nearby.count - first;
    if (count > 1 && ARRAY_RESERVE(&lane->nearby, first + 2 * (size_t)count))
        sort_numbers(lane->nearby.items + first, count);
    else if (count > 1)
        lane_fail(lane);
    return first;
}
