// What the searches for a path share: their memory, the walker's footprint, and the corners found.
// Only path.c and among_discs.c need this.
#pragma once

#include "base/table.h"
#include "nav/flood.h"
#include "nav/lattice.h"
#include "nav/prices.h"

// The lengths found so far on one edition of a grid.
typedef struct {
    Table indexes; // by pair_key
    ARRAY(double) lengths;
    uint64_t edition;
} Known;

struct Search {
    Frontier frontier;
    Weighted weighted;
    Lattice lattice;
    Flood *flood; // made on first use
    ARRAY(Hop) hops;
    Known known;
    ARRAY(Vec2) corners;
    uint64_t searches;
};

// One walker's query. The search moves a square block of cells that holds its disc.
typedef struct {
    const Grid *grid;
    double radius;
    int32_t side;
    Prices prices;
    uint32_t work;
    uint32_t anchor; // the corner that straightening stops at: the start, or the end of a link
    const PathQuery *among; // the query, if it has discs
} Footprint;

static inline Cell from_origin(const Grid *grid, Cell cell)
{
    return (Cell){cell.x - grid->origin.x, cell.y - grid->origin.y};
}

bool footprint_fits(Footprint *footprint, Vec2 from, Vec2 to);
Vec2 footprint_centre(const Footprint *footprint, Cell block);
// The nearest block that the walker can enter, of those that cover the point or lie next to it.
bool footprint_block_near(Footprint *footprint, Vec2 point, Cell *block);
// The same for where it stands, unless that is in a wall or it is too wide to search for.
bool footprint_find_start(Footprint *footprint, Vec2 from, Cell *start);

// All that follow are false when memory runs out.

// The links that the walker can get onto and off.
bool search_list_hops(Search *search, Footprint *footprint);
// Adds a corner, and drops those before it that the walker can then do without.
bool search_add_corner(Search *search, Footprint *footprint, Vec2 corner);
bool search_add_link(Search *search, Footprint *footprint, const Link *link, Path *path);
bool search_add_end(Search *search, Footprint *footprint, Vec2 end);

// among_discs.c: leaves the corners, with the start, or none.
bool find_among_discs(Search *search, Footprint *footprint, const PathQuery *query, Path *path);
