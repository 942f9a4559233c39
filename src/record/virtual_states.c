// agent_state and blackboard as virtual tables, which read the tracks directly. The views search a
// track for every cell, and SQLite must compute all of a view that is on the right of a LEFT JOIN.
//
// A cursor goes through its rows in one of two orders: agent by agent, each through its life, or
// tick by tick, each through the roster. It takes the one that the query's terms or its ORDER BY
// suit. A cell is worked out only when it is asked for, by the arithmetic of views.sql.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "record/pending.h"
#include "record/track_reader.h"
#include "record/virtual.h"

enum { COLUMN_TICK, COLUMN_AGENT, COLUMN_KEY, COLUMN_VALUE };
enum {
    COLUMN_X = 2,
    COLUMN_Y,
    COLUMN_Z,
    COLUMN_HEADING,
    COLUMN_HP,
    COLUMN_MP,
    COLUMN_STATE,
    COLUMN_NODE,
    COLUMN_PITCH,
    COLUMN_BANK
};

// Where each column of agent_state is among the tracks.
static const struct {
    Track track;
    int cell, rate; // the second is 0 for a value that stands still
} sources[] = {
    [COLUMN_X] = {TRACK_MOTIONS, 1, 3},     [COLUMN_Y] = {TRACK_MOTIONS, 2, 4},
    [COLUMN_Z] = {TRACK_CLIMBS, 1, 2},      [COLUMN_HEADING] = {TRACK_HEADINGS},
    [COLUMN_HP] = {TRACK_VITALS, 1},        [COLUMN_MP] = {TRACK_VITALS, 2},
    [COLUMN_STATE] = {TRACK_ACTIVITIES, 1}, [COLUMN_NODE] = {TRACK_ACTIVITIES, 2},
    [COLUMN_PITCH] = {TRACK_ATTITUDES, 1},  [COLUMN_BANK] = {TRACK_ATTITUDES, 2},
};

// A plan's number.
enum { BY_TICK = 1, BY_NAME = 2, BACKWARDS = 4 };

// The sizes that plans are costed by, in line with those of tables.sql.
#define USUAL_AGENTS 1000.0
#define USUAL_TICKS 4000.0
#define USUAL_KEYS 4.0
#define SEARCH_COST 20.0

typedef struct Cursor Cursor;

typedef struct {
    sqlite3_vtab base;
    TrackStore *store;
    bool keyed;       // it is the blackboard
    uint32_t trusted; // has the bit of `agent` if no number can equal any agent's name
    int64_t last_tick;
    Cursor *spare; // a subquery opens a cursor for each row, and goes on with what that has read
} StateTable;

struct Cursor {
    sqlite3_vtab_cursor base;
    TrackReader reader;
    Cursor *next_spare;
    // What is asked for.
    int plan;
    int64_t first, last;
    bool one_agent;
    Buffer key;
    bool one_key;
    // Where it is.
    bool ended;
    int64_t tick;
    const TrackedAgent *agent;
    Extent *extent;
    uint32_t place;                  // in the roster
    uint32_t key_index, key_end;     // among the agent's; agent_state counts as having one
    const TrackedKey *keys_searched; // those in which `key_found` was last looked for
    uint32_t key_found;
};

static int table_connect(sqlite3 *database, void *data, int count, const char *const *words,
                         sqlite3_vtab **result, char **message)
{
    (void)data, (void)message;
    if (count <= WORD_LAST_TICK)
        return SQLITE_ERROR;
    bool keyed = strcmp(words[WORD_TABLE], "blackboard") == 0;
    int status = sqlite3_declare_vtab(
        database, keyed ? "CREATE TABLE x (tick INTEGER, agent TEXT, key TEXT, value)"
                        : "CREATE TABLE x (tick INTEGER, agent TEXT, x REAL, y REAL, z REAL,"
                          " heading REAL, hp REAL, mp REAL, state TEXT, node TEXT, pitch REAL,"
                          " bank REAL)");
    if (status != SQLITE_OK)
        return status;
    StateTable *table = calloc(1, sizeof *table);
    if (!table || track_store_open(database, &table->store) != SQLITE_OK) {
        free(table);
        return SQLITE_NOMEM;
    }
    table->keyed = keyed;
    table->trusted = track_store_names_are_words(table->store) ? 1U << COLUMN_AGENT : 0;
    table->last_tick = (Tick)strtoll(words[WORD_LAST_TICK], NULL, 10);
    *result = &table->base;
    return SQLITE_OK;
}

