#include "nav/spokes.h"

Meetings meetings_plain(const Spokes *spokes, const SeenDisc *discs, uint32_t count)
{
    Meetings meetings = {0};
    for (uint32_t i = 0; i < spokes->count; i++) {
        float x = spokes->x[i], y = spokes->y[i], squared = x * x + y * y;
        for (const SeenDisc *disc = discs; disc < discs + count; disc++) {
            float ahead = x * disc->x + y * disc->y;
            float passed = float_lesser(ahead, squared); // up to where it is nearest
            if (ahead > 0 && squared * disc->apart < passed * (2 * ahead - passed))
                meetings.cut |= 1U << i;
            if (squared + disc->past_ring < 2 * ahead)
                meetings.in_ring |= 1U << i;
        }
    }
    return meetings;
}

#ifdef SIMD_LANES
SIMD Meetings meetings_simd(const Spokes *spokes, const SeenDisc *discs, uint32_t count)
{
    Meetings meetings = {0};
    for (uint32_t i = 0; i < spokes->count; i += SIMD_LANES) {
        Floats x = floats_load(spokes->x + i), y = floats_load(spokes->y + i);
        Floats squared = x * x + y * y;
        Mask cut = {0}, in_ring = {0};
        for (const SeenDisc *disc = discs; disc < discs + count; disc++) {
            Floats ahead = x * disc->x + y * disc->y;
            Floats passed = floats_lesser(ahead, squared);
            cut |= (ahead > 0) & (squared * disc->apart < passed * (2 * ahead - passed));
            in_ring |= squared + disc->past_ring < 2 * ahead;
        }
        meetings.cut |= mask_bits(cut) << i;
        meetings.in_ring |= mask_bits(in_ring) << i;
    }
    uint32_t all = (1U << spokes->count) - 1;
    return (Meetings){meetings.cut & all, meetings.in_ring & all};
}
#endif
