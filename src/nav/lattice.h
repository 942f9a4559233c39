// Least-cost search among discs, which do not line up with cells, on a grid or on open ground.
#pragma once

#include "nav/frontier.h"
#include "nav/goal.h"
#include "nav/neighbours.h"
#include "nav/spokes.h"
#include "nav/weighted.h"

typedef struct {
    const Goal *goal;
    Vec2 anchor;        // the centre of a block that the walker can get to from where it is
    const Going *going; // NULL where all ground costs `cheapest`
    double cheapest;
    const Hop *hops;
    uint32_t hop_count;
} LatticeQuery;

typedef struct {
    Vec2 place;
    const Link *link; // by which it came here, or NULL
} Waypoint;

// Scratch memory. A zeroed one is ready.
typedef struct {
    Frontier frontier;
    Neighbours index; // of the discs, and of where hops start
    ARRAY(Neighbour) things;
    ARRAY(SeenDisc) near; // the place that is being expanded, and measured in nodes
    ARRAY(uint32_t) hops; // that start there
    double widest;
    // What was found: the way from its end back to just after the start, or none.
    ARRAY(Waypoint) way;
    bool falls_short;
} Lattice;

void lattice_free(Lattice *lattice);
size_t lattice_bytes(const Lattice *lattice);

// Adds to `*work`. False when memory runs out.
bool lattice_search(Lattice *lattice, const LatticeQuery *query, uint32_t *work);
// Whether a line keeps out of the discs of the latest search, or only leaves those that it is in.
bool lattice_clears(const Lattice *lattice, const Disc *discs, Vec2 from, Vec2 to);
