// An open list that is only roughly in order, and so takes constant time (Dial, 1969). Estimates
// fall in buckets of one width, which are emptied in turn, each from its latest entry. Those too
// far ahead for the ring of buckets wait in a heap.
#pragma once

#include <string.h>

#include "nav/queue.h"

enum { RING_BUCKETS = 256 };

typedef struct {
    uint32_t node;
    uint32_t next; // from 1, or 0
} BucketEntry;

// A zeroed one is ready for buckets_reset.
typedef struct {
    ARRAY(BucketEntry) entries;
    uint32_t heads[RING_BUCKETS];
    uint32_t in_ring;
    int64_t current; // the bucket being emptied, which also takes any lower estimate
    int shift;       // from an estimate to its bucket
    Queue ahead;
    bool failed; // memory ran out
} Buckets;

// A bucket is at most `width` wide, and over half of that.
static inline void buckets_reset(Buckets *buckets, int64_t width)
{
    memset(buckets->heads, 0, sizeof buckets->heads);
    buckets->entries.count = buckets->ahead.count = buckets->in_ring = 0;
    buckets->current = 0;
    buckets->shift = 63 - __builtin_clzll((uint64_t)width | 1);
    buckets->failed = false;
}

static inline __attribute__((always_inline)) void buckets_push(Buckets *buckets, Queued queued)
{
    int64_t bucket = queued.estimate >> buckets->shift;
    if (bucket >= buckets->current + RING_BUCKETS) {
        buckets->failed |= !ARRAY_RESERVE(&buckets->ahead, buckets->ahead.count + 1);
        if (!buckets->failed)
            queue_push(&buckets->ahead, queued);
        return;
    }
    bucket = bucket < buckets->current ? buckets->current : bucket;
    uint32_t *head = &buckets->heads[(uint64_t)bucket % RING_BUCKETS];
    if (!ARRAY_PUSH(&buckets->entries, (BucketEntry){queued.node, *head})) {
        buckets->failed = true;
        return;
    }
    *head = buckets->entries.count;
    buckets->in_ring++;
}

// Takes a node from the first bucket that has any. False if none that is left can have an estimate
// under `limit`.
static inline bool buckets_take(Buckets *buckets, int64_t limit, uint32_t *node)
{
    Queue *ahead = &buckets->ahead;
    uint32_t *head;
    while (*(head = &buckets->heads[(uint64_t)buckets->current % RING_BUCKETS]) == 0) {
        if (buckets->failed || (buckets->in_ring == 0 && ahead->count == 0))
            return false;
        buckets->current = buckets->in_ring > 0 ? buckets->current + 1
                                                : ahead->items[0].estimate >> buckets->shift;
        if (buckets->current << buckets->shift >= limit)
            return false;
        while (ahead->count > 0 &&
               ahead->items[0].estimate >> buckets->shift < buckets->current + RING_BUCKETS) {
            Queued first = ahead->items[0];
            queue_pop(ahead);
            buckets_push(buckets, first);
        }
    }
    const BucketEntry *entry = &buckets->entries.items[*head - 1];
    *node = entry->node;
    *head = entry->next;
    buckets->in_ring--;
    return true;
}
