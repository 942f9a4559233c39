// Memory for many small things that die together. A zeroed Arena is empty and ready.
#pragma once

#include "base/meter.h"

typedef struct ArenaBlock ArenaBlock;
typedef struct ArenaCleanup ArenaCleanup;

typedef struct {
    ArenaBlock *newest;
    ArenaCleanup *cleanups;
    bool taken;   // from, since it was last reset
    size_t size;  // bytes held, for those who keep to a memory limit
    Meter *meter; // its owner's to set, and asked also for what is parsed into it; may be NULL
} Arena;

// Zeroed and aligned to 8 bytes. NULL only when memory runs out, also for a count of 0.
void *arena_take(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_take(arena, count, sizeof(Type)))

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
// A NUL-terminated copy of `length` bytes.
char *arena_text(Arena *arena, const char *text, size_t length);

// Makes memory that a library allocated die with the arena's own, and counts its `size` meanwhile.
// When memory runs out, it is released at once and the result is false.
bool arena_adopt(Arena *arena, void *memory, size_t size, void (*release)(void *memory));

// Forgets everything but keeps the largest block, so that steady use stops allocating.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
