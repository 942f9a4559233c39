// Writing keys, stats and vitals, and letting other agents see what was written.
#pragma once

#include "world/state/lanes.h"

// What a key would hold of the value.
Value finite_or_unset(ValueType type, Value value);

// Sets a variable, and journals it if that is a change. A number that is not finite becomes unset;
// hp and mp stay between 0 and their maximum. Of a stat, it sets the own value; see modifiers.h.
void variable_receive(Lane *lane, Slot slot, const Variable *variable, Value value,
                      const char *writer, Slot sender);
// Its two halves, for a stat that passes through other values on its way to the last. The first
// says whether that was a change. The second brings hp or mp within a maximum that has changed.
bool variable_receive_uncapped(Lane *lane, Slot slot, const Variable *variable, Value value,
                               const char *writer, Slot sender);
void cap_vital(Lane *lane, Slot slot, const Variable *changed, const char *writer, Slot sender);

static inline bool is_maximum(const Variable *variable)
{
    return variable->cell == CELL_MAX_HP || variable->cell == CELL_MAX_MP;
}

static inline void variable_set(Lane *lane, Slot slot, const Variable *variable, Value value,
                                const char *writer)
{
    variable_receive(lane, slot, variable, value, writer, NO_SLOT);
}

void variable_set_scalar(Actor *actor, const Variable *variable, double value, const char *writer);

// Most writes are of such a key, which has no bounds to keep, one cell, and names nobody.
static inline bool is_plain_key(const Variable *variable)
{
    return variable->kind == VARIABLE_KEY && variable->type < TYPE_POINT;
}

// The same as variable_set, for one of those that is the actor's own and does not hold `value`.
void write_plain_key(Actor *actor, const KeyWrite *write, double value);

// For the two that follow, which mostly have nothing to do.
void publish_unseen(World *world);
void forget_leavers(World *world);

// Shows everybody the changes journalled since the last call. Until then only their owner sees
// them, which is why the order in which agents think does not matter.
static inline void publish_changes(World *world)
{
    if (world->published < main_lane(world)->journal.records.count)
        publish_unseen(world);
}

// Unsets every key that names an agent that has despawned since the last call.
static inline void forget_despawned(World *world)
{
    publish_changes(world);
    if (world->forgotten < world->leaving.count)
        forget_leavers(world);
}
