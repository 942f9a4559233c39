// Remembers the lengths of paths on one edition of a grid. A zeroed one is empty. It grows to a
// limit and then starts again, and when memory runs out it just remembers less.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key; // 0 in a free slot
    double length;
} KnownLength;

typedef struct {
    KnownLength *slots;
    uint32_t count, capacity;
    uint64_t edition;
} Lengths;

void lengths_free(Lengths *lengths);
size_t lengths_bytes(const Lengths *lengths);

// Forgets everything first if the edition is another than last time. A key is never 0.
bool lengths_find(Lengths *lengths, uint64_t edition, uint64_t key, double *length);
// For a key that was just looked for in vain.
void lengths_add(Lengths *lengths, uint64_t key, double length);
