// The vector code against its plain twins, bit for bit, and those against closed forms.
#include "base/array.h"
#include "base/random.h"
#include "nav/obstacles.h"
#include "nav/sift.h"
#include "nav/spokes.h"
#include "nav/wave.h"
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
        Outlook outlook = {coarse(&random, 0.5F), coarse(&random, 0.5F), 1.2F * scale, 0.4F * scale,
                           coarse(&random, 0.1F)};
        Steerer steerer = {
            0.4F * scale,   0.05F * scale,  coarse(&random, 0.5F), coarse(&random, 0.5F),
            outlook.wish_x, outlook.wish_y, outlook.look,          (float)random_unit(&random)};
        Survey plain, vector;
        survey_plain(&steerer, &all, &plain);
        SIMD_CALL(survey, &steerer, &all, &vector);
        assert_int_equal(plain.opposed, vector.opposed);
        assert_int_equal(plain.crossed, vector.crossed);
        StrideEnds ends = {coarse(&random, scale / 50), coarse(&random, scale / 50),
                           coarse(&random, scale / 5), coarse(&random, scale / 5)};
        assert_int_equal(is_safe_plain(&all, &plain, &ends),
                         SIMD_CALL(is_safe, &all, &vector, &ends));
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
    Steerer steerer = {0.4F, 0.05F, .way_x = 1, .wish_x = 1, .look = 1.99F};
    Survey survey;
    SIMD_CALL(survey, &steerer, &all, &survey);
    assert_false(survey.crossed);
    steerer.look = 2.01F;
    SIMD_CALL(survey, &steerer, &all, &survey);
    assert_true(survey.crossed);

    // The hard rule stops it at half of that sum.
    assert_true(SIMD_CALL(is_safe, &all, &survey, &(StrideEnds){0.1F, 0, 2.49F, 9}));
    assert_false(SIMD_CALL(is_safe, &all, &survey, &(StrideEnds){0.1F, 0, 2.51F, 0}));
    Choices choices;
    SIMD_CALL(choices, &steerer, &all, &survey, &(Outlook){1, 0, 5, 0.4F}, &choices);
    assert_true(fabsf(choices.fan.soft[0] - 2) < 1e-5F &&
                fabsf(choices.fan.hard[0] - 2.5F) < 1e-3F);
    assert_true(choices.fan.soft[SWERVES - 1] == INFINITY);
}

static Vec2 coarse_point(Random *random, float scale)
{
    double x = coarse(random, scale);
    return (Vec2){x, coarse(random, scale)};
}

static double distance_to_spoke(Vec2 point, Vec2 spoke)
{
    double along = clamp(vec2_dot(point, spoke) / greater(vec2_dot(spoke, spoke), 1e-30), 0, 1);
    return vec2_distance(point, vec2_scale(spoke, along));
}

TEST(a_spoke_is_cut_by_a_disc_that_it_comes_within_the_radius_of)
{
    const double ring = 0.5, doubt = 1e-4;
    Random random = random_stream(3, 0);
    for (int trial = 0; trial < 5000; trial++) {
        Spokes spokes = {0};
        for (uint32_t count = 1 + random_below(&random, MOST_SPOKES); spokes.count < count;) {
            Vec2 spoke = coarse_point(&random, 1);
            spokes_add(&spokes, (float)spoke.x, (float)spoke.y);
        }
        Vec2 centres[3];
        SeenDisc discs[COUNT_OF(centres)];
        for (size_t i = 0; i < COUNT_OF(discs); i++) {
            do
                centres[i] = coarse_point(&random, 2);
            while (vec2_length(centres[i]) < 1);
            discs[i] = disc_seen(centres[i], 1, ring);
        }
        Meetings plain = meetings_plain(&spokes, discs, COUNT_OF(discs));
        Meetings found = SIMD_CALL(meetings, &spokes, discs, COUNT_OF(discs));
        assert_true(found.cut == plain.cut && found.in_ring == plain.in_ring);
        for (uint32_t i = 0; i < spokes.count; i++) {
            Vec2 spoke = {spokes.x[i], spokes.y[i]};
            double passes = INFINITY, ends = INFINITY;
            for (size_t j = 0; j < COUNT_OF(discs); j++) {
                passes = lesser(passes, distance_to_spoke(centres[j], spoke));
                ends = lesser(ends, vec2_distance(centres[j], spoke));
            }
            assert_true(fabs(passes - 1) < doubt || (found.cut >> i & 1) == (passes < 1));
            assert_true(fabs(ends - 1 - ring) < doubt ||
                        (found.in_ring >> i & 1) == (ends < 1 + ring));
        }
    }
}

TEST(a_wave_spreads_a_node_each_way_and_stops_at_the_edges)
{
    Nodes open, ends = {[1] = 2}, corners = {[0] = 1, [FLOOD_SIDE - 1] = UINT64_C(1) << 63}, after;
    memset(open, 0xFF, sizeof open);
    Spread spread = SIMD_CALL(spread, open, ends, corners, false, after);
    const Nodes plus = {3, 1, [FLOOD_SIDE - 2] = UINT64_C(2) << 62, UINT64_C(3) << 62};
    assert_memory_equal(after, plus, sizeof after);
    assert_true(spread.grew && !spread.meets_ends);
    spread = SIMD_CALL(spread, open, ends, corners, true, after);
    const Nodes square = {3, 3, [FLOOD_SIDE - 2] = UINT64_C(3) << 62, UINT64_C(3) << 62};
    assert_memory_equal(after, square, sizeof after);
    assert_true(spread.grew && spread.meets_ends);
}

TEST(a_wave_gives_the_plain_bits_until_it_dies)
{
    Random random = random_stream(4, 0);
    for (int trial = 0; trial < 100; trial++) {
        Nodes open, ends = {0}, before = {0}, plain, vector;
        for (int y = 0; y < FLOOD_SIDE; y++)
            open[y] = random_bits(&random);
        ends[random_below(&random, FLOOD_SIDE)] = UINT64_MAX;
        uint32_t row = random_below(&random, FLOOD_SIDE);
        before[row] = open[row] & -open[row];
        for (bool grew = true, slants = true; grew; slants = trial % 2 || !slants) {
            Spread expected = spread_plain(open, ends, before, slants, plain);
            Spread found = SIMD_CALL(spread, open, ends, before, slants, vector);
            assert_memory_equal(plain, vector, sizeof plain);
            assert_true(found.grew == expected.grew && found.meets_ends == expected.meets_ends);
            memcpy(before, plain, sizeof plain);
            grew = expected.grew;
        }
    }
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
        cmocka_unit_test(a_spoke_is_cut_by_a_disc_that_it_comes_within_the_radius_of),
        cmocka_unit_test(a_wave_spreads_a_node_each_way_and_stops_at_the_edges),
        cmocka_unit_test(a_wave_gives_the_plain_bits_until_it_dies),
        cmocka_unit_test(a_sieve_loses_no_point_however_far_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
