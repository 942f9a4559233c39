// What a `detect` of the watched agent passed over, and why. Nothing here changes a result.
#pragma once

#include "world/state/actor.h"

// The first test that an agent failed, in the order in which they are made.
typedef enum {
    OVERLOOKED_TEAM,
    OVERLOOKED_RANGE,
    OVERLOOKED_CONE,
    OVERLOOKED_WALL,
    OVERLOOKED_WHERE,
    OVERLOOKED_OUTDONE, // it failed none, but another was nearer or scored higher
} Oversight;

typedef struct {
    Slot slot;
    Oversight test;
    double distance;
    double angle;            // off the nose
    Cell wall;               // the first that hides it
    Explanation explanation; // of `where`
} Overlooked;

// The nearest few, of those it looks for and of the rest.
enum { OVERLOOKED_SOUGHT = 4, OVERLOOKED_UNSOUGHT = 2 };

struct Look {
    const Action *action;
    TextId team; // that it looks for; 0 for any other than its own
    double range, fov;
    bool walls_hide, dead;
    const Expr *where;
    double found;                                                   // a handle, or unset
    Overlooked overlooked[OVERLOOKED_SOUGHT + OVERLOOKED_UNSOUGHT]; // each lot nearest first
    uint32_t count;
};

static inline bool look_is_wanted(const Actor *actor)
{
    const Onlooker *onlooker = &actor->world->options.onlooker;
    return actor->mind.detail == DETAIL_CHECKS && onlooker->see &&
           actor->mind.now >= onlooker->from;
}

// Fills in `overlooked` from the rest, and shows the look to the world's `onlooker`.
void look_report(Actor *actor, Look *look);
