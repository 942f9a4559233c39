// Free blocks are kept in one list for each size, and are never split or joined. A world asks for
// few sizes, one for each type of agent and a handful for paths, so little is wasted.
#include "world/state/heap.h"

#include <assert.h>
#include <string.h>

#include "base/hash.h"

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
    assert(heap_holds(heap, *block));
    uint32_t *first_free = table_find(&heap->free_lists, block->words);
    memcpy(heap_at(heap, *block), first_free, sizeof *first_free);
    *first_free = block->start;
    *block = (Block){0};
}

uint64_t block_fingerprint(Block block)
{
    return hash_word((uint64_t)block.start + block.words, 0) - hash_word(block.start, 0);
}

// Short of a collision of hashes, the fingerprints cancel only if each block but the last ends
// where just one other starts.
bool heap_is_tiled(const Heap *heap, uint64_t in_use)
{
    size_t free_words = 0;
    for (const TableEntry *list = NULL; (list = table_next(&heap->free_lists, list));) {
        for (uint32_t start = list->value; start != END_OF_LIST; free_words += list->key) {
            Block block = {start, (uint32_t)list->key};
            if (list->key > UINT32_MAX || free_words >= heap->words.count ||
                !heap_holds(heap, block))
                return false;
            in_use += block_fingerprint(block);
            memcpy(&start, heap->words.items + start, sizeof start);
        }
    }
    return in_use == block_fingerprint((Block){0, heap->words.count});
}
