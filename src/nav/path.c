// A query goes through cheap answers first: a straight line that fits is the path, and a goal in
// another region has none. Otherwise a search finds a cheapest way for a square block of cells that
// holds the walker: jump point search where all costs the same and there is no link, and weighted.c
// elsewhere. That way is straightened as it is read back: each new corner drops those before it
// that the walker can then do without.
//
// A goal that is a region is left to weighted.c too, unless the way to its middle is as good. Discs
// are left to among_discs.c.
#include "nav/path.h"

#include <assert.h>
#include <stdlib.h>

#include "base/hash.h"
#include "nav/jump.h"
#include "nav/search.h"

#define SQUARE_ROOT_OF_2 1.4142135623730951

// In cells, and as a share: by how much a way to a region has to beat that to its middle. Two
// searches that straighten what they find differ by less than this.
#define WORTH_TAKING 1.0
#define WORTH_TAKING_SHARE 0.03

enum { MOST_KNOWN_LENGTHS = 180000 }; // then all are forgotten, and found again as they are wanted

static bool suits_jumping(const Grid *grid, const Prices *prices)
{
    return prices->even && grid->terrain->link_count == 0;
}

typedef struct {
    int32_t straight, diagonal;
} Steps;

static Steps steps_over(int32_t dx, int32_t dy)
{
    int32_t across = abs(dx), down = abs(dy);
    return (Steps){abs(across - down), across < down ? across : down};
}

// Where the way from `parent` to `node` stops being diagonal.
static Cell bend_between(const PathNode *parent, const PathNode *node)
{
    int32_t dx = node->x - parent->x, dy = node->y - parent->y;
    int32_t diagonal = steps_over(dx, dy).diagonal;
    return (Cell){parent->x + (dx < 0 ? -diagonal : diagonal),
                  parent->y + (dy < 0 ? -diagonal : diagonal)};
}

static bool add_nodes(Search *search, Footprint *footprint, uint32_t first)
{
    const PathNode *nodes = search->frontier.nodes.items;
    for (const PathNode *node = &nodes[first];; node = &nodes[node->parent]) {
        if (!search_add_corner(search, footprint,
                               footprint_centre(footprint, (Cell){node->x, node->y})))
            return false;
        if (node->parent == NO_NODE)
            return true;
        if (!search_add_corner(
                search, footprint,
                footprint_centre(footprint, bend_between(&nodes[node->parent], node))))
            return false;
    }
}

static bool search_by_cost(Search *search, Footprint *footprint, Cell start, Cell goal,
                           const Goal *region)
{
    if (!search_list_hops(search, footprint))
        return false;
    WeightedQuery query = {start,
                           goal,
                           footprint->side,
                           footprint->prices.going,
                           search->hops.items,
                           search->hops.count,
                           region};
    return weighted_search(&search->weighted, footprint->grid, &query, &footprint->work);
}

static bool add_bends(Search *search, Footprint *footprint, Path *path)
{
    for (uint32_t i = search->weighted.bends.count; i-- > 0;) {
        const Bend *bend = &search->weighted.bends.items[i];
        if ((bend->link && !search_add_link(search, footprint, bend->link, path)) ||
            !search_add_corner(search, footprint, footprint_centre(footprint, bend->block)))
            return false;
    }
    return true;
}

// Leaves the corners, with the start, or none. False when memory runs out.
static bool find_corners(Search *search, Footprint *footprint, Vec2 from, Vec2 to, Path *path)
{
    const Grid *grid = footprint->grid;
    if (footprint_fits(footprint, from, to) && line_is_cheapest(grid, &footprint->prices, from, to))
        return ARRAY_PUSH(&search->corners, from) && ARRAY_PUSH(&search->corners, to);
    Cell start, goal;
    if (!grid_leads(grid, cell_at(from), cell_at(to)) || footprint->side > PATH_MAX_WIDTH ||
        !footprint_block_near(footprint, to, &goal) ||
        !footprint_block_near(footprint, from, &start))
        return true;
    search->searches++;
    if (!suits_jumping(grid, &footprint->prices)) {
        return search_by_cost(search, footprint, start, goal, NULL) &&
               (search->weighted.bends.count == 0 ||
                (ARRAY_PUSH(&search->corners, from) && add_bends(search, footprint, path) &&
                 search_add_corner(search, footprint, to)));
    }
    // Searched from the far end, so that the nodes' parents lead the way that the walker goes.
    JumpQuery query = {goal, start, footprint->side};
    uint32_t first = jump_search(&search->frontier, grid, query, &footprint->work);
    if (first == NO_NODE)
        return !search->frontier.failed;
    return ARRAY_PUSH(&search->corners, from) && add_nodes(search, footprint, first) &&
           search_add_corner(search, footprint, to);
}

