#include "support/unit.h"

#include "base/arena.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/table.h"

TEST(a_table_agrees_with_a_plain_array)
{
    enum { KEYS = 300 };
    uint32_t values[KEYS] = {0}; // 0 is absent
    Table table = {0};
    Random random = {4};
    for (uint32_t step = 1; step < 50000; step++) {
        uint32_t key = random_below(&random, KEYS);
        values[key] = random_below(&random, 2) ? step : 0;
        if (values[key])
            assert_true(table_set(&table, key + 1, step));
        else
            table_remove(&table, key + 1);
        uint32_t other = random_below(&random, KEYS);
        const uint32_t *found = table_find(&table, other + 1);
        assert_int_equal(found ? *found : 0, values[other]);
    }
    assert_null(table_find(&table, 0));
    table_free(&table);
}

TEST(an_arena_stops_growing_under_steady_use)
{
    Arena arena = {0};
    size_t settled = 0;
    for (int round = 0; round < 20; round++) {
        arena_reset(&arena);
        for (int i = 0; i < 1000; i++) {
            unsigned char *bytes = arena_take(&arena, 3, 7);
            assert_int_equal((uintptr_t)bytes % 8, 0);
            assert_int_equal(bytes[20], 0);
            bytes[20] = 1;
        }
        if (round == 5)
            settled = arena.size;
    }
    assert_int_equal(arena.size, settled);
    assert_null(arena_take(&arena, SIZE_MAX / 2, 4));
    arena_free(&arena);
}

// The first outputs that are published with SplitMix64 for the seed 1234567.
TEST(random_streams_are_splitmix64)
{
    Random random = {1234567};
    assert_true(random_bits(&random) == UINT64_C(6457827717110365317));
    assert_true(random_bits(&random) == UINT64_C(3203168211198807973));
}

TEST(sorting_keeps_every_number_and_puts_them_in_order)
{
    enum { MOST = 300 };
    Random random = {1};
    for (uint32_t count = 0; count < MOST; count++) {
        uint64_t numbers[2 * MOST], squares = 0, varying = random_bits(&random) >> count % 64;
        for (uint32_t i = 0; i < count; i++) {
            numbers[i] = random_bits(&random) & varying;
            squares += numbers[i] * numbers[i];
        }
        sort_numbers(numbers, count);
        for (uint32_t i = 0; i < count; i++) {
            assert_true(i == 0 || numbers[i - 1] <= numbers[i]);
            squares -= numbers[i] * numbers[i];
        }
        assert_int_equal(squares, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_keeps_every_number_and_puts_them_in_order),
        cmocka_unit_test(a_table_agrees_with_a_plain_array),
        cmocka_unit_test(an_arena_stops_growing_under_steady_use),
        cmocka_unit_test(random_streams_are_splitmix64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
