// A binary heap of estimates over a hash table of nodes. A node that is reached more cheaply is
// queued again rather than moved, and its old entry is skipped when it comes up. The table is never
// cleared: a slot counts only if its node points back at it, so a reset costs nothing.
#include "nav/frontier.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOTS = 1024, SLOTS_PER_NODE = 4 };

// The slot that holds the node of that cell, or else the free one where it belongs.
static inline uint32_t find_slot(const Frontier *frontier, int16_t x, int16_t y, uint32_t *node)
{
    uint64_t mixed = ((uint64_t)(uint16_t)y << 16 | (uint16_t)x) * 0x9E3779B97F4A7C15U;
    uint32_t mask = frontier->slots.count - 1;
    for (uint32_t slot = (uint32_t)(mixed >> 32) & mask;; slot = (slot + 1) & mask) {
        *node = frontier->slots.items[slot];
        if (*node >= frontier->nodes.count || frontier->nodes.items[*node].slot != slot) {
            *node = NO_NODE;
            return slot;
        }
        if (frontier->nodes.items[*node].x == x && frontier->nodes.items[*node].y == y)
            return slot;
    }
}

static bool resize_slots(Frontier *frontier, uint32_t count)
{
    uint32_t written = frontier->slots.capacity;
    if (!ARRAY_RESERVE(&frontier->slots, count))
        return false;
    memset(frontier->slots.items + written, 0xFF,
           (frontier->slots.capacity - written) * sizeof *frontier->slots.items);
    frontier->slots.count = count;
    uint32_t total = frontier->nodes.count, found;
    for (frontier->nodes.count = 0; frontier->nodes.count < total; frontier->nodes.count++) {
        PathNode *node = &frontier->nodes.items[frontier->nodes.count];
        node->slot = find_slot(frontier, node->x, node->y, &found);
        frontier->slots.items[node->slot] = frontier->nodes.count;
    }
    return true;
}

void frontier_reset(Frontier *frontier)
{
    frontier->nodes.count = frontier->heap.count = frontier->slots.count = 0;
    frontier->failed = false;
}

void frontier_free(Frontier *frontier)
{
    free(frontier->nodes.items);
    free(frontier->heap.items);
    free(frontier->slots.items);
}

size_t frontier_bytes(const Frontier *frontier)
{
    return ARRAY_BYTES(&frontier->nodes) + ARRAY_BYTES(&frontier->heap) +
           ARRAY_BYTES(&frontier->slots);
}

static bool make_room(Frontier *frontier)
{
    uint32_t slots = frontier->slots.count;
    frontier->failed |= !ARRAY_RESERVE(&frontier->nodes, frontier->nodes.count + 1) ||
                        !ARRAY_RESERVE(&frontier->heap, frontier->heap.count + 1) ||
                        (frontier->nodes.count >= slots / SLOTS_PER_NODE &&
                         !resize_slots(frontier, slots ? slots * 4 : FIRST_SLOTS));
    return !frontier->failed;
}

PathNode *frontier_offer(Frontier *frontier, int16_t x, int16_t y, int64_t cost, int64_t estimate)
{
    if (!make_room(frontier))
        return NULL;
    uint32_t index, slot = find_slot(frontier, x, y, &index);
    if (index == NO_NODE)
        index = frontier->slots.items[slot] = frontier->nodes.count++;
    else if (frontier->nodes.items[index].cost <= cost)
        return NULL;
    queue_push(&frontier->heap, (Queued){estimate, index});
    frontier->nodes.items[index] = (PathNode){.cost = cost, .x = x, .y = y, .slot = slot};
    return &frontier->nodes.items[index];
}

bool frontier_is_open_to(const Frontier *frontier, int16_t x, int16_t y, int64_t cost)
{
    uint32_t index = NO_NODE;
    if (frontier->slots.count > 0)
        find_slot(frontier, x, y, &index);
    return index == NO_NODE ||
           (!frontier->nodes.items[index].expanded && cost < frontier->nodes.items[index].cost);
}

uint32_t frontier_take(Frontier *frontier)
{
    // A node that was reached again more cheaply is still queued under its old estimate too.
    while (frontier->heap.count > 0 && !frontier->failed) {
        uint32_t index = queue_pop(&frontier->heap);
        if (!frontier->nodes.items[index].expanded) {
            frontier->nodes.items[index].expanded = true;
            return index;
        }
    }
    return NO_NODE;
}
