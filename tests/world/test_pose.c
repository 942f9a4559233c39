#include "base/random.h"
#include "support/unit.h"
#include "world/state/pose.h"

static void check_heading(Vec2 direction)
{
    assert_int_equal(heading_of(direction), wrap_angle(fine_of(trig_angle(direction))));
}

TEST(a_heading_is_the_exact_angle_rounded)
{
    Random random = random_stream(1, 0);
    for (int i = 0; i < 500000; i++) {
        double x = random_between(&random, -1, 1) * (i % 3 ? 1 : 1e-7);
        check_heading((Vec2){x, random_between(&random, -1, 1) * (i % 5 ? 1 : 1e-7)});
    }
    static const double edges[] = {0, -0.0, 1, -1, 1e-300, -1e-300, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < COUNT_OF(edges) * COUNT_OF(edges); i++)
        check_heading((Vec2){edges[i / COUNT_OF(edges)], edges[i % COUNT_OF(edges)]});
}

TEST(so_is_one_that_is_all_but_half_way_between_two_steps)
{
    Random random = random_stream(2, 0);
    for (int i = 0; i < 200000; i++) {
        double off = random_between(&random, -0.002, 0.002);
        check_heading(trig_direction((random_below(&random, FULL_TURN) + 0.5 + off) / FINE_STEPS));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heading_is_the_exact_angle_rounded),
        cmocka_unit_test(so_is_one_that_is_all_but_half_way_between_two_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
