#include "record/virtual.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "platform/sql.h"
#include "record/known_views.h"
#include "record/view_columns.h"

static const char *const state_views[] = {"agent_state", "blackboard"};
static const char *const log_views[] = {
    "blackboard_changes", "stat_changes", "vital_changes", "transitions",
    "node_events",        "events",       "commands"};

// Ends the terms of a plan that reads the whole run. EXPLAIN shows it.
#define WHOLE_TABLE "*"

static bool is_name_byte(char byte)
{
    return byte == '_' || isalnum((unsigned char)byte);
}

uint32_t count_mentions(const char *sql, const char *name)
{
    int length = (int)strlen(name);
    uint32_t count = 0;
    for (const char *at = sql; *at; at++)
        count += (at == sql || !is_name_byte(at[-1])) && sqlite3_strnicmp(at, name, length) == 0 &&
                 !is_name_byte(at[length]);
    return count;
}

// The table reads the tracks as the views that we know do. A later release may lay them out
// otherwise, and then only the file's views can read them.
static bool create_states(const Recording *recording, const char *view, Error *error)
{
    Rows rows =
        rows_start(recording->database,
                   "SELECT sql FROM main.sqlite_master"
                   " WHERE name IN ('raw_lives', 'raw_motion_steps', 'raw_heading_steps', ?1)");
    rows_bind_text(&rows, 1, view);
    int count = 0;
    bool known = true;
    for (; rows_next(&rows); count++)
        known &= view_is_known(rows_text(&rows, 0));
    char sql[128];
    snprintf(sql, sizeof sql, "CREATE VIRTUAL TABLE temp.%s USING states(%" PRIu32 ")", view,
             recording->last_tick);
    return rows_end(&rows, error) &&
           (count < 2 || !known || database_run(recording->database, sql, error));
}

// Takes the columns from the file's view, whichever those are.
static bool create_log(const Recording *recording, const char *view, Error *error)
{
    Buffer sql = {0};
    buffer_printf(&sql, "CREATE VIRTUAL TABLE temp.%s USING log(%" PRIu32, view,
                  recording->last_tick);
    ViewColumns columns = {0};
    bool fine = view_columns_read(&columns, recording->database, view, error);
    bool is_log = fine && columns.count >= 2 && columns.count <= VIRTUAL_COLUMN_ROOM &&
                  strcmp(columns.items[0].name, "tick") == 0 &&
                  strcmp(columns.items[1].name, "seq") == 0;
    buffer_text(&sql, ", ");
    view_columns_declare(&columns, &sql);
    buffer_char(&sql, ')');
    view_columns_free(&columns);
    if (is_log)
        return database_run_built(recording->database, &sql, error);
    buffer_free(&sql);
    return fine;
}

static uint32_t count_views(const char *sql, const char *const *views, size_t count)
{
    uint32_t mentions = 0;
    for (size_t i = 0; i < count; i++)
        mentions += count_mentions(sql, views[i]);
    return mentions;
}

// Only beside a second log, in a subquery or in an outer join is a log searched again and again.
static bool may_search_log(const char *sql)
{
    static const char *const others[] = {"agents", "ticks", "nodes", "state_spans"};
    uint32_t logs = count_views(sql, log_views, COUNT_OF(log_views));
    uint32_t rest = count_views(sql, state_views, COUNT_OF(state_views)) +
                    count_views(sql, others, COUNT_OF(others));
    return logs > 1 ||
           (rest > 0 && (count_mentions(sql, "select") > 1 || count_mentions(sql, "left") > 0));
}

int virtual_log_number(const char *view)
{
    size_t place = 0;
    while (place < COUNT_OF(log_views) && strcmp(log_views[place], view) != 0)
        place++;
    return (int)place + 1;
}

int virtual_create(sqlite3 *database, void *module, int count, const char *const *words,
                   sqlite3_vtab **result, char **message)
{
    return ((const sqlite3_module *)module)
        ->xConnect(database, NULL, count, words, result, message);
}

static bool add_module(sqlite3 *database, const char *name, const sqlite3_module *module)
{
    return sqlite3_create_module(database, name, module, (void *)module) == SQLITE_OK;
}

static bool create_all(const Recording *recording, const char *sql, bool logs, Error *error)
{
    sqlite3 *database = recording->database;
    bool fine = (add_module(database, "states", &virtual_states) &&
                 add_module(database, "log", &virtual_logs)) ||
                error_memory(error);
    for (size_t i = 0; fine && i < COUNT_OF(state_views); i++)
        fine =
            !count_mentions(sql, state_views[i]) || create_states(recording, state_views[i], error);
    for (size_t i = 0; fine && logs && i < COUNT_OF(log_views); i++)
        fine = !count_mentions(sql, log_views[i]) || create_log(recording, log_views[i], error);
    return fine;
}

