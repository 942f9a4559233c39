// A search goes by the tree of its population if there is one (populations.c). If not, it goes
// through a group that is small or all in range, and otherwise asks the index of everybody. One
// for the nearest asks that in circles that double, for as long as those are the cheaper way.
#include "world/sense/search.h"

#include "base/sort.h"
#include "world/sense/populations.h"

// So few are quicker to go through than a tree is. A group of under one in RARE is found sooner in
// its own tree than in the index, however short the range.
enum { FEW_MEMBERS = 8, RARE = 8 };
enum { SEARCH_WORK = 32 }; // as many looked at in the index take as long as a search of a tree

static bool is_void(const Vicinity *vicinity)
{
    return !(vicinity->range >= 0) || isnan(vicinity->centre.x);
}

void search_sort(Lane *lane, uint32_t first)
{
    uint32_t count = lane->nearby.count - first;
    if (count > 1 && ARRAY_RESERVE(&lane->nearby, first + 2 * (size_t)count))
        sort_numbers(lane->nearby.items + first, count);
    else if (count > 1)
        lane_fail(lane);
}

static void list_members(Lane *lane, const Vicinity *vicinity, const Group *group)
{
    const World *world = lane->world;
    uint32_t first = lane->nearby.count;
    if (!lane_goes_on(lane, 1 + (int32_t)(group->members / SMALL_GROUP)))
        return;
    for (Slot slot = group->first; slot != NO_SLOT; slot = group_next(world, group, slot)) {
        if (vec3_distance(place_in(world, slot), vicinity->centre) <= vicinity->range &&
            agent_in(world, slot)->alive != vicinity->dead &&
            vicinity_is_among(world, vicinity, slot))
            LANE_PUSH(lane, &lane->nearby, search_rank(vicinity, (uint64_t)handle_in(world, slot)));
    }
    if (!vicinity->in_spawn_order)
        search_sort(lane, first);
}

// Narrows the vicinity to the next circle, if that is worth trying. Its buckets count as work,
// since they may be many and empty.
static bool take_circle(World *world, Inquiry *inquiry, uint32_t members, Vicinity *vicinity)
{
    if (!inquiry->nearest_will_do || members <= SMALL_GROUP || world->options.plain)
        return false;
    uint32_t spacings = 2U << inquiry->circles++;
    double radius = spacings * proximity_spacing(world);
    inquiry->work += spacings * spacings;
    if (2 * radius > vicinity->range || inquiry->work > members / 2)
        return false;
    vicinity->range = radius;
    return true;
}

const KdTree *search_tree_or_list(Lane *lane, const Vicinity *vicinity, Inquiry *inquiry)
{
    World *world = lane->world;
    const Group *group = vicinity_group(world, vicinity);
    bool named =
        vicinity->name && (vicinity->among == AMONG_TEAM || vicinity->among == AMONG_GROUP);
    inquiry->partial = false;
    if (is_void(vicinity) || (named && !group))
        return NULL;
    uint32_t members = group ? group->members : world->present;
    inquiry->population = members <= FEW_MEMBERS ? NULL : population_for(world, vicinity);
    const KdTree *tree = population_tree(lane, inquiry->population);
    if (tree)
        return tree;
    Vicinity plain = *vicinity;
    inquiry->partial = take_circle(world, inquiry, members, &plain);
    if (group && (members <= SMALL_GROUP || plain.range == INFINITY)) {
        list_members(lane, vicinity, group);
        plain.seen = members;
    } else {
        agents_near(lane, &plain);
        lane->patience -= (int32_t)(plain.seen / SMALL_GROUP);
    }
    inquiry->work += plain.seen;
    uint32_t unavoidable =
        members < world->present / RARE || inquiry->circles > 1 ? 0 : SEARCH_WORK;
    if (inquiry->population && plain.seen > unavoidable)
        population_charge(world, inquiry->population, plain.seen - unavoidable);
    return NULL;
}

static void list_beneath(Lane *lane, const Vicinity *vicinity, const KdTree *tree, uint32_t index,
                         uint32_t *inside)
{
    const KdNode *node = &tree->nodes.items[index];
    if (node->count == 0 || search_leaves_out(vicinity, node->team) ||
        kd_least_distance(node, vicinity->centre) > vicinity->range)
        return;
    if (inside && kd_most_distance(node, vicinity->centre) < vicinity->range) {
        *inside += node->count;
    } else if (!kd_is_leaf(tree, index)) {
        list_beneath(lane, vicinity, tree, 2 * index, inside);
        list_beneath(lane, vicinity, tree, 2 * index + 1, inside);
    } else {
        lane->patience--;
        const KdMember *first = kd_first(tree, index);
        uint32_t near = kd_sift_leaf(tree, index, vicinity->centre, vicinity->range);
        for (; near; near &= near - 1) {
            const KdMember *at = first + __builtin_ctz(near);
            if (vec3_distance(at->position, vicinity->centre) <= vicinity->range &&
                search_wants(lane->world, vicinity, node, at))
                LANE_PUSH(lane, &lane->nearby, search_rank(vicinity, at->handle));
        }
    }
}

uint32_t search_all(Lane *lane, const Vicinity *vicinity, uint32_t *inside)
{
    assert(!inside || vicinity->among != AMONG_OTHER_TEAMS);
    uint32_t first = lane->nearby.count;
    const KdTree *tree = search_tree_or_list(lane, vicinity, &(Inquiry){0});
    if (tree && lane_goes_on(lane, 1)) {
        list_beneath(lane, vicinity, tree, KD_ROOT, inside);
        search_sort(lane, first);
    }
    return first;
}
