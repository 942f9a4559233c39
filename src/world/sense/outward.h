// A search that gives the agents of a vicinity one at a time: nearest first, and equals in its
// order. It keeps its lists on the lane's stacks, so another may be made between two of its steps.
#pragma once

#include "world/sense/kd_tree.h"
#include "world/sense/proximity.h"

typedef struct {
    Lane *lane;
    const Vicinity *vicinity;
    const KdTree *tree;    // if it is NULL, they are on `lane->nearby`
    uint32_t listed;       // from there on
    uint32_t first;        // of its batch, in `lane->rankings`
    uint32_t batch, given; // the most in the next one; how many it has given
    bool exhausted;        // its batch has all that there are
    Slot seeker;           // who is at the centre, and is left out
    bool narrow, flat;     // it keeps to a cone; which is measured as seen from above
    Vec3 axis;
    Vec2 edge; // the direction of half the cone's angle
} Outward;

// `expected` is a guess at how many will be taken, from 1. The vicinity must outlast the search.
void outward_begin(Outward *search, Lane *lane, const Vicinity *vicinity, Slot seeker,
                   uint32_t expected);
// The same over the slots on top of `lane->nearby`, from `listed` on.
void outward_begin_among(Outward *search, Lane *lane, const Vicinity *vicinity, Slot seeker,
                         uint32_t expected, uint32_t listed);
// Lets it leave out any who are more than `degrees` off the seeker's nose.
void outward_narrow(Outward *search, double degrees);
// NO_SLOT when there are no more.
Slot outward_next(Outward *search);

static inline void outward_end(const Outward *search)
{
    search->lane->nearby.count = search->listed;
    search->lane->rankings.count = search->first;
}
