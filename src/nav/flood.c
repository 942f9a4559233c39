// Most of what stands in a walker's way is a few steps across, and so is a pen that shuts it in.
// Both are settled in a window of 64 by 64 nodes, a bit each. Walls and discs are struck out of
// it, grown by the walker's radius. A wave then spreads from the walker over what is left (Lee,
// 1961), a whole row in one operation. It steps to 8 neighbours and to 4 by turns, so that its
// front is an octagon, and near enough to a circle.
//
// If the wave meets an end, the way is read back through the earlier waves. If it dies first, and
// never touched the window's edge, there is no way at all. The same holds of a wave from the goal.
#include "nav/flood.h"

#include <assert.h>
#include <string.h>

#include "nav/nodes.h"
#include "nav/sight.h"

// In nodes.
enum {
    LAST = FLOOD_SIDE - 1,
    LOOK_AHEAD = 12, // from the walker to the window's middle, at most
    MARGIN = 3,      // inside the edge, that an end must keep
    FIRST_STEP = 3,  // the longest, out of a disc or away from a wall
};
#define LAST_LEG 1.5

enum { WORK_PER_STEP = 2, WORK_PER_DISC = 2 };

#define EDGE_COLUMNS (UINT64_C(1) | UINT64_C(1) << LAST)

typedef struct {
    Flood *memory;
    const Goal *goal;
    const PathQuery *query;
    NodeFrame frame;
    bool rejoins; // the end is not the goal but `join`, on the onward corners
    Vec2 join;
    uint32_t steps; // that the wave has taken
    uint32_t work;
} Window;

double flood_range(double radius)
{
    return 1.4 * (FLOOD_SIDE / 2.0 + LOOK_AHEAD) / node_grain(radius);
}

static bool is_inside(Cell node, double margin)
{
    return lesser(node.x, node.y) >= margin && greater(node.x, node.y) <= LAST - margin;
}

static bool has(const Nodes nodes, Cell node)
{
    return is_inside(node, 0) && nodes[node.y] >> node.x & 1;
}

// The nodes of a row that lie strictly between two bounds.
static uint64_t between(double low, double high)
{
    int32_t first = (int32_t)(clamp(low, -1, FLOOD_SIDE) + 1);
    int32_t last = LAST - (int32_t)(FLOOD_SIDE - clamp(high, -1, FLOOD_SIDE));
    return first <= last ? (UINT64_MAX << first) & (UINT64_MAX >> (LAST - last)) : 0;
}

// Adds the nodes that are less than `radius` from a box.
static void stamp(const Window *window, Nodes nodes, Vec2 low, Vec2 high, double radius)
{
    low = in_nodes(&window->frame, low);
    high = in_nodes(&window->frame, high);
    radius *= window->frame.grain;
    if (high.x + radius <= 0 || low.x - radius >= LAST)
        return;
    for (uint64_t rows = between(low.y - radius, high.y + radius); rows; rows &= rows - 1) {
        int32_t y = __builtin_ctzll(rows);
        double off = y - clamp(y, low.y, high.y);
        double half = sqrt(greater(radius * radius - off * off, 0));
        nodes[y] |= between(low.x - half, high.x + half);
    }
}

static void stamp_walls(const Window *window, Nodes nodes)
{
    const Grid *grid = window->goal->grid;
    double radius = window->query->radius - SIGHT_SLACK;
    Cell low = cell_at(vec2_sub(window->frame.origin, (Vec2){radius, radius}));
    Cell high =
        cell_at(vec2_add(node_place(&window->frame, (Cell){LAST, LAST}), (Vec2){radius, radius}));
    for (int32_t y = low.y; y <= high.y; y++) {
        if (grid_box_open(grid, (Cell){low.x, y}, (Cell){high.x, y}))
            continue;
        for (int32_t x = low.x; x <= high.x; x++) {
            int32_t first = x;
            while (x <= high.x && !grid_walkable(grid, (Cell){x, y}))
                x++;
            if (x > first)
                stamp(window, nodes, (Vec2){first, y}, (Vec2){x, y + 1}, radius);
        }
    }
}

static void find_open_ground(Window *window, Nodes taken)
{
    const PathQuery *query = window->query;
    Nodes walls = {0};
    if (window->goal->grid)
        stamp_walls(window, walls);
    for (const Disc *disc = query->discs; disc < query->discs + query->disc_count; disc++)
        stamp(window, taken, disc->centre, disc->centre, disc->radius);
    for (int32_t y = 0; y <= LAST; y++)
        window->memory->open[y] = ~(walls[y] | taken[y]);
    window->work += WORK_PER_DISC * query->disc_count;
}