static int table_disconnect(sqlite3_vtab *base)
{
    StateTable *table = (StateTable *)base;
    while (table->spare) {
        Cursor *cursor = table->spare;
        table->spare = cursor->next_spare;
        track_reader_free(&cursor->reader);
        buffer_free(&cursor->key);
        free(cursor);
    }
    track_store_close(table->store);
    free(table);
    return SQLITE_OK;
}

// Takes the next term of the ORDER BY if it is that column, ascending unless `direction` is given.
static bool take_order(const sqlite3_index_info *plan, int *taken, int column, int *direction)
{
    if (*taken == plan->nOrderBy || plan->aOrderBy[*taken].iColumn != column ||
        (plan->aOrderBy[*taken].desc && !direction))
        return false;
    if (plan->aOrderBy[(*taken)++].desc)
        *direction = BACKWARDS;
    return true;
}

// Agent by agent would go through all that there ever were, however few the ticks asked for.
static void choose_order(sqlite3_index_info *plan, const Terms *terms, bool keyed)
{
    int taken = 0, direction = 0, order = 0;
    if (take_order(plan, &taken, COLUMN_TICK, &direction)) {
        order = BY_TICK | (take_order(plan, &taken, COLUMN_AGENT, NULL) ? BY_NAME : 0);
    } else if (terms->bounds == 0 && take_order(plan, &taken, COLUMN_AGENT, NULL)) {
        order = BY_NAME;
        take_order(plan, &taken, COLUMN_TICK, &direction);
    }
    if (keyed && taken == 2)
        take_order(plan, &taken, COLUMN_KEY, NULL);
    plan->orderByConsumed = taken > 0 && taken == plan->nOrderBy;
    plan->idxNum = plan->orderByConsumed ? order | direction : terms->bounds > 0 ? BY_TICK : 0;
}

static int table_plan(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    const StateTable *table = (StateTable *)base;
    bool keyed = table->keyed;
    Terms terms;
    if (!terms_take(plan, 1U << COLUMN_AGENT | (keyed ? 1U << COLUMN_KEY : 0), 1U << COLUMN_AGENT,
                    table->trusted, &terms))
        return SQLITE_NOMEM;
    choose_order(plan, &terms, keyed);
    double rows = terms.one_tick ? 1 : USUAL_TICKS / (terms.bounds > 1 ? 64 : terms.bounds ? 4 : 1);
    rows *= terms.matched & 1U << COLUMN_AGENT ? 1 : USUAL_AGENTS;
    rows *= keyed && !(terms.matched & 1U << COLUMN_KEY) ? USUAL_KEYS : 1;
    plan->estimatedCost = SEARCH_COST + rows;
    // Understated for one agent, so that a join with `agents` looks each up once, not in each row.
    plan->estimatedRows = (sqlite3_int64)ceil(terms.matched & 1U << COLUMN_AGENT ? rows / 8 : rows);
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **result)
{
    StateTable *table = (StateTable *)base;
    Cursor *cursor = table->spare ? table->spare : calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    table->spare = cursor->next_spare;
    cursor->reader.store = table->store;
    *result = &cursor->base;
    return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *base)
{
    StateTable *table = (StateTable *)base->pVtab;
    Cursor *cursor = (Cursor *)base;
    cursor->next_spare = table->spare;
    table->spare = cursor;
    return SQLITE_OK;
}

// Sets the range of the agent's keys that are asked for, and tells whether there are any.
static bool enter_keys(Cursor *cursor)
{
    const TrackedAgent *agent = cursor->agent;
    cursor->key_index = 0;
    cursor->key_end = ((StateTable *)cursor->base.pVtab)->keyed ? agent->key_count : 1;
    if (!cursor->one_key || agent->key_count == 0)
        return cursor->key_end > 0;
    if (cursor->keys_searched != agent->keys) {
        cursor->keys_searched = agent->keys;
        cursor->key_found = 0;
        while (cursor->key_found < agent->key_count &&
               strcmp(agent->keys[cursor->key_found].name.text, buffer_string(&cursor->key)) != 0)
            cursor->key_found++;
    }
    cursor->key_index = cursor->key_found;
    cursor->key_end = cursor->key_found + 1;
    return cursor->key_found < agent->key_count;
}

