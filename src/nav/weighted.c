// A* that queues few of the cells that it reaches.
//
// A step out of a cell is not taken if the cell before has a cheaper way to the same neighbour, or
// one as cheap that ends in a straight step where this is diagonal. Every cell keeps a cheapest
// step into it under that rule, so the least cost is still found. Where the 3 by 3 cells round one
// are of one kind, the rule is that of jump point search, and leaves only the ways straight on. So
// the search runs rays over even ground, noting each cell's cost as it passes, and queues a cell
// only where a wall ends, where kinds meet, or where it was told to watch. A ray ends at a cell
// that was reached as cheaply before.
//
// Costs are whole numbers, in a unit as fine as the dearest possible path allows, so that ties are
// exact.
#include "nav/weighted.h"

#include <assert.h>
#include <stdlib.h>

#include "nav/scan.h"

#define SQUARE_ROOT_OF_2 1.4142135623730951
#define UNREACHED INT64_MAX

enum {
    LONGEST_RAY = 64, // cells; then it is queued, so that a short query never sweeps a large map
    DIAGONAL_LEEWAY =
        16, // cheapest steps by which a diagonal may raise the estimate before it is queued
    WORK_PER_NODE = 3,   // against 1 for a ray
    CELLS_PER_WORK = 16, // of a ray
};

// A step is named by the cell that it leads to, among the 3 by 3 round where it starts.
#define STEP(dx, dy) (3 * (dy) + (dx) + 4)
enum { NO_STEP = STEP(0, 0), STEPS = 9 };

// What is known of a cell. All but `visit` means something only in that visit.
struct Tally {
    int64_t cost;
    uint16_t visit;
    uint16_t first_hop; // that starts here, from 1
    uint16_t came_by;   // with NO_STEP, the hop, from 1; 0 at the start
    uint8_t step;       // the last on the way here
    uint8_t flags;
};

enum {
    QUEUED = 1,
    WATCHED = 2, // rays stop here, and every step out of it is tried
};

// A lower bound on the cost of a distance: each step at the cheapest that it can be.
typedef struct {
    int64_t straight, diagonal;
} Rate;

typedef struct {
    Weighted *memory;
    const Grid *grid;
    const WeightedQuery *query;
    Tally *tallies;
    const uint8_t *cells; // under the centre of the block with the same index
    int32_t stride;
    uint8_t mixed; // the flag of a cell at which costs may change
    uint16_t visit;
    double unit;                          // whole numbers to a cost of 1
    int64_t halves[2][TERRAIN_MAX_KINDS]; // a cell's share of a straight and a diagonal step
    Rate on_foot, by_any_means;           // the second allows for links
    int64_t from_a_shortcut;              // the least that the rest costs, once one is taken
    int64_t spared;                       // the most that ending in a region can save
    int64_t horizon; // a diagonal whose estimate passes this is queued, to go on later
    uint64_t work;
} Seeker;

// A cell that the search has come to.
typedef struct {
    int32_t x, y, index;
    int64_t cost;
} Spot;

static const int8_t step_x[STEPS] = {-1, 0, 1, -1, 0, 1, -1, 0, 1};
static const int8_t step_y[STEPS] = {-1, -1, -1, 0, 0, 0, 1, 1, 1};

static bool is_diagonal(int step)
{
    return step % 2 == 0;
}

SPECIALISED uint8_t cell_under(const Seeker *seeker, int32_t index)
{
    return seeker->cells[index];
}

SPECIALISED int64_t half_step(const Seeker *seeker, int32_t index, bool diagonal)
{
    return seeker->halves[diagonal][cell_under(seeker, index) & CELL_KIND];
}

SPECIALISED int64_t at_rate(Rate rate, Cell a, Cell b)
{
    int64_t across = abs(a.x - b.x), down = abs(a.y - b.y);
    int64_t diagonal = across < down ? across : down;
    return (across + down - 2 * diagonal) * rate.straight + diagonal * rate.diagonal;
}

// The least that the rest of the way can cost. Shortcuts weaken the bound in one of two ways, and
// the better of those holds.
SPECIALISED int64_t estimate_to_goal(const Seeker *seeker, Cell from)
{
    int64_t on_foot = at_rate(seeker->on_foot, from, seeker->query->goal);
    if (on_foot <= seeker->from_a_shortcut)
        return on_foot;
    int64_t scaled = at_rate(seeker->by_any_means, from, seeker->query->goal);
    return scaled > seeker->from_a_shortcut ? scaled : seeker->from_a_shortcut;
}

