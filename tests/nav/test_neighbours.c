#include "base/random.h"
#include "nav/neighbours.h"
#include "support/unit.h"

enum { MOST_THINGS = 300 };

static void count_visit(const Neighbour *neighbour, void *visits)
{
    ((int *)visits)[neighbour->id]++;
}

static void assert_visits(const Neighbours *index, const Neighbour *things, uint32_t count,
                          Vec2 centre, double reach)
{
    int visits[MOST_THINGS] = {0};
    neighbours_visit(index, centre, reach, count_visit, visits);
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(visits[i], vec2_distance(things[i].position, centre) <= reach);
}

TEST(each_thing_within_reach_is_visited_once_on_ground_of_any_size)
{
    static const double spreads[] = {0, 1, 30, 1000, 1e15};
    Random random = {1};
    Neighbours index = {0};
    for (int round = 0; round < 300; round++) {
        Neighbour things[MOST_THINGS];
        uint32_t count = 1 + random_below(&random, MOST_THINGS);
        double width = spreads[round % 5], height = spreads[round / 5 % 5];
        for (uint32_t i = 0; i < count; i++) {
            things[i] = (Neighbour){.id = i, .position.x = random_between(&random, -width, width)};
            things[i].position.y = random_between(&random, -height, height);
        }
        assert_true(neighbours_build(&index, things, count, round % 7));
        for (uint32_t query = 0; query < 10; query++) {
            Vec2 centre = things[random_below(&random, count)].position;
            double to_another = vec2_distance(centre, things[query % count].position);
            const double reaches[] = {0, 2, 8, 500, to_another, INFINITY, -1, NAN};
            for (size_t i = 0; i < COUNT_OF(reaches); i++)
                assert_visits(&index, things, count, centre, reaches[i]);
        }
    }
    neighbours_free(&index);
}

TEST(an_index_is_empty_when_zeroed_or_rebuilt_with_nothing)
{
    Neighbours index = {0};
    int visits = 0;
    neighbours_visit(&index, (Vec2){0, 0}, INFINITY, count_visit, &visits);
    assert_true(neighbours_build(&index, &(Neighbour){0}, 1, 2));
    assert_true(neighbours_build(&index, NULL, 0, 2));
    neighbours_visit(&index, (Vec2){0, 0}, INFINITY, count_visit, &visits);
    assert_int_equal(visits, 0);
    neighbours_free(&index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_thing_within_reach_is_visited_once_on_ground_of_any_size),
        cmocka_unit_test(an_index_is_empty_when_zeroed_or_rebuilt_with_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
