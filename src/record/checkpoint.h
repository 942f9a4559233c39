// Checkpoints: the world and its agents' landmarks as they stood after a tick, kept in a recording
// now and then. They are only a cache. A reader that finds none that it can use starts from tick 0,
// and comes to the same answer.
#pragma once

#include "record/recording.h"

// A checkpoint on its way into a file. A zeroed one is empty.
typedef struct {
    Tick tick;
    Tick least_gap; // the ticks that it is not worth skipping, in a world of this size
    Buffer landmarks, world;
} Snapshot;

// Fills in all but the landmarks. A world that is too large, or a lack of memory, leaves `failed`
// set in its buffer.
void snapshot_take(Snapshot *snapshot, const World *world);
void snapshot_free(Snapshot *snapshot);

// What a recorder's checkpoints have cost, and so when it can afford the next.
typedef struct {
    uint64_t stamp;
    int64_t spent; // bytes of the file
    int64_t price; // of the latest
    Tick not_before;
    Tick due;
} CheckpointLedger;

// For a recording of `world`, which is at tick 0.
CheckpointLedger ledger_start(const Scenario *scenario, const World *world);
// Call it when the ticks up to `tick` have been committed. Stores the snapshot, unless it is empty
// or would take more than its share of the file, and sets `due`.
bool ledger_settle(CheckpointLedger *ledger, sqlite3 *database, Tick tick, const Snapshot *snapshot,
                   Error *error);

// One that has been read. A zeroed one stands for tick 0, and holds nothing.
typedef struct {
    Tick tick;
    Buffer landmarks; // for landmarks_of
    World *world;     // with its options zeroed and its journal empty
} Checkpoint;

// The latest that is sound, at or before `tick`. With no `scenario`, its world is left unread.
Checkpoint checkpoint_read(Recording *recording, Tick tick, const Scenario *scenario);
void checkpoint_free(Checkpoint *checkpoint);
