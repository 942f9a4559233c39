#include <stdlib.h>

#include "support/ground.h"
#include "support/unit.h"

// Numbers the regions by flooding, and checks that the grid's numbers match them one to one.
static void assert_regions_match(const Ground *ground)
{
    const Patch *cells = &ground->cells;
    size_t count = (size_t)cells->width * (size_t)cells->height, region_count = 0;
    uint8_t *seen = calloc(count, 1);
    Cell *stack = calloc(4 * count + 1, sizeof *stack);
    uint32_t *regions = calloc(count, sizeof *regions);
    for (int32_t first = 0; first < (int32_t)count; first++) {
        stack[0] =
            (Cell){cells->origin.x + first % cells->width, cells->origin.y + first / cells->width};
        uint32_t region = grid_region(ground->grid, stack[0]);
        assert_int_equal(region != 0, cells->kinds[first]);
        if (seen[first] || region == 0)
            continue;
        for (size_t i = 0; i < region_count; i++)
            assert_true(regions[i] != region);
        regions[region_count++] = region;
        for (size_t depth = 1; depth > 0;) {
            Cell at = stack[--depth];
            int32_t index = (at.y - cells->origin.y) * cells->width + at.x - cells->origin.x;
            if (!ground_open(ground, at.x, at.y) || seen[index])
                continue;
            seen[index] = true;
            assert_int_equal(grid_region(ground->grid, at), region);
            stack[depth++] = (Cell){at.x + 1, at.y};
            stack[depth++] = (Cell){at.x - 1, at.y};
            stack[depth++] = (Cell){at.x, at.y + 1};
            stack[depth++] = (Cell){at.x, at.y - 1};
        }
    }
    free(seen);
    free(stack);
    free(regions);
}

static void assert_grid_matches(const Ground *ground)
{
    const Patch *cells = &ground->cells;
    Patch bounds = grid_bounds(ground->grid);
    assert_memory_equal(&bounds, cells, offsetof(Patch, kinds));
    uint32_t count = 0;
    for (int32_t y = -1; y <= cells->height; y++) {
        for (int32_t x = -1; x <= cells->width; x++) {
            Cell cell = {cells->origin.x + x, cells->origin.y + y};
            bool open = ground_open(ground, cell.x, cell.y);
            assert_int_equal(grid_walkable(ground->grid, cell), open);
            assert_int_equal(bits_get(&ground->grid->columns, x, y), open);
            if (open) {
                Cell numbered = grid_walkable_cell(ground->grid, count++);
                assert_true(numbered.x == cell.x && numbered.y == cell.y);
            }
        }
    }
    assert_int_equal(grid_walkable_count(ground->grid), count);
    assert_regions_match(ground);
}

static void fill(Ground *ground, Patch patch)
{
    Error error;
    assert_true(grid_stamp(&ground->grid, &patch, false, &error));
    for (int32_t y = 0; y < patch.height; y++) {
        for (int32_t x = 0; x < patch.width; x++) {
            int32_t column = patch.origin.x + x - ground->cells.origin.x;
            int32_t row = patch.origin.y + y - ground->cells.origin.y;
            if (column < ground->cells.width && row < ground->cells.height)
                ground->bytes[row * ground->cells.width + column] = patch.fill;
        }
    }
}

TEST(cells_and_regions_stay_right_through_edits)
{
    Random random = {1};
    for (int round = 0; round < 40; round++) {
        Ground ground = ground_random(&random, 200);
        assert_grid_matches(&ground);
        for (int edit = 0; edit < 8; edit++) {
            Patch patch = {ground_any_cell(&ground, &random), 1, 1, .fill = edit % 3 == 2};
            *(edit % 2 ? &patch.width : &patch.height) += (int32_t)random_below(&random, 200);
            fill(&ground, patch);
            assert_grid_matches(&ground);
        }
        ground_free(&ground);
    }
}

TEST(a_door_on_the_edge_of_a_tile_splits_and_joins_the_map)
{
    for (int32_t x = TILE_SIDE - 2; x < TILE_SIDE + 2; x++) {
        Error error;
        Grid *grid = grid_new(&(Patch){{0, 0}, 200, 200, .fill = true}, &error);
        assert_true(grid_stamp(&grid, &(Patch){{x, 0}, 1, 200}, false, &error));
        for (int32_t y = TILE_SIDE - 1; y <= TILE_SIDE; y++) {
            for (int open = 1; open >= 0; open--) {
                assert_true(grid_stamp(&grid, &(Patch){{x, y}, 1, 1, .fill = open}, false, &error));
                uint32_t west = grid_region(grid, (Cell){0, 0});
                assert_int_equal(west == grid_region(grid, (Cell){199, 199}), open);
            }
        }
        grid_release(grid);
    }
}

TEST(a_chequered_map_has_a_region_for_each_open_cell)
{
    enum { SIDE = 70 };
    char rows[SIDE * (SIDE + 1) + 1] = "";
    for (int i = 0; i < SIDE * (SIDE + 1); i++)
        rows[i] = (char)(i % (SIDE + 1) == SIDE ? '\n' : ".#"[i % 2]);
    Ground ground = ground_drawn(rows);
    assert_grid_matches(&ground);
    ground_free(&ground);
}

