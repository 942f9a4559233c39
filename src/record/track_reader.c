// The first look at a track in an extent reads the one row that holds, which is all that a query of
// one tick needs. A second look reads the whole extent, since a third is then likely.
#include "record/track_reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "record/tracks.h"

enum { MOST_CELLS = 5 };

// Some columns have had other names, so those are taken by their places.
enum {
    QUERY_WORD,
    QUERY_AGENT,
    QUERY_NAMED,
    QUERY_NEXT_ID,
    QUERY_NEXT_NAME,
    QUERY_KEYS,
    QUERY_NUMERIC_NAME,
    QUERY_ROSTER,
    QUERY_ROSTER_BY_NAME,
    QUERY_EXTENT,
    QUERY_LAYERED,
    QUERY_LAYERS,
    QUERY_TRACKS, // for each Track: its latest row, and all of them
    QUERY_COUNT = QUERY_TRACKS + 2 * (TRACK_VALUES + 1),
};

#define TRACK_QUERIES(columns, table)                                                              \
    "SELECT " columns " FROM " table " t WHERE id BETWEEN ?1 AND ?2 ORDER BY id DESC LIMIT 1",     \
        "SELECT " columns " FROM " table " t WHERE id BETWEEN ?1 AND ?2 ORDER BY id"

static const char *const queries[QUERY_COUNT] = {
    "SELECT word FROM raw_words WHERE id = ?1",
    "SELECT name, type, first_tick, last_tick FROM raw_agents WHERE id = ?1",
    "SELECT id FROM raw_agents WHERE name = ?1",
    "SELECT id FROM raw_agents WHERE id > ?1 ORDER BY id LIMIT 1",
    "SELECT id FROM raw_agents WHERE name > ?1 ORDER BY name LIMIT 1",
    "SELECT * FROM raw_keys WHERE type = ?1 ORDER BY key",
    "SELECT 1 FROM raw_agents WHERE name < ':' OR name = 'Inf'", // ':' follows the digits
    "SELECT * FROM raw_roster WHERE epoch = ?1 ORDER BY agent",
    "SELECT r.* FROM raw_roster r CROSS JOIN raw_agents ON id = agent WHERE epoch = ?1 ORDER BY "
    "name",
    "SELECT * FROM raw_roster WHERE epoch = ?1 AND agent = ?2",
    "SELECT 1 FROM main.sqlite_master WHERE name = 'raw_layers'",
    "SELECT first - ?1, shift, bound FROM raw_layers WHERE first BETWEEN ?1 AND ?1 + 127"
    " ORDER BY first",
    TRACK_QUERIES("*", "raw_motions"),
    TRACK_QUERIES("id, z, vz", "raw_climbs"),
    TRACK_QUERIES("*", "raw_headings"),
    TRACK_QUERIES("id, pitch, bank", "raw_attitudes"),
    TRACK_QUERIES("id, hp, mp", "raw_vitals"),
    TRACK_QUERIES("id, state, node", "raw_activities"),
    TRACK_QUERIES("id, (SELECT value FROM raw_writes WHERE id = t.write)", "raw_values"),
};

// A track's cells: the offset, and then numbers, words and values.
static const char *const track_cells[] = {
    [TRACK_MOTIONS] = "onnnn", [TRACK_CLIMBS] = "onn", [TRACK_HEADINGS] = "onnn",
    [TRACK_ATTITUDES] = "onn", [TRACK_VITALS] = "onn", [TRACK_ACTIVITIES] = "oww",
    [TRACK_VALUES] = "ov",
};

// Things that were read once, by a key other than 0.
typedef struct {
    Table places;
    ARRAY(const void *) items;
} Memo;

typedef struct {
    int64_t offset, shift, bound;
} Layer;

// An epoch's, in order of time.
typedef struct {
    uint32_t count;
    Layer items[];
} Layers;

struct TrackStore {
    sqlite3 *database;
    sqlite3_stmt *statements[QUERY_COUNT]; // each is prepared when it is first needed
    Memo words, agents;                    // by id
    Memo types;                            // an agent of each, by the hash of its name
    Memo layers;                           // by epoch, plus 1
    Arena arena;
};

static const void *recall(const Memo *memo, uint64_t key)
{
    const uint32_t *place = table_find(&memo->places, key);
    return place ? memo->items.items[*place] : NULL;
}

static bool remember(Memo *memo, uint64_t key, const void *item)
{
    return ARRAY_PUSH(&memo->items, item) && table_set(&memo->places, key, memo->items.count - 1);
}

