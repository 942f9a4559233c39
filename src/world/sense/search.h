// Finding the agents of a vicinity, at a cost that follows how many are found.
#pragma once

#include "world/sense/kd_tree.h"
#include "world/sense/proximity.h"

// As agents_near, however few of those in range are sought and however wide that is. With `inside`,
// some that are nearer than the range may be counted there in place of being listed.
uint32_t search_all(Lane *lane, const Vicinity *vicinity, uint32_t *inside);

typedef struct {
    bool nearest_will_do; // so it may list only those in a smaller circle, and be called again
    bool partial;         // it has done so
    uint32_t circles, work;
    Population *population; // whose tree it has given
} Inquiry;

// For a search of another kind: the tree to make it in. If that is NULL, they have been listed as
// by search_all.
const KdTree *search_tree_or_list(Lane *lane, const Vicinity *vicinity, Inquiry *inquiry);
// Puts the slots or handles on top of `lane->nearby` in order, from `first` on.
void search_sort(Lane *lane, uint32_t first);

// A population may have more than the vicinity is among: those of the team that it leaves out.
static inline bool search_leaves_out(const Vicinity *vicinity, TextId team)
{
    return vicinity->among == AMONG_OTHER_TEAMS && team == vicinity->name;
}

static inline bool search_wants(const World *world, const Vicinity *vicinity, const KdNode *leaf,
                                const KdMember *member)
{
    return vicinity->among != AMONG_OTHER_TEAMS || leaf->team != KD_MIXED_TEAMS ||
           !search_leaves_out(vicinity, agent_in(world, kd_slot(member))->team);
}

// What the vicinity's order goes by.
static inline uint64_t search_rank(const Vicinity *vicinity, uint64_t handle)
{
    return vicinity->in_spawn_order ? handle : handle % MAX_SLOTS;
}
