// Which of a run of points lie in a circle.
#pragma once

#include "base/vector.h"
#include "nav/simd.h"

enum { SIFT_WIDTH = MOST_SIMD_LANES, SIFT_MOST = 64 };

typedef struct {
    float x, y, radius_squared;
} Sieve;

// With a margin for the rounding of positions to floats.
static inline Sieve sieve_for(Vec2 centre, double reach)
{
    reach += (reach + fabs(centre.x) + fabs(centre.y)) * 0x1p-20;
    return (Sieve){(float)centre.x, (float)centre.y, (float)(reach * reach)};
}

// A bit for each of 1 to SIFT_MOST points, set if it is inside. An unset point is not. Up to
// SIFT_WIDTH more are read, and ignored.
uint64_t sift_plain(const Sieve *sieve, const float *x, const float *y, uint32_t count);
uint64_t sift_simd(const Sieve *sieve, const float *x, const float *y, uint32_t count);