static void memo_free(Memo *memo)
{
    table_free(&memo->places);
    free((void *)memo->items.items);
}

int track_store_open(sqlite3 *database, TrackStore **store)
{
    if (!(*store = calloc(1, sizeof **store)))
        return SQLITE_NOMEM;
    (*store)->database = database;
    return SQLITE_OK;
}

void track_store_close(TrackStore *store)
{
    if (!store)
        return;
    for (int i = 0; i < QUERY_COUNT; i++)
        sqlite3_finalize(store->statements[i]);
    memo_free(&store->words);
    memo_free(&store->agents);
    memo_free(&store->types);
    memo_free(&store->layers);
    arena_free(&store->arena);
    free(store);
}

static Rows start(TrackStore *store, int query)
{
    sqlite3_stmt **statement = &store->statements[query];
    int status = *statement
                     ? SQLITE_OK
                     : sqlite3_prepare_v2(store->database, queries[query], -1, statement, NULL);
    return (Rows){store->database, *statement, status};
}

// Keeps the statement for its next use.
static int finish(const Rows *rows)
{
    sqlite3_reset(rows->statement);
    return rows->status == SQLITE_ROW || rows->status == SQLITE_DONE ? SQLITE_OK : rows->status;
}

// Makes the rows fail with `status`, if that is a failure. Tells whether all is still well.
static bool check(Rows *rows, int status)
{
    if (status != SQLITE_OK)
        rows->status = status;
    return rows->status == SQLITE_ROW;
}

static bool check_memory(Rows *rows, bool enough)
{
    return check(rows, enough ? SQLITE_OK : SQLITE_NOMEM);
}

static Word copy_word(TrackStore *store, Rows *rows, int column)
{
    const char *text = rows_text(rows, column);
    int length = sqlite3_column_bytes(rows->statement, column);
    Word word = {rows->status == SQLITE_ROW ? arena_text(&store->arena, text, (size_t)length)
                                            : NULL,
                 length};
    check_memory(rows, word.text != NULL);
    return word;
}

static int find_word(TrackStore *store, int64_t id, const Word **word)
{
    if (id == 0 || (*word = recall(&store->words, (uint64_t)id)))
        return SQLITE_OK;
    Rows rows = start(store, QUERY_WORD);
    rows_bind_integer(&rows, 1, id);
    if (rows_next(&rows) && !rows_null(&rows, 0)) {
        Word copy = copy_word(store, &rows, 0);
        *word = arena_copy(&store->arena, &copy, 1, sizeof copy);
        check_memory(&rows, *word && remember(&store->words, (uint64_t)id, *word));
    }
    return finish(&rows);
}

static int read_keys(TrackStore *store, const char *type, TrackedAgent *agent)
{
    uint64_t type_id = hash_bytes(type, strlen(type), 0) | 1;
    const TrackedAgent *like = recall(&store->types, type_id);
    if (like) {
        agent->keys = like->keys;
        agent->key_count = like->key_count;
        return SQLITE_OK;
    }
    ARRAY(TrackedKey) keys = {0};
    Rows rows = start(store, QUERY_KEYS);
    rows_bind_text(&rows, 1, type);
    while (rows_next(&rows)) {
        TrackedKey key = {copy_word(store, &rows, 1), (uint32_t)rows_integer(&rows, 2)};
        check_memory(&rows, ARRAY_PUSH(&keys, key));
    }
    agent->keys = keys.count > 0
                      ? arena_copy(&store->arena, keys.items, keys.count, sizeof *keys.items)
                      : NULL;
    agent->key_count = agent->keys ? keys.count : 0;
    check_memory(&rows, agent->key_count == keys.count && remember(&store->types, type_id, agent));
    free(keys.items);
    return finish(&rows);
}

// Row 0 is the world itself.
static int find_agent(TrackStore *store, int64_t id, const TrackedAgent **found)
{
    *found = id != 0 ? recall(&store->agents, (uint64_t)id) : NULL;
    if (*found || id == 0)
        return SQLITE_OK;
    Rows rows = start(store, QUERY_AGENT);
    rows_bind_integer(&rows, 1, id);
    TrackedAgent *agent = NULL;
    if (rows_next(&rows) &&
        check_memory(&rows, (agent = ARENA_NEW(&store->arena, TrackedAgent, 1))) && agent) {
        *agent = (TrackedAgent){id, rows_integer(&rows, 2), rows_integer(&rows, 3),
                                copy_word(store, &rows, 0)};
        if (check(&rows, read_keys(store, rows_text(&rows, 1), agent)) &&
            check_memory(&rows, remember(&store->agents, (uint64_t)id, agent)))
            *found = agent;
    }
    return finish(&rows);
}

