#include "world/state/modifiers.h"

double own_value(const World *world, Slot slot, uint32_t cell)
{
    const Target *target = target_in(world, slot);
    for (uint32_t i = 0; i < target->modifier_count; i++) {
        if (modifiers_of(world, target)[i].cell == cell)
            return modifiers_of(world, target)[i].own;
    }
    return cells_in(world, slot)[cell];
}

// It is worked out afresh each time, so a stat comes back exactly to its own value.
double modified_value(const World *world, Slot slot, uint32_t cell, double own)
{
    const Target *target = target_in(world, slot);
    double sum = own, factor = 1;
    for (uint32_t i = 0; i < target->modifier_count; i++) {
        Modifier *modifier = &modifiers_of(world, target)[i];
        if (modifier->cell != cell)
            continue;
        modifier->own = own;
        if (modifier->ended)
            continue;
        if (modifier->multiplies)
            factor *= modifier->amount;
        else
            sum = (isnan(sum) ? 0 : sum) + modifier->amount;
    }
    return sum * factor;
}
