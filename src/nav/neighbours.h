// Finds the things near a point, on ground of any size. The index is rebuilt, never updated. A
// zeroed one is empty, and any number of threads may query it at once.
#pragma once

#include "base/array.h"
#include "base/vector.h"

typedef struct {
    Vec2 position;
    uint32_t id;
    uint32_t tag; // the caller's, to pass over things without looking them up
} Neighbour;

typedef struct {
    ARRAY(Neighbour) sorted; // by bucket
    ARRAY(uint32_t) starts;  // of each bucket in `sorted`
    ARRAY(uint32_t) entries; // where in `sorted` each thing is
    double buckets_per_unit;
    uint32_t columns, rows; // powers of two: the buckets wrap round
} Neighbours;

// `spacing` is the side of a bucket, best near the usual reach of a query. False when memory runs
// out.
bool neighbours_build(Neighbours *index, const Neighbour *things, uint32_t count, double spacing);
void neighbours_free(Neighbours *index);
size_t neighbours_bytes(const Neighbours *index);

#define NEIGHBOURS_FAR 0x1p40 // buckets from 0

// The row or column of a coordinate that is no further out than that, before it wraps round.
static inline uint64_t neighbours_line(const Neighbours *index, double coordinate)
{
    return (uint64_t)(int64_t)(coordinate * index->buckets_per_unit + NEIGHBOURS_FAR);
}

// Whether a circle is no further out than that. One that is unset is not.
static inline bool neighbours_cover(const Neighbours *index, Vec2 centre, double reach)
{
    return (fabs(centre.x) + fabs(centre.y) + reach) * index->buckets_per_unit < NEIGHBOURS_FAR;
}

// What follows is always inlined, which lets the compiler inline the visitor as well.
#define VISITING static inline __attribute__((always_inline))

// Starts to bring into the cache where the buckets round a point begin.
VISITING void neighbours_fetch(const Neighbours *index, Vec2 centre)
{
    if (index->sorted.count == 0 || !neighbours_cover(index, centre, 0))
        return;
    uint64_t column = neighbours_line(index, centre.x) & (index->columns - 1);
    uint64_t middle = neighbours_line(index, centre.y);
#pragma GCC unroll 3
    for (uint64_t row = 0; row < 3; row++)
        __builtin_prefetch(index->starts.items +
                           ((middle - 1 + row) & (index->rows - 1)) * index->columns + column);
}

typedef void StretchVisitor(uint32_t first, uint32_t end, void *data);

// Calls `visit` for stretches of `sorted` that hold, once each, all that is within `reach` of
// `centre`, and others besides.
VISITING void neighbours_visit_stretches(const Neighbours *index, Vec2 centre, double reach,
                                         StretchVisitor *visit, void *data)
{
    if (index->sorted.count == 0 || !(reach >= 0))
        return;
    enum { FEW = 16 }; // are quicker to go through than to look up
    if (index->sorted.count <= FEW || !neighbours_cover(index, centre, 3 * reach)) {
        visit(0, index->sorted.count, data);
        return;
    }
    uint64_t left = neighbours_line(index, centre.x - reach);
    uint64_t top = neighbours_line(index, centre.y - reach);
    uint64_t width = neighbours_line(index, centre.x + reach) - left + 1;
    uint64_t height = neighbours_line(index, centre.y + reach) - top + 1;
    width = width < index->columns ? width : index->columns;
    height = height < index->rows ? height : index->rows;
    // The buckets of one row lie together, in two stretches if they wrap round.
    for (uint64_t first = left & (index->columns - 1); width > 0; first = 0) {
        uint64_t count = width < index->columns - first ? width : index->columns - first;
        width -= count;
        for (uint64_t row = top; row < top + height; row++) {
            const uint32_t *starts =
                index->starts.items + (row & (index->rows - 1)) * index->columns;
            visit(starts[first], starts[first + count], data);
        }
    }
}

typedef void NeighbourVisitor(const Neighbour *neighbour, void *data);

typedef struct {
    const Neighbour *sorted;
    Vec2 centre;
    double reach;
    NeighbourVisitor *visit;
    void *data;
} NeighbourVisit;

static inline void neighbours_visit_stretch(uint32_t first, uint32_t end, void *data)
{
    const NeighbourVisit *visit = data;
    for (const Neighbour *at = visit->sorted + first; at < visit->sorted + end; at++) {
        Vec2 offset = vec2_sub(at->position, visit->centre);
        if (vec2_dot(offset, offset) <= visit->reach * visit->reach)
            visit->visit(at, visit->data);
    }
}

// Calls `visit` once for each thing within `reach` of `centre`, which may be INFINITY, in no order
// that a result may depend on. So that rounding loses nothing, a thing a hair beyond may come too.
VISITING void neighbours_visit(const Neighbours *index, Vec2 centre, double reach,
                               NeighbourVisitor *visit, void *data)
{
    reach *= 1 + 0x1p-40;
    neighbours_visit_stretches(index, centre, reach, neighbours_visit_stretch,
                               &(NeighbourVisit){index->sorted.items, centre, reach, visit, data});
}