SPECIALISED int64_t estimate_rest(const Seeker *seeker, Cell from)
{
    int64_t rest = estimate_to_goal(seeker, from) - seeker->spared;
    return rest > 0 ? rest : 0;
}

static Vec2 centre_of_block(const Seeker *seeker, Cell block)
{
    double half = seeker->query->side * 0.5;
    return (Vec2){seeker->grid->origin.x + block.x + half, seeker->grid->origin.y + block.y + half};
}

// Only a watched cell is asked.
static bool is_goal(const Seeker *seeker, Cell block)
{
    const Goal *region = seeker->query->region;
    return region ? goal_is_near(region, centre_of_block(seeker, block), &seeker->memory->end)
                  : cell_equal(block, seeker->query->goal);
}

static Tally *watch(Seeker *seeker, Cell block)
{
    Tally *tally = &seeker->tallies[grid_index(seeker->grid, block.x, block.y)];
    if (tally->visit != seeker->visit)
        *tally = (Tally){UNREACHED, seeker->visit};
    tally->flags |= WATCHED;
    return tally;
}

SPECIALISED void enqueue(Seeker *seeker, Spot spot)
{
    seeker->tallies[spot.index].flags |= QUEUED;
    buckets_push(&seeker->memory->open,
                 (Queued){spot.cost + estimate_rest(seeker, (Cell){spot.x, spot.y}),
                          (uint32_t)spot.y << 16 | (uint32_t)spot.x});
}

// Notes a way to a cell, unless one as cheap is known. Returns whether a ray may go on from there;
// if it may not and the way is new, the cell is queued.
SPECIALISED bool reach(Seeker *seeker, Spot spot, int step)
{
    Tally *tally = &seeker->tallies[spot.index];
    bool stops = cell_under(seeker, spot.index) & seeker->mixed;
    if (tally->visit != seeker->visit) {
        *tally = (Tally){spot.cost, seeker->visit, .step = (uint8_t)step};
    } else if (spot.cost < tally->cost) {
        tally->cost = spot.cost;
        tally->step = (uint8_t)step;
        tally->flags &= ~QUEUED;
        stops |= tally->flags & WATCHED;
    } else {
        return false;
    }
    if (stops)
        enqueue(seeker, spot);
    return !stops;
}

SPECIALISED Spot stepped(const Seeker *seeker, Spot spot, int dx, int dy, int64_t cost)
{
    return (Spot){spot.x + dx, spot.y + dy, spot.index + dy * seeker->stride + dx,
                  spot.cost + cost};
}

// Runs a ray along a row or a column, from a cell on even ground. False if not even one step can be
// taken.
SPECIALISED bool go_straight(Seeker *seeker, Spot spot, int dx, int dy, int32_t side)
{
    const Grid *grid = seeker->grid;
    Scan found = dx ? scan(&grid->rows, spot.y, spot.x, dx, side)
                    : scan(&grid->columns, spot.x, spot.y, dy, side);
    if (found.steps > LONGEST_RAY)
        found = (Scan){LONGEST_RAY, true};
    int64_t cost = 2 * half_step(seeker, spot.index, false);
    int32_t taken = 0;
    for (; taken < found.steps; taken++) {
        spot = stepped(seeker, spot, dx, dy, cost);
        if (!reach(seeker, spot, STEP(dx, dy)))
            break;
    }
    seeker->work += 1 + (uint32_t)taken / CELLS_PER_WORK;
    if (found.turns && taken == found.steps)
        enqueue(seeker, spot);
    return found.steps > 0;
}

// Goes on along a diagonal over even ground, and straight from each of its cells.
SPECIALISED void go_diagonally(Seeker *seeker, Spot spot, int dx, int dy, int32_t side)
{
    int64_t cost = 2 * half_step(seeker, spot.index, true);
    do {
        if (spot.cost + estimate_rest(seeker, (Cell){spot.x, spot.y}) > seeker->horizon) {
            enqueue(seeker, spot);
            return;
        }
        bool open = go_straight(seeker, spot, dx, 0, side);
        open &= go_straight(seeker, spot, 0, dy, side);
        spot = stepped(seeker, spot, dx, dy, cost);
        if (!open || !(cells_ahead(&seeker->grid->rows, spot.y, spot.x, 1, side) & 1))
            return;
    } while (reach(seeker, spot, STEP(dx, dy)));
}

