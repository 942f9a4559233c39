// Several floats at a time: eight with AVX2, where the processor has it, and four with NEON.
//
// Every operation here is one whose bits IEEE 754 fixes, so code that does in each lane just what
// its plain twin does gives the same results. Where there is neither, or with TICKFRAY_SCALAR
// defined, SIMD_LANES is undefined and only the twins are built.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(TICKFRAY_SCALAR)
#elif defined(__x86_64__)
#include <immintrin.h>
#define SIMD_LANES 8
#define SIMD __attribute__((target("avx2")))
#elif defined(__aarch64__)
#include <arm_neon.h>
#define SIMD_LANES 4
#define SIMD
#endif

enum { MOST_SIMD_LANES = 8 };

// The plain twins of floats_lesser and floats_greater.
static inline float float_lesser(float a, float b)
{
    return b < a ? b : a;
}

static inline float float_greater(float a, float b)
{
    return b > a ? b : a;
}

#ifdef SIMD_LANES

typedef float Floats __attribute__((vector_size(SIMD_LANES * sizeof(float))));
typedef int32_t Mask __attribute__((vector_size(sizeof(Floats)))); // as a comparison gives

SIMD static inline Floats floats_load(const float *from)
{
    Floats floats;
    memcpy(&floats, from, sizeof floats);
    return floats;
}

SIMD static inline void floats_store(float *to, Floats floats)
{
    memcpy(to, &floats, sizeof floats);
}

SIMD static inline Floats floats_all(float value)
{
    return value - (Floats){0};
}

// And zero elsewhere.
SIMD static inline Floats floats_where(Mask mask, Floats floats)
{
    return (Floats)(mask & (Mask)floats);
}

SIMD static inline Floats floats_choose(Mask mask, Floats yes, Floats no)
{
    return (Floats)((mask & (Mask)yes) | (~mask & (Mask)no));
}

#ifdef __x86_64__

// The compiler's runtime asks the processor as the program starts.
static inline bool simd_is_here(void)
{
    return __builtin_cpu_supports("avx2");
}

SIMD static inline Floats floats_root(Floats floats)
{
    return _mm256_sqrt_ps(floats);
}

SIMD static inline Floats floats_lesser(Floats a, Floats b)
{
    return _mm256_min_ps(b, a);
}

SIMD static inline Floats floats_greater(Floats a, Floats b)
{
    return _mm256_max_ps(b, a);
}

// A bit for each lane.
SIMD static inline uint32_t mask_bits(Mask mask)
{
    return (uint32_t)_mm256_movemask_ps((Floats)mask);
}

#else

static inline bool simd_is_here(void)
{
    return true;
}

static inline Floats floats_root(Floats floats)
{
    return vsqrtq_f32(floats);
}

// NEON's own minimum treats unset values and signed zeros otherwise.
static inline Floats floats_lesser(Floats a, Floats b)
{
    return floats_choose(b < a, b, a);
}

static inline Floats floats_greater(Floats a, Floats b)
{
    return floats_choose(b > a, b, a);
}

static inline uint32_t mask_bits(Mask mask)
{
    return (uint32_t)vaddvq_s32(mask & (Mask){1, 2, 4, 8});
}

#endif

// NAME_simd if it can run, and otherwise NAME_plain.
#define SIMD_CHOICE(name) (simd_is_here() ? name##_simd : name##_plain)

#else

#define SIMD_CHOICE(name) name##_plain

#endif

#define SIMD_CALL(name, ...) SIMD_CHOICE(name)(__VA_ARGS__)
