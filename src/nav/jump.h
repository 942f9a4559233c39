// Jump point search (Harabor and Grastien, 2011 and 2014), which reads the grid's bits a word at a
// time and needs nothing computed beforehand. It moves a square block of cells, named by its top
// left cell, and counts cells from the grid's origin.
#pragma once

#include "nav/frontier.h"
#include "nav/grid.h"

typedef struct {
    Cell start, goal; // the block must fit at both
    int32_t side;     // of the block
} JumpQuery;

// The goal's node in the frontier, or NO_NODE if there is no way or the frontier has failed. From
// its parent, a node is reached by diagonal steps and then straight ones. Adds to `*work`.
uint32_t jump_search(Frontier *frontier, const Grid *grid, JumpQuery query, uint32_t *work);
