// It finds a batch of the nearest, and if the caller gets through those, a larger batch of the next
// nearest. While a batch is being found it is a heap, with the furthest on top. Once that is full,
// the top bounds the search: it goes down the tree by the nearer child first, and into no node that
// cannot beat the top, by distance or else by rank, or that is out of view.
#include "world/sense/outward.h"

#include "world/sense/ground.h"
#include "world/sense/search.h"
#include "world/state/pose.h"

enum { BATCH_GROWTH = 4 };
#define CONE_MARGIN 0.001 // degrees, which covers the rounding of headings

typedef struct {
    const Outward *search;
    const KdTree *tree;
    Vec3 centre;
    Ranking *heap;
    uint32_t count, room;
    Ranking bound; // whoever is to be kept must come before this
} Batch;

static inline bool comes_before(Ranking a, Ranking b)
{
    return a.distance < b.distance || (a.distance == b.distance && a.rank < b.rank);
}

static inline void replace_top(Ranking *heap, uint32_t count, Ranking ranking)
{
    uint32_t at = 0;
    for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && comes_before(heap[child], heap[child + 1]);
        if (!comes_before(ranking, heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = ranking;
}

static void offer(Batch *batch, Ranking ranking)
{
    Ranking *heap = batch->heap;
    if (!comes_before(ranking, batch->bound) || !comes_before(batch->search->latest, ranking) ||
        ranking.rank % MAX_SLOTS == batch->search->seeker)
        return;
    if (batch->count == batch->room) {
        replace_top(heap, batch->count, ranking);
    } else {
        uint32_t at = batch->count++;
        for (; at > 0 && comes_before(heap[(at - 1) / 2], ranking); at = (at - 1) / 2)
            heap[at] = heap[(at - 1) / 2];
        heap[at] = ranking;
    }
    if (batch->count == batch->room)
        batch->bound = heap[0];
}

// Whether the ball round a box is wholly behind the seeker, or beyond the edge of its cone.
static bool is_out_of_cone(const Outward *search, Vec3 low, Vec3 high)
{
    Vec3 half = vec3_scale(vec3_sub(high, low), 0.5);
    Vec3 offset = vec3_sub(vec3_add(low, half), search->vicinity->centre);
    if (search->flat)
        half.z = offset.z = 0;
    double radius = vec3_length(half) + 1.0 / FINE_STEPS, along = vec3_dot(search->axis, offset);
    double across = vec3_length(vec3_cross(search->axis, offset));
    return across * search->edge.x - along * search->edge.y > radius ||
           (search->edge.x > 0 && along < -radius);
}

static bool is_in_shadow(const Outward *search, Vec3 low, Vec3 high)
{
    const World *world = search->lane->world;
    return high.z <= 0 && shadows_hide(&search->shadows, in_cells(world, vec3_flat(low)),
                                       in_cells(world, vec3_flat(high)));
}

static inline bool is_out_of_view(const Outward *search, Vec3 low, Vec3 high)
{
    return (search->narrow && is_out_of_cone(search, low, high)) ||
           (search->shadows.count > 0 && is_in_shadow(search, low, high));
}

static void offer_leaf(Batch *batch, uint32_t leaf)
{
    const Outward *search = batch->search;
    const KdTree *tree = batch->tree;
    const KdMember *first = kd_first(tree, leaf);
    uint32_t near = kd_sift_leaf(tree, leaf, batch->centre, batch->bound.distance);
    search->lane->patience--;
    for (; near; near &= near - 1) {
        const KdMember *at = first + __builtin_ctz(near);
        if (search_wants(search->lane->world, search->vicinity, &tree->nodes.items[leaf], at) &&
            !is_out_of_view(search, at->position, at->position))
            offer(batch, (Ranking){vec3_distance(at->position, batch->centre),
                                   search_rank(search->vicinity, at->handle)});
    }
}

// The best that anybody beneath a node could be.
static inline Ranking promise_of(const Batch *batch, uint32_t index)
{
    const KdNode *node = &batch->tree->nodes.items[index];
    return (Ranking){kd_least_distance(node, batch->centre), batch->search->vicinity->in_spawn_order
                                                                 ? node->least_handle
                                                                 : node->least_slot};
}

// For as long as the split alone shows one child to be too far, there is no box to measure.
static inline uint32_t descend(const Batch *batch, uint32_t index)
{
    const KdSplit *splits = batch->tree->splits.items;
    double reach = batch->bound.distance;
    for (uint32_t leaves = batch->tree->leaves; index < leaves;) {
        double along = kd_along(&batch->centre, splits[index].axis);
        bool past_first = along - splits[index].first_high > reach;
        bool short_of_second = splits[index].second_low - along > reach;
        if (past_first == short_of_second)
            break;
        index = 2 * index + past_first;
    }
    return index;
}

static void offer_beneath(Batch *batch, uint32_t index)
{
    const Outward *search = batch->search;
    index = descend(batch, index);
    const KdNode *node = &batch->tree->nodes.items[index];
    if (node->count == 0 || search_leaves_out(search->vicinity, node->team) ||
        is_out_of_view(search, node->low, node->high))
        return;
    if (kd_is_leaf(batch->tree, index)) {
        offer_leaf(batch, index);
        return;
    }
    Ranking promises[] = {promise_of(batch, 2 * index), promise_of(batch, 2 * index + 1)};
    bool nearer = comes_before(promises[1], promises[0]);
    if (comes_before(promises[nearer], batch->bound))
        offer_beneath(batch, 2 * index + nearer);
    if (comes_before(promises[!nearer], batch->bound))
        offer_beneath(batch, 2 * index + !nearer);
}

static void offer_listed(Batch *batch)
{
    const Outward *search = batch->search;
    const World *world = search->lane->world;
    for (uint32_t i = search->listed; i < search->lane->nearby.count; i++) {
        Slot slot = nearby_slot(search->lane, i);
        offer(batch, (Ranking){vec3_distance(position_in(world, slot), batch->centre),
                               search_rank(search->vicinity, (uint64_t)handle_in(world, slot))});
    }
}

static void find_batch(Outward *search)
{
    Lane *lane = search->lane;
    uint32_t all = search->tree ? search->tree->members.count : lane->nearby.count - search->listed;
    uint32_t room = search->batch < all ? search->batch : all;
    search->exhausted = true;
    search->next = lane->rankings.count = search->first;
    if (room == 0)
        return;
    if (!ARRAY_RESERVE(&lane->rankings, (size_t)search->first + room)) {
        lane_fail(lane);
        return;
    }
    Ranking *heap = lane->rankings.items + search->first;
    Batch batch = {search, search->tree, search->vicinity->centre,
                   heap,   .room = room, .bound = {search->vicinity->range, UINT64_MAX}};
    if (search->tree)
        offer_beneath(&batch, KD_ROOT);
    else
        offer_listed(&batch);
    lane->rankings.count = search->first + batch.count;
    search->exhausted = batch.count < room || room == all;
    search->batch = room * BATCH_GROWTH;
    for (uint32_t left = batch.count; left-- > 1;) {
        Ranking furthest = heap[0];
        replace_top(heap, left, heap[left]);
        heap[left] = furthest;
    }
}

// Field by field, to leave the cone and the shadows untouched.
void outward_begin(Outward *search, Lane *lane, const Vicinity *vicinity, const KdTree *tree,
                   uint32_t listed, Slot seeker, uint32_t expected)
{
    assert(expected > 0);
    search->lane = lane;
    search->vicinity = vicinity;
    search->tree = tree;
    search->listed = listed;
    search->first = search->next = lane->rankings.count;
    search->batch = expected;
    search->given = search->shadows.count = 0;
    search->latest = (Ranking){-1};
    search->exhausted = search->narrow = false;
    search->seeker = seeker;
}

void outward_narrow(Outward *search, double degrees)
{
    const World *world = search->lane->world;
    if (!search->tree || degrees + CONE_MARGIN >= 180)
        return;
    search->narrow = true;
    search->flat = !body_flies(agent_in(world, search->seeker)->body);
    search->axis = direction_of(heading_in(world, search->seeker)->angle,
                                search->flat ? 0 : attitude_in(world, search->seeker)->pitch);
    search->edge = trig_direction(degrees + CONE_MARGIN);
}

void outward_note_hidden(Outward *search, Vec3 place)
{
    const World *world = search->lane->world;
    if (search->vicinity->centre.z > 0 || place.z > 0)
        return;
    search->shadows.eye = in_cells(world, vec3_flat(search->vicinity->centre));
    shadows_cast(&search->shadows, world->grid, in_cells(world, vec3_flat(place)));
}

// A shadow may have fallen on one since its batch was found.
Slot outward_next(Outward *search)
{
    Lane *lane = search->lane;
    for (;;) {
        if (search->next == lane->rankings.count && !search->exhausted)
            find_batch(search);
        if (search->next == lane->rankings.count || !lane_goes_on(lane, 1))
            return NO_SLOT;
        search->latest = lane->rankings.items[search->next++];
        Slot slot = (Slot)(search->latest.rank % MAX_SLOTS);
        if (search->shadows.count == 0 ||
            !is_in_shadow(search, position_in(lane->world, slot), position_in(lane->world, slot))) {
            search->given++;
            return slot;
        }
    }
}
