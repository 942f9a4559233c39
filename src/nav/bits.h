// A bit for each cell, set where it is walkable, in lines that can be read many cells at a time.
// A margin of walls lies all round, so that a reader need not watch for the edge.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    BITS_SPAN = 56,   // cells that one read is sure to give
    BITS_MARGIN = 64, // walls before and after each line; there is also one line above and below
};

typedef struct {
    uint8_t *memory, *first; // `first` holds cell 0 of line 0
    ptrdiff_t stride;        // bytes from line to line
    int32_t length, line_count;
} Bits;

// All walls. False when memory runs out.
bool bits_init(Bits *bits, int32_t length, int32_t line_count);
void bits_free(Bits *bits);
size_t bits_bytes(const Bits *bits);

// Sets `count` cells, at most BITS_SPAN, from the low bits of `cells`.
void bits_write(Bits *bits, int32_t line, int32_t at, int32_t count, uint64_t cells);
// Mirrors the 64 by 64 cells from (`line`, `at`), both multiples of 64, into `mirror`.
void bits_transpose_block(const Bits *bits, int32_t line, int32_t at, Bits *mirror);

static inline uint64_t bits_load(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

// The cells from `at` upward, with `at` in the lowest bit; all 64 if `at` is a multiple of 8.
static inline uint64_t bits_from(const Bits *bits, int32_t line, int32_t at)
{
    return bits_load(bits->first + line * bits->stride + (at >> 3)) >> (at & 7);
}

// The cells from `at` downward, with `at` in the highest bit.
static inline uint64_t bits_until(const Bits *bits, int32_t line, int32_t at)
{
    return bits_load(bits->first + line * bits->stride + (at >> 3) - 7) << (~at & 7);
}

static inline bool bits_get(const Bits *bits, int32_t line, int32_t at)
{
    return bits_from(bits, line, at) & 1;
}

// A mask of the lowest `count` bits, at most BITS_SPAN of them.
static inline uint64_t bits_mask(int32_t count)
{
    return (UINT64_C(1) << (count < BITS_SPAN ? count : BITS_SPAN)) - 1;
}

// Whether every cell of a box is walkable. Both ends are included, and may lie anywhere.
static inline bool bits_box_open(const Bits *bits, int32_t first_line, int32_t last_line,
                                 int32_t first, int32_t last)
{
    if ((first_line | first) < 0 || last_line >= bits->line_count || last >= bits->length)
        return false;
    for (int32_t at = first; at <= last; at += BITS_SPAN) {
        uint64_t wanted = bits_mask(last - at + 1);
        const uint8_t *bytes = bits->first + (at >> 3);
        // Four lines at a time, the last over again, so that a small box takes no branch.
        for (int32_t line = first_line; line <= last_line; line += 4) {
            uint64_t open = UINT64_MAX;
#pragma GCC unroll 4
            for (int32_t i = 0; i < 4; i++)
                open &=
                    bits_load(bytes + (line + i < last_line ? line + i : last_line) * bits->stride);
            if (~open >> (at & 7) & wanted)
                return false;
        }
    }
    return true;
}
