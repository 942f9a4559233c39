// Finds the slots that are due, in a column of ticks, at a cost that follows how many they are.
#pragma once

#include "base/array.h"
#include "base/tick.h"
#include "world/journal/journal.h"

enum { SCHEDULE_FAN = 16 };

// It is worked out from its column, and so is no part of a world's state. A zeroed one is ready.
typedef struct {
    ARRAY(Tick) bounds;
    uint32_t first_block; // among `bounds`
    uint32_t room;        // in slots
} Schedule;

typedef ARRAY(Slot) SlotList;

// To be called when a slot's tick has been brought forward or first set, unless the latest listing
// had that slot. Threads may call it at the same time.
static inline void schedule_hasten(Schedule *schedule, Slot slot)
{
    if (slot >= schedule->room)
        return;
    Tick *bounds = schedule->bounds.items;
    for (uint32_t node = schedule->first_block + slot / SCHEDULE_FAN;
         __atomic_load_n(&bounds[node], __ATOMIC_RELAXED) != 0; node = (node - 1) / SCHEDULE_FAN) {
        __atomic_store_n(&bounds[node], 0, __ATOMIC_RELAXED);
        if (node == 0)
            break;
    }
}

// Whether it is plain at a glance that a listing would be empty.
static inline bool schedule_is_idle(const Schedule *schedule, uint32_t count, Tick by)
{
    return count <= schedule->room && (count == 0 || schedule->bounds.items[0] > by);
}

// Lists in order those of `count` slots whose tick is no later than `by`, which is not TICK_NEVER.
// False when memory runs out.
bool schedule_list(Schedule *schedule, const Tick *ticks, uint32_t count, Tick by, SlotList *due);
