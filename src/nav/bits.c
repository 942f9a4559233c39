#include "nav/bits.h"

#include <stdlib.h>

static void store(uint8_t *bytes, uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    memcpy(bytes, &word, sizeof word);
}

bool bits_init(Bits *bits, int32_t length, int32_t line_count)
{
    int32_t padded = (length + 63) / 64 * 64 + 2 * BITS_MARGIN;
    *bits = (Bits){.stride = padded / 8, .length = length, .line_count = line_count};
    bits->memory = calloc(bits_bytes(bits), 1);
    if (!bits->memory)
        return false;
    bits->first = bits->memory + bits->stride + BITS_MARGIN / 8;
    return true;
}

void bits_free(Bits *bits)
{
    free(bits->memory);
}

size_t bits_bytes(const Bits *bits)
{
    return (size_t)bits->stride * ((size_t)bits->line_count + 2);
}

void bits_write(Bits *bits, int32_t line, int32_t at, int32_t count, uint64_t cells)
{
    uint8_t *bytes = bits->first + line * bits->stride + (at >> 3);
    uint64_t mask = bits_mask(count) << (at & 7);
    store(bytes, (bits_load(bytes) & ~mask) | (cells << (at & 7) & mask));
}

// Swaps the two off-diagonal quarters of the block, then those of each quarter, and so on down.
static void transpose(uint64_t block[64])
{
    uint64_t low_halves = UINT32_MAX;
    for (int half = 32; half > 0; half /= 2, low_halves ^= low_halves << half) {
        for (int i = 0; i < 64; i = (i + half + 1) & ~half) {
            uint64_t differing = (block[i] >> half ^ block[i + half]) & low_halves;
            block[i] ^= differing << half;
            block[i + half] ^= differing;
        }
    }
}

void bits_transpose_block(const Bits *bits, int32_t line, int32_t at, Bits *mirror)
{
    uint64_t block[64] = {0};
    for (int32_t i = 0; i < 64 && line + i < bits->line_count; i++)
        block[i] = bits_from(bits, line + i, at);
    transpose(block);
    for (int32_t i = 0; i < 64 && at + i < mirror->line_count; i++)
        store(mirror->first + (at + i) * mirror->stride + line / 8, block[i]);
}
