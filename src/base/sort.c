// A few numbers are sorted by insertion. More get a radix sort, from the lowest digit up, each pass
// moving them between the two halves of the caller's room. Bits in which all agree are skipped.
#include "base/sort.h"

#include <string.h>

enum { FEW = 40, DIGIT_BITS = 7, DIGITS = 1 << DIGIT_BITS };

static void sort_by_insertion(uint64_t *numbers, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        uint64_t number = numbers[i];
        uint32_t at = i;
        for (; at > 0 && numbers[at - 1] > number; at--)
            numbers[at] = numbers[at - 1];
        numbers[at] = number;
    }
}

static void sort_by_digit(const uint64_t *from, uint64_t *to, uint32_t count, unsigned shift)
{
    uint32_t starts[DIGITS + 1] = {0};
    for (uint32_t i = 0; i < count; i++)
        starts[(from[i] >> shift) % DIGITS + 1]++;
    for (uint32_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (uint32_t i = 0; i < count; i++)
        to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
}

void sort_numbers(uint64_t *numbers, uint32_t count)
{
    if (count <= FEW) {
        sort_by_insertion(numbers, count);
        return;
    }
    uint64_t *from = numbers, *to = numbers + count, varying = 0;
    for (uint32_t i = 1; i < count; i++)
        varying |= numbers[i] ^ numbers[0];
    while (varying) {
        unsigned shift = (unsigned)__builtin_ctzll(varying);
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        sort_by_digit(from, to, count, shift);
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != numbers)
        memcpy(numbers, from, count * sizeof *numbers);
}
