// Effects: the one way in which anything is done to an agent from outside. Blows, rounds, missiles,
// signals and commands differ only in how they find their receivers. All of this is for phases that
// run on one thread.
#pragma once

#include "world/state/lanes.h"

typedef enum {
    OPERATION_SET,  // `variable` becomes the value
    OPERATION_HARM, // the value is taken from hp, and the sender is the attacker
} Operation;

typedef struct {
    Slot sender; // NO_SLOT for a command
    Slot receiver;
    Operation operation;
    const Variable *variable; // the receiver's
    Value value;
    const char *writer; // as the views of changes give it
} Effect;

// A death that comes of it waits for settle_fates.
void effect_land(World *world, const Effect *effect);

// Journals an attack on `outcome.other` as a miss for the reason `missed`, or if that is NULL as a
// hit, whose harm then lands.
void conclude_attack(World *world, Slot attacker, Event outcome, double damage, const char *missed);

void deliver_blow(World *world, const Intent *intent);
void deliver_round(World *world, const Intent *intent);
void deliver_signal(World *world, const Intent *intent);

// The agent's row in the pool of targets, which is added if need be. NULL, with the step failed,
// when memory runs out.
Target *make_target(World *world, Slot slot);
