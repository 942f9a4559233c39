// How aircraft fly: within their limits, toward the course that an action asks for in each tick.
#pragma once

#include "world/state/lanes.h"

// Orders for this tick alone. An unset speed is the `speed` stat.
void aircraft_steer(Actor *actor, Vec3 course, double speed);
// The same toward a point, flying on while the point is inside the turning circle.
void aircraft_head_for(Actor *actor, Vec3 point, double speed);

// INFINITY if it cannot turn.
double aircraft_turn_radius(const Actor *actor);
// The point, moved up or down into the aircraft's altitudes, and out of the terrain.
Vec3 aircraft_attainable(const Actor *actor, Vec3 point);

// Completes the stride of something that flies `velocity` in this tick, and decides again in the
// next.
void stride_through_air(const World *world, Stride *stride, Vec3 velocity);
void conclude_flight(Lane *lane, const Stride *stride);

// When something at `speed` can meet a target at `offset` that holds `velocity`, in the units of
// time that the speeds are in. If it never can, the time to where the target is now.
double time_to_intercept(Vec3 offset, Vec3 velocity, double speed);
