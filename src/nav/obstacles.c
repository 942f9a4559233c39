// Each function is here twice: plain, which explains it and is its oracle, and then a lane for each
// obstacle or direction, operation for operation the same. Obstacles are combined only by taking
// the greatest, so their order does not matter.
#include "nav/obstacles.h"

#include <math.h>

// Shares of the sum of two radii. The hard limit has a margin for the rounding of velocities.
#define HARD_SHARE 0.5F
#define HARD_MARGIN 0.0005F
#define SQUEEZED_SHARE 0.53F
#define ONCOMING_SHARE 1.15F // one who is coming this way may swerve back

// A shorter share of a stride than this is not worth taking; standing is what ends jitter.
#define LEAST_STRIDE 0.15F
// Everybody prefers the same side, so that two who meet head on do not mirror each other.
#define OTHER_SIDE_WORTH 0.85F
// And the side that they are already passing on.
#define TURNING_BACK_WORTH 0.7F
#define PASSING 0.1F

// Cosines and sines of 0, 15, 30, 45, 60, 75 and 87 degrees, to the right and to the left.
static const float cosines[FAN_ROOM] = {
    1,    0.9659258F, 0.9659258F,  0.8660254F,  0.8660254F,   0.70710677F, 0.70710677F,
    0.5F, 0.5F,       0.25881904F, 0.25881904F, 0.052335955F, 0.052335955F};
static const float sines[FAN_ROOM] = {
    0,          0.25881904F, -0.25881904F, 0.5F,        -0.5F,      0.70710677F, -0.70710677F,
    0.8660254F, -0.8660254F, 0.9659258F,   -0.9659258F, 0.9986295F, -0.9986295F};

// The hard rule keeps to this side of the gap to the nearest ground that the other's stride has
// claimed, or of half of that gap if both are choosing.
static void find_limit(const Steerer *steerer, const Obstacles *all, uint32_t i, Survey *survey)
{
    float held = float_greater(0, all->held[i]);
    float claim_x = all->velocity_x[i] * held, claim_y = all->velocity_y[i] * held;
    float toward = -(all->x[i] * claim_x + all->y[i] * claim_y);
    float along =
        toward > 0 ? float_lesser(1, toward / (claim_x * claim_x + claim_y * claim_y)) : 0;
    float x = all->x[i] + claim_x * along, y = all->y[i] + claim_y * along;
    float distance = sqrtf(x * x + y * y), touch = steerer->radius + all->radius[i];
    float gap =
        float_greater(0, distance - (all->firm[i] > 0 ? 1 : HARD_SHARE) * touch - HARD_MARGIN);
    float scale = distance > 0 ? 1 / distance : 0; // from one place, any way out will do
    survey->normal_x[i] = x * scale;
    survey->normal_y[i] = y * scale;
    survey->tightness[i] = (all->held[i] < 0 ? 2.0F : 1) / gap;
}

// How near the walker is willing to come. Pressing on those who are ahead in the same queue would
// only pack it so tight that nobody could get through from the other side.
static void find_berth(const Steerer *steerer, const Obstacles *all, uint32_t i, Survey *survey)
{
    float x = all->x[i], y = all->y[i];
    float share = all->velocity_x[i] * x + all->velocity_y[i] * y < 0 ? ONCOMING_SHARE : 1;
    float agreement = steerer->way_x * all->way_x[i] + steerer->way_y * all->way_y[i];
    float ahead = steerer->way_x * x + steerer->way_y * y;
    bool queues_ahead = agreement > 0 && ahead + (all->way_x[i] * x + all->way_y[i] * y) > 0;
    float jammed = queues_ahead || all->firm[i] > 0 ? 1 : SQUEEZED_SHARE;
    float berth =
        (share + (jammed - share) * steerer->squeeze) * (steerer->radius + all->radius[i]);
    survey->apart[i] = float_greater(0, x * x + y * y - berth * berth);
    survey->nearness[i] = 1 / survey->apart[i];
    survey->opposed |= agreement < 0 && ahead > 0;
}

