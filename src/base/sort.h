// Sorting for the inside of a tick, where qsort will not do: glibc's allocates.
#pragma once

#include <stdint.h>

// Sorts in linear time. There must be room for as many numbers again after them, which is used as
// scratch.
void sort_numbers(uint64_t *numbers, uint32_t count);
