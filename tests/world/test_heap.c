#include "support/unit.h"

#include <stdlib.h>

#include "world/state/heap.h"

static void heap_free(Heap *heap)
{
    free(heap->words.items);
    table_free(&heap->free_lists);
}

TEST(a_block_that_is_given_back_is_used_again_zeroed)
{
    Heap heap = {0};
    Block first = {0}, second = {0}, third = {0};
    assert_true(heap_take(&heap, 24, &first) && heap_take(&heap, 24, &second));
    uint32_t start = first.start;
    ((double *)heap_at(&heap, first))[2] = 5;
    heap_give_back(&heap, &first);
    assert_true(heap_take(&heap, 20, &third));
    assert_int_equal(third.start, start);
    assert_near(((double *)heap_at(&heap, third))[2], 0, 0);
    assert_int_equal(heap.words.count, 6);
    heap_free(&heap);
}

TEST(blocks_in_use_and_free_ones_cover_the_heap_once)
{
    Heap heap = {0};
    Block blocks[3] = {0};
    assert_true(heap_take(&heap, 8, &blocks[0]) && heap_take(&heap, 24, &blocks[1]) &&
                heap_take(&heap, 24, &blocks[2]));
    uint64_t first = block_fingerprint(blocks[0]), second = block_fingerprint(blocks[1]);
    assert_true(heap_is_tiled(&heap, first + second + block_fingerprint(blocks[2])));
    assert_false(heap_is_tiled(&heap, first + second + second)); // as many words, but not those
    heap_give_back(&heap, &blocks[2]);
    assert_true(heap_is_tiled(&heap, first + second));
    assert_false(heap_is_tiled(&heap, first));
    heap_free(&heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_that_is_given_back_is_used_again_zeroed),
        cmocka_unit_test(blocks_in_use_and_free_ones_cover_the_heap_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
