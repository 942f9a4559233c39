// Shadows, against a line of sight to each point.
#include "support/unit.h"

#include "base/random.h"
#include "nav/shadows.h"
#include "nav/sight.h"

enum { SIDE = 24 };

static Grid *grid_of(const uint8_t *kinds)
{
    Error error;
    return grid_new(&(Patch){{0, 0}, SIDE, SIDE, kinds}, &error);
}

// Often on the edge or in the middle of a cell, where lines graze.
static Vec2 random_point(Random *random)
{
    double steps = random_below(random, 2) ? 2 : 4096;
    return (Vec2){random_below(random, SIDE * steps) / steps,
                  random_below(random, SIDE * steps) / steps};
}

TEST(nothing_in_a_shadow_can_be_seen)
{
    Random random = {1};
    uint32_t hidden = 0;
    for (int round = 0; round < 300; round++) {
        uint8_t kinds[SIDE * SIDE];
        memset(kinds, TERRAIN_FLOOR, sizeof kinds);
        for (int wall = 0; wall < 10; wall++) {
            uint32_t at = random_below(&random, SIDE * SIDE), step = wall % 2 ? 1 : SIDE;
            for (uint32_t left = random_below(&random, 12); left-- > 0 && at < SIDE * SIDE;
                 at += step)
                kinds[at] = TERRAIN_WALL;
        }
        Grid *grid = grid_of(kinds);
        Shadows shadows = {random_point(&random)};
        for (int i = 0; i < 200; i++) {
            Vec2 low = random_point(&random), size = vec2_scale(random_point(&random), i % 2 / 8.0);
            shadows_cast(&shadows, grid, low);
            if (!shadows_hide(&shadows, low, vec2_add(low, size)))
                continue;
            hidden++;
            for (int part = 0; part < 9; part++) {
                int column = part % 3, row = part / 3;
                Vec2 point = {low.x + size.x * column / 2, low.y + size.y * row / 2};
                assert_false(sight_clear(grid, shadows.eye, point));
            }
        }
        grid_release(grid);
    }
    assert_true(hidden > 10000);
}

TEST(one_look_at_a_wall_across_the_map_hides_all_beyond_it)
{
    uint8_t kinds[SIDE * SIDE];
    memset(kinds, TERRAIN_FLOOR, sizeof kinds);
    memset(kinds + (size_t)10 * SIDE, TERRAIN_WALL, SIDE);
    Grid *grid = grid_of(kinds);
    Shadows shadows = {{3.5, 2.5}};
    shadows_cast(&shadows, grid, (Vec2){20, 20});
    assert_true(shadows_hide(&shadows, (Vec2){0, 11}, (Vec2){SIDE, SIDE}));
    assert_false(shadows_hide(&shadows, (Vec2){0, 9}, (Vec2){SIDE, SIDE}));
    grid_release(grid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_in_a_shadow_can_be_seen),
        cmocka_unit_test(one_look_at_a_wall_across_the_map_hides_all_beyond_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
