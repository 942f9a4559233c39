// Those who stand in a walker's way: solid buildings, and solid walkers who are going nowhere.
//
// None of this may be called while agents think, and all of it needs a fresh proximity index.
#pragma once

#include "world/state/lanes.h"

// In sums of radii beyond its reach: how near its target a follower is one of the pack.
#define PACK_DEPTH 4.0

// A walker, as far as it bears on what others are to it.
typedef struct {
    const World *world;
    Slot slot, following;
    Vec2 position, goal;
    double radius, within;
    bool takes_a_place;
    Slot ignored; // whom it does not steer round: as a rule, the one that it follows
} Seeker;

static inline Seeker seeker_of(const World *world, Slot slot)
{
    const Walker *walker = walker_in(world, slot);
    const Stance *stance = stance_in(world, slot);
    return (Seeker){world,
                    slot,
                    stance->following,
                    vec3_flat(position_in(world, slot)),
                    stance->goal,
                    radius_in(world, slot),
                    walker->within,
                    walker->within > 0 || stance->following != NO_SLOT,
                    walker->makes_room ? NO_SLOT : stance->following};
}

// Another solid body, and where it is.
typedef struct {
    const Trace *trace; // NULL for nobody
    Vec2 place;
} Other;

// Whether the other's latest walk was to the same place.
bool shares_goal(const Seeker *seeker, const Trace *other);
// Whether it stands on ground within reach of the walker's goal, or has settled round it.
bool holds_goal(const Seeker *seeker, Other other);
// Whether it is, besides, where the walker itself would be content to stop.
bool has_a_place(const Seeker *seeker, Other other);

// All that firm_flags needs of a walker that is after a place.
typedef struct {
    Pair to_goal;
    double radius, within;
    double depths[2]; // for a stranger, and for one who follows the same as the walker does
    Slot following;
    uint32_t fellowship; // TRACE_SOLID if it follows anybody
} Firmness;

static inline Firmness firmness_for(const Seeker *seeker)
{
    bool follows = seeker->following != NO_SLOT;
    return (Firmness){pair_load(&seeker->goal) - pair_load(&seeker->position),
                      seeker->radius,
                      seeker->within,
                      {follows, follows * PACK_DEPTH},
                      seeker->following,
                      follows * TRACE_SOLID};
}

// Steering asks this of every neighbour, so it has no branch.
static inline uint32_t firm_flags(const Firmness *firmness, const Trace *other, Pair offset)
{
    uint32_t fellow = other->following == firmness->following;
    double range = firmness->within + firmness->depths[fellow] * (firmness->radius + other->radius);
    uint32_t near = pair_squared(offset - firmness->to_goal) < range * range;
    uint32_t if_near = TRACE_STANDING | (firmness->fellowship & fellow);
    return other->flags & (TRACE_FIXED | TRACE_SETTLED | (if_near & -near));
}

// Whether there is no squeezing past it: it is a building, or the walker is after a place and this
// one has settled, has such a place, or is of the same pack.
static inline bool is_firm(const Seeker *seeker, Other other)
{
    Firmness firmness = firmness_for(seeker);
    Pair offset = {other.place.x - seeker->position.x, other.place.y - seeker->position.y};
    return seeker->takes_a_place ? firm_flags(&firmness, other.trace, offset)
                                 : other.trace->flags & TRACE_FIXED;
}

// Whether there is floor within reach of the goal that the walker could step onto from outside. If
// so, and `furthest` is not NULL, it is set to the furthest such that has a clear line to the goal.
bool goal_has_room(const Seeker *seeker, Vec2 *furthest);
// Whether it is about to come within reach in a narrow place, with others of its pack behind.
bool would_plug_the_way(const Seeker *seeker);
// Whether enough stand near the goal to fence it off.
bool goal_is_thronged(const Seeker *seeker);

// The first who stands in the way of the first `most` units of a walk by these corners.
Other blocker_along(const Seeker *seeker, const Vec2 *corners, uint32_t count, double most);
// Who stands in the way of a walker that is getting nowhere: the first on as much of its path as it
// could have walked in the time that it has lost.
Other blocker_ahead(const Seeker *seeker);
// The same for any agent, or NO_SLOT.
Slot walker_blocker(const World *world, Slot slot);
// In a queue at a held door, that is whoever the blocker itself gave up on, if the walker's path
// meets them too.
Slot blocker_to_blame(const Seeker *seeker, Slot blocker);

typedef struct {
    double range;     // from the walker; those further off are left out
    bool squeezing;   // it may press past those who are not firm
    bool spares_goal; // those who hold its goal are left out
} Wariness;

// Fills `lane->discs`, in no order, with the ground that its centre must keep off.
void list_blockers(Lane *lane, const Seeker *seeker, Wariness wariness);
