#include "support/unit.h"

#include "world/state/heap.h"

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

TEST(a_copy_has_the_same_contents_and_the_same_free_blocks)
{
    Heap heap = {0}, copy = {0};
    Block kept = {0}, freed = {0}, ours = {0}, theirs = {0};
    assert_true(heap_take(&heap, 8, &freed) && heap_take(&heap, 8, &kept));
    *(double *)heap_at(&heap, kept) = 7;
    heap_give_back(&heap, &freed);
    assert_true(heap_copy(&copy, &heap));
    assert_true(heap_take(&heap, 8, &ours) && heap_take(&copy, 8, &theirs));
    assert_int_equal(ours.start, theirs.start);
    heap_free(&heap);
    assert_near(*(double *)heap_at(&copy, kept), 7, 0);
    heap_free(&copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_that_is_given_back_is_used_again_zeroed),
        cmocka_unit_test(a_copy_has_the_same_contents_and_the_same_free_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
