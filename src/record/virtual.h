// Virtual tables that stand in for a recording's views while a user's query runs. They give the
// same rows, sooner. Each is in the schema `temp` under its view's name, which SQLite searches
// first, so `main.agent_state` is still the file's own.
#pragma once

#include "record/recording.h"

// Stands in for the views that `sql` would gain by. Call virtual_tables_drop even after a failure.
bool virtual_tables_create(const Recording *recording, const char *sql, Error *error);
void virtual_tables_drop(const Recording *recording);

// How often `sql` has `name` as a word, in either case.
uint32_t count_mentions(const char *sql, const char *name);

// The rows of EXPLAIN QUERY PLAN.
enum { PLAN_ID, PLAN_PARENT, PLAN_DETAIL = 3 };
Rows plan_start(sqlite3 *database, const char *sql);
bool plan_is_loop(const char *detail);

// The rest is what the two modules share. The first column of every table is `tick`, and the first
// argument of a module is the recording's last tick.

extern const sqlite3_module virtual_states; // agent_state and blackboard
extern const sqlite3_module virtual_logs;   // further arguments declare the view's columns

enum { VIRTUAL_COLUMN_ROOM = 24 };
// From this bit up, the number of a log's plan is virtual_log_number, which is above 0.
enum { LOG_NUMBER_SHIFT = VIRTUAL_COLUMN_ROOM + 2 };
int virtual_log_number(const char *view);

// The words that SQLite hands to xConnect.
enum { WORD_TABLE = 2, WORD_LAST_TICK, WORD_COLUMNS };

// An xCreate that calls xConnect. Were it xConnect itself, the module would be a table as well.
int virtual_create(sqlite3 *database, void *module, int count, const char *const *words,
                   sqlite3_vtab **result, char **message);

// The terms of a WHERE that a plan has taken on.
typedef struct {
    bool one_tick;
    uint32_t bounds;  // on the tick
    uint32_t matched; // a bit for each column that must equal something
} Terms;

// For xBestIndex: takes the comparisons with `tick`, and equalities with the columns of text whose
// bits are in `matchable`, and spells them in `idxStr`. SQLite tests those equalities again, unless
// they are `trusted`. Those that are `narrowing` spare most of the reading. False when memory runs
// out.
bool terms_take(sqlite3_index_info *plan, uint32_t matchable, uint32_t narrowing, uint32_t trusted,
                Terms *terms);

// The rows that one xFilter asks for.
typedef struct {
    int64_t first, last;         // there are none if `first` is the greater
    uint32_t matched, untextual; // columns that must equal a text, and a number or a blob
    sqlite3_value *texts[VIRTUAL_COLUMN_ROOM]; // by column; good only within xFilter
} Search;

Search search_read(const char *terms, sqlite3_value **values, int64_t last_tick);
