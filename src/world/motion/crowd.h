// A solid walker among others: who is in its way, and what it does about them.
#pragma once

#include "nav/obstacles.h"
#include "world/motion/blockers.h"

typedef struct {
    Obstacles obstacles;
    uint32_t flags; // that any of their traces has
    const Trace *traces[MAX_OBSTACLES + 1];
    Vec2 offsets[MAX_OBSTACLES + 1];
} Crowd;

// How many ticks a walker holds a stride for. One of several ticks is never longer than the radius,
// which avoid_reach relies on.
static inline uint32_t crowd_stride_ticks(const World *world, double radius, double pace)
{
    const double longest_seconds = 0.15, most_ticks = 30;
    double longest = lesser(longest_seconds * world->model->tick_rate + 0.5, most_ticks);
    return (uint32_t)greater(lesser(radius / pace, longest), 1);
}

// Starts to bring what crowd_gather will read into the cache.
void crowd_fetch(const World *world, Slot slot);
// Those who matter to a stride of that length.
void crowd_gather(const Seeker *seeker, double stride, Crowd *crowd);

// Whether the walker is as near to its goal as those who have stopped there let it be.
bool crowd_fills_goal(const World *world, Slot slot, const Crowd *crowd);
// Whether anybody in the crowd is going somewhere, so that waiting may help.
bool crowd_is_moving(const Crowd *crowd);
