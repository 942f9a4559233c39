// Several straight steps from one place, the hub, held against the discs round it.
#pragma once

#include <assert.h>

#include "nav/path.h"
#include "nav/simd.h"

enum { MOST_SPOKES = 16 };
_Static_assert(MOST_SPOKES % MOST_SIMD_LANES == 0, "they are read a whole vector at a time");

// What lies past `count` may be read, and has no effect.
typedef struct {
    uint32_t count;
    float x[MOST_SPOKES], y[MOST_SPOKES];
} Spokes;

// A disc as it is seen from the hub, with a ring round it.
typedef struct {
    float x, y;
    float apart, past_ring; // its squared distance, less the square of its radius or its ring's
} SeenDisc;

static inline SeenDisc disc_seen(Vec2 offset, double radius, double ring)
{
    double squared = vec2_dot(offset, offset);
    return (SeenDisc){(float)offset.x, (float)offset.y, (float)(squared - radius * radius),
                      (float)(squared - (radius + ring) * (radius + ring))};
}

static inline void spokes_add(Spokes *spokes, float x, float y)
{
    assert(spokes->count < MOST_SPOKES);
    spokes->x[spokes->count] = x;
    spokes->y[spokes->count++] = y;
}

// A bit for each spoke.
typedef struct {
    uint32_t cut;     // as by disc_cuts, but for rounding
    uint32_t in_ring; // it ends in a disc or its ring
} Meetings;

Meetings meetings_plain(const Spokes *spokes, const SeenDisc *discs, uint32_t count);
Meetings meetings_simd(const Spokes *spokes, const SeenDisc *discs, uint32_t count);
