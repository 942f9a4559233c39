// A* on a lattice of several nodes to a cell, of which it uses few.
//
// In the open it steps from the centre of one block to the next, as the other searches do. A step
// that a disc cuts short ends at the last node before it. From there the search creeps round the
// disc from node to node, in a ring two nodes wide, and may leave toward any of the four centres
// round it, which may bring it to the next ring. A gap between two discs, or between a disc and a
// wall, is thus found wherever it lies, if it has about half a radius to spare.
#include "nav/lattice.h"

#include <stdlib.h>

#include "nav/nodes.h"
#include "nav/sight.h"

#define WHOLE_COST 65536.0 // of a cell of the cheapest ground
#define MOST_COST 0x1p61
#define DIAGONAL 1.4143 // of a square, rounded up
#define RING_WIDTH 2.0  // nodes
#define HASTE 0.25      // by this share a way may be dearer than the best, and is found much sooner
#define HORIZON 1000.0  // cells; on open ground, what lies further off is left until later

enum {
    MOST_NODES = 250000,
    WORK_PER_NODE = 24,
    TAG_DISC = 0,
    TAG_HOP = 1,
};

typedef struct {
    Lattice *memory;
    const LatticeQuery *query;
    const PathQuery *path;
    const Grid *grid;
    NodeFrame frame;
    int32_t grain;    // the frame's
    double thrift;    // the least that a cell's length can cost, by any means
    Vec2 low, high;   // on open ground, the box that holds all that matters
    uint32_t current; // the node being expanded, or NO_NODE for the start
    Vec2 here;
    double cost;
    int64_t whole_cost;
    double whole_per_node;
    bool in_a_ring;
    bool by_a_wall; // some step from here may not fit
} Prober;

static Vec2 centre_of_block(const Prober *prober, Cell block)
{
    double half = prober->query->goal->side * 0.5;
    return (Vec2){prober->grid->origin.x + block.x + half, prober->grid->origin.y + block.y + half};
}

static double octile(Vec2 a, Vec2 b)
{
    double across = fabs(a.x - b.x), down = fabs(a.y - b.y);
    return greater(across, down) + 0.4142135623730951 * lesser(across, down);
}

typedef struct {
    const Disc *discs;
    Vec2 from, along;
    bool cut;
} Crossing;

static inline void cross(const Neighbour *thing, void *data)
{
    Crossing *crossing = data;
    crossing->cut |= thing->tag == TAG_DISC &&
                     disc_cuts(&crossing->discs[thing->id], crossing->from, crossing->along);
}

bool lattice_clears(const Lattice *lattice, const Disc *discs, Vec2 from, Vec2 to)
{
    Crossing crossing = {discs, from, vec2_sub(to, from)};
    neighbours_visit(&lattice->index, vec2_scale(vec2_add(from, to), 0.5),
                     vec2_length(crossing.along) / 2 + lattice->widest, cross, &crossing);
    return !crossing.cut;
}

// One who is pressed to a wall may step away from it, but not along it into a gap too narrow.
static bool step_fits(const Prober *prober, Vec2 to)
{
    const Grid *grid = prober->grid;
    if (!grid) {
        return to.x >= prober->low.x && to.x <= prober->high.x && to.y >= prober->low.y &&
               to.y <= prober->high.y;
    }
    if (!prober->by_a_wall)
        return true;
    double radius = prober->path->radius, after = sight_clearance(grid, to, radius);
    return (after >= radius - SIGHT_SLACK ||
            after > sight_clearance(grid, prober->here, radius) + 0.5 / prober->grain) &&
           sight_fits(grid, prober->here, to, radius);
}

// In cells of the cheapest ground.
static double price_at(const Prober *prober, Vec2 place)
{
    const LatticeQuery *query = prober->query;
    return query->going
               ? query->going[grid_kind(prober->grid, cell_at(place))].cost / query->cheapest
               : 1;
}

static double estimate_rest(const Prober *prober, Vec2 place)
{
    return prober->thrift *
           greater(octile(place, prober->path->to) - OCTILE_EXCESS * prober->path->reach, 0);
}

static int64_t whole(double cost)
{
    return (int64_t)lesser(cost * WHOLE_COST + 0.5, MOST_COST);
}

static bool is_addressable(Cell node)
{
    return ((uint32_t)(node.x - INT16_MIN) | (uint32_t)(node.y - INT16_MIN)) <= UINT16_MAX;
}

