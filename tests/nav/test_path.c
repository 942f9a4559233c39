#include <stdlib.h>

#include "nav/path.h"
#include "nav/sight.h"
#include "support/ground.h"
#include "support/plain_astar.h"
#include "support/unit.h"

static double length_between(Search *search, const Grid *grid, Cell from, Cell to)
{
    double length;
    assert_true(path_cost(search, grid, NULL, from, to, &length));
    return length;
}

static Path way(Search *search, const Ground *ground, Vec2 from, Vec2 to, double radius)
{
    Path path;
    assert_true(path_find(search, ground->grid, &(PathQuery){from, to, radius}, &path));
    assert_true(path.count == 0 || vec2_equal(path.corners[path.count - 1], to));
    return path;
}

// The length of the path, each segment of which must keep `clearance` from every wall.
static double checked_length(const Ground *ground, Vec2 from, Path path, double clearance)
{
    double length = 0;
    for (uint32_t i = 0; i < path.count; from = path.corners[i++]) {
        double kept = ground_clearance(ground, from, path.corners[i], clearance);
        assert_near(kept, clearance, 2 * SIGHT_SLACK);
        assert_true(sight_clear(ground->grid, from, path.corners[i]));
        length += vec2_distance(from, path.corners[i]);
    }
    return length;
}

TEST(lengths_are_those_of_plain_astar_and_the_same_both_ways)
{
    Random random = {1};
    Search *forward = search_new(), *backward = search_new();
    for (int round = 0; round < 400; round++) {
        Ground ground = ground_random(&random, round % 8 ? 30 : 200);
        PlainAstar *astar = plain_astar_new(&ground.cells);
        for (int query = 0; query < 40; query++) {
            Cell from = ground_any_cell(&ground, &random), to = ground_any_cell(&ground, &random);
            double length = length_between(forward, ground.grid, from, to);
            double wanted = plain_astar_length(astar, from, to);
            if (length != wanted)
                assert_near(length, wanted, 1e-7);
            assert_true(length_between(backward, ground.grid, to, from) == length);
        }
        plain_astar_free(astar);
        ground_free(&ground);
    }
    search_free(forward);
    search_free(backward);
}

// A*, on a map whose open cells are those from which a whole block is open.
static PlainAstar *block_astar(const Ground *ground, int32_t side)
{
    Patch cells = ground->cells;
    uint8_t *bytes = malloc((size_t)cells.width * (size_t)cells.height);
    for (int32_t i = 0; i < cells.width * cells.height; i++) {
        Cell at = {cells.origin.x + i % cells.width, cells.origin.y + i / cells.width};
        bytes[i] = true;
        for (int32_t j = 0; j < side * side; j++)
            bytes[i] &= ground_open(ground, at.x + j % side, at.y + j / side);
    }
    cells.kinds = bytes;
    PlainAstar *astar = plain_astar_new(&cells);
    free(bytes);
    return astar;
}

TEST(a_walker_of_any_width_keeps_clear_and_goes_no_further_than_its_block)
{
    static const double radii[] = {0, 0.4, 0.5, 0.51, 0.9, 1, 1.4, 2.2, 4.7};
    Random random = {2};
    Search *search = search_new();
    for (int round = 0; round < 630; round++) {
        double radius = radii[round % 9];
        int32_t side = (int32_t)greater(1, ceil(2 * radius));
        Ground ground = ground_random(&random, round % 5 ? 40 : 130);
        PlainAstar *astar = block_astar(&ground, side);
        for (int query = 0; query < 12; query++) {
            Cell a = ground_any_cell(&ground, &random), b = ground_any_cell(&ground, &random);
            double shortest = plain_astar_length(astar, a, b);
            if (shortest == INFINITY)
                continue;
            Vec2 from = {a.x + side * 0.5, a.y + side * 0.5};
            Path path =
                way(search, &ground, from, (Vec2){b.x + side * 0.5, b.y + side * 0.5}, radius);
            assert_true(path.count > 0);
            assert_true(checked_length(&ground, from, path, radius) <= shortest + 1e-7);
        }
        plain_astar_free(astar);
        ground_free(&ground);
    }
    search_free(search);
}

