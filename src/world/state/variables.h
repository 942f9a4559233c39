// Writing keys, stats and vitals, and letting other agents see what was written.
#pragma once

#include "world/state/lanes.h"

// Sets a variable, and journals it if that is a change. A number that is not finite becomes unset;
// hp and mp stay between 0 and their maximum. Of a stat, it sets the own value; see modifiers.h.
void variable_receive(Lane *lane, Slot slot, const Variable *variable, Value value,
                      const char *writer, Slot sender);
// Its two halves, for a stat that passes through other values on its way to the last. The first
// says whether that was a change. The second brings hp or mp within a maximum that has changed.
bool variable_receive_uncapped(Lane *lane, Slot slot, const Variable *variable, Value value,
                               const char *writer, Slot sender);
void cap_vital(Lane *lane, Slot slot, const Variable *changed, const char *writer, Slot sender);

static inline void variable_set(Lane *lane, Slot slot, const Variable *variable, Value value,
                                const char *writer)
{
    variable_receive(lane, slot, variable, value, writer, NO_SLOT);
}

void variable_set_scalar(Actor *actor, const Variable *variable, double value, const char *writer);

// The same for one of the actor's own keys that is not a point. Most writes are these, and they
// have no bounds to keep and only one cell to copy.
static inline void key_set_scalar(Actor *actor, const Variable *key, double value,
                                  const char *writer)
{
    double *cell = &actor->mind.scope.cells[key->cell];
    if (value == *cell)
        return;
    Journal *journal = &actor->lane->journal;
    if (!isfinite(value) || journal->records.count == journal->records.capacity) {
        variable_set_scalar(actor, key, value, writer);
        return;
    }
    Record *record = &journal->records.items[journal->records.count++];
    record->kind = RECORD_VARIABLE;
    record->sent_by = 0;
    record->agent = actor->slot;
    record->change.variable = key;
    record->change.writer = writer;
    record->change.before = *cell;
    record->change.after = value;
    *cell = value;
}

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
