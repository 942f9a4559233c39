// A search that gives the agents of a vicinity one at a time: nearest first, and equals in its
// order. It keeps its lists on the lane's stacks, so another may be made between two of its steps.
#pragma once

#include "nav/shadows.h"
#include "world/sense/kd_tree.h"
#include "world/sense/proximity.h"

typedef struct {
    Lane *lane;
    const Vicinity *vicinity;
    const KdTree *tree;   // if it is NULL, they are on `lane->nearby`
    uint32_t listed;      // from there on
    uint32_t first, next; // in `lane->rankings`, where its batch begins, and how far it has got
    uint32_t batch;       // the most in the next one
    uint32_t given;
    Ranking latest;    // that it has been through
    bool exhausted;    // its batch has all that are left
    Slot seeker;       // who is at the centre, and is left out
    bool narrow, flat; // it keeps to a cone; which is measured as seen from above
    Vec3 axis;
    Vec2 edge; // the direction of half the cone's angle
    Shadows shadows;
} Outward;

// Over what search_tree_or_list has given: `tree`, or else the list that begins at `listed`.
// `expected` is a guess at how many will be taken, from 1. The vicinity must outlast the search.
void outward_begin(Outward *search, Lane *lane, const Vicinity *vicinity, const KdTree *tree,
                   uint32_t listed, Slot seeker, uint32_t expected);
// Lets it leave out any who are more than `degrees` off the seeker's nose.
void outward_narrow(Outward *search, double degrees);
// Lets it leave out any who are behind the wall that hides this place from the seeker.
void outward_note_hidden(Outward *search, Vec3 place);
// NO_SLOT when there are no more.
Slot outward_next(Outward *search);

// Whether it would be quicker to test everybody in range, in no order of distance: it has given so
// many, or a batch is spent that covered so much of the ground.
static inline bool outward_is_slow(const Outward *search)
{
    enum { SOME = 20, ONE_IN = 64 };
    if (!search->tree)
        return false;
    double reached = search->latest.distance, range = search->vicinity->range;
    bool spent = search->next == search->lane->rankings.count && !search->exhausted;
    bool sees_all = !search->narrow && search->shadows.count == 0;
    return search->given > SOME + search->tree->members.count / ONE_IN ||
           (spent && sees_all && ONE_IN * reached * reached > range * range);
}

static inline void outward_end(const Outward *search)
{
    search->lane->nearby.count = search->listed;
    search->lane->rankings.count = search->first;
}
