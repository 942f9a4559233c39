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
// Takes the node of least estimate, and of those the one found last. NO_NODE if none is left.
uint32_t frontier_take(Frontier *frontier);

// The slot that holds the node of that cell, or else the free one where it belongs. Neighbours in a
// row have slots side by side, and so are mostly in one cache line. Whether a slot is in use is as
// good as random, so nothing branches on that. There must be room for a node.
static inline uint32_t frontier_find(const Frontier *frontier, int16_t x, int16_t y, uint32_t *node)
{
    enum { PROBE_STEP = 0x9E3779 }; // odd, so that it comes to every slot
    uint32_t mask = frontier->slots.count - 1;
    uint32_t row = (uint32_t)((uint64_t)((uint32_t)y * 0x9E3779B9U) * frontier->slots.count >> 32);
    for (uint32_t slot = (row + (uint32_t)x) & mask;; slot = (slot + PROBE_STEP) & mask) {
        uint32_t index = frontier->slots.items[slot], exists = index < frontier->nodes.count;
        const PathNode *held = &frontier->nodes.items[index & -exists];
        uint32_t in_use = exists & (held->slot == slot);
        *node = index | (in_use - 1);
        if (!(in_use & ((held->x != x) | (held->y != y))))
            return slot;
    }
}

// The cost that a way to the cell has to beat: 0 once its node has been taken.
static inline int64_t frontier_cost_to_beat(const Frontier *frontier, int16_t x, int16_t y)
{
    if (frontier->nodes.count == 0)
        return INT64_MAX;
    uint32_t index;
    frontier_find(frontier, x, y, &index);
    int64_t unseen = -(int64_t)(index == NO_NODE);
    const PathNode *node = &frontier->nodes.items[index & ~(uint32_t)unseen];
    return (node->cost & ((int64_t)node->expanded - 1)) | (INT64_MAX & unseen);
}