static bool find_to_point(Search *search, Footprint *footprint, const PathQuery *query, Path *path)
{
    if (!find_corners(search, footprint, query->from, query->to, path))
        return false;
    // A wide walker may fit along the line where its block does not, and any may be there already.
    bool stuck = search->corners.count < 2 && !suits_jumping(footprint->grid, &footprint->prices);
    if (!stuck || !footprint_fits(footprint, query->from, query->to))
        return true;
    search->corners.count = 0;
    return ARRAY_PUSH(&search->corners, query->from) && ARRAY_PUSH(&search->corners, query->to);
}

static bool find_to_region(Search *search, Footprint *footprint, const PathQuery *query, Path *path)
{
    const Grid *grid = footprint->grid;
    Goal region;
    Cell start, middle = from_origin(grid, cell_at(query->to));
    search->corners.count = 0;
    if (!footprint_find_start(footprint, query->from, &start) ||
        (!goal_prepare(&region, grid, query) && !query->partial))
        return true;
    middle.x = (int32_t)clamp(middle.x, 0, grid->rows.length - 1);
    middle.y = (int32_t)clamp(middle.y, 0, grid->rows.line_count - 1);
    search->searches++;
    if (!search_by_cost(search, footprint, start, middle, &region))
        return false;
    if (search->weighted.bends.count == 0)
        return true;
    bool enough_memory = ARRAY_PUSH(&search->corners, query->from) &&
                         add_bends(search, footprint, path) &&
                         search_add_end(search, footprint, search->weighted.end);
    path->falls_short = search->weighted.falls_short;
    return enough_memory;
}

// The length of the corners found, up to where they first come within reach.
static double length_to_reach(const Search *search, const PathQuery *query)
{
    double length = 0;
    for (uint32_t i = 1; i < search->corners.count; i++) {
        Vec2 from = search->corners.items[i - 1], leg = vec2_sub(search->corners.items[i], from);
        Vec2 offset = vec2_sub(query->to, from);
        double whole = vec2_length(leg), ahead = whole > 0 ? vec2_dot(offset, leg) / whole : 0;
        double inside = query->reach * query->reach - vec2_dot(offset, offset) + ahead * ahead;
        if (inside >= 0 && ahead + sqrt(inside) >= 0 && ahead - sqrt(inside) <= whole)
            return length + greater(ahead - sqrt(inside), 0);
        length += whole;
    }
    return length;
}

// The way to the point is much the quicker to find, and is kept unless another is clearly better.
static bool find_by_walls(Search *search, Footprint *footprint, const PathQuery *query, Path *path)
{
    const Grid *grid = footprint->grid;
    if (query->reach > 0 && (query->accepts || !suits_jumping(grid, &footprint->prices)))
        return find_to_region(search, footprint, query, path);
    if (!find_to_point(search, footprint, query, path))
        return false;
    if (search->corners.count == 0)
        return (query->reach == 0 && !query->partial) ||
               find_to_region(search, footprint, query, path);
    if (query->reach == 0)
        return true;
    double to_beat = length_to_reach(search, query) * (1 - WORTH_TAKING_SHARE) - WORTH_TAKING;
    if (vec2_distance(query->from, query->to) - query->reach >= to_beat ||
        !goal_is_parted(grid, query))
        return true;
    if (!find_to_region(search, footprint, query, path))
        return false;
    if (search->corners.count > 0 && !path->falls_short && length_to_reach(search, query) < to_beat)
        return true;
    search->corners.count = footprint->work = 0;
    *path = (Path){0};
    return find_to_point(search, footprint, query, path);
}

