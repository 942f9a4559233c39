// Paths to regions, partial paths and paths among discs, against plain A* to each cell in turn.
#include <string.h>

#include "base/array.h"
#include "nav/path.h"
#include "nav/sight.h"
#include "support/ground.h"
#include "support/plain_astar.h"
#include "support/unit.h"

#define RADIUS 0.4

typedef struct {
    Ground ground;
    PlainAstar *astar;
    Cell start;
    PathQuery query;
} Trip;

static Vec2 centre_of(Cell cell)
{
    return (Vec2){cell.x + 0.5, cell.y + 0.5};
}

static Cell nth_cell(const Patch *cells, int32_t n)
{
    return (Cell){cells->origin.x + n % cells->width, cells->origin.y + n / cells->width};
}

// False if the start is in a wall. Either way it is to be freed.
static bool trip_random(Trip *trip, Random *random)
{
    trip->ground = ground_random(random, 20);
    trip->astar = plain_astar_new(&trip->ground.cells);
    trip->start = ground_any_cell(&trip->ground, random);
    Cell goal = ground_any_cell(&trip->ground, random);
    trip->query = (PathQuery){centre_of(trip->start), centre_of(goal), RADIUS};
    return ground_open(&trip->ground, trip->start.x, trip->start.y);
}

static void trip_free(Trip *trip)
{
    plain_astar_free(trip->astar);
    ground_free(&trip->ground);
}

// Of the cells that can be reached: the least length to one within reach, and the least distance.
static void survey(const Trip *trip, double *shortest, double *nearest)
{
    const Patch *cells = &trip->ground.cells;
    *shortest = *nearest = INFINITY;
    for (int32_t i = 0; i < cells->width * cells->height; i++) {
        double distance = vec2_distance(centre_of(nth_cell(cells, i)), trip->query.to);
        if (distance > trip->query.reach && distance >= *nearest)
            continue;
        double length = plain_astar_length(trip->astar, trip->start, nth_cell(cells, i));
        if (length < INFINITY)
            *nearest = lesser(*nearest, distance);
        if (distance <= trip->query.reach)
            *shortest = lesser(*shortest, length);
    }
}

// Up to where it first comes within reach, to a hundredth of a leg.
static double length_to_reach(const Trip *trip, Path path)
{
    double length = 0;
    Vec2 from = trip->query.from;
    for (uint32_t i = 0; i < path.count; from = path.corners[i++]) {
        assert_true(sight_clear(trip->ground.grid, from, path.corners[i]));
        Vec2 step = vec2_scale(vec2_sub(path.corners[i], from), 0.01);
        for (int j = 0; j < 100; j++) {
            Vec2 place = vec2_add(from, vec2_scale(step, j));
            if (vec2_distance(place, trip->query.to) <= trip->query.reach)
                return length + j * vec2_length(step);
        }
        length += vec2_distance(from, path.corners[i]);
    }
    return length;
}

TEST(a_path_goes_to_the_best_floor_within_reach_or_else_as_near_as_it_can)
{
    Random random = {1};
    Search *search = search_new();
    int whole = 0, partial = 0;
    for (int round = 0; round < 600; round++) {
        Trip trip;
        if (trip_random(&trip, &random)) {
            trip.query.reach = random_between(&random, 0, 5);
            trip.query.partial = true;
            double shortest, nearest;
            survey(&trip, &shortest, &nearest);
            Path path;
            assert_true(path_find(search, trip.ground.grid, &trip.query, &path));
            assert_true(path.count > 0);
            double left = vec2_distance(path.corners[path.count - 1], trip.query.to);
            assert_true(left <= (path.falls_short ? nearest : trip.query.reach) + 1e-9);
            assert_false(path.falls_short && shortest < INFINITY);
            assert_true(length_to_reach(&trip, path) <= 1.05 * shortest + 2);
            whole += shortest < INFINITY;
            partial += path.falls_short;
        }
        trip_free(&trip);
    }
    assert_true(whole > 100 && partial > 10);
    search_free(search);
}

static double distance_to_leg(Vec2 point, Vec2 from, Vec2 to)
{
    Vec2 along = vec2_sub(to, from), offset = vec2_sub(point, from);
    double squared = vec2_dot(along, along);
    double share = squared > 0 ? clamp(vec2_dot(offset, along) / squared, 0, 1) : 0;
    return vec2_distance(offset, vec2_scale(along, share));
}

// Plain A* with a wall in every cell that a disc may touch.
static double length_round(Trip *trip, const Disc *discs, size_t count)
{
    const Patch *cells = &trip->ground.cells;
    for (int32_t i = 0; i < cells->width * cells->height; i++) {
        for (size_t j = 0; j < count; j++) {
            if (vec2_distance(centre_of(nth_cell(cells, i)), discs[j].centre) <
                discs[j].radius + 0.71)
                trip->ground.bytes[i] = TERRAIN_WALL;
        }
    }
    PlainAstar *astar = plain_astar_new(cells);
    double length = plain_astar_length(astar, trip->start, cell_at(trip->query.to));
    plain_astar_free(astar);
    return length;
}

