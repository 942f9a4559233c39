// Every answer here is a count, a choice by a total order, or a set, so none depends on the order
// in which the proximity index offers agents.
#include "world/motion/blockers.h"

#include "base/trig.h"
#include "world/motion/walking.h"
#include "world/sense/ground.h"
#include "world/sense/proximity.h"

// Shares of the sum of two radii. A path keeps a little more than steering does, and is blocked
// only by a little less, so that one which was planned round somebody is not blocked by them.
#define PATH_BERTH 1.02
#define SQUEEZED_PATH_BERTH 0.52
#define BLOCKING_BERTH 0.98
#define AMPLE_BERTH 1.1 // at a place that is chosen beforehand

#define INSIDE_THE_RIM 0.99 // of the reach
// In radii: a way is narrow with walls this near on both sides, and a pack reaches this far back.
#define NARROW 5.0
#define PACK_LENGTH 40.0
enum { THRONG = 5 };
enum { MOST_PLACES = 256 }; // that are tried round a goal

static double touch_of(const Seeker *seeker, const Trace *other)
{
    return seeker->radius + other->radius;
}

static bool is_nearer(Vec2 a, Vec2 b, double distance)
{
    Vec2 offset = vec2_sub(a, b);
    return vec2_dot(offset, offset) < distance * distance;
}

bool shares_goal(const Seeker *seeker, const Trace *other)
{
    const World *world = seeker->world;
    return !(other->flags & TRACE_FIXED) &&
           is_nearer(stance_in(world, other->slot)->goal, seeker->goal, touch_of(seeker, other));
}

static bool stands_at_goal(const Seeker *seeker, Other other, double beyond_reach)
{
    return other.trace->flags & TRACE_STANDING &&
           (is_nearer(other.place, seeker->goal, seeker->within + beyond_reach) ||
            (other.trace->flags & TRACE_SETTLED && shares_goal(seeker, other.trace)));
}

bool holds_goal(const Seeker *seeker, Other other)
{
    return stands_at_goal(seeker, other, touch_of(seeker, other.trace));
}

// Fighters often stop a little short of the reach that they followed with.
bool has_a_place(const Seeker *seeker, Other other)
{
    return stands_at_goal(seeker, other,
                          seeker->following != NO_SLOT ? touch_of(seeker, other.trace) : 0);
}

static inline bool may_block(const Seeker *seeker, const Trace *other)
{
    return other->flags & (TRACE_STANDING | TRACE_SHUFFLES) && other->slot != seeker->slot &&
           other->slot != seeker->ignored;
}

// The share of a leg at which one at `place` is in its way, or INFINITY.
static inline double meeting(const Seeker *seeker, Other other, Vec2 from, Vec2 along, double berth)
{
    Vec2 offset = vec2_sub(other.place, from);
    double ahead = vec2_dot(offset, along), squared = vec2_dot(along, along);
    if (ahead <= 0 && squared > 0) // it is walking away
        return INFINITY;
    double at = squared > 0 ? lesser(ahead / squared, 1) : 0;
    return is_nearer(offset, vec2_scale(along, at), berth * touch_of(seeker, other.trace))
               ? at
               : INFINITY;
}

typedef struct {
    const Seeker *seeker;
    Slot only; // NO_SLOT, or the one whom it looks for
    Vec2 from, along;
    Other first;
    double first_at;
} Sweep;

static inline void sweep_past(const Trace *other, Vec2 place, void *data)
{
    Sweep *sweep = data;
    if (!may_block(sweep->seeker, other) || (sweep->only != NO_SLOT && other->slot != sweep->only))
        return;
    double at =
        meeting(sweep->seeker, (Other){other, place}, sweep->from, sweep->along, BLOCKING_BERTH);
    if (at < sweep->first_at ||
        (at == sweep->first_at && sweep->first.trace && other->slot < sweep->first.trace->slot)) {
        sweep->first = (Other){other, place};
        sweep->first_at = at;
    }
}