TEST(a_walker_gets_between_any_two_points_of_a_region_whatever_was_searched_before)
{
    Random random = {3};
    Search *used = search_new();
    for (int round = 0; round < 3000; round++) {
        Ground ground = ground_random(&random, 24);
        Cell a = ground_any_cell(&ground, &random), b = ground_any_cell(&ground, &random);
        Vec2 from = {a.x + round % 8 / 8.0, a.y + round % 5 / 5.0};
        Vec2 to = {b.x + round % 3 / 3.0, b.y + round % 7 / 7.0};
        Search *fresh = search_new();
        Path path = way(used, &ground, from, to, 0.4), again = way(fresh, &ground, from, to, 0.4);
        assert_int_equal(path.count > 0, length_between(fresh, ground.grid, a, b) < INFINITY);
        assert_int_equal(path.count, again.count);
        assert_int_equal(path.work, again.work);
        assert_memory_equal(path.corners, again.corners, path.count * sizeof *path.corners);
        double at_ends =
            ground_clearance(&ground, to, to, ground_clearance(&ground, from, from, 0.4));
        checked_length(&ground, from, path, at_ends);
        search_free(fresh);
        ground_free(&ground);
    }
    search_free(used);
}

// The row at which the path crosses the middle of column 5, or -1 if there is no path.
static double door_taken(const Ground *ground, Vec2 from, Vec2 to, double radius)
{
    Search *search = search_new();
    Path path = way(search, ground, from, to, radius);
    assert_true(path.work > 0);
    double row = -1;
    for (uint32_t i = 0; i < path.count; from = path.corners[i++]) {
        Vec2 along = vec2_sub(path.corners[i], from);
        if (from.x < 5.5 && path.corners[i].x >= 5.5)
            row = from.y + along.y * (5.5 - from.x) / along.x;
    }
    search_free(search);
    return row;
}

TEST(a_walker_takes_the_nearest_door_that_it_fits)
{
    Ground ground = ground_drawn(".....#.....\n"
                                 "...........\n"
                                 ".....#.....\n"
                                 ".....#.....\n"
                                 "...........\n"
                                 "...........\n"
                                 ".....#.....\n"
                                 "...........\n"
                                 "...........\n"
                                 "...........\n"
                                 ".....#.....\n");
    // The second pair stands right at the narrow door, and the third in the map's corners.
    const Vec2 ends[][2] = {
        {{2.5, 1.5}, {8.5, 1.5}}, {{4.5, 1.5}, {6.5, 1.5}}, {{0.5, 0.5}, {10.5, 0.5}}};
    for (int i = 0; i < 3; i++) {
        assert_near(door_taken(&ground, ends[i][0], ends[i][1], 0.5), 1.5, 0);
        assert_near(door_taken(&ground, ends[i][0], ends[i][1], 0.9), 5, 0.1);
        assert_near(door_taken(&ground, ends[i][0], ends[i][1], 1.4), 8.5, 0.1);
        assert_near(door_taken(&ground, ends[i][0], ends[i][1], 1.6), -1, 0);
        assert_near(door_taken(&ground, ends[i][0], ends[i][1], 1e300), -1, 0);
    }
    ground_free(&ground);
}

TEST(a_wide_walker_reaches_and_leaves_every_spot_of_a_room_but_not_a_niche)
{
    Ground ground = ground_drawn("#.#######\n"
                                 "....#....\n"
                                 "....#....\n"
                                 ".........\n"
                                 ".........\n"
                                 ".........\n");
    Search *search = search_new();
    const Vec2 far_side = {7, 2.5};
    for (int i = 0; i < 16 * 20; i++) {
        Cell quarter = {i % 16, i / 16};
        Vec2 spot = {quarter.x / 4.0, 1 + quarter.y / 4.0};
        assert_true(way(search, &ground, spot, far_side, 1.4).count > 0);
        assert_true(way(search, &ground, far_side, spot, 1.4).count > 0);
    }
    assert_int_equal(way(search, &ground, far_side, (Vec2){1.5, 0.5}, 1.4).count, 0);
    search_free(search);
    ground_free(&ground);
}

