#include "nav/sight.h"
#include "support/ground.h"
#include "support/unit.h"

// On a lattice of quarters, so that lines often run along edges and through corners, and so that
// the oracle's arithmetic is exact.
static Vec2 any_point(const Ground *ground, Random *random)
{
    Cell cell = ground_any_cell(ground, random);
    double x = cell.x + random_below(random, 4) / 4.0;
    return (Vec2){x, cell.y + random_below(random, 4) / 4.0};
}

// By separating axes. A line along an edge belongs to the cell below it or to its right.
static bool crosses_cell(Vec2 from, Vec2 to, int32_t x, int32_t y)
{
    Vec2 low = {lesser(from.x, to.x), lesser(from.y, to.y)};
    Vec2 high = {greater(from.x, to.x), greater(from.y, to.y)};
    if (low.x >= x + 1 || low.y >= y + 1 || high.x < x || high.y < y)
        return false;
    if (low.x == high.x || low.y == high.y)
        return true;
    bool left = false, right = false;
    for (int corner = 0; corner < 4; corner++) {
        Vec2 point = {x + (corner & 1), y + (corner >> 1)};
        double side = vec2_cross(vec2_sub(to, from), vec2_sub(point, from));
        left |= side < 0;
        right |= side > 0;
    }
    return left && right && high.x > x && high.y > y;
}

// Whether the line goes, at the top left of cell (x, y), from one cell to that diagonally opposite,
// with walls on both sides.
static bool slips_through(const Ground *ground, Vec2 from, Vec2 to, int32_t x, int32_t y)
{
    if ((from.x < x) == (to.x < x) || (from.y < y) == (to.y < y) ||
        vec2_cross(vec2_sub(to, from), vec2_sub((Vec2){x, y}, from)) != 0)
        return false;
    return !ground_open(ground, x - (from.x < x), y - (to.y < y)) &&
           !ground_open(ground, x - (to.x < x), y - (from.y < y));
}

static bool sees(const Ground *ground, Vec2 from, Vec2 to)
{
    if (!ground_open(ground, (int32_t)floor(from.x), (int32_t)floor(from.y)) ||
        !ground_open(ground, (int32_t)floor(to.x), (int32_t)floor(to.y)))
        return false;
    const Patch *cells = &ground->cells;
    for (int32_t y = cells->origin.y; y < cells->origin.y + cells->height; y++) {
        for (int32_t x = cells->origin.x; x < cells->origin.x + cells->width; x++) {
            if ((!ground_open(ground, x, y) && crosses_cell(from, to, x, y)) ||
                slips_through(ground, from, to, x, y))
                return false;
        }
    }
    return true;
}

TEST(sight_agrees_with_a_look_at_every_wall_from_both_ends)
{
    Random random = {1};
    for (int round = 0; round < 1000; round++) {
        Ground ground = ground_random(&random, round % 50 ? 9 : 150);
        for (int query = 0; query < 150; query++) {
            Vec2 from = any_point(&ground, &random), to = any_point(&ground, &random);
            bool wanted = sees(&ground, from, to);
            assert_int_equal(sight_clear(ground.grid, from, to), wanted);
            assert_int_equal(sight_clear(ground.grid, to, from), wanted);
        }
        ground_free(&ground);
    }
}

TEST(sight_grazes_a_corner_but_never_passes_a_crack)
{
    Ground ground = ground_drawn(".#.\n"
                                 "#..\n"
                                 "...\n");
    assert_false(sight_clear(ground.grid, (Vec2){0.5, 0.5}, (Vec2){1.5, 1.5}));
    assert_false(sight_clear(ground.grid, (Vec2){0.5, 0.5}, (Vec2){1, 1}));
    assert_false(sight_fits(ground.grid, (Vec2){0.5, 0.5}, (Vec2){1.5, 1.5}, 0));
    assert_true(sight_clear(ground.grid, (Vec2){2.5, 0.5}, (Vec2){0.5, 2.5}));
    assert_false(sight_clear(ground.grid, (Vec2){2.5, 0.5}, (Vec2){NAN, INFINITY}));
    ground_free(&ground);
}

TEST(a_disc_fits_where_the_line_keeps_its_radius_from_every_wall)
{
    Random random = {2};
    for (int round = 0; round < 600; round++) {
        Ground ground = ground_random(&random, round % 10 ? 14 : 150);
        for (int query = 0; query < 40; query++) {
            Vec2 from = any_point(&ground, &random), to = any_point(&ground, &random);
            double radius = random_between(&random, 0.05, query % 2 ? 0.5 : 3);
            double at_start = ground_clearance(&ground, from, from, radius);
            assert_near(sight_clearance(ground.grid, from, radius), at_start, 1e-9);
            double at_ends = ground_clearance(&ground, to, to, at_start);
            double along = ground_clearance(&ground, from, to, radius);
            bool fits = sight_fits(ground.grid, from, to, radius);
            assert_int_equal(sight_fits(ground.grid, to, from, radius), fits);
            if (along == radius)
                assert_true(fits);
            if (along < at_ends - 2 * SIGHT_SLACK)
                assert_false(fits);
        }
        ground_free(&ground);
    }
}

TEST(a_disc_may_leave_a_wall_but_not_squeeze_through_a_door)
{
    Ground ground = ground_drawn("...#...\n"
                                 ".......\n"
                                 "...#...\n");
    assert_true(sight_fits(ground.grid, (Vec2){0.1, 0.1}, (Vec2){1.5, 1.5}, 0.4));
    assert_true(sight_fits(ground.grid, (Vec2){0.1, 0.1}, (Vec2){2.9, 0.1}, 0.4));
    assert_true(sight_fits(ground.grid, (Vec2){0.5, 1.5 + 0x1p-16}, (Vec2){6.5, 1.5}, 0.5));
    assert_false(sight_fits(ground.grid, (Vec2){2.5, 1.5}, (Vec2){4.5, 1.5}, 0.6));
    ground_free(&ground);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sight_agrees_with_a_look_at_every_wall_from_both_ends),
        cmocka_unit_test(sight_grazes_a_corner_but_never_passes_a_crack),
        cmocka_unit_test(a_disc_fits_where_the_line_keeps_its_radius_from_every_wall),
        cmocka_unit_test(a_disc_may_leave_a_wall_but_not_squeeze_through_a_door),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