static bool can_slide(const Window *window, Vec2 from, Vec2 to)
{
    const Grid *grid = window->goal->grid;
    return discs_clear(window->query, from, to) &&
           (!grid || sight_fits(grid, from, to, window->query->radius));
}

// Follows the onward corners until they leave the window, for their last open place. That is of no
// use if it comes before all the discs that they meet.
static bool find_join(Window *window, const Nodes taken)
{
    const PathQuery *query = window->query;
    bool met_a_disc = false, is_of_use = false;
    Vec2 from = query->from;
    for (uint32_t i = 0; i < query->onward_count; from = query->onward[i++]) {
        Vec2 leg = vec2_sub(query->onward[i], from);
        double nodes = vec2_length(leg) * window->frame.grain;
        for (uint32_t step = 1; step <= nodes; step++) {
            Vec2 place = vec2_add(from, vec2_scale(leg, step / nodes));
            Cell node = node_near(&window->frame, place);
            if (!is_inside(node, MARGIN))
                return is_of_use;
            if (has(window->memory->open, node)) {
                window->join = place;
                window->memory->onward = i;
                is_of_use = true;
            } else if (has(taken, node) && !met_a_disc) {
                met_a_disc = true;
                is_of_use = false;
            }
        }
    }
    return false;
}

// How far from the goal the last leg of a way may begin. A point may be nearer to a wall than any
// open node is.
static double last_leg_to_goal(const Window *window)
{
    const PathQuery *query = window->query;
    return query->reach + LAST_LEG / window->frame.grain +
           (query->reach < query->radius ? query->radius : 0);
}

static bool holds_whole_goal(const Window *window)
{
    return is_inside(node_near(&window->frame, window->query->to),
                     last_leg_to_goal(window) * window->frame.grain + MARGIN);
}

static void mark_ends(const Window *window, Nodes ends)
{
    Vec2 end = window->rejoins ? window->join : window->query->to;
    memset(ends, 0, sizeof(Nodes));
    stamp(window, ends, end, end,
          window->rejoins ? LAST_LEG / window->frame.grain : last_leg_to_goal(window));
    for (int32_t y = 0; y <= LAST; y++)
        ends[y] &= window->memory->open[y];
}

// The walker may be in a disc, or too near a wall, and is let out by the nearest nodes.
static bool find_starts(const Window *window, Nodes starts)
{
    Vec2 from = window->query->from;
    Cell under = node_near(&window->frame, from);
    bool any = false;
    memset(starts, 0, sizeof(Nodes));
    for (int32_t ring = 1; ring <= FIRST_STEP && !any; ring++) {
        for (Cell node = {0, under.y - ring}; node.y <= under.y + ring; node.y++) {
            for (node.x = under.x - ring; node.x <= under.x + ring; node.x++) {
                if (has(window->memory->open, node) &&
                    can_slide(window, from, node_place(&window->frame, node))) {
                    starts[node.y] |= UINT64_C(1) << node.x;
                    any = true;
                }
            }
        }
    }
    return any;
}

static bool touches_edge(const Nodes nodes)
{
    uint64_t touching = nodes[0] | nodes[LAST];
    for (int32_t y = 0; y <= LAST; y++)
        touching |= nodes[y] & EDGE_COLUMNS;
    return touching != 0;
}

static bool can_finish(const Window *window, Vec2 place, Vec2 *end)
{
    *end = window->join;
    if (window->rejoins)
        return can_slide(window, place, *end);
    return goal_is_near(window->goal, place, end) && discs_clear(window->query, place, *end);
}

// Tries each end that has been reached, once.
static bool meets_an_end(Window *window, const Nodes reached, Cell *node)
{
    Flood *memory = window->memory;
    for (int32_t y = 0; y <= LAST; y++) {
        for (uint64_t ends = memory->ends[y] & reached[y]; ends; ends &= ends - 1) {
            *node = (Cell){__builtin_ctzll(ends), y};
            memory->ends[y] ^= UINT64_C(1) << node->x;
            window->work++;
            if (can_finish(window, node_place(&window->frame, *node), &memory->way[0]))
                return true;
        }
    }
    return false;
}

