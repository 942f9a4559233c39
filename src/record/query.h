// Runs a user's SQL. It can only read the one file, within limits of time and size.
#pragma once

#include "base/buffer.h"
#include "record/recording.h"

enum {
    QUERY_MAX_LENGTH = 1 << 20, // bytes of SQL
    QUERY_MAX_VALUE = 1 << 28,  // bytes in one value
};

// Zeroed, there is no limit on time or on the result.
typedef struct {
    double seconds;
    size_t result_bytes;           // of what query_print writes
    bool (*cancelled)(void *data); // asked many times a second; may be NULL
    void *data;
} QueryLimits;

// Keeps a piece of work within its limits, which may be NULL.
typedef struct {
    const QueryLimits *limits;
    uint64_t started;
} QueryClock;

QueryClock query_clock_start(const QueryLimits *limits);
// Fails once the time is up or the work is cancelled.
bool query_clock_check(const QueryClock *clock, Error *error);

// Read the row with sqlite3_column_*. Returning false, with the error set, ends the query.
typedef bool RowVisitor(sqlite3_stmt *row, void *data, Error *error);

// `sql` is one statement. `limits` may be NULL. An unknown view or column gets a "did you mean".
bool query_run(Recording *recording, const char *sql, const QueryLimits *limits, RowVisitor *visit,
               void *data, Error *error);
// The same, but `begin` sees the statement first, so that it knows the columns even of no rows.
bool query_run_headed(Recording *recording, const char *sql, const QueryLimits *limits,
                      RowVisitor *begin, RowVisitor *visit, void *data, Error *error);

// A query whose rows are the file's public views, each with its columns.
extern const char query_list_views[];

typedef enum {
    QUERY_JSON,  // {"columns": ["tick", ...], "rows": [[1, ...], ...]}
    QUERY_TABLE, // aligned, for people
    QUERY_CSV,   // quoted as in RFC 4180; text that a spreadsheet would run gets a leading '
} QueryFormat;

typedef struct {
    QueryFormat format;
    Buffer *text; // appended to
    // If given, it is handed `text` whenever that has grown long, and at the end, and `text` is
    // emptied; so a result of any size needs little memory.
    bool (*drain)(const Buffer *text, void *data, Error *error);
    void *data;
} QueryOutput;

bool query_print(Recording *recording, const char *sql, const QueryLimits *limits,
                 const QueryOutput *output, Error *error);

// One column of the current row. A blob is hex text, and an infinity 1e999.
void query_json_value(Buffer *out, sqlite3_stmt *row, int column);
// The current row, as an array.
void query_json_row(Buffer *out, sqlite3_stmt *row);
// Text for a terminal: on one line, with control characters spelled out.
void query_display_text(Buffer *out, const char *text, size_t length);