// What SQLite would do to answer a query. It words its plans as it pleases, so only speed may
// depend on this.
typedef struct {
    bool sorts;        // all its rows, before it gives the first
    bool groups;       // by sorting
    bool copies;       // a whole view
    bool rereads;      // all of a virtual table, for each row to its left
    uint32_t searched; // a bit for each virtual_log_number that an index may serve
    uint32_t searches; // the loops that do so
    uint32_t indexes;  // the loops of a plain join for which SQLite would index a log by agent
} Outline;

enum { MOST_PLAN_DEPTH = 32 };

// A step of a plan that has others within it.
typedef struct {
    int64_t id;
    bool repeated; // it is a correlated subquery, or within one
    bool looping;  // a loop has begun in it, so that any further one is an inner one
} Level;

// Some pragmas take effect as they are prepared, even to be explained.
static int refuse_pragmas(void *data, int action, const char *first, const char *second,
                          const char *database, const char *view)
{
    (void)data, (void)first, (void)second, (void)database, (void)view;
    return action == SQLITE_PRAGMA ? SQLITE_DENY : SQLITE_OK;
}

Rows plan_start(sqlite3 *database, const char *sql)
{
    static const char words[] = "EXPLAIN QUERY PLAN";
    Buffer explain = {0};
    if (sqlite3_strnicmp(sql, words, sizeof words - 1) != 0)
        buffer_printf(&explain, "%s ", words);
    buffer_text(&explain, sql);
    return rows_start_built(database, &explain);
}

bool plan_is_loop(const char *detail)
{
    return strstr(detail, "SCAN ") == detail || strstr(detail, "SEARCH ") == detail ||
           strstr(detail, "MULTI-INDEX ") == detail;
}

// The bit of the log that a loop reads, unless the file's view can search it as well: by tick.
static uint32_t log_searched(const char *step)
{
    static const char mark[] = "VIRTUAL TABLE INDEX ";
    const char *found = strstr(step, mark);
    if (!found)
        return 0;
    char *terms = NULL;
    uint32_t number = (uint32_t)strtoul(found + strlen(mark), &terms, 0) >> LOG_NUMBER_SHIFT;
    bool by_tick = strspn(terms, ":=<>[]" WHOLE_TABLE) == strlen(terms);
    return number == 0 || number > COUNT_OF(log_views) || by_tick ? 0 : 1U << number;
}

static Outline outline_query(sqlite3 *database, const char *sql)
{
    sqlite3_set_authorizer(database, refuse_pragmas, NULL);
    Outline outline = {0};
    Level levels[MOST_PLAN_DEPTH] = {0}, *level = levels;
    Rows rows = plan_start(database, sql);
    while (rows_next(&rows)) {
        const char *step = rows_text(&rows, PLAN_DETAIL);
        outline.sorts |= strstr(step, "FOR ORDER BY") != NULL;
        outline.groups |= strstr(step, "FOR GROUP BY") != NULL;
        outline.copies |= strstr(step, "MATERIALIZE") != NULL;
        outline.rereads |= strstr(step, WHOLE_TABLE " LEFT-JOIN") != NULL;
        while (level > levels && level->id != rows_integer(&rows, PLAN_PARENT))
            level--;
        bool loop = plan_is_loop(step), repeated = level->repeated || (loop && level->looping);
        uint32_t log = repeated ? log_searched(step) : 0;
        outline.searched |= log;
        outline.searches += log != 0;
        outline.indexes += !level->repeated && strstr(step, "AUTOMATIC COVERING INDEX (agent=?") &&
                           !strstr(step, "LEFT-JOIN");
        level->looping |= loop;
        if (level + 1 < levels + MOST_PLAN_DEPTH)
            *++level =
                (Level){rows_integer(&rows, PLAN_ID), repeated || strstr(step, "CORRELATED")};
    }
    Error unheeded; // the query itself will meet it again
    rows_end(&rows, &unheeded);
    sqlite3_set_authorizer(database, NULL, NULL);
    return outline;
}

static void drop_all(sqlite3 *database, const char *const *views, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char sql[64];
        snprintf(sql, sizeof sql, "DROP TABLE IF EXISTS temp.%s", views[i]);
        sqlite3_exec(database, sql, NULL, NULL, NULL); // one that stays still gives the right rows
    }
}