// A bit for each of the 3 by 3 places round one, set where the block fits.
SPECIALISED unsigned open_round(const Seeker *seeker, Spot spot, int32_t side)
{
    unsigned open = 0;
    for (int dy = -1; dy <= 1; dy++) {
        uint64_t row = cells_ahead(&seeker->grid->rows, spot.y + dy, spot.x - 1, 1, side);
        open |= (unsigned)(row & 7) << STEP(-1, dy);
    }
    return open;
}

// Whether the step between two neighbours among those 3 by 3 is open, and cuts no corner.
SPECIALISED bool can_step(unsigned open, int from_x, int from_y, int to_x, int to_y)
{
    unsigned needed = 1U << STEP(to_x, to_y) | 1U << STEP(from_x, to_y) | 1U << STEP(to_x, from_y);
    return (open & needed) == needed;
}

SPECIALISED int sign(int number)
{
    return (number > 0) - (number < 0);
}

// What the step between two of the 3 by 3 round `index` costs; nothing if they are the same.
SPECIALISED int64_t step_cost(const Seeker *seeker, int32_t index, int from_x, int from_y, int to_x,
                              int to_y)
{
    if (from_x == to_x && from_y == to_y)
        return 0;
    bool diagonal = from_x != to_x && from_y != to_y;
    return half_step(seeker, index + from_y * seeker->stride + from_x, diagonal) +
           half_step(seeker, index + to_y * seeker->stride + to_x, diagonal);
}

// Whether the cell before, at (`px`, `py`), does better to the neighbour at (`dx`, `dy`) by
// heading right for it.
SPECIALISED bool is_bettered(const Seeker *seeker, int32_t index, unsigned open, Cell before,
                             int dx, int dy)
{
    int px = before.x, py = before.y, mx = px + sign(dx - px), my = py + sign(dy - py);
    if (px == dx && py == dy)
        return true;
    if (mx == 0 && my == 0)
        return false;
    int64_t through =
        step_cost(seeker, index, px, py, 0, 0) + step_cost(seeker, index, 0, 0, dx, dy);
    int64_t past =
        step_cost(seeker, index, px, py, mx, my) + step_cost(seeker, index, mx, my, dx, dy);
    return can_step(open, px, py, mx, my) & (past < through + (dx != 0 && dy != 0));
}

// The bit of a step, if it is open and not bettered.
SPECIALISED unsigned keep_step(const Seeker *seeker, int32_t index, unsigned open, Cell before,
                               int dx, int dy)
{
    bool bettered = (before.x || before.y) && is_bettered(seeker, index, open, before, dx, dy);
    return (unsigned)(can_step(open, 0, 0, dx, dy) & !bettered) << STEP(dx, dy);
}

SPECIALISED unsigned steps_after(const Seeker *seeker, int32_t index, unsigned open, int dx, int dy)
{
    Cell before = {-dx, -dy};
    return keep_step(seeker, index, open, before, 1, 0) |
           keep_step(seeker, index, open, before, -1, 0) |
           keep_step(seeker, index, open, before, 0, 1) |
           keep_step(seeker, index, open, before, 0, -1) |
           keep_step(seeker, index, open, before, 1, 1) |
           keep_step(seeker, index, open, before, -1, 1) |
           keep_step(seeker, index, open, before, 1, -1) |
           keep_step(seeker, index, open, before, -1, -1);
}

// A bit for each step that is worth taking out of a cell. Each way in has code of its own, in which
// the comparisons need no branch.
static unsigned steps_worth_taking(const Seeker *seeker, int32_t index, unsigned open, int came_by)
{
#define AFTER(dx, dy)                                                                              \
    case STEP(dx, dy):                                                                             \
        return steps_after(seeker, index, open, dx, dy)
    switch (came_by) {
        AFTER(1, 0);
        AFTER(-1, 0);
        AFTER(0, 1);
        AFTER(0, -1);
        AFTER(1, 1);
        AFTER(-1, 1);
        AFTER(1, -1);
        AFTER(-1, -1);
    default:
        return steps_after(seeker, index, open, 0, 0);
    }
#undef AFTER
}

