// Several straight steps from one place, the hub, held against the discs round it.
#pragma once

#include "nav/path.h"
#include "nav/simd.h"

enum { MOST_SPOKES = 2 * MOST_SIMD_LANES };

// What lies past `count` may be read, and has no effect.
typedef struct {
    uint32_t count;
    float x[MOST_SPOKES], y[MOST_SPOKES];
} Spokes;

// A disc as it is seen from the hub, with a halo round it.
typedef struct {
    float x, y;
    float apart, past_halo; // its squared distance, less the square of its radius or its halo's
} SeenDisc;

static inline SeenDisc disc_seen(Vec2 offset, double radius, double halo)
{
    double squared = vec2_dot(offset, offset);
    return (SeenDisc){(float)offset.x, (float)offset.y, (float)(squared - radius * radius),
                      (float)(squared - (radius + halo) * (radius + halo))};
}

static inline void spokes_add(Spokes *spokes, float x, float y)
{
    spokes->x[spokes->count] = x;
    spokes->y[spokes->count++] = y;
}

// A bit for each spoke.
typedef struct {
    uint32_t cut;     // as by disc_cuts
    uint32_t in_halo; // it ends in a disc or its halo
} Meetings;

Meetings meetings_plain(const Spokes *spokes, const SeenDisc *discs, uint32_t count);
Meetings meetings_simd(const Spokes *spokes, const SeenDisc *discs, uint32_t count);