// There are three things that SQLite does with a view and not with a virtual table, and a query
// that needs one is left to the views. It heeds a collation within the subquery of an IN. It
// indexes the right of a LEFT JOIN by any column. And it sorts tick by tick, so that a LIMIT can
// end the reading early. And since standing in for a log doubles the cost of reading it, that is
// done only for one that is searched again and again, and that SQLite would not index itself.
bool virtual_tables_create(const Recording *recording, const char *sql, Error *error)
{
    if (recording->kind != FILE_RECORDING ||
        (count_mentions(sql, "collate") && count_mentions(sql, "in")))
        return true;
    bool limited = count_mentions(sql, "order") && count_mentions(sql, "limit");
    bool logs = may_search_log(sql);
    Outline views = limited || logs ? outline_query(recording->database, sql) : (Outline){0};
    bool ends_early = limited && !views.sorts && !views.groups && !views.copies;
    if (!create_all(recording, sql, logs, error))
        return false;
    if (!logs && !ends_early && !count_mentions(sql, "left"))
        return true;
    Outline tables = outline_query(recording->database, sql);
    if (tables.rereads || (ends_early && tables.sorts))
        virtual_tables_drop(recording);
    if (!views.copies && views.indexes >= tables.searches)
        tables.searched = 0;
    for (size_t i = 0; logs && i < COUNT_OF(log_views); i++) {
        if (!(tables.searched >> virtual_log_number(log_views[i]) & 1))
            drop_all(recording->database, &log_views[i], 1);
    }
    return true;
}

void virtual_tables_drop(const Recording *recording)
{
    drop_all(recording->database, state_views, COUNT_OF(state_views));
    drop_all(recording->database, log_views, COUNT_OF(log_views));
}

// A term is spelled as one character: a comparison with the tick, or a column's letter.
static char spell_term(sqlite3_index_info *plan, int index, uint32_t matchable)
{
    int column = plan->aConstraint[index].iColumn;
    int operation = plan->aConstraint[index].op;
    if (!plan->aConstraint[index].usable || column < 0)
        return 0;
    if (column > 0) {
        bool matches = operation == SQLITE_INDEX_CONSTRAINT_EQ && matchable >> column & 1 &&
                       sqlite3_stricmp(sqlite3_vtab_collation(plan, index), "BINARY") == 0;
        return matches ? (char)('a' + column) : 0;
    }
    switch (operation) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
    case SQLITE_INDEX_CONSTRAINT_IS:
        return '=';
    case SQLITE_INDEX_CONSTRAINT_GT:
        return '>';
    case SQLITE_INDEX_CONSTRAINT_GE:
        return '[';
    case SQLITE_INDEX_CONSTRAINT_LT:
        return '<';
    case SQLITE_INDEX_CONSTRAINT_LE:
        return ']';
    default:
        return 0;
    }
}

bool terms_take(sqlite3_index_info *plan, uint32_t matchable, uint32_t narrowing, uint32_t trusted,
                Terms *terms)
{
    *terms = (Terms){0};
    if (!(plan->idxStr = sqlite3_malloc(plan->nConstraint + (int)sizeof WHOLE_TABLE)))
        return false;
    plan->needToFreeIdxStr = true;
    int count = 0;
    for (int i = 0; i < plan->nConstraint; i++) {
        char term = spell_term(plan, i, matchable & ~terms->matched);
        // Two lists of ticks, as from IN, would be searched as every pair of them.
        if (!term || (term == '=' && terms->one_tick))
            continue;
        int column = plan->aConstraint[i].iColumn;
        plan->idxStr[count++] = term;
        plan->aConstraintUsage[i].argvIndex = count;
        plan->aConstraintUsage[i].omit = column == 0 || trusted >> column & 1;
        terms->one_tick |= term == '=';
        terms->bounds += column == 0;
        terms->matched |= column > 0 ? 1U << column : 0;
    }
    plan->idxStr[count] = '\0';
    if (terms->bounds == 0 && !(terms->matched & narrowing))
        memcpy(plan->idxStr + count, WHOLE_TABLE, sizeof WHOLE_TABLE);
    return true;
}

// As SQL compares an INTEGER column: text that spells a number is one, and other text is greater.
static void bound_ticks(char term, sqlite3_value *value, double *first, double *last)
{
    int type = sqlite3_value_numeric_type(value);
    double bound =
        type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_double(value) : INFINITY;
    if (term == '=' || term == '[' || term == '>')
        *first = greater(*first, term == '>' ? floor(bound) + 1 : ceil(bound));
    if (term == '=' || term == ']' || term == '<')
        *last = lesser(*last, term == '<' ? ceil(bound) - 1 : floor(bound));
}

Search search_read(const char *terms, sqlite3_value **values, int64_t last_tick)
{
    Search search = {.first = 0, .last = -1};
    double first = 0, last = (double)last_tick;
    for (; *terms && *terms != WHOLE_TABLE[0]; terms++, values++) {
        int type = sqlite3_value_type(*values);
        if (type == SQLITE_NULL)
            return search;
        // How a number compares with text depends on where it came from, which only SQLite knows.
        if (*terms < 'a') {
            bound_ticks(*terms, *values, &first, &last);
        } else if (type == SQLITE_TEXT) {
            search.texts[*terms - 'a'] = *values;
            search.matched |= 1U << (*terms - 'a');
        } else {
            search.untextual |= 1U << (*terms - 'a');
        }
    }
    if (first <= last) {
        search.first = (int64_t)first;
        search.last = (int64_t)last;
    }
    return search;
}
