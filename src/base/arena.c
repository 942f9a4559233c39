#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK_SIZE = 1000, ALIGNMENT = 8 };

struct ArenaBlock {
    ArenaBlock *older;
    size_t used, capacity;
    _Alignas(ALIGNMENT) unsigned char bytes[];
};

struct ArenaCleanup {
    ArenaCleanup *older;
    void *memory;
    void (*release)(void *memory);
};

static ArenaBlock *add_block(Arena *arena, size_t needed)
{
    size_t capacity = arena->newest ? 2 * arena->newest->capacity : FIRST_BLOCK_SIZE;
    if (capacity < needed)
        capacity = needed;
    ArenaBlock *block =
        meter_allows(arena->meter, capacity) ? malloc(sizeof *block + capacity) : NULL;
    if (!block)
        return NULL;
    *block = (ArenaBlock){.older = arena->newest, .capacity = capacity};
    arena->newest = block;
    arena->size += capacity;
    return block;
}

void *arena_take(Arena *arena, size_t count, size_t size)
{
    size_t needed;
    if (__builtin_mul_overflow(count, size, &needed) || needed > SIZE_MAX / 4)
        return NULL;
    needed = (needed + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    ArenaBlock *block = arena->newest;
    if (!block || block->capacity - block->used < needed)
        block = add_block(arena, needed);
    if (!block)
        return NULL;
    void *taken = block->bytes + block->used;
    block->used += needed;
    arena->taken = true;
    return memset(taken, 0, needed);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_take(arena, count, size);
    if (copy && count > 0)
        memcpy(copy, items, count * size);
    return copy;
}

char *arena_text(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_take(arena, length + 1, 1);
    if (copy && length > 0)
        memcpy(copy, text, length);
    return copy;
}

bool arena_adopt(Arena *arena, void *memory, size_t size, void (*release)(void *memory))
{
    ArenaCleanup *cleanup = ARENA_NEW(arena, ArenaCleanup, 1);
    if (!cleanup) {
        release(memory);
        return false;
    }
    *cleanup = (ArenaCleanup){arena->cleanups, memory, release};
    arena->cleanups = cleanup;
    arena->size += size;
    return true;
}

static void clean_up(Arena *arena)
{
    for (; arena->cleanups; arena->cleanups = arena->cleanups->older)
        arena->cleanups->release(arena->cleanups->memory);
}

static void free_blocks(ArenaBlock *block)
{
    while (block) {
        ArenaBlock *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(Arena *arena)
{
    ArenaBlock *block = arena->newest;
    if (!block)
        return;
    clean_up(arena);
    free_blocks(block->older);
    block->older = NULL;
    block->used = 0;
    arena->taken = false;
    arena->size = block->capacity;
}

void arena_free(Arena *arena)
{
    clean_up(arena);
    free_blocks(arena->newest);
    *arena = (Arena){0};
}
