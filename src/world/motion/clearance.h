// Keeping an aircraft above the terrain.
#pragma once

#include "world/state/state.h"

// What the terrain ahead asks of an aircraft.
typedef struct {
    double altitude;    // the least at which it should be now; unset if any will do
    double pitch;       // the least that clears what is close, in degrees
    bool holds_heading; // it must climb before it turns
} Clearance;

// The least altitude over a point, for one with this turn and step; unset if any will do.
double clearance_over(const World *world, Vec2 point, double radius, double step);
// For one that means to turn by `turn` degrees on a circle of `radius`, and flies `step` a tick.
Clearance clearance_ahead(const World *world, Slot slot, double turn, double radius, double step);
