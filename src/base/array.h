// Growable arrays of any type. A zeroed one is empty; its owner frees `items`. The macros evaluate
// `array` more than once, and leave it as it was when memory runs out.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 }; // items of a whole number of these are aligned to them

#define COUNT_OF(items) (sizeof(items) / sizeof((items)[0]))

#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

// Whether there is now room for `wanted` items in all.
#define ARRAY_RESERVE(array, wanted)                                                               \
    ((size_t)(wanted) <= (array)->capacity ||                                                      \
     array_grow(&(array)->items, &(array)->capacity, wanted, sizeof *(array)->items))

// The address of one more item, not initialised, or NULL.
#define ARRAY_ADD(array)                                                                           \
    (ARRAY_RESERVE(array, (size_t)(array)->count + 1) ? &(array)->items[(array)->count++] : NULL)

// Whether the item was added.
#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_RESERVE(array, (size_t)(array)->count + 1) &&                                           \
     ((array)->items[(array)->count++] = (__VA_ARGS__), true))

// Whether `added` items were copied onto the end.
#define ARRAY_APPEND(array, source, added)                                                         \
    (ARRAY_RESERVE(array, (size_t)(array)->count + (added)) &&                                     \
     array_append((array)->items, &(array)->count, source, added, sizeof *(array)->items))

// Gives back the room beyond its items, where the allocator will take it.
#define ARRAY_TRIM(array)                                                                          \
    array_trim(&(array)->items, &(array)->capacity, (array)->count, sizeof *(array)->items)

#define ARRAY_BYTES(array) ((array)->capacity * sizeof *(array)->items)

// For the macros. `items` is the address of the array's pointer.
bool array_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size);
void array_trim(void *items, uint32_t *capacity, uint32_t count, size_t item_size);
bool array_append(void *items, uint32_t *count, const void *source, size_t added, size_t item_size);
