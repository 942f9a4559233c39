// SQLite pulls the rows itself, from a virtual table called `pending` with the columns a to j. One
// statement then writes any number of rows, and no value is bound.
#include "record/store.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "record/tracks.h"

extern const unsigned char src_record_tables_sql[];
extern const unsigned char src_record_views_sql[];
extern const unsigned char src_record_views_large_sql[];

// Large pages take fewer system calls, and small ones waste less in the tables of a small run.
enum { CROWD = 200, SMALL_PAGE = 4096, LARGE_PAGE = 32768 };

typedef struct {
    const char *cells; // their kinds, as in a RowSet
    const char *statement;
    bool track; // its rows come in order of time, and are stored in order of extent
    bool (*join)(Sorter *sorter, RowSet *rows, bool large); // for a track whose rows have steps
} Layout;

// OR FAIL spares SQLite a journal for each statement.
#define INSERT(table, values) "INSERT OR FAIL INTO " table " SELECT " values " FROM pending"
#define END_IN(table) "UPDATE OR FAIL " table " SET last_tick = b FROM pending WHERE id = a"

static const Layout layouts[TABLE_COUNT] = {
    [TABLE_META] = {"ttir", "REPLACE INTO raw_meta SELECT a, coalesce(b, c, d) FROM pending"},
    [TABLE_WORDS] = {"it", INSERT("raw_words", "a, b")},
    [TABLE_KINDS] = {"it", INSERT("raw_kinds", "a, b")},
    [TABLE_NODES] = {"ittttit", INSERT("raw_nodes", "a, b, c, d, e, f, g")},
    [TABLE_KEYS] = {"ttit", INSERT("raw_keys", "a, b, c, d")},
    [TABLE_AGENTS] = {"ittttii", INSERT("raw_agents", "a, b, c, d, e, f, g")},
    [TABLE_AGENT_ENDS] = {"ii", END_IN("raw_agents")},
    [TABLE_SPANS] = {"iiii", INSERT("raw_spans", "a, b, c, d, NULL")},
    [TABLE_SPAN_ENDS] = {"ii", END_IN("raw_spans")},
    [TABLE_TICKS] = {"itii", INSERT("raw_ticks", "a, b, c, d")},
    [TABLE_COMMANDS] = {"iitt", INSERT("raw_commands", "a, b, c, d")},
    [TABLE_EVENTS] = {"iiiiitii", INSERT("raw_events", "a, b, c, d, e, f, g, h")},
    [TABLE_WRITES] = {"iiiiiitiri", INSERT("raw_writes", "a, b, c, d, e, f, coalesce(g, h, i), j")},
    [TABLE_STATS] = {"iiiiiirri", INSERT("raw_stats", "a, b, c, d, e, f, g, h, i")},
    [TABLE_TRANSITIONS] = {"iiiiiiit", INSERT("raw_transitions", "a, b, c, d, e, f, g, h")},
    [TABLE_DECISIONS] = {"iiii", INSERT("raw_decisions", "a, b, c, d")},
    [TABLE_PHRASES] = {"iittttii", INSERT("raw_phrases", "a, b, c, d, e, f, g, h")},
    [TABLE_INPUTS] = {"it", INSERT("raw_inputs", "a, b")},
    [TABLE_ALIASES] = {"it", INSERT("raw_aliases", "a, b")},
    [TABLE_ROSTER] = {"iii", INSERT("raw_roster", "a, b, c")},
    [TABLE_LAYERS] = {"ii", INSERT("raw_layers", "a, b, 1 << 62")},
    [TABLE_LAYER_ENDS] = {"ii",
                          "UPDATE OR FAIL raw_layers SET bound = b FROM pending WHERE first = a"},
    [TABLE_MOTIONS] = {"iiiii", INSERT("raw_motions", "a, b, c, d, e, f, g"), true,
                       tracks_join_motions},
    [TABLE_CLIMBS] = {"iii", INSERT("raw_climbs", "a, b, c"), true},
    [TABLE_HEADINGS] = {"iiii", INSERT("raw_headings", "a, b, c, d, e, f, g"), true,
                        tracks_join_headings},
    [TABLE_ATTITUDES] = {"iii", INSERT("raw_attitudes", "a, b, c"), true},
    [TABLE_VITALS] = {"irr", INSERT("raw_vitals", "a, b, c"), true},
    [TABLE_ACTIVITIES] = {"iii", INSERT("raw_activities", "a, b, c"), true},
    [TABLE_VALUES] = {"ii", INSERT("raw_values", "a, b"), true},
};