static Other sweep_legs(const Seeker *seeker, Slot only, const Vec2 *corners, uint32_t count,
                        double most)
{
    Sweep sweep = {seeker, only, seeker->position, .first_at = INFINITY};
    for (uint32_t i = 0; i < count && most > 0 && !sweep.first.trace; sweep.from = corners[i++]) {
        Vec2 leg = vec2_sub(corners[i], sweep.from);
        double length = vec2_length(leg);
        if (length == 0)
            continue;
        sweep.along = vec2_scale(leg, lesser(most / length, 1));
        proximity_visit_solid(seeker->world, vec2_add(sweep.from, vec2_scale(sweep.along, 0.5)),
                              lesser(most, length) / 2 + seeker->radius, sweep_past, &sweep);
        most -= length;
    }
    return sweep.first;
}

Other blocker_along(const Seeker *seeker, const Vec2 *corners, uint32_t count, double most)
{
    return sweep_legs(seeker, NO_SLOT, corners, count, most);
}

Slot blocker_to_blame(const Seeker *seeker, Slot blocker)
{
    const World *world = seeker->world;
    const Walker *walker = walker_in(world, seeker->slot);
    Slot cause = agent_in(world, blocker)->body == BODY_WALKER
                     ? walker_was_blocked_by(world, blocker)
                     : NO_SLOT;
    bool meets = cause != NO_SLOT && sweep_legs(seeker, cause, walker_corners_left(world, walker),
                                                walker_count_left(walker), INFINITY)
                                         .trace;
    return meets ? cause : blocker;
}

Other blocker_ahead(const Seeker *seeker)
{
    const Walker *walker = walker_in(seeker->world, seeker->slot);
    if (!walker->has_path || walker->stalled == 0)
        return (Other){0};
    return blocker_along(seeker, walker_corners_left(seeker->world, walker),
                         walker_count_left(walker),
                         3 * seeker->radius + walker->pace * walker->stalled);
}

Slot walker_blocker(const World *world, Slot slot)
{
    if (agent_in(world, slot)->body != BODY_WALKER || !world->solid.items[slot])
        return NO_SLOT;
    Seeker seeker = seeker_of(world, slot);
    Other blocker = blocker_ahead(&seeker);
    return blocker.trace ? blocker.trace->slot : NO_SLOT;
}

// The places round a goal that nobody is yet known to be in the way of.
typedef struct {
    const Seeker *seeker;
    double berth;
    Vec2 ways[MOST_PLACES]; // from the goal
    uint32_t count;
} Places;

static Vec2 place_toward(const Seeker *seeker, Vec2 way, double beyond)
{
    return vec2_add(seeker->goal, vec2_scale(way, seeker->within * INSIDE_THE_RIM + beyond));
}

static inline void strike_out_places(const Trace *other, Vec2 place, void *data)
{
    Places *places = data;
    const Seeker *seeker = places->seeker;
    if (!may_block(seeker, other))
        return;
    double step = seeker->within > 0 ? seeker->radius : 0;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < places->count; i++) {
        Vec2 way = places->ways[kept] = places->ways[i];
        kept += meeting(seeker, (Other){other, place}, place_toward(seeker, way, step),
                        vec2_scale(way, -step), places->berth) == INFINITY;
    }
    places->count = kept;
}

// Only the rim of the reach is tried, since the walker stops as it crosses that.
bool goal_has_room(const Seeker *seeker, Vec2 *furthest)
{
    const World *world = seeker->world;
    double within = seeker->within, most = -1;
    Places places;
    places.seeker = seeker;
    places.berth = furthest ? AMPLE_BERTH : BLOCKING_BERTH;
    places.count =
        within > 0 ? (uint32_t)clamp(4 * PI * within / seeker->radius, 8, MOST_PLACES) : 1;
    Vec2 turn = trig_direction(360.0 / places.count), way = {1, 0};
    for (uint32_t i = 0; i < places.count; i++, way = vec2_rotate(way, turn))
        places.ways[i] = way;
    proximity_visit_solid(world, seeker->goal, within + 3 * seeker->radius, strike_out_places,
                          &places);
    for (uint32_t i = 0; i < places.count; i++) {
        Vec2 place = place_toward(seeker, places.ways[i], 0);
        if (vec2_distance(seeker->position, place) <= most ||
            (within > 0 && !ground_connects(world, footing_in(world, seeker->slot).grid,
                                            seeker->position, place)))
            continue;
        if (!furthest)
            return true;
        if (walker_fits(world, seeker->slot, seeker->goal, place, seeker->radius)) {
            most = vec2_distance(seeker->position, place);
            *furthest = place;
        }
    }
    return most >= 0;
}

