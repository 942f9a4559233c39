// A tree for each set of agents that is searched much, such as a team or all who are not on it.
#pragma once

#include <stdatomic.h>

#include "world/sense/groups.h"
#include "world/sense/kd_tree.h"
#include "world/sense/proximity.h"

struct Population {
    _Atomic uint64_t key;     // 0 in a row that is free
    _Atomic uint64_t claimed; // the latest still in which some lane has set about its tree
    _Atomic uint64_t ready;   // and in which it has finished
    _Atomic uint64_t spent;   // a still, and below it the work that was done without the tree then
    _Atomic uint32_t price;   // of a refit; 0 until it is first built
    _Atomic uint64_t arrivals;
    KdTree tree;
    struct Consensus *consensus; // see combat/signals.c
    uint64_t consensus_still;
};

// A still is a stretch in which nobody moves, comes, goes, dies or revives. Trees and shared
// answers serve only within one. These two are for one thread.
void populations_make_room(World *world);

static inline void still_begin(World *world)
{
    Populations *populations = &world->populations;
    populations->still =
        world->present > SMALL_GROUP && !world->options.plain ? ++populations->stills : 0;
    if (populations->still)
        populations_make_room(world);
}

static inline void still_end(World *world)
{
    world->populations.still = 0;
}

// A set that holds all whom `vicinity` is among, and perhaps others. NULL if there is to be no
// tree.
Population *population_for(World *world, const Vicinity *vicinity);
// Its tree, if that is ready or has become worth making so; else NULL. `population` may be NULL.
const KdTree *population_tree(Lane *lane, Population *population);
// So many more agents were looked at, for want of its tree.
void population_charge(const World *world, Population *population, uint32_t seen);

void populations_free(Populations *populations);
size_t populations_bytes(const Populations *populations);

static inline bool vicinity_is_among(const World *world, const Vicinity *vicinity, Slot slot)
{
    bool on_team = agent_in(world, slot)->team == vicinity->name;
    return vicinity->among == AMONG_ALL || (vicinity->among == AMONG_OTHER_TEAMS) != on_team ||
           (vicinity->among == AMONG_GROUP && type_in(world, slot)->id == vicinity->name);
}

// The group in which they all are, if the vicinity names one that somebody has been in.
static inline const Group *vicinity_group(const World *world, const Vicinity *vicinity)
{
    bool named = vicinity->among == AMONG_TEAM || vicinity->among == AMONG_GROUP;
    return named && vicinity->name ? group_named(world, vicinity->name) : NULL;
}
