// A query goes through cheap answers first: a straight line that fits is the path, and a goal in
// another region has none. Otherwise a search finds a cheapest way for a square block of cells that
// holds the walker: jump point search where all costs the same and there is no link, and weighted.c
// elsewhere. That way is straightened as it is read back: each new corner drops those before it
// that the walker can then do without.
//
// A goal that is a region is left to weighted.c too, unless the way to its middle is as good. Discs
// are left to flood.c and lattice.c, from the place that wedge.c finds.
#include "nav/path.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/table.h"
#include "nav/flood.h"
#include "nav/jump.h"
#include "nav/lattice.h"
#include "nav/line.h"
#include "nav/sight.h"
#include "nav/wedge.h"
#include "nav/weighted.h"

#define SQUARE_ROOT_OF_2 1.4142135623730951

// In cells, and as a share: by how much a way to a region has to beat that to its middle. Two
// searches that straighten what they find differ by less than this.
#define WORTH_TAKING 1.0
#define WORTH_TAKING_SHARE 0.03

enum {
    CELLS_PER_WORK = 4,          // of a straight line that is checked
    MOST_KNOWN_LENGTHS = 180000, // then all are forgotten, and those still wanted are found again
};

// The lengths found so far on one edition of a grid.
typedef struct {
    Table indexes; // by pair_key
    ARRAY(double) lengths;
    uint64_t edition;
} Known;

struct Search {
    Frontier frontier;
    Weighted weighted;
    Lattice lattice;
    Flood *flood; // made on first use
    ARRAY(Hop) hops;
    Known known;
    ARRAY(Vec2) corners;
    uint64_t searches;
};

Search *search_new(void)
{
    return calloc(1, sizeof(Search));
}

void search_free(Search *search)
{
    if (!search)
        return;
    frontier_free(&search->frontier);
    weighted_free(&search->weighted);
    lattice_free(&search->lattice);
    free(search->flood);
    free(search->hops.items);
    table_free(&search->known.indexes);
    free(search->known.lengths.items);
    free(search->corners.items);
    free(search);
}

size_t search_bytes(const Search *search)
{
    return sizeof *search + frontier_bytes(&search->frontier) + weighted_bytes(&search->weighted) +
           lattice_bytes(&search->lattice) + (search->flood ? sizeof *search->flood : 0) +
           ARRAY_BYTES(&search->hops) + table_bytes(&search->known.indexes) +
           ARRAY_BYTES(&search->known.lengths) + ARRAY_BYTES(&search->corners);
}

uint64_t search_count(const Search *search)
{
    return search->searches;
}

static Cell from_origin(const Grid *grid, Cell cell)
{
    return (Cell){cell.x - grid->origin.x, cell.y - grid->origin.y};
}

// What the cells that can be walked cost.
typedef struct {
    const Going *going;
    double cheapest;
    bool even; // all the same
} Prices;

static Prices prices_of(const Grid *grid, const Going *going)
{
    Prices prices = {going ? going : grid->terrain->going, INFINITY};
    double dearest = 0;
    for (KindSet kinds = grid->walks & grid->present; kinds; kinds &= kinds - 1) {
        prices.cheapest = lesser(prices.cheapest, prices.going[__builtin_ctzll(kinds)].cost);
        dearest = greater(dearest, prices.going[__builtin_ctzll(kinds)].cost);
    }
    prices.even = dearest <= prices.cheapest;
    return prices;
}

static bool suits_jumping(const Grid *grid, const Prices *prices)
{
    return prices->even && grid->terrain->link_count == 0;
}

typedef struct {
    double cost, dearest;
} Toll;

// Adds what a line costs: its length in each cell, times that cell's cost.
static void add_toll(const Grid *grid, const Going *going, Vec2 from, Vec2 to, Toll *toll)
{
    Line line;
    double length = vec2_distance(from, to);
    for (bool more = line_begin(&line, grid, from, to); more; more = line_next(&line)) {
        double cost = going[grid_kind(grid, line_cell(&line))].cost;
        toll->cost += cost * length * (line.left - line.entered);
        if (line.left > line.entered)
            toll->dearest = greater(toll->dearest, cost);
    }
}

double path_line_cost(const Grid *grid, const Going *going, Vec2 from, Vec2 to)
{
    Prices prices = prices_of(grid, going);
    if (prices.even)
        return vec2_distance(from, to);
    Toll toll = {0};
    add_toll(grid, prices.going, from, to, &toll);
    return toll.cost / prices.cheapest;
}

