// A k-d tree of agents, in which each node knows the box round all that are beneath it.
#pragma once

#include <string.h>

#include "world/state/state.h"

typedef struct {
    Vec3 position;   // unset in x while it does not count
    uint64_t handle; // which sorts as its serial does, and tells its slot
} KdMember;

#define KD_MIXED_TEAMS UINT64_MAX

// Of the members beneath it that count. With none, its box is infinitely far from anywhere.
typedef struct {
    Vec3 low, high;
    uint64_t least_handle;
    Slot least_slot;
    uint32_t count;
    TextId team; // that of all of them, or KD_MIXED_TEAMS
} KdNode;

// Where a node's first child ends and its second begins, along the axis that parts them.
typedef struct {
    double first_high, second_low;
    uint32_t axis; // 0 to 2
} KdSplit;

// Node 1 is the root, and node n has the children 2n and 2n + 1, unless n is `leaves` or more.
typedef struct {
    ARRAY(KdMember) members; // leaf by leaf
    ARRAY(KdNode) nodes;
    ARRAY(KdSplit) splits; // by node, up to the first leaf
    uint32_t leaves;       // a power of two
    double girth;          // the sides of its leaves, added up, as it was built
} KdTree;

enum { KD_ROOT = 1 };

// Both leave the tree true to the world as it is, counting the living or else the dead. The first
// takes the handles in `members`, and is false when memory runs out.
bool kd_build(KdTree *tree, const World *world, bool dead);
void kd_refit(KdTree *tree, const World *world, bool dead);

void kd_free(KdTree *tree);
size_t kd_bytes(const KdTree *tree);

static inline bool kd_is_leaf(const KdTree *tree, uint32_t node)
{
    return node >= tree->leaves;
}

// The first member of a leaf. Its last is just before the first of `leaf + 1`.
static inline KdMember *kd_first(const KdTree *tree, uint32_t leaf)
{
    uint64_t before = (uint64_t)(leaf - tree->leaves) * tree->members.count;
    return tree->members.items + (before >> __builtin_ctz(tree->leaves));
}

static inline Slot kd_slot(const KdMember *member)
{
    return (Slot)(member->handle % MAX_SLOTS);
}

static inline double kd_along(const Vec3 *point, uint32_t axis)
{
    static_assert(sizeof(Vec3) == 3 * sizeof(double), "its coordinates lie together");
    double coordinate;
    memcpy(&coordinate, (const char *)point + axis * sizeof coordinate, sizeof coordinate);
    return coordinate;
}

// Rounding keeps order, so these two bound vec3_distance to the last bit.

static inline double kd_least_distance(const KdNode *node, Vec3 point)
{
    return vec3_length((Vec3){point.x - clamp(point.x, node->low.x, node->high.x),
                              point.y - clamp(point.y, node->low.y, node->high.y),
                              point.z - clamp(point.z, node->low.z, node->high.z)});
}

static inline double kd_most_distance(const KdNode *node, Vec3 point)
{
    return vec3_length((Vec3){greater(point.x - node->low.x, node->high.x - point.x),
                              greater(point.y - node->low.y, node->high.y - point.y),
                              greater(point.z - node->low.z, node->high.z - point.z)});
}

// A bit for each member of a leaf that is within `reach`, or a hair beyond. Who is near enough is
// as good as random, so this has no branch, and no root.
static inline uint32_t kd_sift_leaf(const KdTree *tree, uint32_t leaf, Vec3 centre, double reach)
{
    const KdMember *first = kd_first(tree, leaf);
    double most = reach * reach * (1 + 0x1p-40);
    uint32_t near = 0;
    for (const KdMember *at = kd_first(tree, leaf + 1); at > first; at--) {
        Vec3 offset = vec3_sub(at[-1].position, centre);
        near = 2 * near + (vec3_dot(offset, offset) <= most);
    }
    return near;
}