struct Store {
    sqlite3 *database;
    sqlite3_stmt *statements[TABLE_COUNT]; // each is prepared when it is first needed
    RowSet shown;                          // what `pending` holds at the moment
    Sorter sorter;
    DatabaseSize at_start;
    int64_t added[TABLE_COUNT]; // bytes of rows since then
};

typedef struct {
    sqlite3_vtab base;
    const RowSet *shown;
} PendingTable;

typedef struct {
    sqlite3_vtab_cursor base;
    RowSet shown;
    const double *row;
} PendingCursor;

static int table_connect(sqlite3 *database, void *shown, int count, const char *const *words,
                         sqlite3_vtab **result, char **message)
{
    (void)count, (void)words, (void)message;
    int status =
        sqlite3_declare_vtab(database, "CREATE TABLE pending (a, b, c, d, e, f, g, h, i, j)");
    if (status != SQLITE_OK)
        return status;
    PendingTable *table = calloc(1, sizeof *table);
    if (!table)
        return SQLITE_NOMEM;
    table->shown = shown;
    *result = &table->base;
    return SQLITE_OK;
}

static int table_disconnect(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int table_plan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    (void)table;
    plan->estimatedCost = 1; // so that an update walks these rows, and not the table's
    plan->estimatedRows = 1;
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    PendingCursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->shown = *((PendingTable *)table)->shown;
    *result = &cursor->base;
    return SQLITE_OK;
}