TEST(neither_open_ground_nor_another_region_needs_a_search)
{
    Ground ground = ground_drawn("......#.\n"
                                 "......#.\n"
                                 ".......#\n");
    Search *search = search_new();
    assert_int_equal(way(search, &ground, (Vec2){0.5, 0.5}, (Vec2){5.2, 2.4}, 0.4).count, 1);
    assert_int_equal(way(search, &ground, (Vec2){0.5, 0.5}, (Vec2){0.5, 0.5}, 0.4).count, 1);
    assert_int_equal(way(search, &ground, (Vec2){0.5, 0.5}, (Vec2){7.5, 1.5}, 0).count, 0);
    assert_int_equal(way(search, &ground, (Vec2){6.5, 0.5}, (Vec2){6.5, 0.5}, 0).count, 0);
    assert_int_equal(way(search, &ground, (Vec2){0.5, 0.5}, (Vec2){NAN, 1e300}, 0.4).count, 0);
    assert_true(length_between(search, ground.grid, (Cell){6, 2}, (Cell){7, 1}) == INFINITY);
    assert_int_equal(search_count(search), 0);
    search_free(search);
    ground_free(&ground);
}

TEST(thousands_of_lengths_are_remembered_until_an_edit)
{
    enum { SIDE = 80 };
    Error error;
    Grid *grid = grid_new(&(Patch){{0, 0}, 3, SIDE + 1, .fill = true}, &error);
    assert_true(grid_stamp(&grid, &(Patch){{1, 0}, 1, SIDE}, false, &error));
    Search *search = search_new();
    for (int tick = 0; tick < 3; tick++) {
        for (int32_t i = 0; i < SIDE * SIDE; i++) {
            Cell from = {0, i % SIDE}, to = {2, i / SIDE};
            assert_near(length_between(search, grid, from, to), 2 * SIDE + 2 - from.y - to.y, 0);
        }
        assert_int_equal(search_count(search), SIDE * SIDE);
    }
    assert_true(grid_stamp(&grid, &(Patch){{1, 5}, 1, 1, .fill = true}, false, &error));
    assert_near(length_between(search, grid, (Cell){0, 0}, (Cell){2, 0}), 12, 0);
    search_free(search);
    grid_release(grid);
}

TEST(a_short_way_round_a_pillar_does_not_scan_a_large_map)
{
    Error error;
    Ground ground = {.grid = grid_new(&(Patch){{0, 0}, 2048, 2048, .fill = true}, &error)};
    assert_true(grid_stamp(&ground.grid, &(Patch){{1000, 1000}, 1, 1}, false, &error));
    Search *search = search_new();
    Path path = way(search, &ground, (Vec2){997.5, 1000.5}, (Vec2){1003.5, 1000.5}, 0.4);
    assert_in_range(path.count, 2, 3);
    assert_in_range(path.work, 1, 100);
    search_free(search);
    ground_free(&ground);
}

TEST(a_path_spans_the_longest_map)
{
    Error error;
    Grid *grid = grid_new(&(Patch){{-9, 0}, GRID_MAX_SIDE, 2, .fill = true}, &error);
    assert_true(grid_stamp(&grid, &(Patch){{100, 0}, 1, 1}, false, &error));
    Search *search = search_new();
    assert_near(length_between(search, grid, (Cell){-9, 0}, (Cell){GRID_MAX_SIDE - 10, 0}),
                GRID_MAX_SIDE - 3 + 2 * sqrt(2), 1e-9);
    search_free(search);
    grid_release(grid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_are_those_of_plain_astar_and_the_same_both_ways),
        cmocka_unit_test(a_walker_of_any_width_keeps_clear_and_goes_no_further_than_its_block),
        cmocka_unit_test(
            a_walker_gets_between_any_two_points_of_a_region_whatever_was_searched_before),
        cmocka_unit_test(a_walker_takes_the_nearest_door_that_it_fits),
        cmocka_unit_test(a_wide_walker_reaches_and_leaves_every_spot_of_a_room_but_not_a_niche),
        cmocka_unit_test(neither_open_ground_nor_another_region_needs_a_search),
        cmocka_unit_test(thousands_of_lengths_are_remembered_until_an_edit),
        cmocka_unit_test(a_short_way_round_a_pillar_does_not_scan_a_large_map),
        cmocka_unit_test(a_path_spans_the_longest_map),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