// Takes one step out of a queued cell, if it is among `steps`, and runs on if that leads onto even
// ground.
SPECIALISED void take_step(Seeker *seeker, Spot spot, unsigned open, unsigned steps, int dx, int dy,
                           int32_t side)
{
    if (!(steps >> STEP(dx, dy) & 1))
        return;
    Spot next = stepped(seeker, spot, dx, dy, step_cost(seeker, spot.index, 0, 0, dx, dy));
    if (!reach(seeker, next, STEP(dx, dy)))
        return;
    if (dx && dy) {
        go_diagonally(seeker, next, dx, dy, side);
        return;
    }
    bool wall_ends = (open >> STEP(dx + dy, dy + dx) & ~open >> STEP(dy, dx) & 1) |
                     (open >> STEP(dx - dy, dy - dx) & ~open >> STEP(-dy, -dx) & 1);
    if (wall_ends)
        enqueue(seeker, next);
    else
        go_straight(seeker, next, dx, dy, side);
}

SPECIALISED void expand(Seeker *seeker, Spot spot, int came_by, int32_t side)
{
    unsigned open = open_round(seeker, spot, side);
    unsigned steps = steps_worth_taking(seeker, spot.index, open, came_by);
    take_step(seeker, spot, open, steps, 1, 0, side);
    take_step(seeker, spot, open, steps, -1, 0, side);
    take_step(seeker, spot, open, steps, 0, 1, side);
    take_step(seeker, spot, open, steps, 0, -1, side);
    take_step(seeker, spot, open, steps, 1, 1, side);
    take_step(seeker, spot, open, steps, -1, 1, side);
    take_step(seeker, spot, open, steps, 1, -1, side);
    take_step(seeker, spot, open, steps, -1, -1, side);
}

static const Link *link_of(const Seeker *seeker, const Hop *hop)
{
    return &seeker->grid->terrain->links[hop->link];
}

static int64_t whole_cost(const Seeker *seeker, double cost)
{
    return (int64_t)greater(cost * seeker->unit, 1);
}

// Puts the block somewhere by no step: at the start, or by a hop.
static void alight(Seeker *seeker, Cell block, int64_t cost, uint16_t hop)
{
    Spot spot = {block.x, block.y, grid_index(seeker->grid, block.x, block.y), cost};
    Tally *tally = watch(seeker, block);
    if (cost < tally->cost)
        tally->came_by = hop;
    reach(seeker, spot, NO_STEP);
}

static void take_hops(Seeker *seeker, const Tally *tally)
{
    int64_t cost = tally->cost;
    for (uint16_t number = tally->first_hop; number > 0; seeker->work++) {
        const Hop *hop = &seeker->query->hops[number - 1];
        alight(seeker, hop->to, cost + whole_cost(seeker, link_of(seeker, hop)->cost), number);
        number = hop->next;
    }
}

static void set_prices(Seeker *seeker)
{
    const Grid *grid = seeker->grid;
    const WeightedQuery *query = seeker->query;
    double cheapest = INFINITY, dearest = 0, all_hops = 0;
    for (KindSet kinds = grid->walks & grid->present; kinds; kinds &= kinds - 1) {
        cheapest = lesser(cheapest, query->going[__builtin_ctzll(kinds)].cost);
        dearest = greater(dearest, query->going[__builtin_ctzll(kinds)].cost);
    }
    for (uint32_t i = 0; i < query->hop_count; i++)
        all_hops += link_of(seeker, &query->hops[i])->cost;
    seeker->unit = 0x1p60 / ((double)seeker->memory->tally_count * dearest + all_hops);
    for (KindSet kinds = (grid->walks & grid->present) | !grid->cells; kinds; kinds &= kinds - 1) {
        int kind = __builtin_ctzll(kinds);
        seeker->halves[0][kind] = whole_cost(seeker, query->going[kind].cost / 2);
        seeker->halves[1][kind] = whole_cost(seeker, query->going[kind].cost / SQUARE_ROOT_OF_2);
    }
    seeker->on_foot = (Rate){2 * whole_cost(seeker, cheapest / 2),
                             2 * whole_cost(seeker, cheapest / SQUARE_ROOT_OF_2)};
}

