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

// For validation: whether the block lies in the heap, in a size that it can be given back to.
static inline bool heap_holds(const Heap *heap, Block block)
{
    return block.words == 0 || ((size_t)block.start + block.words <= heap->words.count &&
                                table_find(&heap->free_lists, block.words));
}

// A number that adds up: two blocks end to end give together what the one that they make would.
uint64_t block_fingerprint(Block block);
// Whether the free blocks, and those in use whose fingerprints come to `in_use`, cover every word
// once.
bool heap_is_tiled(const Heap *heap, uint64_t in_use);
