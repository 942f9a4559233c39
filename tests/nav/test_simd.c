// The vector code against its plain twins, bit for bit, and those against closed forms.
#include "base/random.h"
#include "nav/obstacles.h"
#include "nav/sift.h"
#include "support/unit.h"

// Coarse, so that zeros, ties and agents in one place are common.
static float coarse(Random *random, float scale)
{
    return (float)(random_below(random, 2) ? random_below(random, 5) - 2.0
                                           : random_between(random, -2, 2)) *
           scale;
}

static Obstacles random_obstacles(Random *random, float scale)
{
    Obstacles all;
    all.count = random_below(random, MAX_OBSTACLES + 1);
    for (uint32_t i = 0; i < OBSTACLE_ROOM; i++) {
        all.x[i] = coarse(random, scale);
        all.y[i] = coarse(random, scale);
        all.velocity_x[i] = coarse(random, scale / 20);
        all.velocity_y[i] = coarse(random, scale / 20);
        all.way_x[i] = coarse(random, 0.5F);
        all.way_y[i] = coarse(random, 0.5F);
        all.radius[i] = fabsf(coarse(random, scale / 4));
        all.held[i] = (float)random_below(random, 9) - 1;
        all.firm[i] = (float)random_below(random, 2);
    }
    return all;
}

TEST(steering_gives_the_plain_bits)
{
    Random random = random_stream(1, 0);
    for (int trial = 0; trial < 20000; trial++) {
        float scale = (const float[]){1, 1, 0.001F, 10000}[trial % 4];
        Obstacles all = random_obstacles(&random, scale);
        Steerer steerer = {0.4F * scale, 0.05F * scale, coarse(&random, 0.5F),
                           coarse(&random, 0.5F), (float)random_unit(&random)};
        Outlook outlook = {coarse(&random, 0.5F), coarse(&random, 0.5F), 1.2F * scale, 0.4F * scale,
                           coarse(&random, 0.1F)};
        Survey plain, vector;
        survey_plain(&steerer, &all, &plain);
        SIMD_CALL(survey, &steerer, &all, &vector);
        assert_int_equal(plain.opposed, vector.opposed);
        assert_memory_equal(plain.apart, vector.apart, all.count * sizeof(float));
        assert_memory_equal(plain.normal_x, vector.normal_x, all.count * sizeof(float));
        assert_memory_equal(plain.normal_y, vector.normal_y, all.count * sizeof(float));
        assert_memory_equal(plain.tightness, vector.tightness, all.count * sizeof(float));
        Choices expected, found;
        choices_plain(&steerer, &all, &plain, &outlook, &expected);
        SIMD_CALL(choices, &steerer, &all, &vector, &outlook, &found);
        assert_memory_equal(expected.fan.x, found.fan.x, SWERVES * sizeof(float));
        assert_memory_equal(expected.fan.y, found.fan.y, SWERVES * sizeof(float));
        assert_memory_equal(expected.fan.soft, found.fan.soft, SWERVES * sizeof(float));
        assert_memory_equal(expected.fan.hard, found.fan.hard, SWERVES * sizeof(float));
        assert_memory_equal(expected.length, found.length, SWERVES * sizeof(float));
        assert_memory_equal(expected.worth, found.worth, SWERVES * sizeof(float));
    }
}

TEST(one_who_stands_ahead_is_touched_at_the_sum_of_radii)
{
    Obstacles all = {.count = 1, .x = {3}, .radius = {0.6F}};
    Steerer steerer = {0.4F, 0.05F, 1, 0};
    Survey survey;
    Fan fan = {2, .x = {1, 0}, .y = {0, 1}};
    SIMD_CALL(survey, &steerer, &all, &survey);
    SIMD_CALL(fan, &steerer, &all, &survey, &fan);
    assert_true(fabsf(fan.soft[0] - 2) < 1e-5F && fabsf(fan.hard[0] - 2.5F) < 1e-3F);
    assert_true(fan.soft[1] == INFINITY && fan.hard[1] == INFINITY);
}

TEST(a_sieve_loses_no_point_however_far_out)
{
    Random random = random_stream(2, 0);
    for (int trial = 0; trial < 3000; trial++) {
        double far = (const double[]){1, 1e4, 1e9}[trial % 3];
        Vec2 centre = {random_between(&random, -far, far), random_between(&random, -far, far)};
        float x[SIFT_MOST + SIFT_WIDTH], y[SIFT_MOST + SIFT_WIDTH];
        uint32_t count = 1 + random_below(&random, SIFT_MOST);
        uint64_t inside = 0;
        for (uint32_t i = 0; i < SIFT_MOST + SIFT_WIDTH; i++) {
            Vec2 offset = {random_between(&random, -3, 3), random_between(&random, -3, 3)};
            x[i] = i % 7 ? (float)(centre.x + offset.x) : NAN;
            y[i] = (float)(centre.y + offset.y);
            if (i < count && i % 7 && vec2_length(offset) <= 2)
                inside |= UINT64_C(1) << i;
        }
        Sieve sieve = sieve_for(centre, 2);
        uint64_t found = SIMD_CALL(sift, &sieve, x, y, count);
        assert_int_equal(found, sift_plain(&sieve, x, y, count));
        assert_int_equal(far > 1 ? found & inside : found, inside);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steering_gives_the_plain_bits),
        cmocka_unit_test(one_who_stands_ahead_is_touched_at_the_sum_of_radii),
        cmocka_unit_test(a_sieve_loses_no_point_however_far_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
