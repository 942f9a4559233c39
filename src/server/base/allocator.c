#include "server/base/allocator.h"

#include <stdint.h>
#include <unistd.h>

#if defined(__GLIBC__) && defined(__linux__)
#include <malloc.h>
#include <sys/mman.h>

enum { LARGEST_IN_HEAP = 4 << 20, MOST_KEPT = 32 << 20, KEPT_SHARE = 64 };

static char *heap_end(void)
{
    char *end = sbrk(0);
    return end - (uintptr_t)end % (uintptr_t)getpagesize();
}

void allocator_tune(Allocator *allocator, size_t max_memory)
{
    // Each thread's heap keeps this much of what was freed.
    int kept = max_memory / KEPT_SHARE < MOST_KEPT ? (int)(max_memory / KEPT_SHARE) : MOST_KEPT;
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
    mallopt(M_TOP_PAD, kept / 2);
    mallopt(M_TRIM_THRESHOLD, kept);
    allocator->advised_end = heap_end();
}

void allocator_advise(Allocator *allocator)
{
    char *end = heap_end();
    if (end > allocator->advised_end)
        madvise(allocator->advised_end, (size_t)(end - allocator->advised_end), MADV_HUGEPAGE);
    allocator->advised_end = end;
}

void allocator_release(void)
{
    malloc_trim(0);
}

#else

void allocator_tune(Allocator *allocator, size_t max_memory)
{
    (void)allocator, (void)max_memory;
}

void allocator_advise(Allocator *allocator)
{
    (void)allocator;
}

void allocator_release(void)
{
}

#endif
