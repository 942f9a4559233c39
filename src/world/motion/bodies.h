// The kinds of body, and the move phase.
#pragma once

#include "world/state/lanes.h"

// All that the rest of the world knows of a kind of body. Any part may be left zero.
typedef struct {
    Pool pool;
    bool cruises; // it is under way from its first tick, with nobody asking
    void (*begin)(World *world, Slot slot);             // once the agent has its stats
    void (*decide)(Lane *lane, Stride *stride);         // while it lives, whenever it is due
    void (*conclude)(Lane *lane, const Stride *stride); // once all have decided
    void (*stop)(World *world, Slot slot);              // whatever was steering it no longer does
    void (*displace)(World *world, Slot slot);          // it was put somewhere else
    // A host has had it, so it is not quite where its latest stride led; or with `far` not nearly.
    void (*stray)(World *world, Slot slot, bool far);
    void (*release)(World *world, Slot slot); // its row is about to go
} BodyRules;

extern const BodyRules walker_rules, aircraft_rules, missile_rules;

const BodyRules *body_rules(const World *world, Slot slot);
void body_stop(World *world, Slot slot);

// The move phase.
void move_bodies(World *world);