// A shortcut is a hop that costs less than its length would on the cheapest ground.
static void lay_hops(Seeker *seeker)
{
    const WeightedQuery *query = seeker->query;
    double thrift = 1;
    seeker->from_a_shortcut = UNREACHED;
    for (uint32_t i = query->hop_count; i-- > 0; seeker->work++) {
        Hop *hop = &query->hops[i];
        Tally *tally = watch(seeker, hop->from);
        hop->next = tally->first_hop;
        tally->first_hop = (uint16_t)(i + 1);
        int64_t cost = whole_cost(seeker, link_of(seeker, hop)->cost);
        int64_t walked = at_rate(seeker->on_foot, hop->from, hop->to);
        if (cost >= walked)
            continue;
        thrift = lesser(thrift, (double)cost / (double)walked * (1 - 0x1p-40));
        cost += at_rate(seeker->on_foot, hop->to, query->goal);
        seeker->from_a_shortcut = cost < seeker->from_a_shortcut ? cost : seeker->from_a_shortcut;
    }
    seeker->by_any_means = (Rate){(int64_t)((double)seeker->on_foot.straight * thrift),
                                  (int64_t)((double)seeker->on_foot.diagonal * thrift)};
}

// Follows the steps back, and adds up their true costs.
static bool read_way(Seeker *seeker, Cell at)
{
    Weighted *memory = seeker->memory;
    const Going *going = seeker->query->going;
    double doubled[2] = {0}, hopped = 0;
    for (int later = NO_STEP;;) {
        int32_t index = grid_index(seeker->grid, at.x, at.y);
        const Tally *tally = &seeker->tallies[index];
        int step = tally->step;
        const Hop *hop =
            step == NO_STEP && tally->came_by ? &seeker->query->hops[tally->came_by - 1] : NULL;
        if ((step != later || step == NO_STEP) &&
            !ARRAY_PUSH(&memory->bends, (Bend){at, hop ? link_of(seeker, hop) : NULL}))
            return false;
        later = step;
        if (hop) {
            hopped += link_of(seeker, hop)->cost;
            at = hop->from;
        } else if (step != NO_STEP) {
            at = (Cell){at.x - step_x[step], at.y - step_y[step]};
            doubled[is_diagonal(step)] +=
                going[cell_under(seeker, index) & CELL_KIND].cost +
                going[cell_under(seeker, grid_index(seeker->grid, at.x, at.y)) & CELL_KIND].cost;
        } else {
            memory->cost = (doubled[0] + doubled[1] * SQUARE_ROOT_OF_2) / 2 + hopped;
            return true;
        }
    }
}

// The queue is not quite in order, so the search goes on past a goal until nothing can beat it.
static bool seek(Seeker *seeker)
{
    Buckets *open = &seeker->memory->open;
    int64_t best = UNREACHED;
    Cell end = {0};
    for (uint32_t node; buckets_take(open, best, &node);) {
        Cell at = {(int32_t)(node & 0xFFFF), (int32_t)(node >> 16)};
        int32_t index = grid_index(seeker->grid, at.x, at.y);
        Tally *tally = &seeker->tallies[index];
        if (!(tally->flags & QUEUED))
            continue;
        tally->flags &= ~QUEUED;
        int64_t estimate = tally->cost + estimate_rest(seeker, at);
        if (estimate >= best)
            continue;
        int came_by = tally->step;
        if (tally->flags & WATCHED) {
            if (is_goal(seeker, at)) {
                best = estimate;
                end = at;
                continue;
            }
            take_hops(seeker, tally);
            came_by = NO_STEP;
        }
        seeker->horizon = estimate + DIAGONAL_LEEWAY * seeker->on_foot.straight;
        seeker->work += WORK_PER_NODE;
        Spot spot = {at.x, at.y, index, tally->cost};
        if (seeker->query->side == 1)
            expand(seeker, spot, came_by, 1);
        else
            expand(seeker, spot, came_by, seeker->query->side);
    }
    // It is asked again, since a region notes where in the block the way ends.
    return !open->failed && (best == UNREACHED || (is_goal(seeker, end) && read_way(seeker, end)));
}

static void watch_region(Seeker *seeker, const Goal *region)
{
    const Grid *grid = seeker->grid;
    double cells = OCTILE_EXCESS * (region->query->reach + region->last_leg + region->side);
    seeker->spared = seeker->on_foot.straight *
                     (1 + (int64_t)lesser(cells, grid->rows.length + grid->rows.line_count));
    Cell low, high;
    goal_blocks(region, &low, &high);
    for (int32_t y = low.y; y <= high.y; y++) {
        for (int32_t x = low.x; x <= high.x; x++)
            watch(seeker, (Cell){x, y});
        seeker->work += high.x >= low.x ? (uint32_t)(high.x - low.x) / CELLS_PER_WORK : 0;
    }
}