static void offer(Prober *prober, Cell node, Vec2 place, double cost, bool by_hop)
{
    double rest = estimate_rest(prober, place), estimate = cost + rest;
    if (prober->path->longest > 0 && estimate > prober->path->longest)
        return;
    PathNode *reached = frontier_offer(&prober->memory->frontier, (int16_t)node.x, (int16_t)node.y,
                                       whole(cost), whole(estimate + HASTE * rest));
    if (reached) {
        reached->parent = prober->current;
        reached->dx = (int8_t)by_hop;
    }
}

static inline int64_t cost_to_beat(const Prober *prober, Cell node)
{
    return is_addressable(node)
               ? frontier_cost_to_beat(&prober->memory->frontier, (int16_t)node.x, (int16_t)node.y)
               : 0;
}

// One that no disc cuts.
static void take_step(Prober *prober, Cell node)
{
    Vec2 to = node_place(&prober->frame, node);
    if (!step_fits(prober, to))
        return;
    double price = (price_at(prober, prober->here) + price_at(prober, to)) / 2;
    offer(prober, node, to, prober->cost + price * vec2_distance(prober->here, to), false);
}

// Some nodes that might be stepped to, with a spoke for each.
typedef struct {
    Spokes spokes;
    Cell nodes[MOST_SPOKES];
} Steps;

// `hub` is where the search is, in nodes.
static inline void add_step(Steps *steps, Vec2 hub, Cell node)
{
    steps->nodes[steps->spokes.count] = node;
    spokes_add(&steps->spokes, (float)(node.x - hub.x), (float)(node.y - hub.y));
}

// Whether a step would be the cheapest way yet to its node, if the ground were the cheapest.
static inline bool could_better(const Prober *prober, const Steps *steps, int i)
{
    float x = steps->spokes.x[i], y = steps->spokes.y[i];
    int64_t cost = (int64_t)(sqrtf(x * x + y * y) * prober->whole_per_node + 0.5);
    return prober->whole_cost + cost < cost_to_beat(prober, steps->nodes[i]);
}

static Meetings meet_discs(const Prober *prober, const Steps *steps)
{
    const Lattice *memory = prober->memory;
    return memory->near.count > 0 && steps->spokes.count > 0
               ? SIMD_CALL(meetings, &steps->spokes, memory->near.items, memory->near.count)
               : (Meetings){0};
}

// Steps toward a centre that a disc is in the way of, as far as that allows.
static void stop_short(Prober *prober, Vec2 hub, Cell node, Cell centre)
{
    Cell way = {centre.x - node.x, centre.y - node.y};
    int32_t length = abs(way.x) > abs(way.y) ? abs(way.x) : abs(way.y);
    Steps steps;
    steps.spokes.count = 0;
    for (int32_t i = 1; i < length; i++)
        add_step(&steps, hub, (Cell){node.x + way.x * i / length, node.y + way.y * i / length});
    int clear = __builtin_ctz(meet_discs(prober, &steps).cut | 1U << steps.spokes.count);
    if (clear > 0 && could_better(prober, &steps, clear - 1))
        take_step(prober, steps.nodes[clear - 1]);
}

static int32_t round_down(int32_t number, int32_t grain)
{
    return number - (number % grain + grain) % grain;
}

static void expand(Prober *prober, Cell node)
{
    int32_t grain = prober->grain;
    Cell corner = {round_down(node.x, grain), round_down(node.y, grain)};
    bool at_start = prober->current == NO_NODE, centred = cell_equal(corner, node) && !at_start;
    Vec2 hub = at_start ? in_nodes(&prober->frame, prober->here) : (Vec2){node.x, node.y};
    Steps steps;
    steps.spokes.count = 0;
    uint32_t to_centres = 0;
#pragma GCC unroll 9
    for (int32_t i = 0; i < 9; i++) {
        int32_t dx = i % 3 - 1, dy = i / 3 - 1;
        if (at_start || (prober->in_a_ring && (dx || dy)))
            add_step(&steps, hub, (Cell){node.x + dx, node.y + dy});
        if (centred ? dx || dy : dx >= 0 && dy >= 0) {
            to_centres |= 1U << steps.spokes.count;
            add_step(&steps, hub, (Cell){corner.x + dx * grain, corner.y + dy * grain});
        }
    }
    Meetings meetings = meet_discs(prober, &steps);
    uint32_t creeps = at_start ? (1U << steps.spokes.count) - 1 : meetings.in_ring;
    // Most lead nowhere new, and are sifted out first with no branch to mispredict.
    uint32_t worthwhile = to_centres & meetings.cut;
    for (uint32_t left = (to_centres | creeps) & ~meetings.cut; left; left &= left - 1)
        worthwhile |= left & -left & -(uint32_t)could_better(prober, &steps, __builtin_ctz(left));
    for (uint32_t left = worthwhile; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        if (meetings.cut >> i & 1)
            stop_short(prober, hub, node, steps.nodes[i]);
        else
            take_step(prober, steps.nodes[i]);
    }
}