bool path_find(Search *search, const Grid *grid, const PathQuery *query, Path *path)
{
    assert(grid || query->disc_count > 0);
    Prices prices = grid ? prices_of(grid, query->going) : (Prices){NULL, 1, true};
    Footprint footprint = {grid, query->radius, block_side(query->radius), prices,
                           .among = query->disc_count > 0 ? query : NULL};
    search->corners.count = 0;
    *path = (Path){0};
    if (!(footprint.among ? find_among_discs : find_by_walls)(search, &footprint, query, path))
        return false;
    path->work = footprint.work;
    if (search->corners.count > 0) {
        path->corners = search->corners.items + 1;
        path->count = search->corners.count - 1;
    }
    path->on_foot = path->link ? path->on_foot : path->count;
    return true;
}

// All shortest paths between two cells take the same numbers of steps, so this is one length.
static double length_of(Steps steps)
{
    return steps.straight + steps.diagonal * SQUARE_ROOT_OF_2;
}

static Steps steps_to_node(const Frontier *frontier, uint32_t last)
{
    const PathNode *nodes = frontier->nodes.items;
    Steps total = {0};
    for (const PathNode *node = &nodes[last]; node->parent != NO_NODE;) {
        const PathNode *parent = &nodes[node->parent];
        Steps steps = steps_over(node->x - parent->x, node->y - parent->y);
        total = (Steps){total.straight + steps.straight, total.diagonal + steps.diagonal};
        node = parent;
    }
    return total;
}

// The same for both ways, and 0 only from the grid's first cell to itself.
static uint64_t pair_key(const Grid *grid, Cell a, Cell b)
{
    uint64_t width = (uint64_t)grid->rows.length, cells = width * (uint64_t)grid->rows.line_count;
    uint64_t first = (uint64_t)a.y * width + (uint64_t)a.x;
    uint64_t second = (uint64_t)b.y * width + (uint64_t)b.x;
    return first < second ? first * cells + second : second * cells + first;
}

// With terrain the two ways may differ, and so may two walkers.
static uint64_t query_key(const Grid *grid, const Going *going, Cell from, Cell to)
{
    if (grid->terrain->plain)
        return pair_key(grid, from, to);
    const Cell ends[] = {from, to};
    uint64_t walker = hash_bytes(going, grid->terrain->kind_count * sizeof *going, grid->walks);
    return hash_bytes(ends, sizeof ends, walker) | 1;
}

static bool recall(Known *known, const Grid *grid, uint64_t key, double *length)
{
    if (known->edition != grid->edition || known->lengths.count == MOST_KNOWN_LENGTHS) {
        table_free(&known->indexes);
        known->lengths.count = 0;
        known->edition = grid->edition;
    }
    const uint32_t *index = table_find(&known->indexes, key);
    if (index)
        *length = known->lengths.items[*index];
    return index != NULL;
}

static bool remember(Known *known, uint64_t key, double length)
{
    return ARRAY_PUSH(&known->lengths, length) &&
           table_set(&known->indexes, key, known->lengths.count - 1);
}

static bool search_for_cost(Search *search, const Grid *grid, const Prices *prices, Cell from,
                            Cell to, double *cost)
{
    Footprint footprint = {grid, .side = 1, .prices = *prices};
    search->searches++;
    if (!suits_jumping(grid, prices)) {
        bool enough_memory = search_by_cost(search, &footprint, from, to, NULL);
        *cost = search->weighted.cost;
        return enough_memory;
    }
    uint32_t last = jump_search(&search->frontier, grid, (JumpQuery){from, to, 1}, &footprint.work);
    if (last == NO_NODE)
        return false;
    *cost = length_of(steps_to_node(&search->frontier, last)) * prices->cheapest;
    return true;
}

bool path_cost(Search *search, const Grid *grid, const Going *going, Cell from, Cell to,
               double *cost)
{
    *cost = INFINITY;
    if (!grid_leads(grid, from, to))
        return true;
    Prices prices = prices_of(grid, going);
    if (cell_equal(from, to) || (suits_jumping(grid, &prices) && grid_box_open(grid, from, to))) {
        *cost = length_of(steps_over(to.x - from.x, to.y - from.y)) * prices.cheapest;
        return true;
    }
    from = from_origin(grid, from);
    to = from_origin(grid, to);
    uint64_t key = query_key(grid, prices.going, from, to);
    return recall(&search->known, grid, key, cost) ||
           (search_for_cost(search, grid, &prices, from, to, cost) &&
            remember(&search->known, key, *cost));
}
