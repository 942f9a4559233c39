// Every answer here is a choice by a total order, or a list that is sorted, so none depends on the
// order in which the proximity index offers agents.
#include "world/motion/blockers.h"

#include "base/sort.h"
#include "base/trig.h"
#include "world/motion/walking.h"
#include "world/sense/ground.h"
#include "world/sense/proximity.h"

// Shares of the sum of two radii. A path keeps a little more than steering does, and is blocked
// only by a little less, so that one which was planned round somebody is not blocked by them.
#define PATH_BERTH 1.02
#define SQUEEZED_PATH_BERTH 0.52
#define BLOCKING_BERTH 0.98

#define INSIDE_THE_RIM 0.99
enum { THRONG = 5 };
enum { MOST_PLACES = 256 }; // that are tried round a goal

static Vec2 place_of(const World *world, Slot slot)
{
    return vec3_flat(position_in(world, slot));
}

static double touch_of(const World *world, Slot slot, Slot other)
{
    return radius_in(world, slot) + radius_in(world, other);
}

static bool is_nearer(Vec2 a, Vec2 b, double distance)
{
    Vec2 offset = vec2_sub(a, b);
    return vec2_dot(offset, offset) < distance * distance;
}

bool shares_goal(const World *world, Slot slot, Slot other)
{
    return agent_in(world, other)->body == BODY_WALKER && walker_in(world, other)->walk > 0 &&
           is_nearer(stance_in(world, other)->goal, stance_in(world, slot)->goal,
                     touch_of(world, slot, other));
}

static bool stands_at_goal(const World *world, Slot slot, Slot other, double beyond_reach)
{
    const Stance *stance = stance_of_solid(world, other);
    Vec2 goal = stance_in(world, slot)->goal;
    return stance_is_still(stance) && (is_nearer(place_of(world, other), goal,
                                                 walker_in(world, slot)->within + beyond_reach) ||
                                       (stance->settled && shares_goal(world, slot, other)));
}

bool holds_goal(const World *world, Slot slot, Slot other)
{
    return stands_at_goal(world, slot, other, touch_of(world, slot, other));
}

// Fighters often stop a little short of the reach that they followed with.
bool has_a_place(const World *world, Slot slot, Slot other)
{
    bool follows = stance_in(world, slot)->following != NO_SLOT;
    return stands_at_goal(world, slot, other, follows ? touch_of(world, slot, other) : 0);
}

bool is_firm(const World *world, Slot slot, Slot other)
{
    Seeker seeker = seeker_of(world, slot);
    Trace trace = trace_of(world, other, 0);
    return is_firm_to(&seeker, &trace, trace.origin);
}

static bool may_block(const World *world, Slot slot, Slot other)
{
    return world->solid.items[other] && other != slot &&
           other != stance_in(world, slot)->following &&
           stays_in_the_way(stance_of_solid(world, other));
}

typedef struct {
    const World *world;
    Slot slot, only; // NO_SLOT, or the one whom it looks for
    Vec2 from, along;
    Slot first;
    double first_at; // as a share of `along`
} Sweep;

static inline void sweep_past(const Neighbour *neighbour, void *data)
{
    Sweep *sweep = data;
    const World *world = sweep->world;
    Slot other = neighbour->id;
    if (!(neighbour->tag & TAG_SOLID) || !may_block(world, sweep->slot, other) ||
        (sweep->only != NO_SLOT && other != sweep->only))
        return;
    Vec2 offset = vec2_sub(place_of(world, other), sweep->from);
    double ahead = vec2_dot(offset, sweep->along), squared = vec2_dot(sweep->along, sweep->along);
    if (ahead <= 0 && squared > 0) // it is walking away
        return;
    double at = squared > 0 ? lesser(ahead / squared, 1) : 0;
    if (is_nearer(offset, vec2_scale(sweep->along, at),
                  BLOCKING_BERTH * touch_of(world, sweep->slot, other)) &&
        (at < sweep->first_at || (at == sweep->first_at && other < sweep->first))) {
        sweep->first = other;
        sweep->first_at = at;
    }
}

static Slot sweep_leg(const World *world, Slot slot, Slot only, Vec2 from, Vec2 to)
{
    Sweep sweep = {world, slot, only, from, vec2_sub(to, from), NO_SLOT, INFINITY};
    double reach = vec2_length(sweep.along) / 2 + radius_in(world, slot);
    proximity_visit(world, vec2_scale(vec2_add(from, to), 0.5), reach, BY_SOLID_EDGES, sweep_past,
                    &sweep);
    return sweep.first;
}

static Slot sweep_legs(const World *world, Slot slot, Slot only, const Vec2 *corners,
                       uint32_t count, double most)
{
    Slot blocker = NO_SLOT;
    Vec2 from = place_of(world, slot);
    for (uint32_t i = 0; i < count && most > 0 && blocker == NO_SLOT; from = corners[i++]) {
        Vec2 leg = vec2_sub(corners[i], from);
        double length = vec2_length(leg);
        if (length > 0)
            blocker = sweep_leg(world, slot, only, from,
                                vec2_add(from, vec2_scale(leg, lesser(most / length, 1))));
        most -= length;
    }
    return blocker;
}