static int cursor_close(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

static int cursor_rewind(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int count,
                         sqlite3_value **values)
{
    (void)plan, (void)plan_text, (void)count, (void)values;
    PendingCursor *cursor = (PendingCursor *)base;
    cursor->row = cursor->shown.cells;
    return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    PendingCursor *cursor = (PendingCursor *)base;
    cursor->row += cursor->shown.width;
    return SQLITE_OK;
}

static int cursor_ended(sqlite3_vtab_cursor *base)
{
    const PendingCursor *cursor = (PendingCursor *)base;
    return cursor->row == cursor->shown.end;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column)
{
    const PendingCursor *cursor = (PendingCursor *)base;
    double cell = cursor->row[column];
    char kind = cursor->shown.kinds[column];
    const char *texts = cursor->shown.texts;
    if (isnan(cell))
        return SQLITE_OK;
    if (kind == 'i')
        sqlite3_result_int64(result, (int64_t)cell);
    else if (kind == 'r')
        sqlite3_result_double(result, cell);
    else if (kind == 't')
        sqlite3_result_text(result, texts + (size_t)cell, -1, SQLITE_STATIC);
    else
        sqlite3_result_blob64(result, texts + (size_t)cell, strlen(texts + (size_t)cell),
                              SQLITE_STATIC);
    return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const PendingCursor *cursor = (PendingCursor *)base;
    *rowid = cursor->row - cursor->shown.cells;
    return SQLITE_OK;
}

static const sqlite3_module pending_module = {
    .xConnect = table_connect,
    .xDisconnect = table_disconnect,
    .xBestIndex = table_plan,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = cursor_rewind,
    .xNext = cursor_next,
    .xEof = cursor_ended,
    .xColumn = cursor_column,
    .xRowid = cursor_rowid,
};

// In SQLite's record format, beside its byte of the header: https://sqlite.org/fileformat.html
static int64_t cell_bytes(double cell, char kind, const char *texts)
{
    if (isnan(cell))
        return 0;
    if (kind == 't')
        return 1 + (int64_t)strlen(texts + (size_t)cell);
    double size = fabs(cell);
    if (kind == 'r' && (size > INT32_MAX || size != (int32_t)size))
        return 1 + sizeof cell;
    return 1 + (size > 1) + (size > 1 << 7) + (size > 1 << 15) + (size > 1 << 23);
}

static int64_t step_bytes(const double *row, TableId table, bool large)
{
    enum { TURN = 2 };
    if (table == TABLE_HEADINGS && row[TURN] == 0)
        return ANGLE_BYTES;
    if (table == TABLE_HEADINGS && large)
        return ANGLE_BYTES + ANGLE_BYTES;
    return table == TABLE_MOTIONS && large ? MOTION_STEP_BYTES : INT64_MAX;
}

// No more than they will take, whichever of them are joined, and whatever their `shift`.
static int64_t rows_bytes(const RowSet *rows, TableId table, bool large, double shift)
{
    enum { ROW_OVERHEAD = 4 }; // its place in the page, its length, and its header's
    if (table == TABLE_META || table == TABLE_AGENT_ENDS || table == TABLE_SPAN_ENDS)
        return 0; // they amend other rows
    if (table == TABLE_LAYERS || table == TABLE_LAYER_ENDS)
        return 0; // they depend on when rows are committed
    int64_t bytes = 0;
    for (const double *row = rows->cells; row < rows->end; row += rows->width) {
        int64_t as_step = step_bytes(row, table, large), as_row = ROW_OVERHEAD;
        as_row += cell_bytes(row[0] - shift, rows->kinds[0], rows->texts);
        for (size_t i = 1; i < rows->width && as_row < as_step; i++)
            as_row += cell_bytes(row[i], rows->kinds[i], rows->texts);
        bytes += as_row < as_step ? as_row : as_step;
    }
    return bytes;
}

static bool write_table(Store *store, const Pending *pending, TableId table, Error *error)
{
    const Layout *layout = &layouts[table];
    const double *cells = pending->cells[table].items;
    uint32_t count = pending->cells[table].count;
    if (count == 0)
        return true;
    sqlite3_stmt **statement = &store->statements[table];
    if (!*statement &&
        sqlite3_prepare_v2(store->database, layout->statement, -1, statement, NULL) != SQLITE_OK)
        return database_fail(store->database, error);
    store->shown =
        (RowSet){layout->cells, cells, cells + count, strlen(layout->cells), pending->texts.bytes};
    assert(count % store->shown.width == 0);
    double shift = layout->track ? pending->shift : 0;
    bool arranged = !layout->track || tracks_sort(&store->sorter, &store->shown, shift);
    store->added[table] += rows_bytes(&store->shown, table, pending->large, shift);
    arranged =
        arranged && (!layout->join || layout->join(&store->sorter, &store->shown, pending->large));
    bool written = arranged || error_memory(error);
    if (written && sqlite3_step(*statement) != SQLITE_DONE)
        written = database_fail(store->database, error);
    sqlite3_reset(*statement);
    store->shown = (RowSet){0};
    return written;
}

bool store_write(Store *store, const Pending *pending, Error *error)
{
    if (pending->failed)
        return error_memory(error);
    bool written = database_run(store->database, "BEGIN", error);
    for (int table = 0; written && table < TABLE_COUNT; table++)
        written = write_table(store, pending, table, error);
    if (written && database_run(store->database, "COMMIT", error))
        return true;
    // Should this fail too, closing the connection rolls back.
    sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

bool store_lay_out(sqlite3 *database, uint32_t agent_count, bool large, Error *error)
{
    Buffer script = {0};
    buffer_printf(&script, "PRAGMA page_size = %d;", agent_count < CROWD ? SMALL_PAGE : LARGE_PAGE);
    buffer_printf(&script, "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d;\n",
                  RECORDING_APPLICATION_ID, RECORDING_FORMAT);
    buffer_text(&script, (const char *)src_record_tables_sql);
    buffer_text(&script, (const char *)src_record_views_sql);
    if (large)
        buffer_text(&script, (const char *)src_record_views_large_sql);
    buffer_text(&script, "COMMIT");
    bool done = script.failed ? error_memory(error) : database_run(database, script.bytes, error);
    buffer_free(&script);
    return done;
}

Store *store_open(sqlite3 *database, Error *error)
{
    Store *store = calloc(1, sizeof *store);
    if (store &&
        sqlite3_create_module(database, "pending", &pending_module, &store->shown) == SQLITE_OK) {
        store->database = database;
        if (database_size(database, &store->at_start, error))
            return store;
        store_close(store);
        return NULL;
    }
    free(store);
    sqlite3_close(database);
    error_memory(error);
    return NULL;
}

void store_close(Store *store)
{
    if (!store)
        return;
    for (int table = 0; table < TABLE_COUNT; table++)
        sqlite3_finalize(store->statements[table]);
    sqlite3_close(store->database);
    sorter_free(&store->sorter);
    free(store);
}

// Up to a page of each table's rows went into room that it had at the start. The checkpoints' table
// had a page then too.
int64_t store_least_bytes(const Store *store)
{
    int64_t page = store->at_start.page;
    int64_t bytes = store->at_start.used > page ? store->at_start.used - page : 0;
    for (int table = 0; table < TABLE_COUNT; table++)
        bytes += store->added[table] > page ? store->added[table] - page : 0;
    return bytes;
}

sqlite3 *store_database(const Store *store)
{
    return store->database;
}
