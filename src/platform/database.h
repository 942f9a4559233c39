// SQLite with errors as values, for every file that the program reads or writes.
#pragma once

#include <sqlite3.h>
#include <stdint.h>

#include "base/error.h"

// A file's `application_id`: "FRAY" and "FRSW".
enum { RECORDING_APPLICATION_ID = 0x46524159, SWEEP_APPLICATION_ID = 0x46525357 };
enum { TABLES_APPLICATION_ID = 0x46525442 }; // "FRTB", from `export --to sqlite`
// Its `user_version`. It rises only when an older program would misread a newer file: added tables,
// columns, meta rows and event kinds do not count, since each file carries its own views.
enum { RECORDING_FORMAT = 1, SWEEP_FORMAT = 2 };

// Places in the header of a SQLite file: https://sqlite.org/fileformat.html
enum {
    HEADER_PAGE_SIZE = 16,
    HEADER_WRITE_VERSION = 18,
    HEADER_PAGE_COUNT = 28,
    HEADER_SIZE = 100,
};
enum { WRITES_TO_LOG = 2 }; // a write version

typedef struct {
    unsigned char bytes[HEADER_SIZE];
    int64_t file_size;
} DatabaseHeader;

// As it is on the disk, whatever the log or the cache may hold.
DatabaseHeader database_header(sqlite3 *database);

// `path` is a file's name, whatever it looks like: never a URI or ":memory:". The error names it.
sqlite3 *database_open(const char *path, int flags, Error *error);
// Read-only and without locks, for a file that cannot change, as in a read-only folder.
sqlite3 *database_open_frozen(const char *path, Error *error);
// Both are gone once they are closed. A temporary one moves to a nameless file as it grows.
sqlite3 *database_open_memory(Error *error);
sqlite3 *database_open_temporary(Error *error);
// The bytes in the write-ahead log beside the file that `path` leads to, or -1 if there is none.
int64_t database_log_size(const char *path);

// Makes a copy of `source`, to be written further, which appears under its name whole or not at
// all. A file that exists is an error unless `overwrite` is set; then it is replaced, if no program
// is using it. Logs left beside it by an earlier file are removed, and its own is started.
sqlite3 *database_create_from(sqlite3 *source, const char *path, bool overwrite, Error *error);

// Fails if any other connection has the file open, which has a log and is called `path`.
bool database_check_unshared(sqlite3 *database, const char *path, Error *error);

// From here on, commits go to a write-ahead log: they survive a crash, and readers do not wait.
bool database_start_log(sqlite3 *database, Error *error);
// Fails if another program has written over a file with a log. Call it before a commit, which could
// write over that program's bytes in turn.
bool database_check_intact(sqlite3 *database, Error *error);
// Call it last, and then only close the connection. If it succeeds, the file is under its name and
// whole without its log, whoever is reading it; an idle reader may leave an empty log beside it.
bool database_fold_log(sqlite3 *database, Error *error);

// Describes the connection's latest failure, naming its file, and returns false. A damaged file is
// the user's to mend; a full disk is the machine's.
bool database_fail(sqlite3 *database, Error *error);

bool database_run(sqlite3 *database, const char *script, Error *error);
// The first value that a query gives. Without a row, `*value` stays as it was.
bool database_integer(sqlite3 *database, const char *query, int64_t *value, Error *error);

typedef struct {
    int64_t page, used; // bytes in one page, and in all that are not free
} DatabaseSize;

bool database_size(sqlite3 *database, DatabaseSize *size, Error *error);

// A loop over the rows of one of the program's own queries, in which a failure sticks:
//
//     Rows rows = rows_start(database, "select x from agent_state where tick = ?1");
//     rows_bind_integer(&rows, 1, tick);
//     while (rows_next(&rows)) use(rows_number(&rows, 0));
//     return rows_end(&rows, error);
typedef struct {
    sqlite3 *database;
    sqlite3_stmt *statement;
    int status;
} Rows;

Rows rows_start(sqlite3 *database, const char *query);
void rows_bind_integer(Rows *rows, int parameter, int64_t integer);
// The text must last until rows_end.
void rows_bind_text(Rows *rows, int parameter, const char *text);
bool rows_next(Rows *rows);
// Whether all went well. It may be called before the last row.
bool rows_end(Rows *rows, Error *error);

bool rows_null(const Rows *rows, int column);
int64_t rows_integer(const Rows *rows, int column);
// NaN for NULL.
double rows_number(const Rows *rows, int column);
// Good until the next row. "" for NULL.
const char *rows_text(Rows *rows, int column);
// The same, but NULL for NULL.
const char *rows_optional_text(Rows *rows, int column);
