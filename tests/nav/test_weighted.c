// Least costs against Dijkstra's algorithm, which here shares nothing with the search.
#include <stdlib.h>

#include "base/random.h"
#include "nav/path.h"
#include "nav/sight.h"
#include "support/unit.h"

enum { KINDS = 6, MOST_SIDE = 40, MOST_LINKS = 6 };

// A map, kept twice: as plain bytes, and as the grid under test.
typedef struct {
    Random random;
    TerrainKind kinds[KINDS];
    Going going[KINDS];
    Link links[MOST_LINKS];
    Terrain terrain;
    uint8_t cells[MOST_SIDE][MOST_SIDE];
    int width, height;
    Cell origin;
    Grid *grid;
} Land;

static int below(Land *land, int count)
{
    return (int)random_below(&land->random, (uint32_t)count);
}

static Cell any_cell(Land *land)
{
    int x = below(land, land->width);
    return (Cell){x, below(land, land->height)};
}

static Cell placed(const Land *land, Cell cell)
{
    return (Cell){land->origin.x + cell.x, land->origin.y + cell.y};
}

static Vec2 middle(const Land *land, Cell cell)
{
    return (Vec2){placed(land, cell).x + 0.5, placed(land, cell).y + 0.5};
}

// Few distinct costs make many ties, which is where pruning goes wrong.
static void choose_costs(Land *land, Going *going)
{
    static const double costs[] = {1, 1, 2, 0.5, 4, 1.1, 3, 1000, 0.001, 1.4142135623730951};
    int choices = below(land, 4) == 0 ? 10 : 7;
    for (int kind = 0; kind < KINDS; kind++)
        going[kind] = (Going){1, costs[below(land, choices)]};
}

static void paint(Land *land)
{
    Cell at = any_cell(land);
    int most = below(land, 3) == 0 ? 12 : 3, width = 1 + below(land, most);
    Patch patch = {placed(land, at), width, 1 + below(land, most)};
    patch.fill = (uint8_t)(below(land, 3) == 0 ? TERRAIN_WALL : below(land, KINDS));
    for (int y = at.y; y < at.y + patch.height && y < land->height; y++) {
        for (int x = at.x; x < at.x + patch.width && x < land->width; x++)
            land->cells[y][x] = patch.fill;
    }
    Error error;
    assert_true(grid_stamp(&land->grid, &patch, false, &error));
}

static void make_land(Land *land, uint64_t seed, bool linked)
{
    *land = (Land){.random = random_stream(seed, 1)};
    land->width = 2 + below(land, MOST_SIDE - 1);
    land->height = 1 + below(land, MOST_SIDE);
    land->origin.x = below(land, 9) - 4;
    land->origin.y = below(land, 9) - 4;
    choose_costs(land, land->going);
    land->terrain = (Terrain){land->kinds, land->going, KINDS, .walks = 0x1E, .links = land->links};
    for (int i = linked ? below(land, MOST_LINKS + 1) : 0; i > 0; i--) {
        Link *link = &land->links[land->terrain.link_count++];
        link->from = middle(land, any_cell(land));
        link->to = middle(land, any_cell(land));
        link->cost = vec2_distance(link->from, link->to) * below(land, 4) / 2;
    }
    memset(land->cells, TERRAIN_FLOOR, sizeof land->cells);
    Patch patch = {land->origin, land->width, land->height, NULL, TERRAIN_FLOOR, &land->terrain};
    Error error;
    land->grid = grid_new(&patch, &error);
    assert_non_null(land->grid);
    for (int i = below(land, 50); i > 0; i--)
        paint(land);
}

typedef struct {
    const Land *land;
    KindSet walks;
    const Going *going;
    int side;
    double costs[MOST_SIDE][MOST_SIDE];
    bool done[MOST_SIDE][MOST_SIDE];
} Oracle;

static bool has_room(const Oracle *oracle, int left, int top)
{
    for (int y = top; y < top + oracle->side; y++) {
        for (int x = left; x < left + oracle->side; x++) {
            if (x < 0 || y < 0 || x >= oracle->land->width || y >= oracle->land->height ||
                !kinds_have(oracle->walks, oracle->land->cells[y][x]))
                return false;
        }
    }
    return true;
}

static double cost_at(const Oracle *oracle, int x, int y)
{
    return oracle->going[oracle->land->cells[y + oracle->side / 2][x + oracle->side / 2]].cost;
}

static void relax(Oracle *oracle, Cell at)
{
    const Land *land = oracle->land;
    double here = oracle->costs[at.y][at.x];
    for (int y = at.y - 1; y <= at.y + 1; y++) {
        for (int x = at.x - 1; x <= at.x + 1; x++) {
            if (!has_room(oracle, x, y) || !has_room(oracle, x, at.y) || !has_room(oracle, at.x, y))
                continue;
            double mean = (cost_at(oracle, x, y) + cost_at(oracle, at.x, at.y)) / 2;
            oracle->costs[y][x] =
                fmin(oracle->costs[y][x], here + hypot(x - at.x, y - at.y) * mean);
        }
    }
    for (const Link *link = land->links; link < land->links + land->terrain.link_count; link++) {
        int x = (int)(link->to.x - land->origin.x), y = (int)(link->to.y - land->origin.y);
        if (vec2_equal(link->from, middle(land, at)) && has_room(oracle, x, y))
            oracle->costs[y][x] = fmin(oracle->costs[y][x], here + link->cost);
    }
}