bool track_store_names_are_words(TrackStore *store)
{
    Rows rows = start(store, QUERY_NUMERIC_NAME);
    bool found = rows_next(&rows);
    return finish(&rows) == SQLITE_OK && !found;
}

// The agent whose id the rows give.
static int take_agent(TrackStore *store, Rows *rows, const TrackedAgent **agent)
{
    *agent = NULL;
    if (rows_next(rows))
        check(rows, find_agent(store, rows_integer(rows, 0), agent));
    return finish(rows);
}

int track_store_find(TrackStore *store, sqlite3_value *name, const TrackedAgent **agent)
{
    Rows rows = start(store, QUERY_NAMED);
    if (rows.status == SQLITE_OK)
        rows.status = sqlite3_bind_value(rows.statement, 1, name);
    return take_agent(store, &rows, agent);
}

int track_store_next_by_id(TrackStore *store, const TrackedAgent **agent)
{
    Rows rows = start(store, QUERY_NEXT_ID);
    rows_bind_integer(&rows, 1, *agent ? (*agent)->id : 0);
    return take_agent(store, &rows, agent);
}

int track_store_next_by_name(TrackStore *store, const TrackedAgent **agent)
{
    Word after = *agent ? (*agent)->name : (Word){""};
    Rows rows = start(store, QUERY_NEXT_NAME);
    if (rows.status == SQLITE_OK)
        rows.status = sqlite3_bind_text(rows.statement, 1, after.text, after.length, SQLITE_STATIC);
    return take_agent(store, &rows, agent);
}

static void forget(TrackReader *reader, int64_t epoch)
{
    reader->epoch = epoch;
    reader->roster = ROSTER_NONE;
    reader->extents.count = 0;
    table_free(&reader->places);
    arena_reset(&reader->arena);
}

// Adds the extents that the rows of the roster give.
static int take_extents(TrackReader *reader, Rows *rows)
{
    while (rows_next(rows)) {
        const TrackedAgent *agent = NULL;
        if (!check(rows, find_agent(reader->store, rows_integer(rows, 1), &agent)) || !agent)
            continue;
        size_t size = sizeof(Extent) + (TRACK_VALUES + (size_t)agent->key_count) * sizeof(Stretch);
        Extent *extent = arena_take(&reader->arena, 1, size);
        if (extent) // not even a damaged file's ids may overflow
            *extent = (Extent){agent, rows_integer(rows, 2) % (INT64_MAX / 2)};
        check_memory(
            rows, extent && ARRAY_PUSH(&reader->extents, extent) &&
                      table_set(&reader->places, (uint64_t)agent->id, reader->extents.count - 1));
    }
    return finish(rows);
}

int track_reader_roster(TrackReader *reader, int64_t epoch, Roster roster)
{
    if (reader->epoch == epoch && reader->roster == roster)
        return SQLITE_OK;
    forget(reader, epoch);
    Rows rows =
        start(reader->store, roster == ROSTER_BY_NAME ? QUERY_ROSTER_BY_NAME : QUERY_ROSTER);
    rows_bind_integer(&rows, 1, epoch);
    int status = take_extents(reader, &rows);
    reader->roster = status == SQLITE_OK ? roster : ROSTER_NONE;
    return status;
}

int track_reader_extent(TrackReader *reader, int64_t epoch, const TrackedAgent *agent,
                        Extent **extent)
{
    if (reader->epoch != epoch)
        forget(reader, epoch);
    int status = SQLITE_OK;
    const uint32_t *place = table_find(&reader->places, (uint64_t)agent->id);
    if (!place && reader->roster == ROSTER_NONE) {
        Rows rows = start(reader->store, QUERY_EXTENT);
        rows_bind_integer(&rows, 1, epoch);
        rows_bind_integer(&rows, 2, agent->id);
        status = take_extents(reader, &rows);
        place = table_find(&reader->places, (uint64_t)agent->id);
    }
    *extent = place ? reader->extents.items[*place] : NULL;
    return status;
}

static void release_value(void *value)
{
    sqlite3_value_free(value);
}