static Ground joined(const Ground *first, const Ground *second, Grid *grid)
{
    Ground both = {.cells = grid_bounds(grid), .grid = grid};
    both.cells.kinds = both.bytes = calloc((size_t)both.cells.width, (size_t)both.cells.height);
    const Patch *top = &second->cells;
    for (int32_t i = 0; i < both.cells.width * both.cells.height; i++) {
        int32_t x = both.cells.origin.x + i % both.cells.width;
        int32_t y = both.cells.origin.y + i / both.cells.width;
        bool covered = x >= top->origin.x && x < top->origin.x + top->width && y >= top->origin.y &&
                       y < top->origin.y + top->height;
        both.bytes[i] = ground_open(covered ? second : first, x, y);
    }
    return both;
}

TEST(a_stage_grows_the_grid_and_leaves_other_holders_alone)
{
    Random random = {2};
    for (int round = 0; round < 30; round++) {
        Ground first = ground_random(&random, 140), second = ground_random(&random, 100);
        Grid *grid = grid_retain(first.grid);
        Error error;
        assert_true(grid_stamp(&grid, &second.cells, true, &error));
        Ground both = joined(&first, &second, grid);
        assert_grid_matches(&both);
        assert_grid_matches(&first);
        ground_free(&first);
        ground_free(&second);
        ground_free(&both);
    }
}

TEST(a_shared_grid_is_copied_by_its_first_edit_only)
{
    Ground ground = ground_drawn("...\n...\n");
    Grid *original = grid_retain(ground.grid);
    fill(&ground, (Patch){{1, 0}, 1, 1});
    const Grid *copy = ground.grid;
    fill(&ground, (Patch){{1, 1}, 1, 1});
    assert_ptr_equal(ground.grid, copy);
    assert_grid_matches(&ground);
    assert_int_equal(grid_walkable_count(original), 6);
    grid_release(original);
    ground_free(&ground);
}

TEST(sizes_past_the_limits_are_refused)
{
    Error error;
    assert_null(grid_new(&(Patch){{0, 0}, 8193, 8192}, &error));
    assert_contains(error.message, "8193 by 8192");
    assert_null(grid_new(&(Patch){{0, 0}, GRID_MAX_SIDE + 1, 1}, &error));
    assert_null(grid_new(&(Patch){{0, 0}, 0, 5}, &error));
    assert_null(grid_new(&(Patch){{INT32_MAX, 0}, 5, 5}, &error));

    Grid *grid = grid_new(&(Patch){{0, 0}, 4, 4, .fill = true}, &error);
    assert_false(grid_stamp(&grid, &(Patch){{INT32_MIN, INT32_MAX}, INT32_MAX, 9}, true, &error));
    assert_false(grid_stamp(&grid, &(Patch){{4, 0}, 1, 1}, false, &error));
    assert_contains(error.message, "(0, 0) to (3, 3)");
    assert_true(grid_stamp(&grid, &(Patch){{-9, 2}, INT32_MAX, INT32_MAX}, false, &error));
    assert_int_equal(grid_walkable_count(grid), 8);
    grid_release(grid);
}

TEST(points_that_are_unset_or_far_away_are_off_the_grid)
{
    Ground ground = ground_drawn("..\n");
    const double values[] = {NAN, INFINITY, -INFINITY, 1e300, -0.001, 0x1p32};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        assert_false(grid_walkable(ground.grid, cell_at((Vec2){values[i], 0.5})));
    assert_int_equal(cell_at((Vec2){-2, -2.5}).x, -2);
    assert_int_equal(cell_at((Vec2){-2, -2.5}).y, -3);
    ground_free(&ground);
}

static double squared_distance(Cell cell, Vec2 point)
{
    Vec2 offset = {cell.x + 0.5 - point.x, cell.y + 0.5 - point.y};
    return vec2_dot(offset, offset);
}

TEST(the_nearest_walkable_cell_is_the_first_of_the_nearest)
{
    Random random = {3};
    for (int round = 0; round < 400; round++) {
        Ground ground = ground_random(&random, 90);
        fill(&ground, (Patch){ground_any_cell(&ground, &random), 80, 80});
        Cell near = ground_any_cell(&ground, &random), found, best = {0};
        Vec2 point = {near.x + (round % 7 - 3) * 9.5, near.y + (round % 5 - 2) * 7.25};
        uint32_t count = grid_walkable_count(ground.grid);
        assert_int_equal(grid_nearest_walkable(ground.grid, point, &found), count > 0);
        for (uint32_t i = 0; i < count; i++) {
            Cell cell = grid_walkable_cell(ground.grid, i);
            if (i == 0 || squared_distance(cell, point) < squared_distance(best, point))
                best = cell;
        }
        assert_true(count == 0 || (found.x == best.x && found.y == best.y));
        ground_free(&ground);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_and_regions_stay_right_through_edits),
        cmocka_unit_test(a_door_on_the_edge_of_a_tile_splits_and_joins_the_map),
        cmocka_unit_test(a_chequered_map_has_a_region_for_each_open_cell),
        cmocka_unit_test(a_stage_grows_the_grid_and_leaves_other_holders_alone),
        cmocka_unit_test(a_shared_grid_is_copied_by_its_first_edit_only),
        cmocka_unit_test(sizes_past_the_limits_are_refused),
        cmocka_unit_test(points_that_are_unset_or_far_away_are_off_the_grid),
        cmocka_unit_test(the_nearest_walkable_cell_is_the_first_of_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
