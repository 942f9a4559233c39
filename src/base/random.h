// Random streams: SplitMix64 (Steele, Lea and Flood, 2014). A stream is one word, so copying it
// forks it. Make one draw to a statement, since compilers order arguments differently.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random)
{
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

// The stream that belongs to `name` under `seed`.
static inline Random random_stream(uint64_t seed, uint64_t name)
{
    Random random = {seed};
    random.state = random_bits(&random) ^ name;
    return (Random){random_bits(&random)};
}

// Uniform in [0, 1).
static inline double random_unit(Random *random)
{
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

static inline double random_between(Random *random, double low, double high)
{
    return low + (high - low) * random_unit(random);
}

// Uniform in [0, count).
static inline uint32_t random_below(Random *random, uint32_t count)
{
    return (uint32_t)((random_bits(random) >> 32) * count >> 32);
}
