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

static inline bool is_standing(const Stance *stance)
{
    return stance->status != WALK_UNDER_WAY || stance->settled || stance->halted;
}

static inline bool stays_in_the_way(const Stance *stance)
{
    return is_standing(stance) || stance->shuffles;
}

// Whether the latest walk of `other` was to the same place.
bool shares_goal(const World *world, Slot slot, Slot other);
// Whether `other` stands on ground within reach of the walker's goal, or has settled round it.
bool holds_goal(const World *world, Slot slot, Slot other);
// Whether `other` is, besides, where the walker itself would be content to stop.
bool has_a_place(const World *world, Slot slot, Slot other);
// Whether the walker may not squeeze past `other`: a building, or one of a pack round its goal.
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
