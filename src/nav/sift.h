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
typedef uint64_t Sifter(const Sieve *sieve, const float *x, const float *y, uint32_t count);

static inline uint64_t sift_plain(const Sieve *sieve, const float *x, const float *y,
                                  uint32_t count)
{
    uint64_t inside = 0;
    for (uint32_t i = 0; i < count; i++) {
        float across = x[i] - sieve->x, down = y[i] - sieve->y;
        inside |= (uint64_t)(across * across + down * down <= sieve->radius_squared) << i;
    }
    return inside;
}

#ifdef SIMD_LANES
SIMD static inline uint64_t sift_simd(const Sieve *sieve, const float *x, const float *y,
                                      uint32_t count)
{
    uint64_t inside = 0;
    for (size_t i = 0; i < count; i += SIMD_LANES) {
        Floats across = floats_load(x + i) - sieve->x, down = floats_load(y + i) - sieve->y;
        inside |= (uint64_t)mask_bits(across * across + down * down <= sieve->radius_squared) << i;
    }
    return inside & UINT64_MAX >> (SIFT_MOST - count);
}
#endif
