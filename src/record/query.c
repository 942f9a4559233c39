#include "record/query.h"

#include <string.h>
#include <uv.h>

#include "base/array.h"
#include "base/suggest.h"
#include "record/aggregates.h"
#include "record/regroup.h"
#include "record/view_guard.h"
#include "record/virtual.h"

// SQLite sorts in pieces as large as its cache, and is quicker with fewer pieces to merge.
#define SORTING_PRAGMA "PRAGMA cache_size = -32768"

#define PUBLIC_VIEWS                                                                               \
    " v.type = 'view' AND v.name NOT GLOB 'raw_*' AND v.name NOT GLOB 'track_*' ORDER BY v.rowid"

const char query_list_views[] =
    "SELECT name AS view, (SELECT group_concat(name, ', ') FROM pragma_table_info(v.name))"
    " AS columns FROM sqlite_master v WHERE" PUBLIC_VIEWS;

static const char columns_query[] = "SELECT v.name, c.name, c.cid FROM sqlite_master v,"
                                    " pragma_table_info(v.name) c WHERE" PUBLIC_VIEWS ", c.cid";

typedef struct {
    Recording *recording;
    QueryClock clock;
    Error stop;   // why the progress handler interrupted, unless for the views' own limit
    bool refused; // by the authorizer
    bool random;  // whether the query, or a view in it, draws random values
} QueryGuard;

QueryClock query_clock_start(const QueryLimits *limits)
{
    return (QueryClock){limits, uv_hrtime()};
}

bool query_clock_check(const QueryClock *clock, Error *error)
{
    const QueryLimits *limits = clock->limits;
    if (!limits)
        return true;
    if (limits->cancelled && limits->cancelled(limits->data))
        return error_set(error, ERROR_INPUT, "it was cancelled");
    if (limits->seconds > 0 && (double)(uv_hrtime() - clock->started) > limits->seconds * 1e9)
        return error_set(error, ERROR_INPUT, "it ran past its time limit of %.0f ms",
                         limits->seconds * 1e3);
    return true;
}

static int check_progress(void *data)
{
    QueryGuard *guard = data;
    return !query_clock_check(&guard->clock, &guard->stop) ||
           (guard->recording->unknown_view && !spend_view_budget(guard->recording));
}

static bool is_among(const char *name, const char *const *names)
{
    for (; *names; names++) {
        if (sqlite3_stricmp(name, *names) == 0)
            return true;
    }
    return false;
}

static bool only_reads(int action, const char *first, const char *second)
{
    static const char *const unsafe[] = {"load_extension", "fts3_tokenizer", NULL};
    static const char *const lookups[] = {"table_info",  "table_xinfo",     "table_list",
                                          "quick_check", "integrity_check", "function_list",
                                          NULL};
    static const char *const settings[] = {"application_id", "user_version", "page_count",
                                           "page_size",      "journal_mode", NULL};
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return true;
    case SQLITE_FUNCTION:
        return !is_among(second, unsafe);
    case SQLITE_PRAGMA:
        return is_among(first, lookups) || (!second && is_among(first, settings));
    case SQLITE_UPDATE: // asked, and never done, when json_each and its like are first used
        return strcmp(first, "sqlite_master") == 0;
    default:
        return false;
    }
}

static int authorize(void *data, int action, const char *first, const char *second,
                     const char *database, const char *view)
{
    (void)database, (void)view;
    static const char *const random[] = {"random", "randomblob", NULL};
    QueryGuard *guard = data;
    guard->random |= action == SQLITE_FUNCTION && is_among(second, random);
    if (only_reads(action, first, second))
        return SQLITE_OK;
    guard->refused = true;
    return SQLITE_DENY;
}

// Lists the columns of the views that `sql` mentions.
static bool describe(sqlite3 *database, const char *sql, Suggestion *suggestion, Buffer *out,
                     Error *error)
{
    Rows rows = rows_start(database, columns_query);
    while (rows_next(&rows)) {
        if (!count_mentions(sql, rows_text(&rows, 0)))
            continue;
        if (rows_integer(&rows, 2) == 0)
            buffer_printf(out, "%s  %s: ", out->length > 0 ? "\n" : "", rows_text(&rows, 0));
        else
            buffer_text(out, ", ");
        buffer_text(out, rows_text(&rows, 1));
        suggestion_offer(suggestion, rows_text(&rows, 1));
    }
    return rows_end(&rows, error);
}

static bool list_views(sqlite3 *database, Suggestion *suggestion, Buffer *out, Error *error)
{
    Rows rows = rows_start(database, columns_query);
    while (rows_next(&rows)) {
        if (rows_integer(&rows, 2) > 0)
            continue;
        buffer_printf(out, "%s%s", out->length > 0 ? ", " : "The views are ", rows_text(&rows, 0));
        suggestion_offer(suggestion, rows_text(&rows, 0));
    }
    return rows_end(&rows, error);
}

// SQLite takes what a word processor or a web page puts into a query for part of a name.
static bool blame_typography(Error *error)
{
    static const char *const marks[] = {"\u00A0", "\u2018", "\u2019", "\u201C", "\u201D"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (strstr(error->message, marks[i])) {
            error_prefix(error, "the query has a %s where SQL needs a plain one",
                         i == 0 ? "no-break space" : "curly quote");
            return true;
        }
    }
    return false;
}

