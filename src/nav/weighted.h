// Least-cost search over cells of differing costs, and across links. Like jump point search it
// moves a square block of cells, named by its top left cell and counted from the grid's origin. The
// cell under the block's centre gives its cost.
#pragma once

#include "nav/buckets.h"
#include "nav/goal.h"

// A link, as it joins two places of the block.
typedef struct {
    Cell from, to;
    uint16_t link; // its index in the terrain
    uint16_t next; // the search's own
} Hop;

typedef struct {
    Cell start, goal; // the block must fit at both
    int32_t side;
    const Going *going;
    Hop *hops;
    uint32_t hop_count;
    const Goal *region; // NULL, or where it may end; `goal` is then the cell nearest to that
} WeightedQuery;

// A place at which the way bends.
typedef struct {
    Cell block;
    const Link *link; // by which it came here, or NULL for a straight or a diagonal run
} Bend;

typedef struct Tally Tally;

// Scratch memory, with 17 bytes for each cell of the grid. A zeroed one is ready.
typedef struct {
    Tally *tallies;
    size_t tally_count;
    uint16_t visit;
    Buckets open;
    // What was found: the way from the goal back to the start, or none, and its cost.
    ARRAY(Bend) bends;
    double cost;
    Vec2 end; // in a region
    bool falls_short;
} Weighted;

void weighted_free(Weighted *weighted);
size_t weighted_bytes(const Weighted *weighted);

// Adds to `*work`. False when memory runs out.
bool weighted_search(Weighted *weighted, const Grid *grid, const WeightedQuery *query,
                     uint32_t *work);
