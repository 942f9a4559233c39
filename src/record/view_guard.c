// Each of our own queries has a budget of SQLite's steps. The most that one takes of a sound file
// is for a row of every agent at every tick, of which the file can hold two or three for a byte.
//
// A user's query has no budget, since it may well take hours; and views that users have added are
// their own affair. But where a standard view is not as any release that we know wrote it, the file
// was edited or comes from a later one. One step of such a view may take any time. So then every
// query has the budget, time counts against it too, and no value may be much larger than the file.
#include "record/view_guard.h"

#include <string.h>
#include <time.h>

#include "platform/sql.h"
#include "record/known_views.h"

enum {
    STEPS_FOR_ANY_FILE = 20000000, // and all that opening it may take
    STEPS_FOR_A_BYTE = 1000,
    STEPS_FOR_A_LAYERED_BYTE = 10000, // the views of a large world search each layer for each cell
    NANOSECONDS_FOR_A_STEP = 25,
    SPARE_VALUE_BYTES = 1 << 20,
    MOST_PATTERN_BYTES = 256, // one LIKE costs the pattern's length times the text's
};

// Gives each Relation.
static const char schema_query[] =
    "SELECT lower(name), sql, CASE WHEN sql LIKE 'CREATE TABLE %'"
    " THEN EXISTS (SELECT 1 FROM pragma_table_xinfo(m.name) WHERE hidden) ELSE 1 END"
    " FROM sqlite_master m WHERE lower(type) IN ('table', 'view')";

static int64_t processor_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

void renew_view_budget(Recording *recording)
{
    recording->steps = 0;
    if (recording->unknown_view)
        recording->renewed_at = processor_nanoseconds();
}

static int steps_between_checks(const Recording *recording)
{
    return recording->unknown_view ? 100 : 20000;
}

bool spend_view_budget(Recording *recording)
{
    int64_t for_a_byte = recording->layered ? STEPS_FOR_A_LAYERED_BYTE : STEPS_FOR_A_BYTE;
    int64_t budget = STEPS_FOR_ANY_FILE + for_a_byte * recording->bytes;
    recording->steps += steps_between_checks(recording);
    return recording->steps <= budget &&
           (!recording->unknown_view ||
            (processor_nanoseconds() - recording->renewed_at) / NANOSECONDS_FOR_A_STEP <= budget);
}

static int check_progress(void *data)
{
    Recording *recording = data;
    return !spend_view_budget(recording) ||
           (recording->cancelled && atomic_load(recording->cancelled));
}

static int begin_statement(unsigned event, void *recording, void *statement, void *text)
{
    (void)event, (void)statement, (void)text;
    renew_view_budget(recording);
    return 0;
}

void limit_views(Recording *recording)
{
    // A borrowed file is one that this process wrote, and its connection outlives the Recording.
    bool guarded = !recording->borrowed;
    renew_view_budget(recording);
    sqlite3_progress_handler(recording->database, steps_between_checks(recording),
                             guarded ? check_progress : NULL, recording);
    sqlite3_trace_v2(recording->database, SQLITE_TRACE_STMT, guarded ? begin_statement : NULL,
                     recording);
}

void watch_query(Recording *recording, int (*progress)(void *), void *data)
{
    renew_view_budget(recording);
    sqlite3_progress_handler(recording->database, steps_between_checks(recording), progress, data);
    sqlite3_trace_v2(recording->database, 0, NULL, NULL);
}

static int deny_recursion(void *found, int action, const char *first, const char *second,
                          const char *database, const char *view)
{
    (void)first, (void)second, (void)database, (void)view;
    *(bool *)found |= action == SQLITE_RECURSIVE;
    return action == SQLITE_RECURSIVE ? SQLITE_DENY : SQLITE_OK;
}

static bool check_not_recursive(const Recording *recording, const char *view, Error *error)
{
    Buffer query = {0};
    buffer_text(&query, "SELECT * FROM ");
    sql_name(&query, view);
    bool recursive = false;
    sqlite3_set_authorizer(recording->database, deny_recursion, &recursive);
    Rows rows = rows_start_built(recording->database, &query);
    sqlite3_finalize(rows.statement);
    sqlite3_set_authorizer(recording->database, NULL, NULL);
    if (rows.status == SQLITE_NOMEM) // any other failure is for whoever reads the view to report
        return error_memory(error);
    return !recursive || error_set(error, ERROR_INPUT,
                                   "%s is damaged: its view %s is recursive, and might never end",
                                   recording->path, view);
}

static bool find_unknown_view(Recording *recording, Error *error)
{
    const char *unknown = NULL;
    bool fine = true;
    Rows rows = rows_start(recording->database, schema_query);
    while (fine && rows_next(&rows)) {
        Relation relation = {rows_text(&rows, 0), rows_text(&rows, 1), rows_integer(&rows, 2) != 0};
        if (relation_is_edited(recording, relation)) {
            unknown = arena_text(&recording->arena, relation.name, strlen(relation.name));
            fine = unknown ? check_not_recursive(recording, unknown, error) : error_memory(error);
        }
    }
    recording->unknown_view = unknown;
    Error later;
    return rows_end(&rows, fine ? error : &later) && fine;
}

bool guard_views(Recording *recording, Error *error)
{
    DatabaseSize size = {0};
    limit_views(recording);
    if (!find_unknown_view(recording, error))
        return false;
    if (!recording->unknown_view)
        return true;
    limit_views(recording); // now with the clock, and with checks that come sooner
    if (!database_size(recording->database, &size, error))
        return false;
    sqlite3_limit(recording->database, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, MOST_PATTERN_BYTES);
    sqlite3_limit(recording->database, SQLITE_LIMIT_LENGTH,
                  size.used < INT32_MAX - SPARE_VALUE_BYTES ? (int)size.used + SPARE_VALUE_BYTES
                                                            : INT32_MAX);
    return true;
}