// Adds what there is to an error about a view or a column that there is not.
static void add_advice(sqlite3 *database, const char *sql, Error *error)
{
    bool view = strstr(error->message, "no such table: ") == error->message;
    if (!view && strstr(error->message, "no such column: ") != error->message)
        return;
    Error cause = *error;
    const char *dot = strrchr(cause.message, '.');
    Suggestion suggestion = {.wanted = dot ? dot + 1 : strchr(cause.message, ':') + 2};
    Buffer known = {0};
    if (view ? list_views(database, &suggestion, &known, error)
             : describe(database, sql, &suggestion, &known, error))
        error_set(error, ERROR_INPUT, "%s%s%s%s", cause.message, suggestion_text(&suggestion),
                  known.length > 0 ? "\n" : "", buffer_string(&known));
    buffer_free(&known);
}

static bool refuse(Error *error)
{
    return error_set(error, ERROR_INPUT, "a query may only read: the file is opened read-only");
}

static bool query_fail(sqlite3 *database, const QueryGuard *guard, Error *error)
{
    int status = sqlite3_errcode(database);
    if (guard->refused || strstr(sqlite3_errmsg(database), "because it is a view") ||
        strstr(sqlite3_errmsg(database), "may not be modified"))
        return refuse(error);
    const char *unknown = guard->recording->unknown_view;
    if (unknown && status == SQLITE_INTERRUPT && guard->stop.kind == ERROR_NONE)
        return error_set(error, ERROR_INPUT,
                         "%s: the query takes far more than the file's size can explain, which is "
                         "refused since its definition of %s was edited or is a later release's; "
                         "that release, or sqlite3, has no such limit",
                         guard->recording->path, unknown);
    if (status == SQLITE_INTERRUPT)
        return error_set(error, ERROR_INPUT, "the query was stopped: %s", guard->stop.message);
    if (status == SQLITE_TOOBIG)
        return error_set(error, ERROR_INPUT, "a value is over the limit of %d bytes%s",
                         sqlite3_limit(database, SQLITE_LIMIT_LENGTH, -1),
                         unknown ? ", for a file with an edited or a later release's view" : "");
    if (status == SQLITE_ERROR)
        return error_set(error, ERROR_INPUT, "%s", sqlite3_errmsg(database));
    return database_fail(database, error);
}

static bool prepare(sqlite3 *database, const char *sql, const QueryGuard *guard,
                    sqlite3_stmt **statement, Error *error)
{
    const char *rest = NULL;
    if (sqlite3_prepare_v2(database, sql, -1, statement, &rest) != SQLITE_OK)
        return query_fail(database, guard, error);
    if (!*statement)
        return error_set(error, ERROR_INPUT, "the query is empty");
    if (sqlite3_column_count(*statement) == 0)
        return refuse(error);
    sqlite3_stmt *second = NULL;
    int status = *rest ? sqlite3_prepare_v2(database, rest, -1, &second, NULL) : SQLITE_OK;
    sqlite3_finalize(second);
    if (status == SQLITE_NOMEM)
        return error_memory(error);
    return (status == SQLITE_OK && !second) ||
           error_set(error, ERROR_INPUT, "a query is one statement, but more follows its ';'");
}

bool query_run_headed(Recording *recording, const char *sql, const QueryLimits *limits,
                      RowVisitor *begin, RowVisitor *visit, void *data, Error *error)
{
    if (strlen(sql) > QUERY_MAX_LENGTH)
        return error_set(error, ERROR_INPUT, "the query is over the limit of %d bytes",
                         QUERY_MAX_LENGTH);
    sqlite3 *database = recording->database;
    if (!aggregates_add(database, error) ||
        (count_mentions(sql, "by") > 0 && !database_run(database, SORTING_PRAGMA, error)) ||
        !virtual_tables_create(recording, sql, error)) {
        virtual_tables_drop(recording);
        return false;
    }
    QueryGuard guard = {.recording = recording, .clock = query_clock_start(limits)};
    int usual_length = sqlite3_limit(database, SQLITE_LIMIT_LENGTH, -1);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH,
                  usual_length < QUERY_MAX_VALUE ? usual_length : QUERY_MAX_VALUE);
    sqlite3_set_authorizer(database, authorize, &guard);
    watch_query(recording, check_progress, &guard);

    sqlite3_stmt *statement = NULL;
    bool prepared = prepare(database, sql, &guard, &statement, error);
    Grouping *grouping = prepared && !guard.random ? regroup(&statement) : NULL;
    bool fine = prepared && (!begin || begin(statement, data, error));
    for (int status; fine && (status = sqlite3_step(statement)) != SQLITE_DONE;)
        fine = status == SQLITE_ROW ? visit(statement, data, error)
                                    : query_fail(database, &guard, error);
    sqlite3_finalize(statement);
    grouping_free(grouping);

    limit_views(recording);
    sqlite3_set_authorizer(database, NULL, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, usual_length);
    virtual_tables_drop(recording);
    if (!prepared && !blame_typography(error))
        add_advice(database, sql, error);
    return fine;
}

bool query_run(Recording *recording, const char *sql, const QueryLimits *limits, RowVisitor *visit,
               void *data, Error *error)
{
    return query_run_headed(recording, sql, limits, NULL, visit, data, error);
}