static int64_t step_of(const Cursor *cursor)
{
    return cursor->plan & BACKWARDS ? -1 : 1;
}

// Its last tick, the way that the cursor goes.
static int64_t epoch_end(const Cursor *cursor, int64_t epoch)
{
    return epoch * EPOCH_TICKS + (cursor->plan & BACKWARDS ? 0 : EPOCH_TICKS - 1);
}

static bool is_asked_for(const Cursor *cursor, int64_t tick)
{
    return tick >= cursor->first && tick <= cursor->last;
}

static bool is_alive(const TrackedAgent *agent, int64_t tick)
{
    return tick >= agent->first_tick && tick <= agent->last_tick;
}

// Moves on to the first row that is at or after `tick` and `place`.
static int settle_by_tick(Cursor *cursor)
{
    TrackReader *reader = &cursor->reader;
    for (; is_asked_for(cursor, cursor->tick); cursor->tick += step_of(cursor), cursor->place = 0) {
        int64_t epoch = cursor->tick / EPOCH_TICKS;
        int status = track_reader_roster(reader, epoch,
                                         cursor->plan & BY_NAME ? ROSTER_BY_NAME : ROSTER_BY_ID);
        if (status != SQLITE_OK)
            return status;
        bool barren = cursor->place == 0; // nobody in the epoch has a key that is asked for
        for (; cursor->place < reader->extents.count; cursor->place++) {
            cursor->extent = reader->extents.items[cursor->place];
            cursor->agent = cursor->extent->agent;
            if (!enter_keys(cursor))
                continue;
            if (is_alive(cursor->agent, cursor->tick))
                return SQLITE_OK;
            barren = false;
        }
        if (barren)
            cursor->tick = epoch_end(cursor, epoch);
    }
    cursor->ended = true;
    return SQLITE_OK;
}

static void enter_life(Cursor *cursor)
{
    const TrackedAgent *agent = cursor->agent;
    cursor->extent = NULL;
    cursor->ended = !agent;
    if (agent && cursor->plan & BACKWARDS)
        cursor->tick = agent->last_tick < cursor->last ? agent->last_tick : cursor->last;
    else if (agent)
        cursor->tick = agent->first_tick > cursor->first ? agent->first_tick : cursor->first;
}

static int next_agent(Cursor *cursor)
{
    int status = SQLITE_OK;
    if (cursor->one_agent)
        cursor->agent = NULL;
    else if (cursor->plan & BY_NAME)
        status = track_store_next_by_name(cursor->reader.store, &cursor->agent);
    else
        status = track_store_next_by_id(cursor->reader.store, &cursor->agent);
    enter_life(cursor);
    return status;
}

// Moves on to the first row that is at or after `agent` and `tick`.
static int settle_by_agent(Cursor *cursor)
{
    int status = SQLITE_OK;
    while (status == SQLITE_OK && !cursor->ended) {
        int64_t tick = cursor->tick;
        if (!is_asked_for(cursor, tick) || !is_alive(cursor->agent, tick) || !enter_keys(cursor)) {
            status = next_agent(cursor);
            continue;
        }
        int64_t epoch = tick / EPOCH_TICKS;
        if (!cursor->extent || cursor->reader.epoch != epoch)
            status = track_reader_extent(&cursor->reader, epoch, cursor->agent, &cursor->extent);
        if (cursor->extent)
            break;
        cursor->tick = epoch_end(cursor, epoch) + step_of(cursor);
    }
    return status;
}

