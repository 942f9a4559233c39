// The slots are taken in blocks of 16, which are the leaves of a tree in which every node has 16
// children, laid out as a binary heap is. Each node has a bound: nothing beneath it is due sooner.
// A listing goes down only where the bound has come, and makes it tight again on the way back.
//
// A bound may be too low, which costs a look. So putting a slot off needs no word to the tree, and
// nor does anything that is done to a slot just listed, whose block stays due until the next
// listing. Bringing another forward zeroes the bounds above it, which threads can do in any order.
#include "world/state/schedule.h"

#include <string.h>

typedef struct {
    Schedule *schedule;
    const Tick *ticks;
    uint32_t count;
    Tick by;
    Slot *out;
} Listing;

// With room to spare, so that a growing world is seldom laid out again.
static bool lay_out(Schedule *schedule, uint32_t count)
{
    uint32_t first_block = 0, room = SCHEDULE_FAN;
    for (; room < count; room *= SCHEDULE_FAN)
        first_block = first_block * SCHEDULE_FAN + 1;
    while (room / 2 >= 2 * count && room > SCHEDULE_FAN * SCHEDULE_FAN)
        room /= 2;
    uint32_t nodes = first_block + room / SCHEDULE_FAN;
    if (!ARRAY_RESERVE(&schedule->bounds, nodes))
        return false;
    memset(schedule->bounds.items, 0xFF, nodes * sizeof(Tick));
    schedule->bounds.count = nodes;
    schedule->first_block = first_block;
    schedule->room = room;
    for (Slot slot = 0; slot < count; slot += SCHEDULE_FAN)
        schedule_hasten(schedule, slot);
    return true;
}

// This and the next two return the new bound.
static inline Tick list_block(Listing *listing, Slot first)
{
    const Tick *ticks = listing->ticks + first;
    Tick by = listing->by;
    Slot *out = listing->out;
    size_t found = 0;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < SCHEDULE_FAN; i++) { // with no branch to mispredict
        out[found] = first + i;
        found += ticks[i] <= by;
    }
    listing->out += found;
    Tick soonest = found > 0 ? 0 : TICK_NEVER;
    for (uint32_t i = 0; found == 0 && i < SCHEDULE_FAN; i++)
        soonest = sooner(soonest, ticks[i]);
    return soonest;
}

static Tick list_children(Listing *listing, uint32_t node);

static inline Tick list_beneath(Listing *listing, uint32_t node)
{
    if (node < listing->schedule->first_block)
        return list_children(listing, node);
    Slot first = (node - listing->schedule->first_block) * SCHEDULE_FAN;
    if (first + SCHEDULE_FAN <= listing->count)
        return list_block(listing, first);
    Tick soonest = TICK_NEVER;
    for (Slot slot = first; slot < listing->count; slot++) {
        Tick tick = listing->ticks[slot];
        if (tick <= listing->by)
            *listing->out++ = slot;
        soonest = sooner(soonest, tick > listing->by ? tick : 0);
    }
    return soonest;
}

static Tick list_children(Listing *listing, uint32_t node)
{
    const Schedule *schedule = listing->schedule;
    Tick *bounds = schedule->bounds.items, soonest = TICK_NEVER, by = listing->by;
    uint32_t first = node * SCHEDULE_FAN + 1;
    for (uint32_t child = first; child < first + SCHEDULE_FAN; child++) {
        if (bounds[child] <= by)
            bounds[child] = list_beneath(listing, child);
        soonest = sooner(soonest, bounds[child]);
    }
    return soonest;
}

bool schedule_list(Schedule *schedule, const Tick *ticks, uint32_t count, Tick by, SlotList *due)
{
    due->count = 0;
    if (count == 0)
        return true;
    if (!ARRAY_RESERVE(due, count) || (count > schedule->room && !lay_out(schedule, count)))
        return false;
    Listing listing = {schedule, ticks, count, by, due->items};
    schedule->bounds.items[0] = list_beneath(&listing, 0);
    due->count = (uint32_t)(listing.out - due->items);
    return true;
}