// The soft rule solves for when two moving discs touch. One who comes from behind has to look out
// for itself. Both rules work in inverses, to keep division out of the inner loops.
static float soft_rule(const Steerer *steerer, const Obstacles *all, const Survey *survey,
                       uint32_t i, float x, float y)
{
    float across = x * steerer->pace - all->velocity_x[i];
    float down = y * steerer->pace - all->velocity_y[i];
    float closing = across * all->x[i] + down * all->y[i];
    float square = closing * closing - (across * across + down * down) * survey->apart[i];
    bool meets = closing > 0 && square > 0 && x * all->x[i] + y * all->y[i] > 0;
    return meets ? (closing + sqrtf(square)) * survey->nearness[i] : 0;
}

static float hard_rule(const Survey *survey, uint32_t i, float x, float y)
{
    float along = x * survey->normal_x[i] + y * survey->normal_y[i];
    return along > 0 ? along * survey->tightness[i] : 0;
}

void survey_plain(const Steerer *steerer, const Obstacles *obstacles, Survey *survey)
{
    survey->opposed = survey->crossed = false;
    for (uint32_t i = 0; i < obstacles->count; i++) {
        find_limit(steerer, obstacles, i, survey);
        find_berth(steerer, obstacles, i, survey);
        float soft = soft_rule(steerer, obstacles, survey, i, steerer->wish_x, steerer->wish_y);
        survey->crossed |= steerer->pace / soft < steerer->look;
    }
}

bool is_safe_plain(const Obstacles *obstacles, const Survey *survey, const StrideEnds *ends)
{
    for (uint32_t i = 0; i < obstacles->count; i++) {
        if (hard_rule(survey, i, ends->first_x, ends->first_y) > 1 ||
            hard_rule(survey, i, ends->last_x, ends->last_y) > 1)
            return false;
    }
    return true;
}

static void try_fan(const Steerer *steerer, const Obstacles *obstacles, const Survey *survey,
                    Fan *fan)
{
    for (uint32_t way = 0; way < SWERVES; way++) {
        float x = fan->x[way], y = fan->y[way], soft = 0, hard = 0;
        for (uint32_t i = 0; i < obstacles->count; i++) {
            soft = float_greater(soft, soft_rule(steerer, obstacles, survey, i, x, y));
            hard = float_greater(hard, hard_rule(survey, i, x, y));
        }
        fan->soft[way] = steerer->pace / soft;
        fan->hard[way] = 1 / hard;
    }
}

// A direction is worth the share of it that is toward the goal, and much less if it is not open as
// far as the walker looks, so that it swerves early and keeps its speed.
void choices_plain(const Steerer *steerer, const Obstacles *obstacles, const Survey *survey,
                   const Outlook *outlook, Choices *choices)
{
    Fan *fan = &choices->fan;
    for (uint32_t i = 0; i < SWERVES; i++) {
        fan->x[i] = outlook->wish_x * cosines[i] - outlook->wish_y * sines[i];
        fan->y[i] = outlook->wish_x * sines[i] + outlook->wish_y * cosines[i];
    }
    try_fan(steerer, obstacles, survey, fan);
    for (uint32_t i = 0; i < SWERVES; i++) {
        bool left = sines[i] < 0;
        bool turns_back =
            left ? outlook->drift > PASSING : sines[i] > 0 && outlook->drift < -PASSING;
        float free = float_lesser(outlook->look, fan->soft[i]);
        float length = float_lesser(float_lesser(free, outlook->stride), fan->hard[i]);
        float open = (length < outlook->stride ? length : free) / outlook->look;
        float worth =
            cosines[i] * (left ? OTHER_SIDE_WORTH : 1) * (turns_back ? TURNING_BACK_WORTH : 1);
        choices->length[i] = length;
        choices->worth[i] =
            length < LEAST_STRIDE * outlook->stride ? 0 : worth * open * open * open;
    }
}

#ifdef SIMD_LANES

