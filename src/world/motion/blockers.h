// Those who stand in a walker's way: solid buildings, and solid walkers who are going nowhere.
//
// None of this may be called while agents think, and all of it needs a fresh proximity index.
#pragma once

#include "world/state/lanes.h"

// That of a fixed body is idle.
static inline const Stance *stance_of_solid(const World *world, Slot slot)
{
    static const Stance idle = {.following = NO_SLOT, .status = WALK_IDLE};
    return agent_in(world, slot)->body == BODY_WALKER ? stance_in(world, slot) : &idle;
}

static inline bool stays_in_the_way(const Stance *stance)
{
    return stance_is_still(stance) || stance->shuffles;
}

// Whether the latest walk of `other` was to the same place.
bool shares_goal(const World *world, Slot slot, Slot other);
// Whether `other` stands on ground within reach of the walker's goal, or has settled round it.
bool holds_goal(const World *world, Slot slot, Slot other);
// Whether `other` is, besides, where the walker itself would be content to stop.
bool has_a_place(const World *world, Slot slot, Slot other);

// In sums of radii beyond its reach: how near its target a follower is one of the pack.
#define PACK_DEPTH 4.0

// A walker, as far as it bears on whom that may squeeze past.
typedef struct {
    const World *world;
    Slot slot, following;
    Vec2 goal;
    double radius, within;
    bool takes_a_place;
} Seeker;

static inline Seeker seeker_of(const World *world, Slot slot)
{
    const Walker *walker = walker_in(world, slot);
    const Stance *stance = stance_in(world, slot);
    return (Seeker){world,
                    slot,
                    stance->following,
                    stance->goal,
                    radius_in(world, slot),
                    walker->within,
                    (walker->within > 0 || stance->following != NO_SLOT) && !walker->pressing};
}

// Whether there is no squeezing past the other, who is at `place`: it is a building, has a place at
// the walker's goal, or is one of the same pack.
static inline bool is_firm_to(const Seeker *seeker, const Trace *other, Vec2 place)
{
    if (!(other->flags & TRACE_WALKER) || !seeker->takes_a_place)
        return !(other->flags & TRACE_WALKER);
    bool follows = seeker->following != NO_SLOT,
         fellow = follows & (other->following == seeker->following);
    double depth = follows + (PACK_DEPTH - 1) * fellow;
    double range = seeker->within + depth * (seeker->radius + other->radius);
    Vec2 offset = vec2_sub(place, seeker->goal);
    bool near = (vec2_dot(offset, offset) < range * range) &
                (fellow | ((other->flags & TRACE_STANDING) != 0));
    return near | (other->flags & TRACE_SETTLED &&
                   (fellow || shares_goal(seeker->world, seeker->slot, other->slot)));
}

bool is_firm(const World *world, Slot slot, Slot other);
// Whether there is floor within reach of the goal that the walker could step onto from outside. If
// so, and `place` is not NULL, it is set to the nearest such that has a clear line to the goal.
bool goal_has_room(const World *world, Slot slot, Vec2 *place);
// Whether enough stand near the goal to fence it off.
bool goal_is_thronged(const World *world, Slot slot);

// The first who stands in the way of a straight walk, or NO_SLOT.
Slot blocker_between(const World *world, Slot slot, Vec2 from, Vec2 to);
// The same for the first `most` units of a walk from where the walker is, by these corners.
Slot blocker_along(const World *world, Slot slot, const Vec2 *corners, uint32_t count, double most);
// Who stands in the way of a walker that is getting nowhere: the first on as much of its path as it
// could have walked in the time that it has lost. NO_SLOT for any other agent.
Slot walker_blocker(const World *world, Slot slot);
// In a queue at a held door, that is whoever the blocker itself gave up on, if the walker's path
// meets them too.
Slot blocker_to_blame(const World *world, Slot slot, Slot blocker);

typedef struct {
    double range;     // from the walker; those further off are left out
    bool squeezing;   // it may press past those who are not firm
    bool pressing;    // and past any walker
    bool spares_goal; // those who hold its goal are left out
} Wariness;

// Fills `lane->discs`, in slot order, with the ground that its centre must keep off.
void list_blockers(Lane *lane, Slot slot, Wariness wariness);
