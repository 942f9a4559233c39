// The nodes of one best-first search: found by their cell, and queued by their estimate. Its memory
// follows the size of the search, not of the grid. A zeroed one is ready for frontier_reset.
#pragma once

#include "nav/queue.h"

// A straight step and a diagonal one. Their ratio is a convergent of the square root of 2, so near
// that whole-number costs put any two paths in the order of their true lengths.
#define COST_STRAIGHT INT64_C(1311738121)
#define COST_DIAGONAL INT64_C(1855077841)

#define NO_NODE UINT32_MAX

typedef struct {
    int64_t cost;
    int16_t x, y;
    uint32_t parent;
    uint32_t slot;
    int8_t dx, dy; // the last step on the way here
    bool expanded;
} PathNode;

typedef struct {
    ARRAY(PathNode) nodes;
    Queue heap;
    ARRAY(uint32_t) slots; // a hash table of nodes; a slot is in use if its node points back at it
    bool failed;           // memory ran out
} Frontier;

void frontier_reset(Frontier *frontier);
void frontier_free(Frontier *frontier);
size_t frontier_bytes(const Frontier *frontier);

// Queues the cell's node, and returns it for the caller to say how it was reached. NULL if it was
// reached as cheaply before, or memory ran out. `estimate` is of the whole way.
PathNode *frontier_offer(Frontier *frontier, int16_t x, int16_t y, int64_t cost, int64_t estimate);
// Whether the cell's node has neither been taken, nor reached as cheaply.
bool frontier_is_open_to(const Frontier *frontier, int16_t x, int16_t y, int64_t cost);
// Takes the node of least estimate, and of those the one found last. NO_NODE if none is left.
uint32_t frontier_take(Frontier *frontier);
