#include "nav/sift.h"

uint64_t sift_plain(const Sieve *sieve, const float *x, const float *y, uint32_t count)
{
    uint64_t inside = 0;
    for (uint32_t i = 0; i < count; i++) {
        float across = x[i] - sieve->x, down = y[i] - sieve->y;
        inside |= (uint64_t)(across * across + down * down <= sieve->radius_squared) << i;
    }
    return inside;
}

#ifdef SIMD_LANES
SIMD uint64_t sift_simd(const Sieve *sieve, const float *x, const float *y, uint32_t count)
{
    uint64_t inside = 0;
    for (uint32_t i = 0; i < count; i += SIMD_LANES) {
        Floats across = floats_load(x + i) - sieve->x, down = floats_load(y + i) - sieve->y;
        inside |= (uint64_t)mask_bits(across * across + down * down <= sieve->radius_squared) << i;
    }
    return inside & UINT64_MAX >> (SIFT_MOST - count);
}
#endif
