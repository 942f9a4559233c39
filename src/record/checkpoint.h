// Checkpoints: the world and its agents' landmarks as they stood after a tick, kept in a recording
// now and then. They are only a cache. A reader that finds none that it can use starts from tick 0,
// and comes to the same answer.
#pragma once

#include "base/hash.h"
#include "record/recording.h"

typedef enum { PART_LANDMARKS, PART_WORLD, PART_COUNT } CheckpointPart;

// A checkpoint on its way into a file. A zeroed one is empty.
typedef struct {
    Tick tick;
    Tick next; // before which another is not worth its bytes, in a world of this size
    char hash[HASH_TEXT_SIZE];
    Buffer parts[PART_COUNT];
} Snapshot;

// Fills in all but the landmarks. A world that is too large, or a lack of memory, leaves `failed`
// set in its buffer.
void snapshot_take(Snapshot *snapshot, const World *world);
void snapshot_free(Snapshot *snapshot);

// A base and those that were stored against it.
typedef struct {
    int64_t count, bytes, base_bytes;
} CheckpointSeries;

// What a recorder's checkpoints have cost, and so when it can afford the next.
typedef struct {
    uint64_t stamp;
    int64_t page;
    int64_t spent;  // bytes of the file, in whole pages
    int64_t filled; // those of them that can hold no more
    Snapshot base;
    CheckpointSeries series;
    Tick latest, due;
} CheckpointLedger;

// For a recording of `world`, which is at tick 0.
CheckpointLedger ledger_start(const Scenario *scenario, const World *world);
// Call it when the ticks up to the snapshot's have been committed, in `rest` bytes or more. Stores
// it, unless it would take more than its share, and sets `due`. Afterwards it is only to be freed.
bool ledger_settle(CheckpointLedger *ledger, sqlite3 *database, int64_t rest, Snapshot *snapshot,
                   Error *error);
void ledger_free(CheckpointLedger *ledger);

// One that has been read. A zeroed one stands for tick 0, and holds nothing.
typedef struct {
    Tick tick;
    Buffer landmarks; // for landmarks_of
    World *world;     // with its options zeroed and its journal empty
} Checkpoint;

// The latest that is sound, at or before `tick`. With no `scenario`, its world is left unread.
Checkpoint checkpoint_read(Recording *recording, Tick tick, const Scenario *scenario);
void checkpoint_free(Checkpoint *checkpoint);
