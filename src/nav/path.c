// A query goes through cheap answers first: a straight line that fits is the path, and a goal in
// another region has none. Otherwise jump point search finds a shortest way for a square block of
// cells that holds the walker, and that is straightened as it is read back: each new corner drops
// those before it that the walker can then do without.
#include "nav/path.h"

#include <stdlib.h>

#include "base/table.h"
#include "nav/jump.h"
#include "nav/sight.h"

#define SQUARE_ROOT_OF_2 1.4142135623730951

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
    table_free(&search->known.indexes);
    free(search->known.lengths.items);
    free(search->corners.items);
    free(search);
}

size_t search_bytes(const Search *search)
{
    return sizeof *search + frontier_bytes(&search->frontier) +
           table_bytes(&search->known.indexes) + ARRAY_BYTES(&search->known.lengths) +
           ARRAY_BYTES(&search->corners);
}

uint64_t search_count(const Search *search)
{
    return search->searches;
}

static Cell from_origin(const Grid *grid, Cell cell)
{
    return (Cell){cell.x - grid->origin.x, cell.y - grid->origin.y};
}

static bool connected(const Grid *grid, Cell a, Cell b)
{
    uint32_t region = grid_region(grid, a);
    return region != 0 && region == grid_region(grid, b);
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
    uint32_t work;
} Footprint;

static bool fits(Footprint *footprint, Vec2 from, Vec2 to)
{
    double cells = lesser(GRID_MAX_SIDE, fabs(to.x - from.x) + fabs(to.y - from.y));
    footprint->work += 1 + (uint32_t)cells / CELLS_PER_WORK;
    return sight_fits(footprint->grid, from, to, footprint->radius);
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

// Adds a corner, and drops those before it that the walker can then do without.
static bool add_corner(Search *search, Footprint *footprint, Vec2 corner)
{
    const Vec2 *corners = search->corners.items;
    uint32_t *count = &search->corners.count;
    if (vec2_equal(corners[*count - 1], corner))
        return true;
    while (*count >= 2 && fits(footprint, corners[*count - 2], corner))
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

// Leaves the corners, with the start, or none. False when memory runs out.
static bool find_corners(Search *search, Footprint *footprint, Vec2 from, Vec2 to)
{
    if (fits(footprint, from, to))
        return ARRAY_PUSH(&search->corners, from) && ARRAY_PUSH(&search->corners, to);
    // Searched from the far end, so that the nodes' parents lead the way that the walker goes.
    JumpQuery query = {.side = footprint->side};
    if (!connected(footprint->grid, cell_at(from), cell_at(to)) ||
        footprint->side > PATH_MAX_WIDTH || !block_near(footprint, to, &query.start) ||
        !block_near(footprint, from, &query.goal))
        return true;
    search->searches++;
    uint32_t first = jump_search(&search->frontier, footprint->grid, query, &footprint->work);
    if (first == NO_NODE)
        return !search->frontier.failed;
    return ARRAY_PUSH(&search->corners, from) && add_nodes(search, footprint, first) &&
           add_corner(search, footprint, to);
}

bool path_find(Search *search, const Grid *grid, Vec2 from, Vec2 to, double radius, Path *path)
{
    double width = lesser(greater(1, 2 * (radius - SIGHT_SLACK)), GRID_MAX_SIDE);
    Footprint footprint = {.grid = grid, .radius = radius, .side = -cell_line(-width)};
    search->corners.count = 0;
    bool enough_memory = find_corners(search, &footprint, from, to);
    *path = (Path){.work = footprint.work};
    if (enough_memory && search->corners.count > 0)
        *path = (Path){search->corners.items + 1, search->corners.count - 1, footprint.work};
    return enough_memory;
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

bool path_length(Search *search, const Grid *grid, Cell from, Cell to, double *length)
{
    *length = INFINITY;
    if (!connected(grid, from, to))
        return true;
    if (grid_box_open(grid, from, to)) {
        *length = length_of(steps_over(to.x - from.x, to.y - from.y));
        return true;
    }
    JumpQuery query = {from_origin(grid, from), from_origin(grid, to), 1};
    uint64_t key = pair_key(grid, query.start, query.goal);
    if (recall(&search->known, grid, key, length))
        return true;
    search->searches++;
    uint32_t work = 0, last = jump_search(&search->frontier, grid, query, &work);
    if (last == NO_NODE)
        return false;
    *length = length_of(steps_to_node(&search->frontier, last));
    return remember(&search->known, key, *length);
}