typedef struct {
    const Seeker *seeker;
    double range;
    uint32_t count;
} Headcount;

static inline void count_one(const Trace *other, Vec2 place, void *data)
{
    Headcount *heads = data;
    heads->count +=
        may_block(heads->seeker, other) && is_nearer(place, heads->seeker->goal, heads->range);
}

bool goal_is_thronged(const Seeker *seeker)
{
    Headcount heads = {seeker, seeker->within + 2 * PACK_DEPTH * seeker->radius};
    proximity_visit_solid(seeker->world, seeker->goal, heads.range, count_one, &heads);
    return heads.count >= THRONG;
}

static inline void count_fellow_behind(const Trace *other, Vec2 place, void *data)
{
    Headcount *heads = data;
    const Seeker *seeker = heads->seeker;
    Vec2 ahead = vec2_sub(seeker->goal, seeker->position);
    heads->count += other->flags & TRACE_UNDER_WAY && other->following == seeker->following &&
                    vec2_dot(vec2_sub(place, seeker->position), ahead) < 0 &&
                    is_nearer(place, seeker->position, heads->range) && shares_goal(seeker, other);
}

static bool is_narrow(const Seeker *seeker, Vec2 place, Vec2 way)
{
    Vec2 side = vec2_scale((Vec2){-way.y, way.x}, NARROW * seeker->radius);
    return !walker_fits(seeker->world, seeker->slot, place, vec2_add(place, side), 0) &&
           !walker_fits(seeker->world, seeker->slot, place, vec2_sub(place, side), 0);
}

bool would_plug_the_way(const Seeker *seeker)
{
    const World *world = seeker->world;
    const Walker *walker = walker_in(world, seeker->slot);
    double distance = vec2_distance(seeker->position, seeker->goal),
           left = distance - seeker->within;
    if (!world->grid || seeker->within == 0 || walker->makes_room || left <= 0 ||
        left > 2 * greater(seeker->radius, walker->pace))
        return false;
    // It is in the way from a radius or two past the narrows.
    Vec2 way = vec2_scale(vec2_sub(seeker->goal, seeker->position), 1 / distance);
    if (!is_narrow(seeker, vec2_add(seeker->position, vec2_scale(way, left)), way) &&
        !is_narrow(seeker, vec2_add(seeker->position, vec2_scale(way, left - 2 * seeker->radius)),
                   way))
        return false;
    Headcount heads = {seeker, PACK_LENGTH * seeker->radius};
    proximity_visit_solid(world, seeker->position, heads.range, count_fellow_behind, &heads);
    return heads.count > 0;
}

typedef struct {
    Lane *lane;
    const Seeker *seeker;
    Wariness wariness;
} Listing;

static inline void list_one(const Trace *trace, Vec2 place, void *data)
{
    const Listing *listing = data;
    const Seeker *seeker = listing->seeker;
    Wariness wariness = listing->wariness;
    Other other = {trace, place};
    if (!may_block(seeker, trace) ||
        !is_nearer(seeker->position, place, wariness.range + trace->radius) ||
        (wariness.spares_goal && holds_goal(seeker, other)))
        return;
    bool squeezed = wariness.squeezing && !is_firm(seeker, other);
    double berth = (squeezed ? SQUEEZED_PATH_BERTH : PATH_BERTH) * touch_of(seeker, trace);
    LANE_PUSH(listing->lane, &listing->lane->discs, (Disc){place, berth});
}

void list_blockers(Lane *lane, const Seeker *seeker, Wariness wariness)
{
    lane->discs.count = 0;
    proximity_visit_solid(seeker->world, seeker->position, wariness.range, list_one,
                          &(Listing){lane, seeker, wariness});
}