bool path_may_cut(const Grid *grid, const Going *going, Vec2 from, Vec2 corner, Vec2 to)
{
    Prices prices = prices_of(grid, going);
    if (prices.even)
        return true;
    Toll legs = {0}, cut = {0};
    add_toll(grid, prices.going, from, corner, &legs);
    add_toll(grid, prices.going, corner, to, &legs);
    add_toll(grid, prices.going, from, to, &cut);
    return cut.dearest <= legs.dearest && cut.cost <= legs.cost * (1 + 0x1p-40);
}

// Whether a line keeps to the cheapest ground, and no way by links can beat it.
static bool is_cheapest(const Grid *grid, const Prices *prices, Vec2 from, Vec2 to)
{
    double to_a_link = INFINITY, from_there = INFINITY;
    for (uint32_t i = 0; i < grid->terrain->link_count; i++) {
        const Link *link = &grid->terrain->links[i];
        to_a_link = lesser(to_a_link, prices->cheapest * vec2_distance(from, link->from));
        from_there =
            lesser(from_there, link->cost + prices->cheapest * vec2_distance(link->to, to));
    }
    Toll toll = {0};
    if (!prices->even)
        add_toll(grid, prices->going, from, to, &toll);
    return toll.dearest <= prices->cheapest &&
           to_a_link + from_there >= prices->cheapest * vec2_distance(from, to);
}

bool path_is_straight(const Grid *grid, const PathQuery *query)
{
    if (!sight_fits(grid, query->from, query->to, query->radius))
        return false;
    if (grid->terrain->plain)
        return true;
    Prices prices = prices_of(grid, query->going);
    return is_cheapest(grid, &prices, query->from, query->to);
}

typedef struct {
    int32_t straight, diagonal;
} Steps;

static Steps steps_over(int32_t dx, int32_t dy)
{
    int32_t across = abs(dx), down = abs(dy);
    return (Steps){abs(across - down), across < down ? across : down};
}

// One walker's query. The search moves a square block of cells that holds its disc.
typedef struct {
    const Grid *grid;
    double radius;
    int32_t side;
    Prices prices;
    uint32_t work;
    uint32_t anchor; // the corner that straightening stops at: the start, or the end of a link
    const PathQuery *among; // the query, if it has discs
} Footprint;

static bool fits(Footprint *footprint, Vec2 from, Vec2 to)
{
    double cells = lesser(GRID_MAX_SIDE, fabs(to.x - from.x) + fabs(to.y - from.y));
    footprint->work += 1 + (uint32_t)cells / CELLS_PER_WORK;
    return !footprint->grid || sight_fits(footprint->grid, from, to, footprint->radius);
}

static Vec2 block_centre(const Footprint *footprint, Cell block)
{
    Cell origin = footprint->grid->origin;
    return (Vec2){origin.x + block.x + footprint->side * 0.5,
                  origin.y + block.y + footprint->side * 0.5};
}

// Whether the walker can slide between a point and a block's centre. Inside the block it always
// may: it overlaps a wall there only because it stands, or was sent, too near to one.
static bool enters_block(Footprint *footprint, Vec2 point, Cell block)
{
    int32_t last = footprint->side - 1;
    if (!bits_box_open(&footprint->grid->rows, block.y, block.y + last, block.x, block.x + last))
        return false;
    Cell under = from_origin(footprint->grid, cell_at(point));
    bool inside = under.x >= block.x && under.x <= block.x + last && under.y >= block.y &&
                  under.y <= block.y + last;
    return inside || fits(footprint, point, block_centre(footprint, block));
}

// The nearest block that the walker can enter, of those that cover the point or lie next to it.
static bool block_near(Footprint *footprint, Vec2 point, Cell *block)
{
    Cell under = *block = from_origin(footprint->grid, cell_at(point));
    if (footprint->side == 1)
        return true;
    double nearest = INFINITY;
    for (int32_t y = under.y - footprint->side; y <= under.y + 1; y++) {
        for (int32_t x = under.x - footprint->side; x <= under.x + 1; x++, footprint->work++) {
            double distance = vec2_distance(point, block_centre(footprint, (Cell){x, y}));
            if (distance < nearest && enters_block(footprint, point, (Cell){x, y})) {
                nearest = distance;
                *block = (Cell){x, y};
            }
        }
    }
    return nearest < INFINITY;
}

// A flood has few discs, and the lattice an index of its many.
static bool clears(const Search *search, const PathQuery *among, Vec2 from, Vec2 to)
{
    return !among || (among->onward ? discs_clear(among, from, to)
                                    : lattice_clears(&search->lattice, among->discs, from, to));
}

