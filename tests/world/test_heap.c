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

TEST(the_words_that_were_given_back_are_counted)
{
    Heap heap = {0};
    Block blocks[3] = {0};
    assert_true(heap_take(&heap, 8, &blocks[0]) && heap_take(&heap, 24, &blocks[1]) &&
                heap_take(&heap, 24, &blocks[2]));
    assert_int_equal(heap_free_words(&heap), 0);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        heap_give_back(&heap, &blocks[i]);
    assert_int_equal(heap_free_words(&heap), 1 + 3 + 3);
    heap_free(&heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_that_is_given_back_is_used_again_zeroed),
        cmocka_unit_test(the_words_that_were_given_back_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
