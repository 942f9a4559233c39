// SQL that is put together as the program runs.
#pragma once

#include "base/buffer.h"
#include "platform/database.h"

// Append a name, or a text, quoted so that nothing in it is taken for SQL.
void sql_name(Buffer *sql, const char *name);
void sql_text(Buffer *sql, const char *text);

// Runs the script, and frees it.
bool database_run_built(sqlite3 *database, Buffer *script, Error *error);
// rows_start, which frees the query.
Rows rows_start_built(sqlite3 *database, Buffer *query);

// A statement for rows_insert, into a table of that many columns. It ends with rows_end.
Rows rows_start_insert(sqlite3 *database, const char *table, int column_count);
// Inserts the values that have been bound, which stay so.
bool rows_insert_bound(Rows *insert);
// Inserts another statement's current row.
bool rows_insert(Rows *insert, sqlite3_stmt *row);
// Inserts the rows into a table that has as many columns. A failure to read them is for rows_end to
// tell, which is still to be called.
bool rows_copy(Rows *rows, sqlite3 *database, const char *table, Error *error);
