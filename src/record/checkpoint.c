// Each part of a checkpoint is one zstd frame with a checksum. Beside them is a seal, a hash of the
// tick and of all that they depend on, so that one which is stale, misplaced or of another layout
// is passed over like one that is damaged.
//
// When to take one is a matter of bytes. The ledger measures the pages that checkpoints have added
// to the file, and refuses any that would take them past a tenth of the rest. From the rate at
// which the rest has grown, it reckons the tick at which the next will fit. They are therefore as
// close together as the share allows, in a busy run and a quiet one alike.
#include "record/checkpoint.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "base/hash.h"
#include "base/version.h"
#include "scenario/commands.h"

enum {
    LANDMARKS_LAYOUT = 1, // rises when landmarks.h changes; world_restore checks the world's own
    SHARE = 10,           // the rest of the file is at least this many times their size
    PLANNED_SHARE = 11,   // a little short of that, so that few are taken in vain
    // Simulating this much takes some hundredths of a second, and needs no checkpoint.
    LEAST_AGENT_TICKS = 120000,
    AGENTS_FOR_A_TICK = 20, // what a tick costs by itself
    MAX_CHECKPOINT_BYTES = 512 << 20,
    COMPRESSION_LEVEL = 1,
};

// Hashing the words themselves makes it differ between byte orders too.
static uint64_t stamp_of(const char *scenario, uint64_t seed)
{
    const uint64_t facts[] = {LANDMARKS_LAYOUT, TICKFRAY_RULES, seed};
    return hash_bytes(scenario, strlen(scenario), hash_bytes(facts, sizeof facts, 0));
}

static int64_t seal_of(uint64_t stamp, int64_t tick)
{
    return (int64_t)(hash_bytes(&tick, sizeof tick, stamp) >> 1);
}

// ---- Writing ----

static Tick least_gap(const World *world)
{
    return 1 + LEAST_AGENT_TICKS / (world_slot_count(world) + AGENTS_FOR_A_TICK);
}

void snapshot_take(Snapshot *snapshot, const World *world)
{
    snapshot->tick = world_tick(world);
    snapshot->least_gap = least_gap(world);
    snapshot->world.failed =
        world_bytes(world) > MAX_CHECKPOINT_BYTES || !world_save(world, &snapshot->world);
}

void snapshot_free(Snapshot *snapshot)
{
    buffer_free(&snapshot->landmarks);
    buffer_free(&snapshot->world);
    *snapshot = (Snapshot){0};
}

CheckpointLedger ledger_start(const Scenario *scenario, const World *world)
{
    return (CheckpointLedger){.stamp = stamp_of(scenario->resolved, world_seed(world)),
                              .not_before = least_gap(world),
                              .due = least_gap(world)};
}

typedef struct {
    void *bytes; // NULL if there is none
    size_t size;
} ZstdFrame;

static ZstdFrame compress(const Buffer *plain)
{
    size_t room = ZSTD_compressBound(plain->length);
    bool fit = !plain->failed && plain->length <= MAX_CHECKPOINT_BYTES;
    ZstdFrame frame = {fit ? malloc(room) : NULL};
    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (frame.bytes && context) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        frame.size = ZSTD_compress2(context, frame.bytes, room, plain->bytes, plain->length);
    }
    if (!context || ZSTD_isError(frame.size)) {
        free(frame.bytes);
        frame = (ZstdFrame){0};
    }
    ZSTD_freeCCtx(context);
    return frame;
}

typedef struct {
    int64_t page, file;
} Sizes;

static bool measure(sqlite3 *database, Sizes *sizes, Error *error)
{
    Rows rows = rows_start(database, "SELECT page_size, page_size * page_count"
                                     " FROM pragma_page_size, pragma_page_count");
    if (rows_next(&rows))
        *sizes = (Sizes){rows_integer(&rows, 0), rows_integer(&rows, 1)};
    return rows_end(&rows, error);
}

static bool insert(sqlite3 *database, Tick tick, int64_t seal, const ZstdFrame frames[2],
                   Error *error)
{
    Rows rows = rows_start(database, "INSERT INTO raw_checkpoints VALUES (?1, ?2, ?3, ?4)");
    rows_bind_integer(&rows, 1, tick);
    rows_bind_integer(&rows, 2, seal);
    for (int i = 0; i < 2 && rows.status == SQLITE_OK; i++)
        rows.status =
            sqlite3_bind_blob64(rows.statement, 3 + i, frames[i].bytes, frames[i].size, NULL);
    rows_next(&rows);
    return rows_end(&rows, error);
}

