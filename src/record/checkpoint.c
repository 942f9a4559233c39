// Each part of a checkpoint is one zstd frame. A *base* stands alone, and those that follow it are
// compressed against it, so each costs about as much as the world has changed since. Once one would
// cost more than the average since the base, that included, a new base is the cheaper way on.
//
// Beside the frames is a seal: a hash of them, of the tick and its hash, and of all that they
// depend on. One that is stale, misplaced or of another build is passed over as if it were damaged.
//
// When to take one is a matter of bytes. The ledger measures the pages that checkpoints have added
// to the file, and refuses any that would take them past a tenth of the rest. From the rate at
// which the rest has grown, it reckons the tick at which the next will fit. It saves up meanwhile
// for a new page and a new base, so that neither leaves a long gap. The rest is counted from its
// rows, since the file's true size depends on when they happened to be committed; and so a run
// always gets the same checkpoints.
#include "record/checkpoint.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "base/hash.h"
#include "base/version.h"
#include "scenario/commands.h"

enum {
    SHARE = 10, // the rest of the file is at least this many times their size
    // Simulating this much takes some hundredths of a second, and needs no checkpoint.
    LEAST_AGENT_TICKS = 120000,
    AGENTS_FOR_A_TICK = 20, // what a tick costs by itself
    // Taking and packing one costs as much as some tens of ticks, whether it is then stored or not.
    LEAST_TICKS = 4 * 128 - 1,
    MAX_CHECKPOINT_BYTES = 512 << 20,
    COMPRESSION_LEVEL = 1,
    MOST_TRIES = 64, // those of another build all fail, and each is read whole to find that out
    WINDOW_LOG = 30, // reaches from the end of the largest to the start of its base
};

typedef struct {
    const void *bytes; // NULL if there is none
    size_t size;
} ZstdFrame;

// A row of raw_checkpoints, and what the recording's `ticks` has for it.
typedef struct {
    int64_t tick, base;
    const char *hash;
    ZstdFrame frames[PART_COUNT];
} Packed;

// Hashing the words themselves makes it differ between byte orders too.
static uint64_t stamp_of(const char *scenario, uint64_t seed)
{
    const uint64_t facts[] = {world_build_id(), TICKFRAY_RULES, seed};
    return hash_bytes(scenario, strlen(scenario), hash_bytes(facts, sizeof facts, 0));
}

static int64_t seal_of(uint64_t stamp, const Packed *packed)
{
    const int64_t ticks[] = {packed->tick, packed->base};
    uint64_t seal = hash_bytes(ticks, sizeof ticks, stamp);
    seal = hash_bytes(packed->hash, strlen(packed->hash), seal);
    for (int part = 0; part < PART_COUNT; part++)
        seal = hash_bytes(packed->frames[part].bytes, packed->frames[part].size, seal);
    return (int64_t)(seal >> 1);
}

// ---- Writing ----

static Tick least_gap(const World *world)
{
    Tick gap = 1 + LEAST_AGENT_TICKS / (world_slot_count(world) + AGENTS_FOR_A_TICK);
    return gap > LEAST_TICKS ? gap : LEAST_TICKS;
}

void snapshot_take(Snapshot *snapshot, const World *world)
{
    snapshot->tick = world_tick(world);
    snapshot->next = snapshot->tick + least_gap(world);
    hash_format(world_hash(world), snapshot->hash);
    Buffer *saved = &snapshot->parts[PART_WORLD];
    saved->failed = world_bytes(world) > MAX_CHECKPOINT_BYTES || !world_save(world, saved);
}

void snapshot_free(Snapshot *snapshot)
{
    for (int part = 0; part < PART_COUNT; part++)
        buffer_free(&snapshot->parts[part]);
    *snapshot = (Snapshot){0};
}

CheckpointLedger ledger_start(const Scenario *scenario, const World *world)
{
    return (CheckpointLedger){.stamp = stamp_of(scenario->resolved, world_seed(world)),
                              .due = least_gap(world)};
}

void ledger_free(CheckpointLedger *ledger)
{
    snapshot_free(&ledger->base);
}

// `base` may be empty.
static ZstdFrame compress(const Buffer *plain, const Buffer *base, Buffer *out)
{
    size_t room = ZSTD_compressBound(plain->length);
    buffer_clear(out);
    bool fit = !plain->failed && plain->length <= MAX_CHECKPOINT_BYTES && buffer_room(out, room);
    ZSTD_CCtx *context = fit ? ZSTD_createCCtx() : NULL;
    if (!context)
        return (ZstdFrame){0};
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    if (base->length > 0) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, WINDOW_LOG);
        ZSTD_CCtx_setParameter(context, ZSTD_c_enableLongDistanceMatching, 1);
        ZSTD_CCtx_refPrefix(context, base->bytes, base->length);
    }
    size_t size = ZSTD_compress2(context, out->bytes, room, plain->bytes, plain->length);
    ZSTD_freeCCtx(context);
    return ZSTD_isError(size) ? (ZstdFrame){0} : (ZstdFrame){out->bytes, size};
}

