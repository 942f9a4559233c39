// usage: paths MAP SCEN [LEAST_RADIUS MOST_RADIUS]
//
// Times the queries of a Moving AI file under each search, checks every length against the
// published one, and prints the seconds a query as JSON. It also times an edit of the map.
//
// Given radii, it first covers a quarter of the floor with round patches of three dearer kinds, and
// times the search by cost beside a weighted A*, against which it checks every cost.
#include <libtcod/path.h>

#include "base/array.h"
#include "base/random.h"
#include "maps/map.h"
#include "nav/jump.h"
#include "nav/path.h"
#include "nav/weighted.h"
#include "stopwatch.h"
#include "support/plain_astar.h"

#define DIAGONAL 1.4142135623730951
#define LAP_SECONDS 0.04
#define LEAST_SECONDS 0.15 // for which laps are repeated, of which the best counts
#define SHORT_LENGTH 16
#define TERRAIN_LAPS 3

enum { MOST_QUERIES = 400 }; // taken evenly from the file

typedef struct {
    Cell from, to;
    double length;
} Query;

typedef ARRAY(Query) Queries;

typedef struct {
    Patch cells;
    Grid *grid;
    Frontier frontier;
    Weighted weighted;
    Search *search;
    PlainAstar *astar;
    TCOD_path_t tcod;
} Solvers;

// Whether the answer was right.
typedef bool Solver(Solvers *solvers, const Query *query);

static bool matches(double length, const Query *query)
{
    return fabs(length - query->length) <= 0.01;
}

// The search itself, since path_cost would remember its answers from one round to the next.
static bool solve_by_jumps(Solvers *solvers, const Query *query)
{
    uint32_t work = 0;
    JumpQuery jumps = {query->from, query->to, 1};
    uint32_t goal = jump_search(&solvers->frontier, solvers->grid, jumps, &work);
    return goal != NO_NODE &&
           matches((double)solvers->frontier.nodes.items[goal].cost / COST_STRAIGHT, query);
}

static bool solve_for_a_walker(Solvers *solvers, const Query *query)
{
    Vec2 from = {query->from.x + 0.5, query->from.y + 0.5};
    Vec2 to = {query->to.x + 0.5, query->to.y + 0.5};
    Path path;
    return path_find(solvers->search, solvers->grid, &(PathQuery){from, to, 0.4}, &path) &&
           path.count > 0;
}

static bool solve_by_astar(Solvers *solvers, const Query *query)
{
    return matches(plain_astar_length(solvers->astar, query->from, query->to), query);
}

static bool solve_by_cost(Solvers *solvers, const Query *query)
{
    uint32_t work = 0;
    WeightedQuery weighted = {query->from, query->to, 1, solvers->cells.terrain->going};
    return weighted_search(&solvers->weighted, solvers->grid, &weighted, &work) &&
           matches(solvers->weighted.cost, query);
}

static bool solve_by_weighted_astar(Solvers *solvers, const Query *query)
{
    return matches(plain_astar_cost(solvers->astar, query->from, query->to), query);
}

// libtcod's own maps let a path cut corners, so it is given the rule as a function.
static float step_cost(int x, int y, int next_x, int next_y, void *data)
{
    const Patch *cells = data;
    const uint8_t *row = cells->kinds + y * cells->width;
    const uint8_t *next_row = cells->kinds + next_y * cells->width;
    return next_row[next_x] && next_row[x] && row[next_x];
}

// Its paths are not always shortest, so it only has to find one.
static bool solve_by_libtcod(Solvers *solvers, const Query *query)
{
    return TCOD_path_compute(solvers->tcod, query->from.x, query->from.y, query->to.x, query->to.y);
}

// Goes through the queries often enough for the clock to be trusted.
static double time_a_lap(Solvers *solvers, Solver *solve, const Queries *queries)
{
    double started = cpu_seconds();
    uint32_t solved = 0;
    while (cpu_seconds() - started < LAP_SECONDS) {
        for (uint32_t round = 0; round < MOST_QUERIES / 2 / queries->count + 1; round++) {
            for (uint32_t i = 0; i < queries->count; i++, solved++)
                require(solve(solvers, &queries->items[i]), "a search gave a wrong answer");
        }
    }
    return (cpu_seconds() - started) / solved;
}

static double seconds_a_query(Solvers *solvers, Solver *solve, const Queries *queries)
{
    double best = INFINITY, started = cpu_seconds();
    while (cpu_seconds() - started < LEAST_SECONDS)
        best = lesser(best, time_a_lap(solvers, solve, queries));
    return best;
}

// Walls up the start of each query, and opens it again.
static bool edit_twice(Solvers *solvers, const Query *query)
{
    Error error;
    return grid_stamp(&solvers->grid, &(Patch){query->from, 1, 1}, false, &error) &&
           grid_stamp(&solvers->grid, &(Patch){query->from, 1, 1, .fill = TERRAIN_FLOOR}, false,
                      &error);
}

