// A spatial hash: square buckets that wrap round in both directions, so that its size follows the
// number of things and not the ground that they cover. A counting sort lays the things out bucket
// by bucket, and a query reads one stretch of memory for each row of buckets.
#include "nav/neighbours.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BUCKETS_PER_THING = 4 };

// Just enough rows and columns that no two places share a bucket, unless that would be too many.
static void choose_shape(Neighbours *index, const Neighbour *things, uint32_t count)
{
    Vec2 low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (uint32_t i = 0; i < count; i++) {
        Vec2 position = things[i].position;
        low = (Vec2){lesser(low.x, position.x), lesser(low.y, position.y)};
        high = (Vec2){greater(high.x, position.x), greater(high.y, position.y)};
    }
    // How many times over the buckets are used, along each axis.
    Vec2 laps = vec2_scale(vec2_sub(high, low), index->buckets_per_unit);
    index->columns = index->rows = 1;
    for (uint64_t buckets = 2; buckets <= (uint64_t)count * MOST_BUCKETS_PER_THING; buckets *= 2) {
        if (!(laps.x > 1 || laps.y > 1))
            break;
        // One far outlier must not take all the buckets for its own axis.
        if (laps.x > 1 && (index->columns <= index->rows || !(laps.y > 1))) {
            index->columns *= 2;
            laps.x /= 2;
        } else {
            index->rows *= 2;
            laps.y /= 2;
        }
    }
}

static inline uint32_t bucket_of(const Neighbours *index, Vec2 position)
{
    if (!neighbours_cover(index, position, 0))
        return 0;
    uint32_t column = (uint32_t)neighbours_line(index, position.x) & (index->columns - 1);
    uint32_t row = (uint32_t)neighbours_line(index, position.y) & (index->rows - 1);
    return row * index->columns + column;
}

bool neighbours_build(Neighbours *index, const Neighbour *things, uint32_t count, double spacing)
{
    index->sorted.count = 0;
    if (count == 0)
        return true;
    index->buckets_per_unit = 1 / lesser(greater(1e-9, spacing), 1e12);
    choose_shape(index, things, count);
    uint32_t buckets = index->columns * index->rows;
    assert(buckets > 0 && (buckets & (buckets - 1)) == 0);
    if (!ARRAY_RESERVE(&index->sorted, count) || !ARRAY_RESERVE(&index->starts, buckets + 1) ||
        !ARRAY_RESERVE(&index->entries, count))
        return false;

    // A counting sort: each entry of `starts` is first the end of its bucket, and then falls.
    uint32_t *starts = index->starts.items, *homes = index->entries.items;
    memset(starts, 0, (buckets + 1) * sizeof *starts);
    for (uint32_t i = 0; i < count; i++)
        homes[i] = bucket_of(index, things[i].position);
    for (uint32_t i = 0; i < count; i++)
        starts[homes[i]]++;
    for (uint32_t i = 0, total = 0; i <= buckets; i++)
        starts[i] = total += starts[i];
    for (uint32_t i = count; i-- > 0;) {
        homes[i] = --starts[homes[i]];
        index->sorted.items[homes[i]] = things[i];
    }
    index->sorted.count = count;
    index->starts.count = buckets + 1;
    return true;
}

void neighbours_free(Neighbours *index)
{
    free(index->sorted.items);
    free(index->starts.items);
    free(index->entries.items);
    *index = (Neighbours){0};
}

size_t neighbours_bytes(const Neighbours *index)
{
    return ARRAY_BYTES(&index->sorted) + ARRAY_BYTES(&index->starts) + ARRAY_BYTES(&index->entries);
}
