// How long an agent that watches a distance may rest, and who must think again when somebody moves
// further than was allowed for.
#pragma once

#include "world/state/lanes.h"

// The tick in which the actor, who has just thought and left a margin, must think again.
Tick pace_next_think(const Actor *actor);

// The body has gone further in a tick than its pace.
void note_jump(World *world, Slot slot);
// It moves this far in a tick from now on, which becomes its pace if that is less.
void pace_raise(World *world, Slot slot, double step);
// It is going to move no further in a tick than this, until its next stride.
void pace_review(World *world, Slot slot, double step);

static inline double pace_in(const World *world, Slot slot)
{
    return world->paces.items[slot];
}

// The same as pace_review, for the square of the step, and quick if there is nothing to do.
static inline void note_stride(World *world, Slot slot, double step_squared)
{
    enum { MUCH = 4 };
    double pace = pace_in(world, slot);
    if (step_squared > pace * pace || MUCH * MUCH * step_squared < pace * pace)
        pace_review(world, slot, sqrt(step_squared));
}

// Before the think phase: rouses those whose rest did not allow for what has happened.
void rouse_watchers(World *world);
