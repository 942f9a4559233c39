#include "platform/sql.h"

static void add_quoted(Buffer *sql, const char *text, char quote)
{
    buffer_char(sql, quote);
    for (; *text; text++) {
        if (*text == quote)
            buffer_char(sql, quote);
        buffer_char(sql, *text);
    }
    buffer_char(sql, quote);
}

void sql_name(Buffer *sql, const char *name)
{
    add_quoted(sql, name, '"');
}

void sql_text(Buffer *sql, const char *text)
{
    add_quoted(sql, text, '\'');
}

bool database_run_built(sqlite3 *database, Buffer *script, Error *error)
{
    bool ran =
        script->failed ? error_memory(error) : database_run(database, buffer_string(script), error);
    buffer_free(script);
    return ran;
}

Rows rows_start_built(sqlite3 *database, Buffer *query)
{
    Rows rows = query->failed ? (Rows){database, .status = SQLITE_NOMEM}
                              : rows_start(database, buffer_string(query));
    buffer_free(query);
    return rows;
}

Rows rows_start_insert(sqlite3 *database, const char *table, int column_count)
{
    Buffer sql = {0};
    buffer_text(&sql, "INSERT INTO ");
    sql_name(&sql, table);
    for (int i = 0; i < column_count; i++)
        buffer_text(&sql, i > 0 ? ", ?" : " VALUES (?");
    buffer_char(&sql, ')');
    return rows_start_built(database, &sql);
}

bool rows_insert_bound(Rows *insert)
{
    rows_next(insert);
    if (insert->status == SQLITE_DONE)
        insert->status = sqlite3_reset(insert->statement);
    return insert->status == SQLITE_OK;
}

bool rows_insert(Rows *insert, sqlite3_stmt *row)
{
    for (int i = 0; insert->status == SQLITE_OK && i < sqlite3_column_count(row); i++)
        insert->status = sqlite3_bind_value(insert->statement, i + 1, sqlite3_column_value(row, i));
    return rows_insert_bound(insert);
}

bool rows_copy(Rows *rows, sqlite3 *database, const char *table, Error *error)
{
    if (!rows_next(rows))
        return true;
    Rows insert = rows_start_insert(database, table, sqlite3_column_count(rows->statement));
    while (rows->status == SQLITE_ROW && rows_insert(&insert, rows->statement))
        rows_next(rows);
    return rows_end(&insert, error);
}