TEST(a_path_keeps_out_of_discs_and_is_no_longer_than_one_round_their_cells)
{
    Random random = {2};
    Search *search = search_new();
    int found = 0;
    for (int round = 0; round < 600; round++) {
        Trip trip;
        Disc discs[5];
        bool sound = trip_random(&trip, &random);
        for (size_t i = 0; i < COUNT_OF(discs); i++) {
            discs[i].centre = centre_of(ground_any_cell(&trip.ground, &random));
            discs[i].centre.x += random_between(&random, -0.5, 0.5);
            discs[i].radius = random_between(&random, 0.5, 1.6);
            sound &= vec2_distance(discs[i].centre, trip.query.from) > discs[i].radius;
        }
        trip.query.discs = discs;
        trip.query.disc_count = COUNT_OF(discs);
        Path path = {0};
        assert_true(!sound || path_find(search, trip.ground.grid, &trip.query, &path));
        double length = path.count > 0 ? 0 : INFINITY;
        Vec2 from = trip.query.from;
        for (uint32_t i = 0; i < path.count; from = path.corners[i++]) {
            double kept = ground_clearance(&trip.ground, from, path.corners[i], RADIUS);
            assert_near(kept, RADIUS, 2 * SIGHT_SLACK);
            for (size_t j = 0; j < COUNT_OF(discs); j++)
                assert_true(distance_to_leg(discs[j].centre, from, path.corners[i]) >=
                            discs[j].radius - 1e-9);
            length += vec2_distance(from, path.corners[i]);
        }
        assert_true(!sound || length <= length_round(&trip, discs, COUNT_OF(discs)) + 0.5);
        found += path.count > 1;
        trip_free(&trip);
    }
    assert_true(found > 30);
    search_free(search);
}

// A flood's steps between nodes may clip a disc or a wall by a little.
static void assert_keeps_clear(const Trip *trip, Path path)
{
    const PathQuery *query = &trip->query;
    Vec2 from = query->from;
    for (uint32_t i = 0; i < path.count; from = path.corners[i++]) {
        assert_true(ground_clearance(&trip->ground, from, path.corners[i], RADIUS) > RADIUS - 0.03);
        for (const Disc *disc = query->discs; disc < query->discs + query->disc_count; disc++)
            assert_true(distance_to_leg(disc->centre, from, path.corners[i]) > disc->radius - 0.03);
    }
    assert_true(path.count == 0 || vec2_equal(from, query->to));
}

TEST(a_look_close_at_hand_finds_only_true_ways_and_denies_none)
{
    Random random = {3};
    Search *search = search_new();
    int found = 0, denied = 0;
    for (int round = 0; round < 3000; round++) {
        Trip trip;
        Path plain = {0}, close = {0};
        Vec2 onward[64];
        bool sound = trip_random(&trip, &random) &&
                     path_find(search, trip.ground.grid, &trip.query, &plain) && plain.count > 0 &&
                     plain.count <= COUNT_OF(onward);
        Disc discs[4];
        for (size_t i = 0; i < COUNT_OF(discs); i++) {
            Vec2 offset = {random_between(&random, -2, 2), random_between(&random, -2, 2)};
            discs[i] = (Disc){vec2_add(trip.query.from, offset), random_between(&random, 0.5, 1)};
            sound &= vec2_length(offset) > discs[i].radius;
        }
        if (sound) {
            memcpy(onward, plain.corners, plain.count * sizeof *onward);
            trip.query.onward = onward;
            trip.query.onward_count = plain.count;
            trip.query.discs = discs;
            trip.query.disc_count = COUNT_OF(discs);
            assert_true(path_find(search, trip.ground.grid, &trip.query, &close));
            assert_keeps_clear(&trip, close);
            found += close.count > plain.count;
            if (close.count == 0 && !close.undecided) {
                assert_true(length_round(&trip, discs, COUNT_OF(discs)) == INFINITY);
                denied++;
            }
        }
        trip_free(&trip);
    }
    assert_true(found > 30 && denied > 10);
    search_free(search);
}

TEST(a_gap_between_discs_is_found_where_no_cell_has_its_centre)
{
    Ground ground = ground_drawn(".......\n.......\n.......\n.......\n");
    Search *search = search_new();
    Disc discs[] = {{{3.5, 0.2}, 1.7}, {{3.5, 3.8}, 1.7}};
    PathQuery query = {{0.5, 0.5}, {6.5, 0.5}, RADIUS, .discs = discs, .disc_count = 2};
    Path path;
    assert_true(path_find(search, ground.grid, &query, &path) && path.count > 0);
    discs[0].radius = 1.91;
    assert_true(path_find(search, ground.grid, &query, &path) && path.count == 0);
    search_free(search);
    ground_free(&ground);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_goes_to_the_best_floor_within_reach_or_else_as_near_as_it_can),
        cmocka_unit_test(a_path_keeps_out_of_discs_and_is_no_longer_than_one_round_their_cells),
        cmocka_unit_test(a_look_close_at_hand_finds_only_true_ways_and_denies_none),
        cmocka_unit_test(a_gap_between_discs_is_found_where_no_cell_has_its_centre),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
