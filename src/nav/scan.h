// Looking along a line of the grid, a word of cells at a time, for where a square block of cells
// must stop or may turn. The block is named by its top left cell.
#pragma once

#include "nav/bits.h"

// Each direction, and the block of one cell, gets code of its own, which halves the time. A
// sanitizer would take minutes to compile all those copies.
#ifdef TICKFRAY_VALIDATE
#define SPECIALISED static inline
#else
#define SPECIALISED static inline __attribute__((always_inline))
#endif

enum {
    BLOCK_STEP = 8,                      // columns of a block that one read serves
    BLOCK_SPAN = BITS_SPAN - BLOCK_STEP, // what is then left of the read
};

// As bits_from, but a bit is set where a whole block fits. It gives BLOCK_SPAN cells.
static inline uint64_t blocks_from(const Bits *bits, int32_t line, int32_t at, int32_t side)
{
    if (line < 0 || line + side > bits->line_count)
        return 0;
    uint64_t fits = bits_mask(BLOCK_SPAN);
    for (int32_t offset = 0; offset < side && fits; offset += BLOCK_STEP) {
        uint64_t open = UINT64_MAX;
        for (int32_t i = 0; i < side; i++)
            open &= bits_from(bits, line + i, at + offset);
        for (int32_t i = 0; i < BLOCK_STEP && offset + i < side; i++)
            fits &= open >> i;
    }
    return fits;
}

// The cells from `at` onward: from the lowest bit if `step` is 1, and from the highest if it is -1.
SPECIALISED uint64_t cells_ahead(const Bits *bits, int32_t line, int32_t at, int step, int32_t side)
{
    if (side == 1)
        return step > 0 ? bits_from(bits, line, at) : bits_until(bits, line, at);
    return step > 0 ? blocks_from(bits, line, at, side)
                    : blocks_from(bits, line, at - BLOCK_SPAN + 1, side) << (64 - BLOCK_SPAN);
}

typedef struct {
    int32_t steps; // that can be taken
    bool turns;    // whether a wall at the side ends there; if not, a wall is ahead
} Scan;

SPECIALISED Scan scan(const Bits *bits, int32_t line, int32_t at, int step, int32_t side)
{
    int32_t span = side == 1 ? BITS_SPAN : BLOCK_SPAN;
    for (int32_t gone = 0;; gone += span - 1) {
        uint64_t here = cells_ahead(bits, line, at + step * gone, step, side);
        uint64_t left = cells_ahead(bits, line - 1, at + step * gone, step, side);
        uint64_t right = cells_ahead(bits, line + 1, at + step * gone, step, side);
        uint64_t openings = step > 0 ? (left & ~left << 1) | (right & ~right << 1)
                                     : (left & ~left >> 1) | (right & ~right >> 1);
        uint64_t stops = openings | ~here;
        int32_t stop =
            step > 0 ? __builtin_ctzll(stops | UINT64_C(1) << 63) : __builtin_clzll(stops | 1);
        if (stop < span) {
            bool turns = here >> (step > 0 ? stop : 63 - stop) & 1;
            return (Scan){gone + stop - !turns, turns};
        }
    }
}