// Adds a corner, and drops those before it that the walker can then do without.
static bool add_corner(Search *search, Footprint *footprint, Vec2 corner)
{
    const Vec2 *corners = search->corners.items;
    uint32_t *count = &search->corners.count;
    if (vec2_equal(corners[*count - 1], corner))
        return true;
    while (
        *count >= footprint->anchor + 2 && fits(footprint, corners[*count - 2], corner) &&
        clears(search, footprint->among, corners[*count - 2], corner) &&
        (footprint->prices.even || path_may_cut(footprint->grid, footprint->prices.going,
                                                corners[*count - 2], corners[*count - 1], corner)))
        --*count;
    return ARRAY_PUSH(&search->corners, corner);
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
        if (!add_corner(search, footprint, block_centre(footprint, (Cell){node->x, node->y})))
            return false;
        if (node->parent == NO_NODE)
            return true;
        if (!add_corner(search, footprint,
                        block_centre(footprint, bend_between(&nodes[node->parent], node))))
            return false;
    }
}

// The links that the walker can get onto and off.
static bool list_hops(Search *search, Footprint *footprint)
{
    const Grid *grid = footprint->grid;
    search->hops.count = 0;
    for (uint32_t i = 0; i < grid->terrain->link_count; i++) {
        const Link *link = &grid->terrain->links[i];
        Hop hop = {.link = (uint16_t)i};
        if (grid_walkable(grid, cell_at(link->from)) && grid_walkable(grid, cell_at(link->to)) &&
            block_near(footprint, link->from, &hop.from) &&
            block_near(footprint, link->to, &hop.to) && !ARRAY_PUSH(&search->hops, hop))
            return false;
    }
    return true;
}

