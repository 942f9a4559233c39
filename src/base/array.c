#include "base/array.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 8 };

static void *resize_aligned(void *memory, size_t old_size, size_t size)
{
    void *grown = aligned_alloc(CACHE_LINE, size);
    if (grown && memory) {
        memcpy(grown, memory, old_size);
        free(memory);
    }
    return grown;
}

bool array_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = (size_t)*capacity + *capacity / 2 + FIRST_CAPACITY;
    if (grown < wanted)
        grown = wanted;
    if (grown > UINT32_MAX || grown > SIZE_MAX / item_size)
        return false;
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = item_size % CACHE_LINE == 0
                 ? resize_aligned(memory, *capacity * item_size, grown * item_size)
                 : realloc(memory, grown * item_size);
    if (!memory)
        return false;
    memcpy(items, &memory, sizeof memory);
    *capacity = (uint32_t)grown;
    return true;
}

void array_trim(void *items, uint32_t *capacity, uint32_t count, size_t item_size)
{
    assert(item_size % CACHE_LINE != 0); // realloc would not keep those aligned
    if (*capacity <= (size_t)count + FIRST_CAPACITY)
        return;
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = realloc(memory, ((size_t)count + FIRST_CAPACITY) * item_size);
    if (!memory)
        return;
    memcpy(items, &memory, sizeof memory);
    *capacity = count + FIRST_CAPACITY;
}

bool array_append(void *items, uint32_t *count, const void *source, size_t added, size_t item_size)
{
    if (added > 0)
        memcpy((char *)items + *count * item_size, source, added * item_size);
    *count += (uint32_t)added;
    return true;
}
