// All that is done to every field of a world alike, from the one list in state.h.
#pragma once

#include "base/buffer.h"
#include "world/state/state.h"

// Those that return a bool are false when memory runs out.

// Adds a zeroed row to the pool of agents. This moves its columns.
bool pool_add_slot(World *world);
// Gives an agent a zeroed row in another pool, and links the two.
bool pool_add(World *world, Pool pool, Slot slot);
// Takes it away, if it has one. The last row moves into the gap, so no result may depend on the
// order of rows.
void pool_remove(World *world, Pool pool, Slot slot);
// Whether the columns of each pool are equally long, and each row's agent links back to it.
bool pools_are_linked(const World *world);

// Into a world that is empty.
bool fields_copy(World *copy, const World *world);
size_t fields_bytes(const World *world);
void fields_visit_arrays(const World *world, MemoryVisitor *visit);
void fields_free(World *world);

// The part of a checkpoint that is still to be read.
typedef struct {
    const char *at, *end;
} Unread;

// NULL if fewer bytes are left.
const void *unread_take(Unread *unread, size_t size);
bool unread_copy(Unread *unread, void *into, size_t size);

// A hash of the fields' names and sizes.
uint64_t fields_layout(void);
// Equal states give equal bytes. POINTERS are left out, and read back as NULL.
void fields_save(const World *world, Buffer *out);
// Into a world that is empty. Also false if the bytes end too soon.
bool fields_restore(World *world, Unread *unread);
