// Huge pages, which spare a large world much of the time that goes on translating its addresses.
#pragma once

#include <stddef.h>

// Asks for those that lie wholly inside some memory which is in use, so that no more is taken. The
// system copies the memory there and then, which takes a millisecond or so for each. It does
// nothing before Linux 6.1.
void use_huge_pages(void *start, size_t bytes);