// Its frames lie in `room`. Returns their bytes, or 0 if it is too large or memory ran out.
static int64_t pack(const Snapshot *snapshot, const Snapshot *base, Buffer room[PART_COUNT],
                    Packed *packed)
{
    *packed = (Packed){snapshot->tick, base->tick, snapshot->hash};
    int64_t bytes = 0;
    for (int part = 0; part < PART_COUNT; part++) {
        packed->frames[part] = compress(&snapshot->parts[part], &base->parts[part], &room[part]);
        if (!packed->frames[part].bytes)
            return 0;
        bytes += (int64_t)packed->frames[part].size;
    }
    return bytes;
}

static bool insert(sqlite3 *database, uint64_t stamp, const Packed *packed, Error *error)
{
    Rows rows = rows_start(database, "INSERT INTO raw_checkpoints VALUES (?1, ?2, ?3, ?4, ?5)");
    rows_bind_integer(&rows, 1, packed->tick);
    rows_bind_integer(&rows, 2, packed->base);
    rows_bind_integer(&rows, 3, seal_of(stamp, packed));
    for (int part = 0; part < PART_COUNT && rows.status == SQLITE_OK; part++)
        rows.status = sqlite3_bind_blob64(rows.statement, 4 + part, packed->frames[part].bytes,
                                          packed->frames[part].size, NULL);
    rows_next(&rows);
    return rows_end(&rows, error);
}

// What it costs in whole pages is known only once it is in, so it may have to be taken back.
static bool store(CheckpointLedger *ledger, sqlite3 *database, const Packed *packed,
                  int64_t allowance, bool *stored, Error *error)
{
    DatabaseSize before = {0}, after = {0};
    bool fine = database_run(database, "BEGIN", error) && database_size(database, &before, error) &&
                insert(database, ledger->stamp, packed, error) &&
                database_size(database, &after, error);
    int64_t spent = (ledger->spent > 0 ? ledger->spent : before.page) + after.used - before.used;
    ledger->page = before.page;
    *stored = fine && spent <= allowance;
    if (*stored) {
        ledger->spent = spent;
        fine = database_run(database, "COMMIT", error);
    }
    if (!sqlite3_get_autocommit(database)) // should this fail, closing the connection rolls back
        sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
    return fine;
}

// Stores it if the allowance has room, and then enters it in the ledger.
static bool offer(CheckpointLedger *ledger, sqlite3 *database, const Packed *packed, int64_t price,
                  int64_t allowance, Error *error)
{
    bool stored = false;
    if (price > 0 && ledger->filled + price <= allowance &&
        !store(ledger, database, packed, allowance, &stored, error))
        return false;
    if (!stored)
        return true;
    ledger->latest = (Tick)packed->tick;
    ledger->filled += price;
    if (ledger->filled < ledger->spent - ledger->page) // pages are not filled to the brim
        ledger->filled = ledger->spent - ledger->page;
    if (packed->base == 0)
        ledger->series = (CheckpointSeries){.base_bytes = price};
    ledger->series.bytes += price;
    ledger->series.count++;
    return true;
}

// The tick by which the allowance will cover one of `price`, and the savings. A quiet run may grow
// busy, so it looks no further ahead than it has come.
static Tick affordable_at(const CheckpointLedger *ledger, Tick tick, int64_t allowance,
                          int64_t price)
{
    int64_t base = ledger->series.base_bytes;
    int64_t since = ledger->series.bytes - base;
    int64_t wanted = ledger->filled + price + ledger->page + (since < base ? since : base);
    double at = tick * (wanted < 2 * allowance ? (double)wanted / (double)allowance : 2);
    return at < TICK_NEVER ? (Tick)at : TICK_NEVER;
}

