// Agents coming and going: their slots, names, and lives. Only for phases that run on one thread.
#pragma once

#include "world/state/lanes.h"

typedef struct {
    const AgentType *type;
    Name name;
    TextId team;
    bool at_random;
    Vec3 at;
    double heading;
} Arrival;

// The next name of the form "goblin#3".
Name made_name(World *world, const AgentType *type);

// Gives an agent its slot, place and type's stats. NO_SLOT if the step has failed. This moves the
// world's arrays.
Slot roster_add(World *world, const Arrival *arrival);
// Then gives it its overrides, vitals and keys, which may name any agent added so far.
void roster_equip(World *world, Slot slot, const Assignment *overrides, uint32_t override_count);
// The value that a command's literal stands for: an agent's name becomes its handle.
Value assigned_value(const World *world, const Assignment *assignment);

void roster_despawn(World *world, Slot slot);
// Frees the slots of those who despawned in the last tick.
void roster_release(World *world);

// Those whose hp has reached 0 die, and those given hp again live.
void settle_fates(World *world);
