// A view of what happened as a virtual table, which indexes it when that begins to pay.
//
// A log is in order of time, and has no other index. A search is at first passed on to the file's
// view, and costs the ticks that it covers before it is ended. Once the searches of one kind have
// covered the whole run several times, the columns that they read are copied to a temporary file
// and indexed by those that they match, and the rest are made there. So the cost is never far above
// that of the better of the two. A text that every search has asked for, such as the kind 'hit',
// narrows the copy.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "platform/sql.h"
#include "record/virtual.h"

enum { COLUMN_TICK, COLUMN_SEQ };
// A copy costs up to fifty readings that match little. A query that reads the whole run a few times
// is likely to do so for every agent, but one that searches single ticks seldom gets that far.
enum { READINGS_BEFORE_COPY = 3, READINGS_BY_SINGLE_TICKS = 50 };
// A plan's number has a bit for each column that is read, and these.
enum { IN_ORDER = 1 << VIRTUAL_COLUMN_ROOM, BACKWARDS = IN_ORDER << 1 };

// The sizes that plans are costed by. Without a tick, a search is priced as the reading that it is
// at first, so that SQLite puts the log in the outer loop wherever it can.
#define USUAL_ROWS 100000.0
#define USUAL_TICKS 4000.0
#define ROW_COST 4.0

// A kind of search. Its statements have the ticks as ?1 and ?2, and a column's text as ?(2 + it).
typedef struct {
    int plan;
    uint32_t matched;
    int64_t ticks_read;
    uint32_t steady; // the columns whose text has been the same in every search
    sqlite3_value *texts[VIRTUAL_COLUMN_ROOM]; // those of the first
    sqlite3 *copy;                             // NULL until it is made
    ARRAY(sqlite3_stmt *) spare;               // of the view, or once there is one of the copy
} Route;

typedef struct {
    sqlite3_vtab base;
    sqlite3 *database;
    char *view; // a WITH clause that names the file's view `log`, and its columns c0, c1...
    int number, column_count;
    uint32_t textual; // a bit for each column
    int64_t last_tick;
    ARRAY(Route) routes;
} LogTable;

typedef struct {
    sqlite3_vtab_cursor base;
    uint32_t route;
    int64_t last;            // the tick at which the search would end
    sqlite3_stmt *statement; // NULL once it has ended
} Cursor;

static void forget_statements(Route *route)
{
    while (route->spare.count > 0)
        sqlite3_finalize(route->spare.items[--route->spare.count]);
}

static int table_disconnect(sqlite3_vtab *base)
{
    LogTable *table = (LogTable *)base;
    for (uint32_t i = 0; i < table->routes.count; i++) {
        forget_statements(&table->routes.items[i]);
        free((void *)table->routes.items[i].spare.items);
        sqlite3_close(table->routes.items[i].copy);
        for (int column = 0; column < table->column_count; column++)
            sqlite3_value_free(table->routes.items[i].texts[column]);
    }
    free(table->routes.items);
    free(table->view);
    free(table);
    return SQLITE_OK;
}

static int table_connect(sqlite3 *database, void *data, int count, const char *const *words,
                         sqlite3_vtab **result, char **message)
{
    (void)data, (void)message;
    int columns = count - WORD_COLUMNS;
    if (columns <= COLUMN_SEQ || columns > VIRTUAL_COLUMN_ROOM)
        return SQLITE_ERROR;
    LogTable *table = calloc(1, sizeof *table);
    if (!table)
        return SQLITE_NOMEM;
    Buffer declaration = {0}, view = {0};
    for (int i = 0; i < columns; i++) {
        const char *column = words[WORD_COLUMNS + i], *type = strrchr(column, ' ');
        buffer_printf(&declaration, "%s%s", i > 0 ? ", " : "CREATE TABLE x (", column);
        buffer_printf(&view, "%sc%d", i > 0 ? ", " : "WITH log (", i);
        table->textual |= type && strcmp(type, " TEXT") == 0 ? 1U << i : 0;
    }
    buffer_char(&declaration, ')');
    buffer_text(&view, ") AS (SELECT * FROM main.");
    sql_name(&view, words[WORD_TABLE]);
    buffer_text(&view, ") ");
    table->database = database;
    table->view = view.bytes;
    table->number = virtual_log_number(words[WORD_TABLE]);
    table->column_count = columns;
    table->last_tick = (Tick)strtoll(words[WORD_LAST_TICK], NULL, 10);
    int status = declaration.failed || view.failed
                     ? SQLITE_NOMEM
                     : sqlite3_declare_vtab(database, declaration.bytes);
    buffer_free(&declaration);
    if (status == SQLITE_OK)
        *result = &table->base;
    else
        table_disconnect(&table->base);
    return status;
}