static int cursor_search(sqlite3_vtab_cursor *base, int plan, const char *terms, int count,
                         sqlite3_value **values)
{
    (void)count;
    Cursor *cursor = (Cursor *)base;
    const StateTable *table = (StateTable *)base->pVtab;
    Search search = search_read(terms, values, table->last_tick);
    sqlite3_value *agent = search.texts[COLUMN_AGENT], *key = search.texts[COLUMN_KEY];
    cursor->plan = agent ? plan & ~BY_TICK : plan;
    cursor->first = search.first;
    cursor->last = search.last;
    cursor->one_agent = agent != NULL;
    cursor->one_key = key != NULL;
    cursor->keys_searched = NULL;
    cursor->agent = NULL;
    cursor->ended = search.first > search.last || search.untextual & table->trusted;
    if (cursor->ended)
        return SQLITE_OK;
    if (key) {
        const char *text = (const char *)sqlite3_value_text(key);
        buffer_clear(&cursor->key);
        buffer_text(&cursor->key, text ? text : "");
        if (!text || cursor->key.failed)
            return SQLITE_NOMEM;
    }
    if (cursor->plan & BY_TICK) {
        cursor->tick = plan & BACKWARDS ? search.last : search.first;
        cursor->place = 0;
        return settle_by_tick(cursor);
    }
    int status =
        agent ? track_store_find(cursor->reader.store, agent, &cursor->agent) : next_agent(cursor);
    enter_life(cursor);
    return status == SQLITE_OK ? settle_by_agent(cursor) : status;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    Cursor *cursor = (Cursor *)base;
    if (++cursor->key_index < cursor->key_end)
        return SQLITE_OK;
    if (cursor->plan & BY_TICK) {
        cursor->place++;
        return settle_by_tick(cursor);
    }
    cursor->tick += step_of(cursor);
    return settle_by_agent(cursor);
}

static int cursor_ended(sqlite3_vtab_cursor *base)
{
    return ((Cursor *)base)->ended;
}

static double heading_after(const TrackCell *row, int ticks)
{
    enum { ANGLE = 1, TURN, RATE };
    double most = row[RATE].number * ticks;
    double turned = greater(lesser(row[TURN].number, most), -most);
    return fmod(row[ANGLE].number + turned + FULL_TURN, FULL_TURN);
}

static double number_at(const TrackCell *row, int column, int offset)
{
    if (!row)
        return 0;
    int ticks = offset - (int)row->offset;
    if (column == COLUMN_HEADING)
        return heading_after(row, ticks) / FINE_STEPS;
    double number = row[sources[column].cell].number;
    if (sources[column].rate)
        number += row[sources[column].rate].number * ticks;
    return sources[column].track == TRACK_VITALS ? number : number / FINE_STEPS;
}

static int give_word(sqlite3_context *context, const Word *word)
{
    if (word)
        sqlite3_result_text(context, word->text, word->length, SQLITE_STATIC);
    return SQLITE_OK;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    Cursor *cursor = (Cursor *)base;
    bool keyed = ((StateTable *)base->pVtab)->keyed;
    if (column == COLUMN_TICK) {
        sqlite3_result_int64(context, cursor->tick);
        return SQLITE_OK;
    }
    if (column == COLUMN_AGENT)
        return give_word(context, &cursor->agent->name);
    if (keyed && column == COLUMN_KEY)
        return give_word(context, &cursor->agent->keys[cursor->key_index].name);

    uint32_t track = keyed ? TRACK_VALUES + cursor->key_index : sources[column].track;
    const Stretch *stretch = &cursor->extent->stretches[track];
    int offset = (int)((uint64_t)cursor->tick % EPOCH_TICKS);
    if (offset < stretch->since || offset >= stretch->until) {
        int status = track_reader_seek(&cursor->reader, cursor->extent, track, offset);
        if (status != SQLITE_OK)
            return status;
    }
    const TrackCell *row = stretch->row;
    if (track == TRACK_ACTIVITIES)
        return give_word(context, row ? row[sources[column].cell].word : NULL);
    if (!keyed)
        sqlite3_result_double(context, number_at(row, column, offset));
    else if (row && row[1].value)
        sqlite3_result_value(context, row[1].value);
    return SQLITE_OK;
}

// The id that a track's row would have.
static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const Cursor *cursor = (Cursor *)base;
    *rowid = cursor->extent->extent + (int64_t)cursor->key_index * EPOCH_TICKS +
             cursor->tick % EPOCH_TICKS;
    return SQLITE_OK;
}

const sqlite3_module virtual_states = {
    .xCreate = virtual_create,
    .xConnect = table_connect,
    .xBestIndex = table_plan,
    .xDisconnect = table_disconnect,
    .xDestroy = table_disconnect,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = cursor_search,
    .xNext = cursor_next,
    .xEof = cursor_ended,
    .xColumn = cursor_column,
    .xRowid = cursor_rowid,
};