// What it costs in whole pages is known only once it is in, so it may have to be taken back.
static bool store(CheckpointLedger *ledger, sqlite3 *database, Tick tick, const ZstdFrame frames[2],
                  Sizes before, Error *error)
{
    int64_t allowance = (before.file - ledger->spent) / SHARE - ledger->spent - before.page;
    ledger->price = (int64_t)(frames[0].size + frames[1].size);
    if (ledger->price > allowance)
        return true;
    Sizes after = before;
    bool fine = database_run(database, "BEGIN", error) &&
                insert(database, tick, seal_of(ledger->stamp, tick), frames, error) &&
                measure(database, &after, error);
    if (fine && after.file - before.file <= allowance) {
        ledger->spent += after.file - before.file;
        fine = database_run(database, "COMMIT", error);
    }
    if (!sqlite3_get_autocommit(database)) // should this fail, closing the connection rolls back
        sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
    return fine;
}

static Tick at_most_never(double tick)
{
    return tick < TICK_NEVER ? (Tick)tick : TICK_NEVER;
}

bool ledger_settle(CheckpointLedger *ledger, sqlite3 *database, Tick tick, const Snapshot *snapshot,
                   Error *error)
{
    Sizes sizes = {0};
    bool fine = measure(database, &sizes, error);
    int64_t rest = sizes.file - ledger->spent;
    if (fine && snapshot->tick > 0) {
        ZstdFrame frames[] = {compress(&snapshot->landmarks), compress(&snapshot->world)};
        if (frames[0].bytes && frames[1].bytes)
            fine = store(ledger, database, snapshot->tick, frames, sizes, error);
        free(frames[0].bytes);
        free(frames[1].bytes);
        ledger->not_before = at_most_never((double)snapshot->tick + snapshot->least_gap);
    }
    double wanted = (double)(ledger->spent + ledger->price + 2 * sizes.page) * PLANNED_SHARE;
    Tick affordable = fine ? at_most_never(tick * wanted / (double)rest) : TICK_NEVER;
    ledger->due = affordable > ledger->not_before ? affordable : ledger->not_before;
    return fine;
}

// ---- Reading ----

static bool decompress(Rows *rows, int column, Buffer *plain)
{
    const void *frame = sqlite3_column_blob(rows->statement, column);
    size_t length = (size_t)sqlite3_column_bytes(rows->statement, column);
    unsigned long long size = frame ? ZSTD_getFrameContentSize(frame, length) : ULLONG_MAX;
    buffer_free(plain);
    char *room = size <= MAX_CHECKPOINT_BYTES ? buffer_room(plain, (size_t)size) : NULL;
    if (!room || ZSTD_decompress(room, (size_t)size, frame, length) != size)
        return false;
    buffer_end_at(plain, room + size);
    return true;
}

static World *read_world(Recording *recording, Tick tick, const Scenario *scenario)
{
    Error unheard;
    Buffer saved = {0};
    World *world = NULL;
    Rows rows =
        rows_start(recording->database, "SELECT world FROM raw_checkpoints WHERE tick = ?1");
    rows_bind_integer(&rows, 1, tick);
    if (rows_next(&rows) && decompress(&rows, 0, &saved))
        world = world_restore(&scenario->model, saved.bytes, saved.length, act_reader(scenario),
                              &unheard);
    rows_end(&rows, &unheard);
    buffer_free(&saved);
    if (world && world_tick(world) == tick)
        return world;
    world_free(world);
    return NULL;
}

// A file from before there were checkpoints has no table of them, so no failure here is an error.
Checkpoint checkpoint_read(Recording *recording, Tick tick, const Scenario *scenario)
{
    Error unheard;
    Checkpoint found = {0};
    Rows rows = rows_start(recording->database, "SELECT tick, seal, landmarks FROM raw_checkpoints"
                                                " WHERE tick BETWEEN 1 AND ?1 ORDER BY tick DESC");
    rows_bind_integer(&rows, 1, tick);
    while (found.tick == 0 && recording->rules == TICKFRAY_RULES && rows_next(&rows)) {
        const char *text = NULL;
        if (!recording->stamp && recording_meta(recording, "scenario", &text, &unheard) && text)
            recording->stamp = stamp_of(text, recording->seed);
        int64_t at = rows_integer(&rows, 0);
        if (rows_integer(&rows, 1) == seal_of(recording->stamp, at) &&
            decompress(&rows, 2, &found.landmarks) &&
            (!scenario || (found.world = read_world(recording, (Tick)at, scenario))))
            found.tick = (Tick)at;
    }
    rows_end(&rows, &unheard);
    if (found.tick == 0)
        checkpoint_free(&found);
    return found;
}

void checkpoint_free(Checkpoint *checkpoint)
{
    buffer_free(&checkpoint->landmarks);
    world_free(checkpoint->world);
    *checkpoint = (Checkpoint){0};
}
