// Building halves the members again and again, at the median of the longest side of their box,
// until a few are left in each leaf. After that they stay in their leaves as they move, and a refit
// only measures the boxes again, in one pass from the leaves up. Any such tree gives right answers,
// but gives them more slowly as its boxes overlap, so it is built afresh once they have grown by
// half.
#include "world/sense/kd_tree.h"

#include <stdlib.h>

enum { MOST_IN_A_LEAF = 8 };
#define MOST_GROWTH 1.5

static const KdNode empty = {
    {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, UINT64_MAX, NO_SLOT};

static inline void widen(KdNode *node, Vec3 low, Vec3 high)
{
    node->low =
        (Vec3){lesser(node->low.x, low.x), lesser(node->low.y, low.y), lesser(node->low.z, low.z)};
    node->high = (Vec3){greater(node->high.x, high.x), greater(node->high.y, high.y),
                        greater(node->high.z, high.z)};
}

static inline void absorb(KdNode *node, const KdNode *part)
{
    widen(node, part->low, part->high);
    node->least_handle =
        part->least_handle < node->least_handle ? part->least_handle : node->least_handle;
    node->least_slot = part->least_slot < node->least_slot ? part->least_slot : node->least_slot;
    if (part->count > 0)
        node->team = node->count == 0 || node->team == part->team ? part->team : KD_MIXED_TEAMS;
    node->count += part->count;
}

static KdNode fit_leaf(const KdTree *tree, uint32_t leaf, const World *world, bool dead)
{
    KdNode node = empty;
    for (KdMember *at = kd_first(tree, leaf), *end = kd_first(tree, leaf + 1); at < end; at++) {
        Slot slot = kd_slot(at);
        const Agent *agent = agent_in(world, slot);
        at->position = position_in(world, slot);
        if (agent->presence == PRESENCE_HERE && agent->alive != dead &&
            handle_in(world, slot) == (double)(int64_t)at->handle)
            absorb(&node, &(KdNode){at->position, at->position, at->handle, slot, 1, agent->team});
        else
            at->position.x = UNSET;
    }
    return node;
}

// Returns the girth.
static double fit(KdTree *tree, const World *world, bool dead)
{
    KdNode *nodes = tree->nodes.items;
    double girth = 0;
    for (uint32_t leaf = tree->leaves; leaf < 2 * tree->leaves; leaf++) {
        nodes[leaf] = fit_leaf(tree, leaf, world, dead);
        Vec3 sides = vec3_sub(nodes[leaf].high, nodes[leaf].low);
        girth += nodes[leaf].count > 0 ? sides.x + sides.y + sides.z : 0;
    }
    for (size_t node = tree->leaves; node-- > KD_ROOT;) {
        nodes[node] = nodes[2 * node];
        absorb(&nodes[node], &nodes[2 * node + 1]);
        KdSplit *split = &tree->splits.items[node];
        split->first_high = kd_along(&nodes[2 * node].high, split->axis);
        split->second_low = kd_along(&nodes[2 * node + 1].low, split->axis);
    }
    return girth;
}

// Those on one spot are split by age, so that a search for the first of them has few leaves to try.
static inline bool is_before(const KdMember *a, const KdMember *b, uint32_t axis)
{
    double ahead = kd_along(&b->position, axis) - kd_along(&a->position, axis);
    return ahead > 0 || (ahead == 0 && a->handle < b->handle);
}

// Hoare's selection, with pivots at random: leaves those before `middle` before all the rest.
static void select_median(KdMember *first, KdMember *middle, KdMember *end, uint32_t axis)
{
    Random random = {first->handle};
    for (KdMember *last = end - 1; first < last;) {
        KdMember pivot = first[random_below(&random, (uint32_t)(last - first))];
        KdMember *up = first, *down = last;
        for (;; up++, down--) {
            while (is_before(up, &pivot, axis))
                up++;
            while (is_before(&pivot, down, axis))
                down--;
            if (up >= down)
                break;
            KdMember held = *up;
            *up = *down;
            *down = held;
        }
        if (middle <= down)
            last = down;
        else
            first = down + 1;
    }
}

static void split(const KdTree *tree, uint32_t leaf, uint32_t leaves)
{
    if (leaves == 1)
        return;
    KdMember *first = kd_first(tree, leaf), *end = kd_first(tree, leaf + leaves);
    KdNode box = empty;
    for (const KdMember *at = first; at < end; at++)
        widen(&box, at->position, at->position);
    Vec3 sides = vec3_sub(box.high, box.low);
    uint32_t axis = sides.z > greater(sides.x, sides.y) ? 2 : sides.y > sides.x;
    tree->splits.items[leaf / leaves].axis = axis;
    select_median(first, kd_first(tree, leaf + leaves / 2), end, axis);
    split(tree, leaf, leaves / 2);
    split(tree, leaf + leaves / 2, leaves / 2);
}

static void arrange(KdTree *tree, const World *world, bool dead)
{
    for (uint32_t i = 0; i < tree->members.count; i++)
        tree->members.items[i].position = position_in(world, kd_slot(&tree->members.items[i]));
    split(tree, tree->leaves, tree->leaves);
    tree->girth = fit(tree, world, dead);
}

bool kd_build(KdTree *tree, const World *world, bool dead)
{
    tree->leaves = 1;
    while (tree->leaves * MOST_IN_A_LEAF < tree->members.count)
        tree->leaves *= 2;
    if (!ARRAY_RESERVE(&tree->nodes, 2 * (size_t)tree->leaves) ||
        !ARRAY_RESERVE(&tree->splits, tree->leaves) || !ARRAY_RESERVE(&tree->members, 1))
        return false;
    arrange(tree, world, dead);
    return true;
}

void kd_refit(KdTree *tree, const World *world, bool dead)
{
    if (fit(tree, world, dead) > MOST_GROWTH * tree->girth)
        arrange(tree, world, dead);
}

void kd_free(KdTree *tree)
{
    free(tree->members.items);
    free(tree->nodes.items);
    free(tree->splits.items);
}

size_t kd_bytes(const KdTree *tree)
{
    return ARRAY_BYTES(&tree->members) + ARRAY_BYTES(&tree->nodes) + ARRAY_BYTES(&tree->splits);
}
