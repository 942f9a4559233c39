#include "platform/huge_pages.h"

#include <stdint.h>
#include <sys/mman.h>

void use_huge_pages(void *start, size_t bytes)
{
#ifdef __linux__
    enum { HUGE_PAGE = 2 << 20, COLLAPSE = 25 }; // MADV_COLLAPSE, which glibc 2.36 lacks
    size_t before = -(uintptr_t)start % HUGE_PAGE;
    if (bytes >= before + HUGE_PAGE)
        madvise((char *)start + before, (bytes - before) / HUGE_PAGE * HUGE_PAGE, COLLAPSE);
#else
    (void)start, (void)bytes;
#endif
}