// A search that fails has noted a cost in every cell that can be reached.
static bool read_way_to_nearest(Seeker *seeker, const Goal *region)
{
    const Grid *grid = seeker->grid;
    Cell nearest = seeker->query->start;
    double least = INFINITY;
    int64_t cheapest = 0;
    for (int32_t y = 0; y < grid->rows.line_count; y++) {
        const Tally *row = &seeker->tallies[grid_index(grid, 0, y)];
        for (int32_t x = 0; x < grid->rows.length; x++) {
            if (row[x].visit != seeker->visit || row[x].cost == UNREACHED)
                continue;
            Vec2 gap = vec2_sub(centre_of_block(seeker, (Cell){x, y}), region->query->to);
            double squared = vec2_dot(gap, gap);
            if (squared < least || (squared == least && row[x].cost < cheapest)) {
                nearest = (Cell){x, y};
                least = squared;
                cheapest = row[x].cost;
            }
        }
    }
    seeker->work += seeker->memory->tally_count / CELLS_PER_WORK;
    seeker->memory->end = goal_edge_of_block(region, centre_of_block(seeker, nearest));
    seeker->memory->falls_short = true;
    return read_way(seeker, nearest);
}

// Tallies are never cleared: each search is a new visit, until the numbers for those run out.
// After them lie zeroed bytes for a plain grid, which has none: there kind 0 costs as floor does.
static bool begin_visit(Weighted *weighted, const Grid *grid)
{
    size_t count = (size_t)grid_index(grid, grid->rows.length, grid->rows.line_count) + 1;
    if (weighted->tally_count != count || weighted->visit == UINT16_MAX) {
        free(weighted->tallies);
        weighted->tallies = calloc(count, sizeof(Tally) + 1);
        weighted->tally_count = weighted->tallies ? count : 0;
        weighted->visit = 0;
    }
    weighted->visit++;
    weighted->bends.count = 0;
    weighted->cost = INFINITY;
    weighted->falls_short = false;
    return weighted->tallies != NULL;
}

bool weighted_search(Weighted *weighted, const Grid *grid, const WeightedQuery *query,
                     uint32_t *work)
{
    assert(query->side >= 1 && query->hop_count <= 2 * TERRAIN_MAX_LINKS);
    if (!begin_visit(weighted, grid))
        return false;
    int32_t stride = grid->rows.length + 2, centre = query->side / 2 * (stride + 1);
    Seeker seeker = {
        .memory = weighted,
        .grid = grid,
        .query = query,
        .tallies = weighted->tallies,
        .cells =
            (grid->cells ? grid->cells : (uint8_t *)(weighted->tallies + weighted->tally_count)) +
            centre,
        .stride = stride,
        .mixed = kinds_have(grid->walks, TERRAIN_WALL) ? CELL_MIXED : CELL_MIXED_BESIDES_WALL,
        .visit = weighted->visit,
    };
    set_prices(&seeker);
    buckets_reset(&weighted->open, seeker.on_foot.straight);
    lay_hops(&seeker);
    if (query->region)
        watch_region(&seeker, query->region);
    else
        watch(&seeker, query->goal);
    alight(&seeker, query->start, 0, 0);
    bool enough_memory = seek(&seeker);
    if (enough_memory && weighted->bends.count == 0 && query->region &&
        query->region->query->partial)
        enough_memory = read_way_to_nearest(&seeker, query->region);
    uint64_t total = *work + seeker.work * (uint64_t)query->side;
    *work = total < UINT32_MAX / 2 ? (uint32_t)total : UINT32_MAX / 2;
    return enough_memory;
}

void weighted_free(Weighted *weighted)
{
    free(weighted->tallies);
    free(weighted->open.entries.items);
    free(weighted->open.ahead.items);
    free(weighted->bends.items);
}

size_t weighted_bytes(const Weighted *weighted)
{
    return weighted->tally_count * (sizeof(Tally) + 1) + ARRAY_BYTES(&weighted->open.entries) +
           ARRAY_BYTES(&weighted->open.ahead) + ARRAY_BYTES(&weighted->bends);
}