static TrackCell read_cell(TrackReader *reader, Rows *rows, int column, char kind)
{
    TrackCell cell = {0};
    if (kind == 'n') {
        cell.number = sqlite3_column_double(rows->statement, column);
    } else if (kind == 'w') {
        check(rows, find_word(reader->store, rows_integer(rows, column), &cell.word));
    } else if (!rows_null(rows, column)) {
        cell.value = sqlite3_value_dup(sqlite3_column_value(rows->statement, column));
        check_memory(rows, cell.value && arena_adopt(&reader->arena, cell.value, 0, release_value));
    }
    return cell;
}

// A file with no table of them has one layer, which is not shifted.
static int find_layers(TrackStore *store, int64_t epoch, const Layers **found)
{
    if ((*found = recall(&store->layers, (uint64_t)epoch + 1)))
        return SQLITE_OK;
    Layer items[EPOCH_TICKS] = {{.bound = INT64_MAX}};
    uint32_t count = 1;
    Rows rows = start(store, QUERY_LAYERED);
    if (rows_next(&rows)) {
        finish(&rows);
        rows = start(store, QUERY_LAYERS);
        rows_bind_integer(&rows, 1, epoch * EPOCH_TICKS);
        for (count = 0; count < EPOCH_TICKS && rows_next(&rows); count++)
            items[count] = (Layer){rows_integer(&rows, 0), rows_integer(&rows, 1) % (INT64_MAX / 4),
                                   rows_integer(&rows, 2)};
    }
    int status = finish(&rows);
    if (status != SQLITE_OK)
        return status;
    Layers *layers = arena_take(&store->arena, 1, sizeof *layers + count * sizeof *items);
    if (!layers || !remember(&store->layers, (uint64_t)epoch + 1, layers))
        return SQLITE_NOMEM;
    layers->count = count;
    memcpy(layers->items, items, count * sizeof *items);
    *found = layers;
    return SQLITE_OK;
}

// The rows of one track in one extent, as they are read.
typedef struct {
    Track track;
    bool whole; // or only the one that holds at `offset`
    int offset;
    size_t width, count;
    TrackCell *cells;
} Reading;

typedef struct {
    const unsigned char *bytes;
    size_t length;
} Blob;

static Blob read_blob(Rows *rows, int column)
{
    if (column >= sqlite3_column_count(rows->statement) || rows_null(rows, column))
        return (Blob){0};
    Blob blob = {sqlite3_column_blob(rows->statement, column)};
    blob.length = blob.bytes ? (size_t)sqlite3_column_bytes(rows->statement, column) : 0;
    check_memory(rows, blob.bytes || sqlite3_errcode(rows->database) != SQLITE_NOMEM);
    return blob;
}

// A copy of the row at the time of that step; or NULL if a damaged file's do not fit in an epoch.
static TrackCell *add_step(Reading *reading, const TrackCell *row, int64_t times, size_t step)
{
    if (reading->count == EPOCH_TICKS)
        return NULL;
    int64_t offset = row->offset + tracks_step_time(times, (int)step + 1);
    if (offset >= EPOCH_TICKS)
        return NULL;
    TrackCell *added = &reading->cells[reading->count++ * reading->width];
    memcpy(added, row, reading->width * sizeof *row);
    added->offset = offset;
    return added;
}

static void add_motion_steps(Reading *reading, const TrackCell *row, Rows *rows)
{
    enum { LATER = 5, TIMES };
    Blob later = read_blob(rows, LATER);
    TrackCell *added = NULL;
    for (size_t i = 0; i < later.length / MOTION_STEP_BYTES &&
                       (added = add_step(reading, row, rows_integer(rows, TIMES), i));
         i++) {
        double differences[4];
        tracks_read_motion(later.bytes + i * MOTION_STEP_BYTES, differences);
        for (size_t j = 0; j < COUNT_OF(differences); j++)
            added[1 + j].number += differences[j];
    }
}

static double read_digits(const unsigned char *digits, size_t count)
{
    double number = 0;
    for (size_t i = 0; i < count; i++)
        number = number * 10 + (digits[i] - '0');
    return number;
}

