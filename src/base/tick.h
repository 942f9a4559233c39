// Time, counted in ticks.
#pragma once

#include <math.h>
#include <stdint.h>

typedef uint32_t Tick;

// The longest run, and the longest duration: a tick plus a duration never overflows.
#define MAX_TICKS 2000000000U
#define TICK_NEVER UINT32_MAX

static inline Tick sooner(Tick a, Tick b)
{
    return a < b ? a : b;
}

// The nearest whole number of ticks, and at least one if `seconds` is above zero. An unset or
// negative duration is 0.
static inline Tick ticks_of(double seconds, double tick_rate)
{
    if (!(seconds > 0))
        return 0;
    double ticks = seconds * tick_rate + 0.5;
    return ticks < 1 ? 1 : ticks < MAX_TICKS ? (Tick)ticks : MAX_TICKS;
}