static int table_plan(sqlite3_vtab *base, sqlite3_index_info *plan)
{
    Terms terms;
    uint32_t textual = ((LogTable *)base)->textual;
    if (!terms_take(plan, textual, textual, 0, &terms))
        return SQLITE_NOMEM;
    plan->idxNum = (int)(plan->colUsed % IN_ORDER) | 1 << COLUMN_TICK | 1 << COLUMN_SEQ;
    plan->idxNum |= ((LogTable *)base)->number << LOG_NUMBER_SHIFT;
    if (plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn == COLUMN_TICK) {
        plan->idxNum |= IN_ORDER | (plan->aOrderBy[0].desc ? BACKWARDS : 0);
        plan->orderByConsumed = true;
    }
    double rows = USUAL_ROWS / (terms.one_tick     ? USUAL_TICKS
                                : terms.bounds > 1 ? 64
                                : terms.bounds     ? 4
                                                   : 1);
    plan->estimatedCost = rows * ROW_COST;
    for (uint32_t rest = terms.matched; rest; rest &= rest - 1) {
        rows /= 8;
        plan->estimatedCost *= 0.75;
    }
    plan->estimatedRows = (sqlite3_int64)rows + 1;
    return SQLITE_OK;
}

// A column that is not read keeps its place, as a NULL.
static void add_columns(const LogTable *table, const Route *route, Buffer *sql)
{
    for (int i = 0; i < table->column_count; i++) {
        buffer_text(sql, i > 0 ? ", " : "SELECT ");
        if (((uint32_t)route->plan | route->matched) >> i & 1)
            buffer_printf(sql, "c%d", i);
        else
            buffer_text(sql, "NULL");
    }
    buffer_text(sql, " FROM log");
}

static void add_matches(const LogTable *table, uint32_t columns, Buffer *sql)
{
    for (int i = 0; i < table->column_count; i++) {
        if (columns >> i & 1)
            buffer_printf(sql, " AND c%d = ?%d", i, 2 + i);
    }
}

static int bind_matches(sqlite3_stmt *statement, uint32_t columns, sqlite3_value *const *texts)
{
    int status = SQLITE_OK;
    for (int i = 0; status == SQLITE_OK && i < VIRTUAL_COLUMN_ROOM; i++) {
        if (columns >> i & 1)
            status = sqlite3_bind_value(statement, 2 + i, texts[i]);
    }
    return status;
}

static int prepare_search(const LogTable *table, const Route *route, sqlite3_stmt **statement)
{
    Buffer sql = {0};
    buffer_text(&sql, route->copy ? "" : table->view);
    add_columns(table, route, &sql);
    buffer_text(&sql, " WHERE c0 BETWEEN ?1 AND ?2");
    add_matches(table, route->matched, &sql);
    if (route->plan & IN_ORDER)
        buffer_text(&sql, route->plan & BACKWARDS ? " ORDER BY c0 DESC" : " ORDER BY c0");
    Rows rows = rows_start_built(route->copy ? route->copy : table->database, &sql);
    *statement = rows.statement;
    return rows.status;
}

static bool fill_copy(const LogTable *table, const Route *route, sqlite3 *copy, Rows *rows,
                      Error *error)
{
    Buffer sql = {0};
    for (int i = 0; i < table->column_count; i++)
        buffer_printf(&sql, "%sc%d", i > 0 ? ", " : "BEGIN; CREATE TABLE log (", i);
    buffer_char(&sql, ')');
    if (!database_run_built(copy, &sql, error) || !rows_copy(rows, copy, "log", error))
        return false;
    buffer_text(&sql, "CREATE INDEX matched ON log (");
    for (int i = 0; i < table->column_count; i++) {
        if (route->matched >> i & 1)
            buffer_printf(&sql, "c%d, ", i);
    }
    buffer_text(&sql, "c0)");
    return database_run_built(copy, &sql, error);
}

static int make_copy(LogTable *table, Route *route)
{
    Buffer sql = {0};
    buffer_text(&sql, table->view);
    add_columns(table, route, &sql);
    buffer_text(&sql, " WHERE 1");
    add_matches(table, route->steady, &sql);
    Rows rows = rows_start_built(table->database, &sql);
    if (rows.status == SQLITE_OK)
        rows.status = bind_matches(rows.statement, route->steady, route->texts);
    Error error;
    sqlite3 *copy = database_open_temporary(&error);
    bool made = copy && fill_copy(table, route, copy, &rows, &error);
    int status = rows.status;
    if (rows_end(&rows, &error))
        status = made ? SQLITE_OK : error.kind == ERROR_MEMORY ? SQLITE_NOMEM : SQLITE_FULL;
    if (status != SQLITE_OK) {
        sqlite3_close(copy);
        return status;
    }
    forget_statements(route);
    route->copy = copy;
    return SQLITE_OK;
}

