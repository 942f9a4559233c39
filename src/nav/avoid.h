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

enum {
    MAX_OBSTACLES = 32, // about as many as can stand within reach of a stride
    MAX_HAZARDS = 8,    // the soft rule heeds only the nearest
};

// Lengths are in the world's units, and velocities are per tick.
typedef struct {
    Vec2 offset; // from the walker that steers
    Vec2 velocity;
    Vec2 claim; // what is left of its stride
    Vec2 way;   // the direction in which its path leads; zero if it is going nowhere
    double radius;
    bool deciding; // it chooses a stride in this tick too
    bool firm;     // there is no squeezing past it: both rules keep the whole of both radii
} Obstacle;

// What the soft rule needs of an obstacle: `apart` is its squared distance less that of touching.
typedef struct {
    Vec2 offset, velocity;
    double apart;
} Hazard;

// What the hard rule needs: a stride may go no further along `normal` than `room`.
typedef struct {
    Vec2 normal;
    double room;
} Limit;

typedef struct {
    const Grid *grid;   // NULL: no walls
    const Going *going; // by kind; NULL if all floor is alike
    double cell_size;
    Vec2 position, velocity;
    double radius;
    double pace;    // its full speed
    uint32_t ticks; // in a stride
    Vec2 wish;      // the direction in which it wants to go
    Vec2 way;       // as an Obstacle's
    double look;    // how far that way
    uint32_t impatience;
    // The survey.
    bool opposed; // somebody ahead is going the other way
    uint32_t hazard_count, limit_count;
    Hazard hazards[MAX_HAZARDS];
    Limit limits[MAX_OBSTACLES];
} Steering;

// How far ahead a walker looks, and within what distance of it an obstacle of a radius matters.
static inline double avoid_look(double radius, double stride)
{
    return greater(3 * radius, 2 * stride);
}

static inline double avoid_reach(double radius, double stride, double other_radius)
{
    return avoid_look(radius, stride) + radius + 1.5 * other_radius;
}

// How far it keeps from walls.
double avoid_clearance(double radius, uint32_t impatience);

// Fills in the survey, for the functions below. Their results do not depend on the order of the
// obstacles, except that the first MAX_HAZARDS must be the nearest.
void avoid_survey(Steering *steering, const Obstacle *obstacles, uint32_t count);
// Whether nobody is in the way of a stride along `wish` that passes these two offsets.
bool avoid_allows(const Steering *steering, Vec2 first, Vec2 last);
// The best stride otherwise, which keeps off walls too. Zero if it is best to stand. An impatient
// walker may give way at random, for as long as it is given the same `whim`.
Vec2 avoid_velocity(const Steering *steering, Random whim);
