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
    double buckets_per_unit;
    uint32_t columns, rows; // powers of two: the buckets wrap round
} Neighbours;

// `spacing` is the side of a bucket, best near the usual reach of a query. False when memory runs
// out.
bool neighbours_build(Neighbours *index, const Neighbour *things, uint32_t count, double spacing);
void neighbours_free(Neighbours *index);

// Calls `visit` once for each thing within `reach` of `centre`, which may be INFINITY, in no order
// that a result may depend on.
typedef void NeighbourVisitor(const Neighbour *neighbour, void *data);
void neighbours_visit(const Neighbours *index, Vec2 centre, double reach, NeighbourVisitor *visit,
                      void *data);
