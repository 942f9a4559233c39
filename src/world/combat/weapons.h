// Firing weapons. `weapon` is an index into those of the actor's type.
#pragma once

#include "world/state/lanes.h"

// What a shot is aimed at.
typedef struct {
    Slot agent; // NO_SLOT for a point, or for an agent that has gone
    Vec3 at;    // unset if there is neither
} Aim;

// Why it cannot be fired at that now, or NULL if it can.
const char *weapon_hindrance(const Actor *actor, uint32_t weapon, Aim aim);
// Spends the ammunition, starts the reload, and forms the intents. Nothing may hinder it.
void weapon_fire(Actor *actor, const Action *action, uint32_t weapon, Aim aim);

static inline bool weapon_takes_points(const Weapon *weapon)
{
    return weapon->kind == WEAPON_MISSILE && weapon->guidance == GUIDANCE_NONE;
}
