// Blocks of memory inside one array, named by offset, so that copying the array copies them all. A
// zeroed Heap is empty.
#pragma once

#include "base/array.h"
#include "base/table.h"

typedef struct {
    uint32_t start, words; // a zeroed Block is none
} Block;

typedef struct {
    ARRAY(double) words;
    Table free_lists; // by size, the start of a free block, whose first word leads to the next
} Heap;

// A zeroed block. Taking one moves all the others, so no pointer into the heap outlives this call.
bool heap_take(Heap *heap, size_t bytes, Block *block);
// Leaves `*block` zeroed. Accepts none.
void heap_give_back(Heap *heap, Block *block);

static inline void *heap_at(const Heap *heap, Block block)
{
    return heap->words.items + block.start;
}

// `copy` must be empty. It is to be freed even after a failure.
bool heap_copy(Heap *copy, const Heap *heap);
size_t heap_bytes(const Heap *heap);
void heap_free(Heap *heap);
