// Timed effects on stats. While any holds, a stat's cell is (its own value + the adds) x the
// multipliers, and its own value is kept in the modifiers.
#pragma once

#include "world/state/lanes.h"

static inline Modifier *modifiers_of(const World *world, const Target *target)
{
    return heap_at(&world->heap, target->modifiers);
}

FETCHING void fetch_modifiers(const World *world, const Target *target)
{
    enum { MOST_FETCHED = 8 };
    for (uint32_t i = 0; i < target->modifier_count && i < MOST_FETCHED; i++)
        __builtin_prefetch(modifiers_of(world, target) + i);
}

// What a cell holds apart from its modifiers.
double own_value(const World *world, Slot slot, uint32_t cell);
// Makes `own` the cell's own value, and returns what the cell is then to hold.
double modified_value(const World *world, Slot slot, uint32_t cell, double own);
