// One step of a wave over a square of nodes, a bit each. nav/flood.c has the method.
#pragma once

#include "nav/simd.h"

enum { FLOOD_SIDE = 64 };

typedef uint64_t Nodes[FLOOD_SIDE]; // a word for each row

typedef struct {
    bool grew, meets_ends;
} Spread;

// Sets `after` to the open nodes that are in `before` or beside one, or if it `slants` at a corner.
Spread spread_plain(const Nodes open, const Nodes ends, const Nodes before, bool slants,
                    Nodes after);
Spread spread_simd(const Nodes open, const Nodes ends, const Nodes before, bool slants,
                   Nodes after);