static bool hop_is_clear(const Prober *prober, const Hop *hop)
{
    const Link *link = &prober->grid->terrain->links[hop->link];
    return lattice_clears(prober->memory, prober->path->discs, centre_of_block(prober, hop->from),
                          link->from);
}

static double hop_cost(const Prober *prober, const Hop *hop)
{
    return prober->grid->terrain->links[hop->link].cost / prober->query->cheapest;
}

// The order in which these are offered is that of the index, which the query alone decides.
static void take_hops(Prober *prober)
{
    for (uint32_t i = 0; i < prober->memory->hops.count; i++) {
        const Hop *hop = &prober->query->hops[prober->memory->hops.items[i]];
        Cell to = node_near(&prober->frame, centre_of_block(prober, hop->to));
        double cost = prober->cost + hop_cost(prober, hop);
        if (whole(cost) < cost_to_beat(prober, to) && hop_is_clear(prober, hop))
            offer(prober, to, node_place(&prober->frame, to), cost, true);
    }
}

// There is room for them all: see index_things.
static inline void note_near(const Neighbour *thing, void *data)
{
    Prober *prober = data;
    Lattice *memory = prober->memory;
    if (thing->tag == TAG_DISC) {
        double grain = prober->frame.grain;
        SeenDisc disc = disc_seen(vec2_scale(vec2_sub(thing->position, prober->here), grain),
                                  prober->path->discs[thing->id].radius * grain, RING_WIDTH);
        memory->near.items[memory->near.count++] = disc;
        prober->in_a_ring |= disc.past_ring < 0;
    } else if (vec2_equal(thing->position, prober->here)) {
        memory->hops.items[memory->hops.count++] = thing->id;
    }
}

static void come_to(Prober *prober, uint32_t index, Vec2 place, int64_t cost)
{
    Lattice *memory = prober->memory;
    prober->current = index;
    prober->here = place;
    prober->cost = (double)cost / WHOLE_COST;
    prober->whole_cost = cost;
    prober->in_a_ring = false;
    memory->near.count = memory->hops.count = 0;
    // The start is up to half a node from the one that its steps are counted from.
    double longest_step = DIAGONAL * (1 + 0.5 / prober->grain);
    neighbours_visit(&memory->index, place, memory->widest + longest_step, note_near, prober);
    Vec2 room = {longest_step + prober->path->radius, longest_step + prober->path->radius};
    prober->by_a_wall = prober->grid && !grid_box_open(prober->grid, cell_at(vec2_sub(place, room)),
                                                       cell_at(vec2_add(place, room)));
}

// Also finds what a cell's length can cost, and the bounds of open ground.
static bool index_things(Prober *prober)
{
    Lattice *memory = prober->memory;
    const PathQuery *path = prober->path;
    size_t count = (size_t)path->disc_count + prober->query->hop_count;
    if (!ARRAY_RESERVE(&memory->things, count) || !ARRAY_RESERVE(&memory->near, count) ||
        !ARRAY_RESERVE(&memory->hops, prober->query->hop_count))
        return false;
    Neighbour *thing = memory->things.items;
    Vec2 low = {lesser(path->from.x, path->to.x), lesser(path->from.y, path->to.y)};
    Vec2 high = {greater(path->from.x, path->to.x), greater(path->from.y, path->to.y)};
    memory->widest = 0;
    for (uint32_t i = 0; i < path->disc_count; i++) {
        Vec2 centre = path->discs[i].centre;
        *thing++ = (Neighbour){centre, i, TAG_DISC};
        memory->widest = greater(memory->widest, path->discs[i].radius);
        low = (Vec2){lesser(low.x, centre.x), lesser(low.y, centre.y)};
        high = (Vec2){greater(high.x, centre.x), greater(high.y, centre.y)};
    }
    Vec2 margin = {memory->widest + 2, memory->widest + 2};
    prober->low = vec2_sub(low, margin);
    prober->high = vec2_add(high, margin);
    for (uint32_t i = 0; i < prober->query->hop_count; i++) {
        const Hop *hop = &prober->query->hops[i];
        Vec2 from = centre_of_block(prober, hop->from);
        *thing++ = (Neighbour){from, i, TAG_HOP};
        double length = octile(from, centre_of_block(prober, hop->to));
        if (length > 0)
            prober->thrift = lesser(prober->thrift, hop_cost(prober, hop) / length);
    }
    return neighbours_build(&memory->index, memory->things.items, (uint32_t)count, margin.x);
}

