// Firing weapons. `weapon` is an index into those of the actor's type.
#pragma once

#include "world/state/lanes.h"

// Why it cannot be fired at the target now, or NULL if it can.
const char *weapon_hindrance(const Actor *actor, uint32_t weapon, Slot target);
// Spends the ammunition, starts the reload, and forms the intents. Nothing may hinder it.
void weapon_fire(Actor *actor, const Action *action, uint32_t weapon, Slot target);