static Queries read_queries(const char *path)
{
    FILE *file = fopen(path, "r");
    require(file && fscanf(file, "version %*s") == 0, "cannot read the queries");
    Queries queries = {0};
    Query query;
    while (fscanf(file, "%*d %*s %*d %*d %d %d %d %d %lf", &query.from.x, &query.from.y,
                  &query.to.x, &query.to.y, &query.length) == 5)
        require(ARRAY_PUSH(&queries, query), "out of memory");
    fclose(file);
    return queries;
}

static const Terrain countryside = {
    .kinds = (const TerrainKind[]){{"wall"}, {"floor"}, {"grass"}, {"shallows"}, {"mud"}},
    .going = (const Going[]){{1, 1}, {1, 1}, {1, 1.5}, {1, 2}, {1, 4}},
    .kind_count = 5,
    .walks = 0x1E,
};

static void lay_patches(Patch *cells, double least_radius, double most_radius)
{
    uint8_t *kinds = (uint8_t *)cells->kinds;
    Random random = random_stream(1, 1);
    int32_t count = cells->width * cells->height, bare = 0;
    for (int32_t i = 0; i < count; i++)
        bare += kinds[i] == TERRAIN_FLOOR;
    for (int32_t enough = bare - bare / 4; bare > enough;) {
        int32_t centre = (int32_t)random_below(&random, (uint32_t)count);
        double radius = random_between(&random, least_radius, most_radius);
        uint8_t kind = (uint8_t)(TERRAIN_BUILT_IN + random_below(&random, 3));
        for (int32_t dy = -(int32_t)radius; dy <= radius; dy++) {
            for (int32_t dx = -(int32_t)radius; dx <= radius; dx++) {
                Cell at = {centre % cells->width + dx, centre / cells->width + dy};
                if (!patch_holds(cells, at) || dx * dx + dy * dy > radius * radius ||
                    patch_kind(cells, at.x, at.y) == TERRAIN_WALL)
                    continue;
                bare -= patch_kind(cells, at.x, at.y) == TERRAIN_FLOOR;
                kinds[at.y * cells->width + at.x] = kind;
            }
        }
    }
    cells->terrain = &countryside;
}

static void time_terrain(Solvers *solvers, const Queries *all)
{
    Queries sample = {0};
    for (uint32_t i = 0; i < all->count; i += all->count / (MOST_QUERIES / 2) + 1) {
        Query query = all->items[i];
        query.length = plain_astar_cost(solvers->astar, query.from, query.to);
        require(ARRAY_PUSH(&sample, query), "out of memory");
    }
    // In turn, so that a busy spell of the machine falls on all alike.
    Solver *const solves[] = {solve_by_cost, solve_for_a_walker, solve_by_weighted_astar};
    double best[] = {INFINITY, INFINITY, INFINITY};
    for (size_t lap = 0; lap < TERRAIN_LAPS * COUNT_OF(solves); lap++) {
        size_t i = lap % COUNT_OF(solves);
        best[i] = lesser(best[i], time_a_lap(solvers, solves[i], &sample));
    }
    printf("{\"ours\": %g, \"walker\": %g, \"astar\": %g}\n", best[0], best[1], best[2]);
}

int main(int count, char **words)
{
    require(count == 3 || count == 5, "usage: paths MAP SCEN [LEAST_RADIUS MOST_RADIUS]");
    Arena arena = {0};
    Map map;
    Error error;
    require(map_load(words[1], NULL, NULL, &arena, &map, &error), error.message);
    if (count == 5)
        lay_patches(&map.cells, strtod(words[3], NULL), strtod(words[4], NULL));
    Solvers solvers = {map.cells, grid_new(&map.cells, &error), .search = search_new(),
                       .astar = plain_astar_new(&map.cells)};
    solvers.tcod = TCOD_path_new_using_function(map.cells.width, map.cells.height, step_cost,
                                                &solvers.cells, (float)DIAGONAL);
    require(solvers.grid && solvers.search && solvers.tcod, "out of memory");

    Queries all = read_queries(words[2]), sample = {0}, short_ones = {0};
    if (count == 5) {
        time_terrain(&solvers, &all);
        return 0;
    }
    for (uint32_t i = 0; i < all.count; i++) {
        if (i % (all.count / MOST_QUERIES + 1) == 0)
            require(ARRAY_PUSH(&sample, all.items[i]), "out of memory");
        if (all.items[i].length <= SHORT_LENGTH)
            require(ARRAY_PUSH(&short_ones, all.items[i]), "out of memory");
    }
    printf("{\"ours\": %g, ", seconds_a_query(&solvers, solve_by_jumps, &sample));
    printf("\"walker\": %g, ", seconds_a_query(&solvers, solve_for_a_walker, &sample));
    printf("\"astar\": %g, ", seconds_a_query(&solvers, solve_by_astar, &sample));
    printf("\"libtcod\": %g, ", seconds_a_query(&solvers, solve_by_libtcod, &sample));
    printf("\"short_ours\": %g, ", seconds_a_query(&solvers, solve_by_jumps, &short_ones));
    printf("\"short_astar\": %g, ", seconds_a_query(&solvers, solve_by_astar, &short_ones));
    printf("\"edit\": %g}\n", seconds_a_query(&solvers, edit_twice, &sample) / 2);
    return 0;
}
