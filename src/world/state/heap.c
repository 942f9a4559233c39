#include "world/state/heap.h"

#include <stdlib.h>
#include <string.h>

#define END_OF_LIST UINT32_MAX

bool heap_take(Heap *heap, size_t bytes, Block *block)
{
    size_t words = bytes > 0 ? (bytes + sizeof(double) - 1) / sizeof(double) : 1;
    uint32_t *first_free = table_find(&heap->free_lists, words);
    if (first_free && *first_free != END_OF_LIST) {
        *block = (Block){*first_free, (uint32_t)words};
        memcpy(first_free, heap_at(heap, *block), sizeof *first_free);
    } else {
        // The list is made now, so that giving back cannot fail.
        if (!ARRAY_RESERVE(&heap->words, heap->words.count + words) ||
            (!first_free && !table_set(&heap->free_lists, words, END_OF_LIST)))
            return false;
        *block = (Block){heap->words.count, (uint32_t)words};
        heap->words.count += (uint32_t)words;
    }
    memset(heap_at(heap, *block), 0, words * sizeof(double));
    return true;
}

void heap_give_back(Heap *heap, Block *block)
{
    if (block->words == 0)
        return;
    uint32_t *first_free = table_find(&heap->free_lists, block->words);
    memcpy(heap_at(heap, *block), first_free, sizeof *first_free);
    *first_free = block->start;
    *block = (Block){0};
}

bool heap_copy(Heap *copy, const Heap *heap)
{
    return ARRAY_APPEND(&copy->words, heap->words.items, heap->words.count) &&
           table_copy(&copy->free_lists, &heap->free_lists);
}

size_t heap_bytes(const Heap *heap)
{
    return ARRAY_BYTES(&heap->words) + table_bytes(&heap->free_lists);
}

void heap_free(Heap *heap)
{
    free(heap->words.items);
    table_free(&heap->free_lists);
}
