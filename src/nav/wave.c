#include "nav/wave.h"

Spread spread_plain(const Nodes open, const Nodes ends, const Nodes before, bool slants,
                    Nodes after)
{
    Spread spread = {0};
    for (int y = 0; y < FLOOD_SIDE; y++) {
        uint64_t above = y > 0 ? before[y - 1] : 0, below = y + 1 < FLOOD_SIDE ? before[y + 1] : 0;
        uint64_t column = above | before[y] | below, widened = slants ? column : before[y];
        after[y] = (column | widened << 1 | widened >> 1) & open[y];
        spread.grew |= after[y] != before[y];
        spread.meets_ends |= (after[y] & ends[y]) != 0;
    }
    return spread;
}

#ifdef SIMD_LANES

typedef uint64_t Rows __attribute__((vector_size(sizeof(Floats))));
enum { ROWS = sizeof(Rows) / sizeof(uint64_t) };

// Those off the square are empty. Inlined for a constant `y`, this is one load or two.
SIMD static inline Rows rows_from(const Nodes nodes, int y)
{
    Rows rows = {0};
    if (y >= 0 && y + ROWS <= FLOOD_SIDE) {
        memcpy(&rows, nodes + y, sizeof rows);
        return rows;
    }
#pragma GCC unroll 4
    for (int i = 0; i < ROWS; i++)
        rows[i] = y + i >= 0 && y + i < FLOOD_SIDE ? nodes[y + i] : 0;
    return rows;
}

SIMD static inline bool rows_any(Rows rows)
{
    return mask_bits((Mask)rows != 0) != 0;
}

SIMD Spread spread_simd(const Nodes open, const Nodes ends, const Nodes before, bool slants,
                        Nodes after)
{
    Rows news = {0}, met = {0}, slanting = (Rows){0} - (uint64_t)slants;
#pragma GCC unroll 32
    for (int y = 0; y < FLOOD_SIDE; y += ROWS) {
        Rows rows = rows_from(before, y);
        Rows column = rows_from(before, y - 1) | rows | rows_from(before, y + 1);
        Rows widened = rows | (column & slanting);
        Rows reached = (column | widened << 1 | widened >> 1) & rows_from(open, y);
        memcpy(after + y, &reached, sizeof reached);
        news |= reached ^ rows;
        met |= reached & rows_from(ends, y);
    }
    return (Spread){rows_any(news), rows_any(met)};
}

#endif