// The cheapest that joins two nodes.
static const Link *link_between(const Prober *prober, Vec2 from, Vec2 to)
{
    const Link *best = NULL;
    for (uint32_t i = 0; i < prober->query->hop_count; i++) {
        const Hop *hop = &prober->query->hops[i];
        const Link *link = &prober->grid->terrain->links[hop->link];
        if (vec2_equal(centre_of_block(prober, hop->from), from) &&
            vec2_equal(centre_of_block(prober, hop->to), to) && hop_is_clear(prober, hop) &&
            (!best || link->cost < best->cost))
            best = link;
    }
    return best;
}

// Leaves out the nodes that lie on a straight run.
static bool read_way(const Prober *prober, uint32_t index, Vec2 end)
{
    Lattice *memory = prober->memory;
    const PathNode *nodes = memory->frontier.nodes.items;
    if (!ARRAY_PUSH(&memory->way, (Waypoint){end}))
        return false;
    for (Cell onward = {0}; index != NO_NODE; index = nodes[index].parent) {
        const PathNode *node = &nodes[index];
        Waypoint waypoint = {node_place(&prober->frame, (Cell){node->x, node->y})};
        Cell step = {0};
        if (node->parent != NO_NODE) {
            Cell before = {nodes[node->parent].x, nodes[node->parent].y};
            if (node->dx)
                waypoint.link =
                    link_between(prober, node_place(&prober->frame, before), waypoint.place);
            else
                step = (Cell){node->x - before.x, node->y - before.y};
        }
        bool runs_on = (step.x || step.y) && cell_equal(step, onward);
        if (!runs_on && !ARRAY_PUSH(&memory->way, waypoint))
            return false;
        onward = step;
    }
    return true;
}

static bool can_finish(const Prober *prober, Vec2 *end)
{
    const PathQuery *path = prober->path;
    if (!prober->grid && vec2_distance(prober->here, path->from) > HORIZON) {
        *end = path->to;
        return true;
    }
    return goal_is_near(prober->query->goal, prober->here, end) &&
           lattice_clears(prober->memory, path->discs, prober->here, *end);
}

bool lattice_search(Lattice *lattice, const LatticeQuery *query, uint32_t *work)
{
    const PathQuery *path = query->goal->query;
    Frontier *frontier = &lattice->frontier;
    int32_t grain = node_grain(path->radius);
    Prober prober = {lattice, query, path, query->goal->grid, {query->anchor, grain}, grain, 1};
    prober.whole_per_node = WHOLE_COST / grain;
    frontier_reset(frontier);
    lattice->way.count = 0;
    lattice->falls_short = false;
    if (!index_things(&prober))
        return false;
    *work += path->disc_count;
    come_to(&prober, NO_NODE, path->from, 0);
    expand(&prober, node_near(&prober.frame, path->from));
    uint32_t nearest = NO_NODE, most_nodes = path->most_nodes > 0 ? path->most_nodes : MOST_NODES;
    Vec2 nearest_place = path->from, end;
    for (uint32_t index; (index = frontier_take(frontier)) != NO_NODE;) {
        const PathNode *taken = &frontier->nodes.items[index];
        Cell node = {taken->x, taken->y};
        come_to(&prober, index, node_place(&prober.frame, node), taken->cost);
        *work += WORK_PER_NODE;
        if (can_finish(&prober, &end))
            return read_way(&prober, index, end);
        if (path->partial &&
            vec2_distance(prober.here, path->to) < vec2_distance(nearest_place, path->to)) {
            nearest = index;
            nearest_place = prober.here;
        }
        if (frontier->nodes.count > most_nodes)
            break;
        expand(&prober, node);
        take_hops(&prober);
    }
    lattice->falls_short = path->partial;
    return !frontier->failed && (!path->partial || read_way(&prober, nearest, nearest_place));
}

void lattice_free(Lattice *lattice)
{
    frontier_free(&lattice->frontier);
    neighbours_free(&lattice->index);
    free(lattice->things.items);
    free(lattice->near.items);
    free(lattice->hops.items);
    free(lattice->way.items);
}

size_t lattice_bytes(const Lattice *lattice)
{
    return frontier_bytes(&lattice->frontier) + neighbours_bytes(&lattice->index) +
           ARRAY_BYTES(&lattice->things) + ARRAY_BYTES(&lattice->near) +
           ARRAY_BYTES(&lattice->hops) + ARRAY_BYTES(&lattice->way);
}
