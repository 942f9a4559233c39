// The open list of a best-first search: a binary heap. Of equal estimates, the higher node is
// first.
#pragma once

#include "base/array.h"

typedef struct {
    int64_t estimate;
    uint32_t node;
} Queued;

typedef ARRAY(Queued) Queue;

static inline bool comes_first(Queued a, Queued b)
{
    return a.estimate - (a.node > b.node) < b.estimate;
}

static inline void sift_up(Queued *heap, uint32_t at, Queued queued)
{
    for (; at > 0 && comes_first(queued, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = queued;
}

// The hole sinks all the way and the last entry rises into it, which takes fewer hard branches.
static inline uint32_t queue_pop(Queue *queue)
{
    Queued *heap = queue->items;
    uint32_t top = heap[0].node, count = --queue->count, at = 0;
    for (uint32_t child = 1; child < count; child = 2 * at + 1) {
        child += comes_first(heap[child + (child + 1 < count)], heap[child]);
        heap[at] = heap[child];
        at = child;
    }
    sift_up(heap, at, heap[count]);
    return top;
}

// There must be room for it.
static inline void queue_push(Queue *queue, Queued queued)
{
    sift_up(queue->items, queue->count++, queued);
}