Slot blocker_between(const World *world, Slot slot, Vec2 from, Vec2 to)
{
    return sweep_leg(world, slot, NO_SLOT, from, to);
}

Slot blocker_along(const World *world, Slot slot, const Vec2 *corners, uint32_t count, double most)
{
    return sweep_legs(world, slot, NO_SLOT, corners, count, most);
}

Slot blocker_to_blame(const World *world, Slot slot, Slot blocker)
{
    const Walker *walker = walker_in(world, slot);
    Slot cause = agent_in(world, blocker)->body == BODY_WALKER
                     ? slot_here(world, walker_in(world, blocker)->blocker)
                     : NO_SLOT;
    if (cause != NO_SLOT)
        cause = sweep_legs(world, slot, cause, walker_corners_left(world, walker),
                           walker_count_left(walker), INFINITY);
    return cause != NO_SLOT ? cause : blocker;
}

Slot walker_blocker(const World *world, Slot slot)
{
    if (agent_in(world, slot)->body != BODY_WALKER || !world->solid.items[slot])
        return NO_SLOT;
    const Walker *walker = walker_in(world, slot);
    if (!walker->has_path || walker->stalled == 0)
        return NO_SLOT;
    double most = 3 * radius_in(world, slot) + walker->pace * walker->stalled;
    return blocker_along(world, slot, walker_corners_left(world, walker), walker_count_left(walker),
                         most);
}

// Only the rim of the reach is tried, since the walker stops as it crosses that.
bool goal_has_room(const World *world, Slot slot, Vec2 *nearest)
{
    const Walker *walker = walker_in(world, slot);
    Vec2 goal = stance_in(world, slot)->goal, position = place_of(world, slot);
    double radius = radius_in(world, slot), within = walker->within, least = INFINITY;
    uint32_t places = within > 0 ? (uint32_t)clamp(4 * PI * within / radius, 8, MOST_PLACES) : 1;
    Vec2 turn = trig_direction(360.0 / places), way = {1, 0};
    for (uint32_t i = 0; i < places; i++, way = vec2_rotate(way, turn)) {
        Vec2 place = vec2_add(goal, vec2_scale(way, within * INSIDE_THE_RIM));
        Vec2 outside = vec2_add(place, vec2_scale(way, within > 0 ? radius : 0));
        if (vec2_distance(position, place) >= least ||
            blocker_between(world, slot, outside, place) != NO_SLOT ||
            (within > 0 && !ground_connects(world, footing_in(world, slot).grid, position, place)))
            continue;
        if (!nearest)
            return true;
        if (walker_fits(world, slot, goal, place, radius)) {
            least = vec2_distance(position, place);
            *nearest = place;
        }
    }
    return least < INFINITY;
}

typedef struct {
    const World *world;
    Slot slot;
    double range;
    uint32_t count;
} Headcount;

static inline void count_one(const Neighbour *neighbour, void *data)
{
    Headcount *heads = data;
    const World *world = heads->world;
    heads->count += may_block(world, heads->slot, neighbour->id) &&
                    is_nearer(place_of(world, neighbour->id), stance_in(world, heads->slot)->goal,
                              heads->range);
}

bool goal_is_thronged(const World *world, Slot slot)
{
    double range = walker_in(world, slot)->within + 2 * PACK_DEPTH * radius_in(world, slot);
    Headcount heads = {world, slot, range};
    proximity_visit(world, stance_in(world, slot)->goal, range, BY_CENTRES, count_one, &heads);
    return heads.count >= THRONG;
}

typedef struct {
    Lane *lane;
    Slot slot;
    Wariness wariness;
} Listing;

static inline void list_one(const Neighbour *neighbour, void *data)
{
    const Listing *listing = data;
    const World *world = listing->lane->world;
    Slot slot = listing->slot, other = neighbour->id;
    if (may_block(world, slot, other) &&
        is_nearer(place_of(world, slot), place_of(world, other),
                  listing->wariness.range + radius_in(world, other)) &&
        !(listing->wariness.spares_goal && holds_goal(world, slot, other)))
        LANE_PUSH(listing->lane, &listing->lane->nearby, other);
}

void list_blockers(Lane *lane, Slot slot, Wariness wariness)
{
    const World *world = lane->world;
    lane->nearby.count = lane->discs.count = 0;
    proximity_visit(world, place_of(world, slot), wariness.range, BY_SOLID_EDGES, list_one,
                    &(Listing){lane, slot, wariness});
    uint32_t count = lane->nearby.count;
    if (!ARRAY_RESERVE(&lane->nearby, 2 * (size_t)count)) {
        lane_fail(lane);
        return;
    }
    sort_numbers(lane->nearby.items, count);
    for (uint32_t i = 0; i < count; i++) {
        Slot other = (Slot)lane->nearby.items[i];
        bool squeezed = wariness.pressing ? agent_in(world, other)->body == BODY_WALKER
                                          : wariness.squeezing && !is_firm(world, slot, other);
        double berth = (squeezed ? SQUEEZED_PATH_BERTH : PATH_BERTH) * touch_of(world, slot, other);
        LANE_PUSH(lane, &lane->discs, (Disc){place_of(world, other), berth});
    }
    lane->nearby.count = 0;
}
