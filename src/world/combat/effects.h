// Effects: the one way in which anything is done to an agent from outside. `affect`, blows, rounds,
// missiles, signals and commands differ only in how they find their receivers. All of this is for
// phases that run on one thread.
#pragma once

#include "world/state/lanes.h"

// A death that comes of it waits for settle_fates.
void effect_land(World *world, const Effect *effect);

// Journals an attack on `outcome.other` as a miss for the reason `missed`, or if that is NULL as a
// hit, whose harm then lands.
void conclude_attack(World *world, Slot attacker, Event outcome, double damage, const char *missed);

// Where a blow or a shot has ended. It is the `state` of an `on_hit`.
typedef struct {
    Slot struck; // NO_SLOT if nobody was
    Vec3 at;
} Impact;

// Runs an `on_hit`, which may be NULL, as the attacker. Its effects land in the next round.
void follow_through(World *world, Slot attacker, const Action *on_hit, Impact impact);

// Takes away the timed effects that end in this tick, or that have been replaced.
void end_timed_effects(World *world);

// For a set, a multiply or an add of `affect`'s.
void deliver_effect(World *world, const Intent *intent);
void deliver_blow(World *world, const Intent *intent);
void deliver_round(World *world, const Intent *intent);

// The agent's row in the pool of targets, which is added if need be. NULL, with the step failed,
// when memory runs out.
Target *make_target(World *world, Slot slot);