// The first release has only `later`, in which an angle is 8 digits.
static void add_heading_steps(Reading *reading, const TrackCell *row, Rows *rows)
{
    enum { ANGLE = 1, TURN, LATER = 4, TIMES, TURNS, DIGITS = 8 };
    Blob later = read_blob(rows, LATER), turns = read_blob(rows, TURNS);
    bool first_release = sqlite3_column_count(rows->statement) <= TIMES;
    int64_t times = first_release ? 0 : rows_integer(rows, TIMES);
    size_t size = first_release ? DIGITS : ANGLE_BYTES;
    TrackCell *added = NULL;
    for (size_t i = 0; i < later.length / size && (added = add_step(reading, row, times, i)); i++) {
        const unsigned char *angle = later.bytes + i * size;
        added[ANGLE].number = first_release ? read_digits(angle, size) : tracks_read_angle(angle);
        added[TURN].number =
            i < turns.length / ANGLE_BYTES ? tracks_read_angle(turns.bytes + i * ANGLE_BYTES) : 0;
    }
}

// Adds those of the layer in which the extent begins at the id `first`.
static int read_layer(TrackReader *reader, Reading *reading, int64_t first)
{
    Rows rows = start(reader->store, QUERY_TRACKS + 2 * (int)reading->track + reading->whole);
    rows_bind_integer(&rows, 1, first);
    rows_bind_integer(&rows, 2, first + (reading->whole ? EPOCH_TICKS - 1 : reading->offset));
    while (reading->count < EPOCH_TICKS && rows_next(&rows)) {
        TrackCell *row = &reading->cells[reading->count++ * reading->width];
        row->offset = (int64_t)(((uint64_t)rows_integer(&rows, 0) - (uint64_t)first) % EPOCH_TICKS);
        for (size_t i = 1; i < reading->width; i++)
            row[i] = read_cell(reader, &rows, (int)i, track_cells[reading->track][i]);
        if (reading->track == TRACK_MOTIONS)
            add_motion_steps(reading, row, &rows);
        else if (reading->track == TRACK_HEADINGS)
            add_heading_steps(reading, row, &rows);
    }
    return finish(&rows);
}

// Reads all the rows of the extent's track that begins at the id `first`, or the one that holds at
// `offset`.
static int read_rows(TrackReader *reader, const Extent *extent, Track track, int64_t first,
                     int offset, Stretch *stretch)
{
    const Layers *layers = NULL;
    int status = find_layers(reader->store, reader->epoch, &layers);
    bool whole = stretch->until > 0;
    TrackCell cells[EPOCH_TICKS * MOST_CELLS];
    Reading reading = {track, whole, offset, strlen(track_cells[track]), 0, cells};
    for (uint32_t i = 0; status == SQLITE_OK && i < layers->count && (whole || !reading.count);
         i++) {
        const Layer *layer = &layers->items[whole ? i : layers->count - 1 - i];
        if (extent->extent < layer->bound && (whole || layer->offset <= offset))
            status = read_layer(reader, &reading, first + layer->shift);
    }
    if (status != SQLITE_OK)
        return status;
    const TrackCell *copy = NULL;
    if (reading.count > 0 &&
        !(copy = arena_copy(&reader->arena, cells, reading.count * reading.width, sizeof *cells)))
        return SQLITE_NOMEM;
    *stretch = (Stretch){.count = (uint8_t)reading.count, .whole = whole, .rows = copy};
    return SQLITE_OK;
}

int track_reader_seek(TrackReader *reader, Extent *extent, uint32_t track, int offset)
{
    Stretch *stretch = &extent->stretches[track];
    int64_t first = extent->extent;
    if (track >= TRACK_VALUES) {
        first += extent->agent->keys[track - TRACK_VALUES].extent;
        track = TRACK_VALUES;
    }
    int status =
        stretch->whole ? SQLITE_OK : read_rows(reader, extent, track, first, offset, stretch);
    if (status != SQLITE_OK)
        return status;
    size_t width = strlen(track_cells[track]);
    size_t next = stretch->row && stretch->since <= offset
                      ? (size_t)(stretch->row - stretch->rows) / width
                      : 0;
    while (next < stretch->count && stretch->rows[next * width].offset <= offset)
        next++;
    stretch->row = next > 0 ? &stretch->rows[(next - 1) * width] : NULL;
    stretch->since = stretch->row ? (uint8_t)stretch->row->offset : 0;
    stretch->until = (uint8_t)(next < stretch->count ? stretch->rows[next * width].offset
                               : stretch->whole      ? EPOCH_TICKS
                                                     : offset + 1);
    return SQLITE_OK;
}

void track_reader_free(TrackReader *reader)
{
    free((void *)reader->extents.items);
    table_free(&reader->places);
    arena_free(&reader->arena);
}