static void flood(Oracle *oracle, Cell from)
{
    for (int i = 0; i < MOST_SIDE * MOST_SIDE; i++) {
        oracle->costs[i / MOST_SIDE][i % MOST_SIDE] = INFINITY;
        oracle->done[i / MOST_SIDE][i % MOST_SIDE] = false;
    }
    if (has_room(oracle, from.x, from.y))
        oracle->costs[from.y][from.x] = 0;
    for (;;) {
        double least = INFINITY;
        Cell next = {0};
        for (int y = 0; y < oracle->land->height; y++) {
            for (int x = 0; x < oracle->land->width; x++) {
                if (!oracle->done[y][x] && oracle->costs[y][x] < least) {
                    least = oracle->costs[y][x];
                    next = (Cell){x, y};
                }
            }
        }
        if (isinf(least))
            return;
        oracle->done[next.y][next.x] = true;
        relax(oracle, next);
    }
}

static void assert_same_cost(double found, double expected, uint64_t seed)
{
    if (found != expected && !(fabs(found - expected) <= 1e-9 * (1 + found)))
        fail_msg("seed %d: found %.12g, where the least is %.12g", (int)seed, found, expected);
}

// Each line is cut where it crosses a row or a column.
static double cost_of_leg(const Oracle *oracle, Vec2 from, Vec2 to)
{
    const Land *land = oracle->land;
    Vec2 along = vec2_sub(to, from);
    double cost = 0;
    for (double at = 0; at < 1;) {
        double next = 1;
        for (int edge = -5; edge < MOST_SIDE + 5; edge++) {
            double across = (edge - from.x) / along.x, down = (edge - from.y) / along.y;
            next = across > at + 1e-12 && across < next ? across : next;
            next = down > at + 1e-12 && down < next ? down : next;
        }
        Cell cell = cell_at(vec2_add(from, vec2_scale(along, (at + next) / 2)));
        cost += (next - at) * vec2_length(along) *
                oracle->going[land->cells[cell.y - land->origin.y][cell.x - land->origin.x]].cost;
        at = next > 1 - 1e-12 ? 1 : next;
    }
    return cost;
}

static double cost_of_path(const Oracle *oracle, const Grid *view, const PathQuery *query,
                           const Path *path)
{
    const Land *land = oracle->land;
    double cost = 0;
    for (uint32_t i = 0; i < path->count; i++) {
        Vec2 from = i > 0 ? path->corners[i - 1] : query->from, to = path->corners[i];
        double leg =
            sight_fits(view, from, to, query->radius) ? cost_of_leg(oracle, from, to) : INFINITY;
        for (uint32_t j = 0; j < land->terrain.link_count; j++) {
            if (vec2_equal(land->links[j].from, from) && vec2_equal(land->links[j].to, to))
                leg = fmin(leg, land->links[j].cost);
        }
        cost += leg;
    }
    return cost;
}

static void check_goal(Search *search, Oracle *oracle, Cell from, Cell to, uint64_t seed)
{
    const Land *land = oracle->land;
    const Grid *view = grid_view(land->grid, oracle->walks);
    double least = oracle->costs[to.y][to.x], found;
    if (oracle->side == 1) {
        assert_true(
            path_cost(search, view, oracle->going, placed(land, from), placed(land, to), &found));
        assert_same_cost(found, least, seed);
    }
    Vec2 inward = {(oracle->side - 1) / 2.0, (oracle->side - 1) / 2.0};
    PathQuery query = {vec2_add(middle(land, from), inward), vec2_add(middle(land, to), inward),
                       oracle->side / 2.0 - 0.1, oracle->going};
    Path path;
    assert_true(path_find(search, view, &query, &path));
    if (isinf(least)) {
        assert_true(oracle->side > 1 || path.count == 0);
        return;
    }
    assert_true(path.count > 0 && vec2_equal(path.corners[path.count - 1], query.to));
    assert_true(!path.link || vec2_equal(path.corners[path.on_foot - 1], path.link->from));
    found = cost_of_path(oracle, view, &query, &path);
    assert_same_cost(fmax(found, least), least, seed);
}

// One search serves every map and walker, as a lane's does.
static void check_lands(uint64_t count, bool linked, int side)
{
    Search *search = search_new();
    for (uint64_t seed = 0; seed < count; seed++) {
        Land land;
        make_land(&land, seed, linked);
        Going own[KINDS];
        choose_costs(&land, own);
        KindSet own_walks = (KindSet)below(&land, 64) | kind_bit(TERRAIN_FLOOR);
        for (int round = 0; round < 4; round++) {
            Oracle oracle = {&land, round % 2 ? own_walks : land.terrain.walks,
                             round % 2 ? own : land.going, side};
            Cell from = any_cell(&land);
            flood(&oracle, from);
            for (int goal = 0; goal < 10; goal++)
                check_goal(search, &oracle, from, any_cell(&land), seed);
            Grid *shared = seed % 2 ? grid_retain(land.grid) : NULL;
            paint(&land);
            grid_release(shared);
        }
        grid_release(land.grid);
    }
    search_free(search);
}

#ifndef LANDS
#define LANDS 80
#endif

static void each_walker_gets_its_least_cost_as_the_map_changes(void **state)
{
    (void)state;
    check_lands(LANDS, false, 1);
}

static void links_are_taken_where_they_are_cheaper(void **state)
{
    (void)state;
    check_lands(LANDS, true, 1);
}

static void a_wide_walker_pays_no_more_than_its_block_would(void **state)
{
    (void)state;
    check_lands(LANDS / 2, false, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_walker_gets_its_least_cost_as_the_map_changes),
        cmocka_unit_test(links_are_taken_where_they_are_cheaper),
        cmocka_unit_test(a_wide_walker_pays_no_more_than_its_block_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