SIMD static inline void find_limits(const Steerer *steerer, const Obstacles *all, size_t i,
                                    Survey *survey)
{
    const Floats zero = {0}, one = floats_all(1);
    Floats x = floats_load(all->x + i), y = floats_load(all->y + i);
    Floats held = floats_greater(zero, floats_load(all->held + i));
    Floats claim_x = floats_load(all->velocity_x + i) * held;
    Floats claim_y = floats_load(all->velocity_y + i) * held;
    Floats toward = -(x * claim_x + y * claim_y);
    Floats along = floats_choose(
        toward > 0, floats_lesser(one, toward / (claim_x * claim_x + claim_y * claim_y)), zero);
    x += claim_x * along;
    y += claim_y * along;
    Floats distance = floats_root(x * x + y * y);
    Floats touch = steerer->radius + floats_load(all->radius + i);
    Floats share = floats_choose(floats_load(all->firm + i) > 0, one, floats_all(HARD_SHARE));
    Floats gap = floats_greater(zero, distance - share * touch - HARD_MARGIN);
    Floats scale = floats_choose(distance > 0, 1 / distance, zero);
    floats_store(survey->normal_x + i, x * scale);
    floats_store(survey->normal_y + i, y * scale);
    floats_store(survey->tightness + i,
                 floats_choose(floats_load(all->held + i) < 0, one + one, one) / gap);
}

// Returns a bit for each that is opposed.
SIMD static inline uint32_t find_berths(const Steerer *steerer, const Obstacles *all, size_t i,
                                        Survey *survey)
{
    const Floats zero = {0}, one = floats_all(1);
    Floats x = floats_load(all->x + i), y = floats_load(all->y + i);
    Floats way_x = floats_load(all->way_x + i), way_y = floats_load(all->way_y + i);
    Floats nearing = floats_load(all->velocity_x + i) * x + floats_load(all->velocity_y + i) * y;
    Floats share = floats_choose(nearing < 0, floats_all(ONCOMING_SHARE), one);
    Floats agreement = steerer->way_x * way_x + steerer->way_y * way_y;
    Floats ahead = steerer->way_x * x + steerer->way_y * y;
    Mask queues_ahead = (agreement > 0) & (ahead + (way_x * x + way_y * y) > 0);
    Floats jammed = floats_choose(queues_ahead | (floats_load(all->firm + i) > 0), one,
                                  floats_all(SQUEEZED_SHARE));
    Floats berth = (share + (jammed - share) * steerer->squeeze) *
                   (steerer->radius + floats_load(all->radius + i));
    Floats apart = floats_greater(zero, x * x + y * y - berth * berth);
    floats_store(survey->apart + i, apart);
    floats_store(survey->nearness + i, 1 / apart);
    return mask_bits((agreement < 0) & (ahead > 0));
}

// What the two rules read: of a lane's worth of obstacles, or of one in every lane.
typedef struct {
    Floats x, y, velocity_x, velocity_y, apart, nearness;
    Floats normal_x, normal_y, tightness;
} Terms;

#define TERMS(read, all, survey, i)                                                                \
    ((Terms){read((all)->x + (i)), read((all)->y + (i)), read((all)->velocity_x + (i)),            \
             read((all)->velocity_y + (i)), read((survey)->apart + (i)),                           \
             read((survey)->nearness + (i)), read((survey)->normal_x + (i)),                       \
             read((survey)->normal_y + (i)), read((survey)->tightness + (i))})

SIMD static inline Floats soft_rules(float pace, const Terms *of, Floats x, Floats y)
{
    Floats across = x * pace - of->velocity_x, down = y * pace - of->velocity_y;
    Floats closing = across * of->x + down * of->y;
    Floats square = closing * closing - (across * across + down * down) * of->apart;
    Mask meets = (closing > 0) & (square > 0) & (x * of->x + y * of->y > 0);
    return floats_where(meets, (closing + floats_root(square)) * of->nearness);
}

SIMD static inline Floats hard_rules(const Terms *of, Floats x, Floats y)
{
    Floats along = x * of->normal_x + y * of->normal_y;
    return floats_where(along > 0, along * of->tightness);
}

static inline bool any_counts(const Obstacles *obstacles, uint64_t bits)
{
    return bits & ((UINT64_C(1) << obstacles->count) - 1);
}

