// A binary heap of estimates over a hash table of nodes. A node that is reached more cheaply is
// queued again rather than moved, and its old entry is skipped when it comes up. The table is never
// cleared: a slot counts only if its node points back at it, so a reset costs nothing.
#include "nav/frontier.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOTS = 1024, SLOTS_PER_NODE = 4 };

static bool resize_slots(Frontier *frontier, uint32_t count)
{
    uint32_t written = frontier->slots.capacity;
    if (!ARRAY_RESERVE(&frontier->slots, count))
        return false;
    memset(frontier->slots.items + written, 0xFF,
           (frontier->slots.capacity - written) * sizeof *frontier->slots.items);
    frontier->slots.count = count;
    if (frontier->nodes.count == 0)
        frontier->nodes.items[0] = (PathNode){0}; // frontier_find reads it
    uint32_t total = frontier->nodes.count, found;
    for (frontier->nodes.count = 0; frontier->nodes.count < total; frontier->nodes.count++) {
        PathNode *node = &frontier->nodes.items[frontier->nodes.count];
        node->slot = frontier_find(frontier, node->x, node->y, &found);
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
    uint32_t index, slot = frontier_find(frontier, x, y, &index);
    if (index == NO_NODE)
        index = frontier->slots.items[slot] = frontier->nodes.count++;
    else if (frontier->nodes.items[index].cost <= cost)
        return NULL;
    queue_push(&frontier->heap, (Queued){estimate, index});
    frontier->nodes.items[index] = (PathNode){.cost = cost, .x = x, .y = y, .slot = slot};
    return &frontier->nodes.items[index];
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
