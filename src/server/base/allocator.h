// Tunes glibc's allocator for a server that forks worlds; elsewhere these do nothing. Copying a
// world into memory that is already mapped costs a twentieth of taking that memory from the system
// a page at a time.
#pragma once

#include <stddef.h>

typedef struct {
    char *advised_end; // of the heap
} Allocator;

// Keeps the memory of closed worlds for the next forks, up to a small share of the limit.
void allocator_tune(Allocator *allocator, size_t max_memory);
// Asks for huge pages in the part by which the heap has grown since the last call.
void allocator_advise(Allocator *allocator);
// Gives the system back what is free, as after a request that was refused for its size.
void allocator_release(void);
