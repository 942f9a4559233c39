// A* on a lattice of several nodes to a cell, of which it uses few.
//
// In the open it steps from the centre of one block to the next, as the other searches do. A step
// that a disc cuts short ends at the last node before it. From there the search creeps round the
// disc from node to node, in a ring two nodes wide, and may leave toward any of the four centres
// round it, which may bring it to the next ring. A gap between two discs, or between a disc and a
// wall, is thus found wherever it lies, if it has about half a radius to spare.
#include "nav/lattice.h"

#include <stdlib.h>

#include "nav/sight.h"

#define WHOLE_COST 65536.0 // of a cell of the cheapest ground
#define MOST_COST 0x1p61
#define RING_WIDTH 2.0 // nodes
#define HASTE 0.25     // by this share a way may be dearer than the best, and is found much sooner
#define HORIZON 1000.0 // cells; on open ground, what lies further off is left until later

enum {
    MOST_GRAIN = 16,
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
    int32_t grain;    // nodes to a cell
    double thrift;    // the least that a cell's length can cost, by any means
    Vec2 low, high;   // on open ground, the box that holds all that matters
    uint32_t current; // the node being expanded, or NO_NODE for the start
    Vec2 here;
    double cost;
} Prober;

static Vec2 place_of(const Prober *prober, Cell node)
{
    return vec2_add(prober->query->anchor,
                    (Vec2){(double)node.x / prober->grain, (double)node.y / prober->grain});
}

static Cell node_near(const Prober *prober, Vec2 place)
{
    Vec2 nodes = vec2_scale(vec2_sub(place, prober->query->anchor), prober->grain);
    return cell_at(vec2_add(nodes, (Vec2){0.5, 0.5}));
}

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

// There is room for them all: see index_things.
static inline void note_near(const Neighbour *thing, void *data)
{
    Lattice *memory = data;
    memory->near.items[memory->near.count++] = *thing;
}

// The same, for a step of up to a cell each way from where the search is.
static bool step_clears(const Prober *prober, Vec2 to)
{
    Crossing crossing = {prober->path->discs, prober->here, vec2_sub(to, prober->here)};
    for (uint32_t i = 0; i < prober->memory->near.count && !crossing.cut; i++)
        cross(&prober->memory->near.items[i], &crossing);
    return !crossing.cut;
}

static bool is_in_a_ring(const Prober *prober, Vec2 place)
{
    for (uint32_t i = 0; i < prober->memory->near.count; i++) {
        const Neighbour *thing = &prober->memory->near.items[i];
        if (thing->tag != TAG_DISC)
            continue;
        Vec2 offset = vec2_sub(thing->position, place);
        double outer = prober->path->discs[thing->id].radius + RING_WIDTH / prober->grain;
        if (vec2_dot(offset, offset) < outer * outer)
            return true;
    }
    return false;
}

// One who is pressed to a wall may step away from it, but not along it into a gap too narrow.
static bool step_fits(const Prober *prober, Vec2 to)
{
    const Grid *grid = prober->grid;
    if (!grid) {
        return to.x >= prober->low.x && to.x <= prober->high.x && to.y >= prober->low.y &&
               to.y <= prober->high.y;
    }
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
    return abs(node.x) <= INT16_MAX && abs(node.y) <= INT16_MAX;
}

static void offer(Prober *prober, Cell node, double cost, bool by_hop)
{
    double rest = estimate_rest(prober, place_of(prober, node)), estimate = cost + rest;
    if (!is_addressable(node) || (prober->path->longest > 0 && estimate > prober->path->longest))
        return;
    PathNode *reached = frontier_offer(&prober->memory->frontier, (int16_t)node.x, (int16_t)node.y,
                                       whole(cost), whole(estimate + HASTE * rest));
    if (reached) {
        reached->parent = prober->current;
        reached->dx = (int8_t)by_hop;
    }
}

static bool could_better(const Prober *prober, Cell node, double cost)
{
    return is_addressable(node) && frontier_is_open_to(&prober->memory->frontier, (int16_t)node.x,
                                                       (int16_t)node.y, whole(cost));
}

// False if a disc is in the way.
static bool try_step(Prober *prober, Cell node)
{
    Vec2 to = place_of(prober, node);
    if (!step_clears(prober, to))
        return false;
    double length = vec2_distance(prober->here, to);
    if (could_better(prober, node, prober->cost + length) && step_fits(prober, to)) {
        double price = (price_at(prober, prober->here) + price_at(prober, to)) / 2;
        offer(prober, node, prober->cost + price * length, false);
    }
    return true;
}