SIMD void survey_simd(const Steerer *steerer, const Obstacles *restrict obstacles,
                      Survey *restrict survey)
{
    uint64_t opposed = 0, crossed = 0;
    for (size_t i = 0; i < obstacles->count; i += SIMD_LANES) {
        find_limits(steerer, obstacles, i, survey);
        opposed |= (uint64_t)find_berths(steerer, obstacles, i, survey) << i;
        Floats soft = soft_rules(steerer->pace, &TERMS(floats_load, obstacles, survey, i),
                                 floats_all(steerer->wish_x), floats_all(steerer->wish_y));
        crossed |= (uint64_t)mask_bits(steerer->pace / soft < steerer->look) << i;
    }
    survey->opposed = any_counts(obstacles, opposed);
    survey->crossed = any_counts(obstacles, crossed);
}

SIMD bool is_safe_simd(const Obstacles *obstacles, const Survey *survey, const StrideEnds *ends)
{
    uint64_t broken = 0;
    for (size_t i = 0; i < obstacles->count; i += SIMD_LANES) {
        Terms terms = TERMS(floats_load, obstacles, survey, i);
        Floats first = hard_rules(&terms, floats_all(ends->first_x), floats_all(ends->first_y));
        Floats last = hard_rules(&terms, floats_all(ends->last_x), floats_all(ends->last_y));
        broken |= (uint64_t)mask_bits((first > 1) | (last > 1)) << i;
    }
    return !any_counts(obstacles, broken);
}

SIMD static inline Floats floats_spread(const float *one)
{
    return floats_all(*one);
}

SIMD static inline void try_fans(const Steerer *steerer, const Obstacles *obstacles,
                                 const Survey *survey, Fan *fan)
{
    enum { PARTS = (SWERVES + SIMD_LANES - 1) / SIMD_LANES };
    Floats soft[PARTS] = {0}, hard[PARTS] = {0};
    for (size_t i = 0; i < obstacles->count; i++) {
        Terms terms = TERMS(floats_spread, obstacles, survey, i);
#pragma GCC unroll 4
        for (size_t part = 0; part < PARTS; part++) {
            Floats x = floats_load(fan->x + part * SIMD_LANES);
            Floats y = floats_load(fan->y + part * SIMD_LANES);
            soft[part] = floats_greater(soft[part], soft_rules(steerer->pace, &terms, x, y));
            hard[part] = floats_greater(hard[part], hard_rules(&terms, x, y));
        }
    }
#pragma GCC unroll 4
    for (size_t part = 0; part < PARTS; part++) {
        floats_store(fan->soft + part * SIMD_LANES, steerer->pace / soft[part]);
        floats_store(fan->hard + part * SIMD_LANES, 1 / hard[part]);
    }
}

SIMD void choices_simd(const Steerer *steerer, const Obstacles *obstacles, const Survey *survey,
                       const Outlook *outlook, Choices *choices)
{
    const Floats zero = {0}, one = floats_all(1), drift = floats_all(outlook->drift);
    Fan *fan = &choices->fan;
    for (uint32_t i = 0; i < SWERVES; i += SIMD_LANES) {
        Floats cosine = floats_load(cosines + i), sine = floats_load(sines + i);
        floats_store(fan->x + i, outlook->wish_x * cosine - outlook->wish_y * sine);
        floats_store(fan->y + i, outlook->wish_x * sine + outlook->wish_y * cosine);
    }
    try_fans(steerer, obstacles, survey, fan);
    for (uint32_t i = 0; i < SWERVES; i += SIMD_LANES) {
        Mask left = floats_load(sines + i)<0, right = floats_load(sines + i)> 0;
        Mask turns_back = (left & (drift > PASSING)) | (right & (drift < -PASSING));
        Floats free = floats_lesser(floats_all(outlook->look), floats_load(fan->soft + i));
        Floats length = floats_lesser(floats_lesser(free, floats_all(outlook->stride)),
                                      floats_load(fan->hard + i));
        Floats open = floats_choose(length < outlook->stride, length, free) / outlook->look;
        Floats worth = floats_load(cosines + i) *
                       floats_choose(left, floats_all(OTHER_SIDE_WORTH), one) *
                       floats_choose(turns_back, floats_all(TURNING_BACK_WORTH), one);
        floats_store(choices->length + i, length);
        floats_store(choices->worth + i, floats_choose(length < LEAST_STRIDE * outlook->stride,
                                                       zero, worth * open * open * open));
    }
}

#endif