static Route *find_route(LogTable *table, int plan, uint32_t matched)
{
    for (uint32_t i = 0; i < table->routes.count; i++) {
        if (table->routes.items[i].plan == plan && table->routes.items[i].matched == matched)
            return &table->routes.items[i];
    }
    return ARRAY_PUSH(&table->routes, (Route){plan, matched, .steady = matched})
               ? &table->routes.items[table->routes.count - 1]
               : NULL;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    (void)table;
    *result = calloc(1, sizeof(Cursor));
    return *result ? SQLITE_OK : SQLITE_NOMEM;
}

// Gives the cursor's statement back to its route.
static void end_search(Cursor *cursor)
{
    if (!cursor->statement)
        return;
    LogTable *table = (LogTable *)cursor->base.pVtab;
    Route *route = &table->routes.items[cursor->route];
    bool outdated =
        sqlite3_db_handle(cursor->statement) != (route->copy ? route->copy : table->database);
    if (sqlite3_data_count(cursor->statement) > 0) // it is ended early
        route->ticks_read -=
            llabs(cursor->last - (Tick)sqlite3_column_int64(cursor->statement, COLUMN_TICK));
    sqlite3_reset(cursor->statement);
    if (outdated || !ARRAY_PUSH(&route->spare, cursor->statement))
        sqlite3_finalize(cursor->statement);
    cursor->statement = NULL;
}

static int cursor_close(sqlite3_vtab_cursor *base)
{
    end_search((Cursor *)base);
    free(base);
    return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    Cursor *cursor = (Cursor *)base;
    int status = sqlite3_step(cursor->statement);
    if (status == SQLITE_ROW)
        return SQLITE_OK;
    end_search(cursor);
    return status == SQLITE_DONE ? SQLITE_OK : status;
}

static bool same_text(sqlite3_value *a, sqlite3_value *b)
{
    const unsigned char *ours = sqlite3_value_text(a), *theirs = sqlite3_value_text(b);
    int length = sqlite3_value_bytes(a);
    return ours && theirs && length == sqlite3_value_bytes(b) &&
           memcmp(ours, theirs, (size_t)length) == 0;
}

// A copy that proves too narrow is given up. Another cursor may still be reading it.
static void note_texts(Route *route, const Search *search)
{
    uint32_t steady = route->steady;
    for (int i = 0; i < VIRTUAL_COLUMN_ROOM; i++) {
        if (!(steady >> i & 1))
            continue;
        if (!route->texts[i])
            route->texts[i] = sqlite3_value_dup(search->texts[i]);
        if (!route->texts[i] || !same_text(route->texts[i], search->texts[i]))
            route->steady &= ~(1U << i);
    }
    if (route->copy && route->steady != steady) {
        forget_statements(route);
        sqlite3_close_v2(route->copy);
        route->copy = NULL;
    }
}

static int take_statement(LogTable *table, Route *route, bool one_tick, sqlite3_stmt **statement)
{
    int64_t readings = one_tick ? READINGS_BY_SINGLE_TICKS : READINGS_BEFORE_COPY;
    if (!route->copy && route->ticks_read >= readings * (table->last_tick + 1)) {
        int status = make_copy(table, route);
        if (status != SQLITE_OK)
            return status;
    }
    if (route->spare.count == 0)
        return prepare_search(table, route, statement);
    *statement = route->spare.items[--route->spare.count];
    return SQLITE_OK;
}

static int cursor_search(sqlite3_vtab_cursor *base, int plan, const char *terms, int count,
                         sqlite3_value **values)
{
    (void)count;
    Cursor *cursor = (Cursor *)base;
    LogTable *table = (LogTable *)base->pVtab;
    end_search(cursor);
    Search search = search_read(terms, values, table->last_tick);
    if (search.first > search.last)
        return SQLITE_OK;
    Route *route = find_route(table, plan, search.matched);
    if (!route)
        return SQLITE_NOMEM;
    note_texts(route, &search);
    int status = take_statement(table, route, search.first == search.last, &cursor->statement);
    if (status != SQLITE_OK)
        return status;
    cursor->route = (uint32_t)(route - table->routes.items);
    cursor->last = plan & BACKWARDS ? search.first : search.last;
    route->ticks_read += search.last - search.first + 1;
    sqlite3_bind_int64(cursor->statement, 1, search.first);
    sqlite3_bind_int64(cursor->statement, 2, search.last);
    status = bind_matches(cursor->statement, search.matched, search.texts);
    return status == SQLITE_OK ? cursor_next(base) : status;
}

static int cursor_ended(sqlite3_vtab_cursor *base)
{
    return !((Cursor *)base)->statement;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    sqlite3_result_value(context, sqlite3_column_value(((Cursor *)base)->statement, column));
    return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    sqlite3_stmt *row = ((Cursor *)base)->statement;
    *rowid = (sqlite3_int64)((uint64_t)sqlite3_column_int64(row, COLUMN_TICK) << 32 |
                             (uint32_t)sqlite3_column_int64(row, COLUMN_SEQ));
    return SQLITE_OK;
}

const sqlite3_module virtual_logs = {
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
