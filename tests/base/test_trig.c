#include "support/unit.h"

#include "base/random.h"
#include "base/trig.h"

// The C library, in long double, is the independent source.
#define LONG_PI 3.14159265358979323846264338327950288L

TEST(sine_and_cosine_are_within_the_stated_error)
{
    Random random = {1};
    for (int i = 0; i < 200000; i++) {
        double degrees = random_between(&random, -1, 1) * (i % 2 ? 360 : 1e6);
        long double radians = fmodl(degrees, 360) * LONG_PI / 180;
        Vec2 direction = trig_direction(degrees);
        assert_near(direction.x, (double)cosl(radians), 1e-15);
        assert_near(direction.y, (double)sinl(radians), 1e-15);
    }
}

TEST(angles_are_within_the_stated_error)
{
    Random random = {2};
    for (int i = 0; i < 200000; i++) {
        Vec2 vector;
        vector.x = random_between(&random, -1, 1) * (i % 3 ? 1 : 1e-6);
        vector.y = random_between(&random, -1, 1) * (i % 5 ? 1 : 1e6);
        assert_near(trig_angle(vector), (double)(atan2l(vector.y, vector.x) * 180 / LONG_PI),
                    1e-13);
    }
}

TEST(right_angles_are_exact)
{
    const Vec2 axes[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    for (int quarter = -8; quarter <= 8; quarter++)
        assert_true(vec2_equal(trig_direction(90.0 * quarter), axes[(quarter + 8) % 4]));
    const double angles[] = {0, 90, 180, -90};
    for (int i = 0; i < 4; i++)
        assert_near(trig_angle(axes[i]), angles[i], 0);
    assert_near(trig_angle_between((Vec3){0, 0, 2}, (Vec3){0, 0, -3}), 180, 0);
}

TEST(degenerate_input_gives_no_nan)
{
    assert_near(trig_angle((Vec2){0, 0}), 0, 0);
    assert_near(trig_angle((Vec2){INFINITY, INFINITY}), 0, 0);
    assert_near(trig_angle_between((Vec3){0}, (Vec3){1, 0, 0}), 0, 0);
    assert_near(vec2_length(trig_direction(NAN)), 1, 0);
    assert_near(vec2_length(trig_direction(1e300)), 1, 1e-15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sine_and_cosine_are_within_the_stated_error),
        cmocka_unit_test(angles_are_within_the_stated_error),
        cmocka_unit_test(right_angles_are_exact),
        cmocka_unit_test(degenerate_input_gives_no_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
