// Steering round other walkers, one stride at a time.
//
// A stride is a velocity that is held for a few ticks. Of a fan of directions, a walker takes the
// one that gets furthest toward its goal before it touches anybody, and leans to its right in a
// crowd, so that streams form. That is the soft rule. The hard rule makes a stride safe to hold: it
// stays on its own side of the gap to the ground that each neighbour's stride has claimed, so
// centres never come nearer than half the sum of their radii, wherever either of them stops. One
// number breaks deadlocks: `impatience` counts strides that got nowhere, and as it grows the walker
// smoothly concedes its distance from others, then that from walls, and at last its direction.
#pragma once

#include "base/random.h"
#include "nav/grid.h"
#include "nav/obstacles.h"

// Lengths are in the world's units, and velocities are per tick.
typedef struct {
    const Grid *grid;   // NULL: no walls
    const Going *going; // by kind; NULL if all floor is alike
    double cell_size;
    Vec2 position, velocity;
    double radius;
    double pace;    // its full speed
    uint32_t ticks; // in a stride
    Vec2 wish;      // the direction in which it wants to go
    Vec2 way;       // in which its path leads
    double look;    // how far that way
    uint32_t impatience;
    bool by_a_building;
    const Obstacles *obstacles;
    // Filled in by avoid_survey.
    Steerer steerer;
    Survey survey;
} Steering;

// How far ahead a walker looks.
static inline double avoid_look(double radius, double stride)
{
    return greater(3 * radius, 2 * stride);
}

// Within what distance of it an obstacle matters: this, and REACH_PER_RADIUS of the other's radii.
#define REACH_PER_RADIUS 1.5
static inline double avoid_reach(double radius, double stride)
{
    return avoid_look(radius, stride) + radius;
}

// How far it keeps from walls.
double avoid_clearance(double radius, uint32_t impatience);

// Comes before the functions below. Returns whether the soft rule lets it keep to its wish.
bool avoid_survey(Steering *steering);
// Whether the hard rule allows a stride that passes these two offsets.
bool avoid_allows(const Steering *steering, Vec2 first, Vec2 last);
// The best stride otherwise, which keeps off walls too. Zero if it is best to stand. An impatient
// walker may give way at random, for as long as it is given the same `whim`.
Vec2 avoid_velocity(const Steering *steering, Random whim);
