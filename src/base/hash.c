#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are hashed as they lie in memory");

uint64_t hash_bytes(const void *bytes, size_t length, uint64_t seed)
{
#ifdef __x86_64__
    if (length > XXH3_MIDSIZE_MAX && __builtin_cpu_supports("avx2"))
        return hash_bytes_avx2(bytes, length, seed);
#endif
    return XXH3_64bits_withSeed(bytes, length, seed);
}

uint64_t hash_word(uint64_t word, uint64_t seed)
{
    return XXH3_64bits_withSeed(&word, sizeof word, seed);
}

void hash_format(uint64_t hash, char text[HASH_TEXT_SIZE])
{
    for (int i = HASH_TEXT_SIZE - 1; i-- > 0; hash >>= 4)
        text[i] = "0123456789abcdef"[hash & 15];
    text[HASH_TEXT_SIZE - 1] = '\0';
}
