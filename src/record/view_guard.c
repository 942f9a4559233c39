// Each of our queries has a budget of SQLite's steps. The most that a sound file takes is for a row
// of every agent at every tick, of which it can hold two or three for a byte.
//
// A user's query has none, since it may well take hours; and views that users have added are their
// own affair. But where a standard view is not as any release that we know wrote it, the file was
// edited or comes from a later one. One step of such a view may take any time. So then every query
// has the budget, time counts against it too, and no value may be much larger than the file.
#include "record/view_guard.h"

#include <string.h>
#include <time.h>

#include "base/array.h"
#include "base/hash.h"
#include "platform/sql.h"

extern const unsigned char src_record_views_sql[];
extern const unsigned char src_record_views_large_sql[];

enum {
    STEPS_FOR_ANY_FILE = 20000000, // and all that opening it may take
    STEPS_FOR_A_BYTE = 1000,
    STEPS_FOR_A_LAYERED_BYTE = 10000, // the views of a large world search each layer for each cell
    NANOSECONDS_FOR_A_STEP = 25,
    SPARE_VALUE_BYTES = 1 << 20,
};

// The hashes of the definitions in earlier releases, where those differ from today's.
static const uint64_t earlier_views[] = {
    0xBBB0297AB19AA27B, // ticks
    0x559C90BC427C9EA7, // agents
    0xB57EA202897A55F4, // raw_lives
    0xB03B9F4BB0D5727A, // agent_state
    0x56965F92FA8550F5, // blackboard
    0x02D61A20BAB9E0DE, // blackboard_changes
    0x1A8E12EDAD1E142A, // raw_stat_changes
    0x58B8AEEB4530A299, // stat_changes
    0xFAED0898AEFE2624, // vital_changes
    0x11DAE7D3FA60FD3D, // transitions
    0x85F877A28B8673E7, // state_spans
    0x593E28007F641DC3, // raw_node_events
    0x02575531813E197C, // events
    0xA8A5382BB32EE9F9, // commands
    0xDC0B8E94BAD54D93, // raw_lanes
    0xAD9F91B33348D843, // track_motions
    0x72A3D1F53A9F0DCD, // track_headings
    0x1292FE5E29524921, // track_climbs
    0x7E480F2E6774E51F, // track_attitudes
    0x907D92B6C64D3D56, // track_activities
};

// Each gives the name and the definition of whatever has a standard view's name, or is a view with
// that of a table. ?1 is views.sql.
static const char recording_views[] =
    "SELECT name, sql FROM sqlite_master WHERE type IN ('view', 'table')"
    " AND (instr(?1, 'VIEW ' || lower(name) || ' ') OR type = 'view' AND name LIKE 'raw!_%' ESCAPE "
    "'!')";
// In a sweep's file the standard ones only rename a table, and this leaves those out.
static const char sweep_views[] = "SELECT name, sql FROM sqlite_master WHERE type = 'view'"
                                  " AND (lower(name) IN ('runs', 'meta', 'columns', 'grid', "
                                  "'results') OR name LIKE 'kept!_%' ESCAPE '!'"
                                  " OR 'kept_' || lower(name) IN (SELECT name FROM sqlite_master))"
                                  " AND sql <> printf('CREATE VIEW %s AS SELECT * FROM %s', name,"
                                  " iif(name = 'runs', 'results', 'kept_' || name))";

bool view_is_known(const char *definition)
{
    size_t length = strlen(definition);
    const char *own = strstr((const char *)src_record_views_sql, definition);
    own = own ? own : strstr((const char *)src_record_views_large_sql, definition);
    bool known = own && own[length] == ';';
    uint64_t hash = hash_bytes(definition, length, 0);
    for (size_t i = 0; i < COUNT_OF(earlier_views); i++)
        known |= hash == earlier_views[i];
    return known;
}

static int64_t processor_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

// The time after a row is our own.
static int follow_statement(unsigned event, void *data, void *statement, void *text)
{
    (void)statement, (void)text;
    Recording *recording = data;
    recording->checked_at = 0;
    if (event == SQLITE_TRACE_STMT)
        recording->steps = 0;
    return 0;
}

int steps_between_checks(const Recording *recording)
{
    return recording->unknown_view ? 100 : 20000;
}

bool views_overwork(Recording *recording)
{
    int64_t for_a_byte = recording->layered ? STEPS_FOR_A_LAYERED_BYTE : STEPS_FOR_A_BYTE;
    int64_t steps = steps_between_checks(recording);
    if (recording->unknown_view) {
        int64_t now = processor_nanoseconds(), since = recording->checked_at;
        if (since > 0 && (now - since) / NANOSECONDS_FOR_A_STEP > steps)
            steps = (now - since) / NANOSECONDS_FOR_A_STEP;
        recording->checked_at = now;
    }
    recording->steps += steps;
    return recording->steps > STEPS_FOR_ANY_FILE + for_a_byte * recording->bytes;
}

static int check_progress(void *data)
{
    Recording *recording = data;
    return views_overwork(recording) || (recording->cancelled && atomic_load(recording->cancelled));
}

void limit_views(Recording *recording)
{
    bool own = recording->borrowed; // which this process wrote, and which outlives the Recording
    sqlite3_progress_handler(recording->database, steps_between_checks(recording),
                             own ? NULL : check_progress, recording);
    unsigned events = SQLITE_TRACE_STMT | (recording->unknown_view ? SQLITE_TRACE_ROW : 0);
    sqlite3_trace_v2(recording->database, events, own ? NULL : follow_statement, recording);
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
    sqlite3_finalize(rows_start_built(recording->database, &query).statement);
    sqlite3_set_authorizer(recording->database, NULL, NULL);
    return !recursive || error_set(error, ERROR_INPUT,
                                   "%s is damaged: its view %s is recursive, and might never end",
                                   recording->path, view);
}

static bool find_unknown_view(Recording *recording, Error *error)
{
    bool sweep = recording->kind == FILE_SWEEP, fine = true;
    Rows rows = rows_start(recording->database, sweep ? sweep_views : recording_views);
    if (!sweep)
        rows_bind_text(&rows, 1, (const char *)src_record_views_sql);
    while (fine && rows_next(&rows)) {
        const char *name = rows_text(&rows, 0);
        if (!sweep && view_is_known(rows_text(&rows, 1)))
            continue;
        fine = check_not_recursive(recording, name, error);
        recording->unknown_view = arena_text(&recording->arena, name, strlen(name));
        fine = fine && (recording->unknown_view || error_memory(error));
    }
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
    limit_views(recording);
    if (!database_size(recording->database, &size, error))
        return false;
    sqlite3_limit(recording->database, SQLITE_LIMIT_LENGTH,
                  size.used < INT32_MAX - SPARE_VALUE_BYTES ? (int)size.used + SPARE_VALUE_BYTES
                                                            : INT32_MAX);
    return true;
}
