// How an aircraft attacks a still or slow target again and again.
#pragma once

#include "world/state/lanes.h"

// Gives its orders for this tick. `lead` is how far ahead of the target it has been told to aim.
void aircraft_strafe(Actor *actor, const Motion *target, Vec3 lead, double speed);
