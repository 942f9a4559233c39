// Sorting for the inside of a tick, where qsort will not do: glibc's allocates.
#pragma once

#include <stdint.h>

// Sorts numbers that are all below `limit`, in linear time. There must be room for as many again
// after them, which is used as scratch.
void sort_numbers(uint32_t *numbers, uint32_t count, uint32_t limit);