// Steps from the node that is being expanded to a centre, or as far toward it as discs allow.
static void make_for_centre(Prober *prober, Cell node, Cell centre)
{
    if (try_step(prober, centre))
        return;
    Cell way = {centre.x - node.x, centre.y - node.y}, last = node;
    int32_t length = (int32_t)greater(abs(way.x), abs(way.y));
    for (int32_t i = 1; i < length; i++) {
        Cell next = {node.x + way.x * i / length, node.y + way.y * i / length};
        if (!step_clears(prober, place_of(prober, next)))
            break;
        last = next;
    }
    if (!cell_equal(last, node))
        try_step(prober, last);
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
    bool creeps = at_start || is_in_a_ring(prober, prober->here);
    for (int32_t dy = -1; dy <= 1; dy++) {
        for (int32_t dx = -1; dx <= 1; dx++) {
            Cell next = {node.x + dx, node.y + dy};
            if (creeps && (at_start || is_in_a_ring(prober, place_of(prober, next))))
                try_step(prober, next);
            if (centred ? dx || dy : dx >= 0 && dy >= 0)
                make_for_centre(prober, node, (Cell){corner.x + dx * grain, corner.y + dy * grain});
        }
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
    for (uint32_t i = 0; i < prober->memory->near.count; i++) {
        const Neighbour *thing = &prober->memory->near.items[i];
        if (thing->tag != TAG_HOP || !vec2_equal(thing->position, prober->here))
            continue;
        const Hop *hop = &prober->query->hops[thing->id];
        Cell to = node_near(prober, centre_of_block(prober, hop->to));
        double cost = prober->cost + hop_cost(prober, hop);
        if (could_better(prober, to, cost) && hop_is_clear(prober, hop))
            offer(prober, to, cost, true);
    }
}

static void come_to(Prober *prober, uint32_t index, Vec2 place, double cost)
{
    Lattice *memory = prober->memory;
    prober->current = index;
    prober->here = place;
    prober->cost = cost;
    memory->near.count = 0;
    neighbours_visit(&memory->index, place, memory->widest + 1.5 + RING_WIDTH / prober->grain,
                     note_near, memory);
}

// Also finds what a cell's length can cost, and the bounds of open ground.
static bool index_things(Prober *prober)
{
    Lattice *memory = prober->memory;
    const PathQuery *path = prober->path;
    size_t count = (size_t)path->disc_count + prober->query->hop_count;
    if (!ARRAY_RESERVE(&memory->things, count) || !ARRAY_RESERVE(&memory->near, count))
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
        Waypoint waypoint = {place_of(prober, (Cell){node->x, node->y})};
        Cell step = {0};
        if (node->parent != NO_NODE) {
            Cell before = {nodes[node->parent].x, nodes[node->parent].y};
            if (node->dx)
                waypoint.link = link_between(prober, place_of(prober, before), waypoint.place);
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

int32_t lattice_grain(double radius)
{
    return 2 * (int32_t)clamp(-cell_line(-1 / radius), 1, MOST_GRAIN / 2.0);
}

bool lattice_search(Lattice *lattice, const LatticeQuery *query, uint32_t *work)
{
    const PathQuery *path = query->goal->query;
    Frontier *frontier = &lattice->frontier;
    Prober prober = {lattice, query, path, query->goal->grid, lattice_grain(path->radius), 1};
    frontier_reset(frontier);
    lattice->way.count = 0;
    lattice->falls_short = false;
    if (!index_things(&prober))
        return false;
    *work += path->disc_count;
    come_to(&prober, NO_NODE, path->from, 0);
    expand(&prober, node_near(&prober, path->from));
    uint32_t nearest = NO_NODE, most_nodes = path->most_nodes > 0 ? path->most_nodes : MOST_NODES;
    Vec2 nearest_place = path->from, end;
    for (uint32_t index; (index = frontier_take(frontier)) != NO_NODE;) {
        const PathNode *taken = &frontier->nodes.items[index];
        Cell node = {taken->x, taken->y};
        come_to(&prober, index, place_of(&prober, node), (double)taken->cost / WHOLE_COST);
        *work += WORK_PER_NODE;
        if (can_finish(&prober, &end))
            return read_way(&prober, index, end);
        if (vec2_distance(prober.here, path->to) < vec2_distance(nearest_place, path->to)) {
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
    free(lattice->way.items);
}

size_t lattice_bytes(const Lattice *lattice)
{
    return frontier_bytes(&lattice->frontier) + neighbours_bytes(&lattice->index) +
           ARRAY_BYTES(&lattice->things) + ARRAY_BYTES(&lattice->near) + ARRAY_BYTES(&lattice->way);
}