static bool search_by_cost(Search *search, Footprint *footprint, Cell start, Cell goal,
                           const Goal *region)
{
    if (!list_hops(search, footprint))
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

static bool add_link(Search *search, Footprint *footprint, const Link *link, Path *path)
{
    // Even one who stands on the link already has a corner to go to.
    if (!add_corner(search, footprint, link->from) ||
        (search->corners.count == 1 && !ARRAY_PUSH(&search->corners, link->from)))
        return false;
    if (!path->link)
        *path = (Path){.link = link, .on_foot = search->corners.count - 1};
    footprint->anchor = search->corners.count;
    return ARRAY_PUSH(&search->corners, link->to);
}

static bool add_bends(Search *search, Footprint *footprint, Path *path)
{
    for (uint32_t i = search->weighted.bends.count; i-- > 0;) {
        const Bend *bend = &search->weighted.bends.items[i];
        if ((bend->link && !add_link(search, footprint, bend->link, path)) ||
            !add_corner(search, footprint, block_centre(footprint, bend->block)))
            return false;
    }
    return true;
}

// Leaves the corners, with the start, or none. False when memory runs out.
static bool find_corners(Search *search, Footprint *footprint, Vec2 from, Vec2 to, Path *path)
{
    const Grid *grid = footprint->grid;
    if (fits(footprint, from, to) && is_cheapest(grid, &footprint->prices, from, to))
        return ARRAY_PUSH(&search->corners, from) && ARRAY_PUSH(&search->corners, to);
    Cell start, goal;
    if (!grid_leads(grid, cell_at(from), cell_at(to)) || footprint->side > PATH_MAX_WIDTH ||
        !block_near(footprint, to, &goal) || !block_near(footprint, from, &start))
        return true;
    search->searches++;
    if (!suits_jumping(grid, &footprint->prices)) {
        return search_by_cost(search, footprint, start, goal, NULL) &&
               (search->weighted.bends.count == 0 ||
                (ARRAY_PUSH(&search->corners, from) && add_bends(search, footprint, path) &&
                 add_corner(search, footprint, to)));
    }
    // Searched from the far end, so that the nodes' parents lead the way that the walker goes.
    JumpQuery query = {goal, start, footprint->side};
    uint32_t first = jump_search(&search->frontier, grid, query, &footprint->work);
    if (first == NO_NODE)
        return !search->frontier.failed;
    return ARRAY_PUSH(&search->corners, from) && add_nodes(search, footprint, first) &&
           add_corner(search, footprint, to);
}

static bool find_to_point(Search *search, Footprint *footprint, const PathQuery *query, Path *path)
{
    if (!find_corners(search, footprint, query->from, query->to, path))
        return false;
    // A wide walker may fit along the line where its block does not, and any may be there already.
    bool stuck = search->corners.count < 2 && !suits_jumping(footprint->grid, &footprint->prices);
    if (!stuck || !fits(footprint, query->from, query->to))
        return true;
    search->corners.count = 0;
    return ARRAY_PUSH(&search->corners, query->from) && ARRAY_PUSH(&search->corners, query->to);
}

// One who is there already still has a corner to go to.
static bool add_end(Search *search, Footprint *footprint, Vec2 end)
{
    return add_corner(search, footprint, end) &&
           (search->corners.count > 1 || ARRAY_PUSH(&search->corners, end));
}

static bool find_start(Footprint *footprint, Vec2 from, Cell *start)
{
    return grid_walkable(footprint->grid, cell_at(from)) && footprint->side <= PATH_MAX_WIDTH &&
           block_near(footprint, from, start);
}

static bool find_to_region(Search *search, Footprint *footprint, const PathQuery *query, Path *path)
{
    const Grid *grid = footprint->grid;
    Goal region;
    Cell start, middle = from_origin(grid, cell_at(query->to));
    search->corners.count = 0;
    if (!find_start(footprint, query->from, &start) ||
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
                         add_end(search, footprint, search->weighted.end);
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

static bool find_close_at_hand(Search *search, Footprint *footprint, const LatticeQuery *among,
                               Path *path)
{
    const PathQuery *query = among->goal->query;
    const Flood *flood = search->flood;
    FloodVerdict verdict =
        flood_search(search->flood, among->goal, among->anchor, &footprint->work);
    path->undecided = verdict == FLOOD_UNDECIDED;
    if (verdict != FLOOD_FOUND)
        return true;
    bool enough_memory = ARRAY_PUSH(&search->corners, query->from);
    for (uint32_t i = flood->count - 1; enough_memory && i > 0; i--)
        enough_memory = add_corner(search, footprint, flood->way[i]);
    if (!enough_memory || !add_end(search, footprint, flood->way[0]))
        return false;
    const Vec2 *rest = query->onward + flood->onward;
    uint32_t count = query->onward_count - flood->onward;
    return count == 0 || (add_corner(search, footprint, rest[0]) &&
                          ARRAY_APPEND(&search->corners, rest + 1, count - 1));
}

static bool find_among_discs(Search *search, Footprint *footprint, const PathQuery *query,
                             Path *path)
{
    const Grid *grid = footprint->grid;
    const Lattice *lattice = &search->lattice;
    Goal goal;
    LatticeQuery among = {&goal, query->from, .cheapest = footprint->prices.cheapest};
    Cell start;
    if ((!goal_prepare(&goal, grid, query) && !query->partial) ||
        (grid && !find_start(footprint, query->from, &start)))
        return true;
    if (grid) {
        if (!list_hops(search, footprint))
            return false;
        among.anchor = block_centre(footprint, start);
        among.going = footprint->prices.even ? NULL : footprint->prices.going;
        among.hops = search->hops.items;
        among.hop_count = search->hops.count;
    }
    search->searches++;
    if (!search->flood && !(search->flood = malloc(sizeof *search->flood)))
        return false;
    if (query->onward) {
        path->undecided = among.hop_count > 0 || among.going;
        return path->undecided || find_close_at_hand(search, footprint, &among, path);
    }
    if (among.hop_count == 0 && !query->partial &&
        flood_finds_goal_sealed(search->flood, &goal, among.anchor, &footprint->work))
        return true;
    if (!lattice_search(&search->lattice, &among, &footprint->work))
        return false;
    if (lattice->way.count == 0)
        return true;
    if (!ARRAY_PUSH(&search->corners, query->from))
        return false;
    for (uint32_t i = lattice->way.count - 1; i > 0; i--) {
        const Waypoint *waypoint = &lattice->way.items[i];
        if ((waypoint->link && !add_link(search, footprint, waypoint->link, path)) ||
            !add_corner(search, footprint, waypoint->place))
            return false;
    }
    path->falls_short = lattice->falls_short;
    return add_end(search, footprint, lattice->way.items[0].place);
}

// Where it backs out to is a corner, unless it can make for the next one as it stands.
static bool find_from_wedge(Search *search, Footprint *footprint, const PathQuery *query,
                            Path *path)
{
    PathQuery freed = *query;
    freed.from = wedge_exit(footprint->grid, query);
    if (!find_among_discs(search, footprint, &freed, path))
        return false;
    uint32_t count = search->corners.count;
    if (count == 0 || vec2_equal(freed.from, query->from) ||
        (!(path->link && path->on_foot == 0) &&
         fits(footprint, query->from, search->corners.items[1]) &&
         discs_clear(query, query->from, search->corners.items[1])))
        return true;
    if (!ARRAY_PUSH(&search->corners, query->from))
        return false;
    memmove(search->corners.items + 1, search->corners.items, count * sizeof(Vec2));
    path->on_foot++;
    return true;
}

bool path_find(Search *search, const Grid *grid, const PathQuery *query, Path *path)
{
    assert(grid || query->disc_count > 0);
    Prices prices = grid ? prices_of(grid, query->going) : (Prices){NULL, 1, true};
    Footprint footprint = {grid, query->radius, block_side(query->radius), prices,
                           .among = query->disc_count > 0 ? query : NULL};
    search->corners.count = 0;
    *path = (Path){0};
    if (!(footprint.among ? find_from_wedge : find_by_walls)(search, &footprint, query, path))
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