bool ledger_settle(CheckpointLedger *ledger, sqlite3 *database, int64_t rest, Snapshot *snapshot,
                   Error *error)
{
    Buffer room[2][PART_COUNT] = {0};
    Packed against_base, alone;
    Tick tick = snapshot->tick, next = snapshot->next;
    int64_t allowance = rest / SHARE;
    int64_t price = pack(snapshot, &ledger->base, room[0], &against_base);
    bool fine = true;
    if (price * ledger->series.count > ledger->series.bytes) {
        int64_t full_price = pack(snapshot, &(Snapshot){0}, room[1], &alone);
        fine = offer(ledger, database, &alone, full_price, allowance, error);
    }
    if (fine && ledger->latest != tick)
        fine = offer(ledger, database, &against_base, price, allowance, error);
    if (ledger->latest == tick && ledger->series.count == 1) {
        snapshot_free(&ledger->base);
        ledger->base = *snapshot;
        *snapshot = (Snapshot){0};
        price = 0; // of the next, for all that is known
    }
    Tick affordable = affordable_at(ledger, tick, allowance, price);
    ledger->due = affordable > next ? affordable : next;
    for (int part = 0; part < PART_COUNT; part++) {
        buffer_free(&room[0][part]);
        buffer_free(&room[1][part]);
    }
    return fine;
}

// ---- Reading ----

#define SELECT_PACKED                                                                              \
    "SELECT tick, base, seal, (SELECT hash FROM ticks WHERE ticks.tick = saved.tick), landmarks,"  \
    " world FROM raw_checkpoints saved"

// Whether the row is sound. It is good until the next.
static bool read_packed(Rows *rows, uint64_t stamp, Packed *packed)
{
    *packed = (Packed){rows_integer(rows, 0), rows_integer(rows, 1), rows_text(rows, 3)};
    for (int part = 0; part < PART_COUNT; part++) {
        ZstdFrame *frame = &packed->frames[part];
        frame->bytes = sqlite3_column_blob(rows->statement, 4 + part);
        frame->size = (size_t)sqlite3_column_bytes(rows->statement, 4 + part);
        if (!frame->bytes)
            return false;
    }
    return rows_integer(rows, 2) == seal_of(stamp, packed);
}

static bool decompress(ZstdFrame frame, const Buffer *base, Buffer *plain)
{
    unsigned long long size = ZSTD_getFrameContentSize(frame.bytes, frame.size);
    buffer_free(plain);
    char *room = size <= MAX_CHECKPOINT_BYTES ? buffer_room(plain, (size_t)size) : NULL;
    ZSTD_DCtx *context = room ? ZSTD_createDCtx() : NULL;
    bool whole = context &&
                 !ZSTD_isError(ZSTD_DCtx_refPrefix(context, base->bytes, base->length)) &&
                 ZSTD_decompressDCtx(context, room, (size_t)size, frame.bytes, frame.size) == size;
    ZSTD_freeDCtx(context);
    if (whole)
        buffer_end_at(plain, room + size);
    return whole;
}

static bool unpack(Recording *recording, const Packed *packed, CheckpointPart part, Buffer *plain)
{
    Buffer base = {0};
    bool based = packed->base == 0;
    if (!based) {
        Error unheard;
        Packed earlier;
        Rows rows = rows_start(recording->database, SELECT_PACKED " WHERE tick = ?1");
        rows_bind_integer(&rows, 1, packed->base);
        based = rows_next(&rows) && read_packed(&rows, recording->stamp, &earlier) &&
                decompress(earlier.frames[part], &(Buffer){0}, &base);
        rows_end(&rows, &unheard);
    }
    bool whole = based && decompress(packed->frames[part], &base, plain);
    buffer_free(&base);
    return whole;
}

static World *read_world(Recording *recording, const Packed *packed, const Scenario *scenario)
{
    Error unheard;
    Buffer saved = {0};
    World *world = unpack(recording, packed, PART_WORLD, &saved)
                       ? world_restore(&scenario->model, saved.bytes, saved.length,
                                       act_reader(scenario), &unheard)
                       : NULL;
    buffer_free(&saved);
    if (world && world_tick(world) == packed->tick)
        return world;
    world_free(world);
    return NULL;
}

// A file from before there were checkpoints has no table of them, so no failure here is an error.
Checkpoint checkpoint_read(Recording *recording, Tick tick, const Scenario *scenario)
{
    Error unheard;
    Checkpoint found = {0};
    Rows rows = rows_start(recording->database,
                           SELECT_PACKED " WHERE tick BETWEEN 1 AND ?1 ORDER BY tick DESC");
    rows_bind_integer(&rows, 1, tick);
    for (int tries = 0; tries < MOST_TRIES && found.tick == 0 &&
                        recording->rules == TICKFRAY_RULES && rows_next(&rows);
         tries++) {
        const char *text = NULL;
        if (!recording->stamp && recording_meta(recording, "scenario", &text, &unheard) && text)
            recording->stamp = stamp_of(text, recording->seed);
        Packed packed;
        if (read_packed(&rows, recording->stamp, &packed) &&
            unpack(recording, &packed, PART_LANDMARKS, &found.landmarks) &&
            (!scenario || (found.world = read_world(recording, &packed, scenario))))
            found.tick = (Tick)packed.tick;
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
