// A quick look for a way round discs that are close at hand, on ground that all costs the same.
#pragma once

#include "nav/goal.h"
#include "nav/wave.h"

enum { FLOOD_STEPS = 128 }; // a longer way is left undecided

typedef enum {
    FLOOD_FOUND,
    FLOOD_SEALED,   // the walker is shut in
    FLOOD_UNDECIDED // any way that there is leads out of the window
} FloodVerdict;

// Scratch memory, and what was found.
typedef struct {
    Nodes open, ends;
    Nodes reached[FLOOD_STEPS + 1]; // after each step
    Vec2 way[FLOOD_STEPS + 2];      // from its end back to just after the start
    uint32_t count;
    uint32_t onward; // how many of the query's onward corners that way stands in for
} Flood;

// How far from a walker of this radius a flood can get.
double flood_range(double radius);

// Looks for a way to the goal or, if that is far off, back onto the query's onward corners beyond
// the discs. `anchor` is as a LatticeQuery's. Adds to `*work`.
FloodVerdict flood_search(Flood *flood, const Goal *goal, Vec2 anchor, uint32_t *work);
// Whether the goal is surely in a pen that the walker is not in.
bool flood_finds_goal_sealed(Flood *flood, const Goal *goal, Vec2 anchor, uint32_t *work);