// Of the nodes in the wave before, that nearest to the walker, so that the way is taut.
static Cell step_back(const Window *window, uint32_t step, Cell node)
{
    const uint64_t *before = window->memory->reached[step - 1];
    if (has(before, node))
        return node;
    Vec2 start = in_nodes(&window->frame, window->query->from);
    Cell best = node;
    double least = INFINITY;
    for (int32_t dy = -1; dy <= 1; dy++) {
        for (int32_t dx = -1; dx <= 1; dx++) {
            Cell next = {node.x + dx, node.y + dy};
            Vec2 offset = {next.x - start.x, next.y - start.y};
            if (has(before, next) && vec2_dot(offset, offset) < least) {
                least = vec2_dot(offset, offset);
                best = next;
            }
        }
    }
    assert(least < INFINITY);
    return best;
}

// Leaves out the nodes that lie on a straight run.
static void read_way(const Window *window, Cell node)
{
    Flood *memory = window->memory;
    memory->count = 1;
    Cell heading = {0};
    for (uint32_t steps = window->steps; steps > 0; steps--) {
        Cell next = step_back(window, steps, node), move = {next.x - node.x, next.y - node.y};
        if (cell_equal(next, node))
            continue;
        if (!cell_equal(move, heading))
            memory->way[memory->count++] = node_place(&window->frame, node);
        heading = move;
        node = next;
    }
    memory->way[memory->count++] = node_place(&window->frame, node);
}

// Spreads the first wave until it meets an end, or dies.
static FloodVerdict run_wave(Window *window)
{
    Flood *memory = window->memory;
    for (Spread spread = {.meets_ends = true}; window->steps < FLOOD_STEPS; window->steps++) {
        const uint64_t *reached = memory->reached[window->steps];
        Cell node;
        if (spread.meets_ends && meets_an_end(window, reached, &node)) {
            read_way(window, node);
            return FLOOD_FOUND;
        }
        window->work += WORK_PER_STEP;
        bool slants = window->steps % 2 == 0;
        spread = SIMD_CALL(spread, memory->open, memory->ends, reached, slants,
                           memory->reached[window->steps + 1]);
        if (!spread.grew && slants)
            return touches_edge(reached) ? FLOOD_UNDECIDED : FLOOD_SEALED;
    }
    return FLOOD_UNDECIDED;
}

static Window window_round(Flood *flood, const Goal *goal, Vec2 anchor, Vec2 middle)
{
    Window window = {flood, goal, goal->query, {anchor, node_grain(goal->query->radius)}};
    Cell node = node_near(&window.frame, middle);
    window.frame.origin =
        node_place(&window.frame, (Cell){node.x - FLOOD_SIDE / 2, node.y - FLOOD_SIDE / 2});
    return window;
}

// For a tiny walker, the wave would leap over a disc that fell between nodes.
static bool is_fine_enough(const PathQuery *query)
{
    return query->radius * node_grain(query->radius) >= 2;
}

FloodVerdict flood_search(Flood *flood, const Goal *goal, Vec2 anchor, uint32_t *work)
{
    const PathQuery *query = goal->query;
    if (!is_fine_enough(query) || query->onward_count == 0)
        return FLOOD_UNDECIDED;
    Vec2 ahead = vec2_sub(query->onward[0], query->from);
    double nodes = greater(vec2_length(ahead) * node_grain(query->radius), LOOK_AHEAD);
    Window window = window_round(flood, goal, anchor,
                                 vec2_add(query->from, vec2_scale(ahead, LOOK_AHEAD / nodes)));
    Nodes taken = {0};
    find_open_ground(&window, taken);
    window.rejoins = !holds_whole_goal(&window) && find_join(&window, taken);
    if (!window.rejoins)
        flood->onward = query->onward_count;
    mark_ends(&window, flood->ends);
    FloodVerdict verdict =
        find_starts(&window, flood->reached[0]) ? run_wave(&window) : FLOOD_SEALED;
    *work += window.work;
    return verdict;
}

bool flood_finds_goal_sealed(Flood *flood, const Goal *goal, Vec2 anchor, uint32_t *work)
{
    Window window = window_round(flood, goal, anchor, goal->query->to);
    if (!is_fine_enough(goal->query) || !holds_whole_goal(&window))
        return false;
    Nodes taken = {0}, starts;
    find_open_ground(&window, taken);
    mark_ends(&window, flood->reached[0]);
    memset(flood->ends, 0, sizeof flood->ends);
    bool sealed = run_wave(&window) == FLOOD_SEALED;
    find_starts(&window, starts);
    for (int32_t y = 0; y <= LAST; y++)
        sealed = sealed && !(starts[y] & flood->reached[window.steps][y]);
    *work += window.work;
    return sealed;
}
