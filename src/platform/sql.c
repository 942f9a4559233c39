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

bool rows_copy(Rows *rows, sqlite3 *database, const char *table, Error *error)
{
    if (!rows_next(rows))
        return true;
    int columns = sqlite3_column_count(rows->statement);
    Buffer sql = {0};
    buffer_text(&sql, "INSERT OR FAIL INTO ");
    sql_name(&sql, table);
    for (int i = 0; i < columns; i++)
        buffer_text(&sql, i > 0 ? ", ?" : " VALUES (?");
    buffer_char(&sql, ')');
    Rows insert = rows_start_built(database, &sql);
    while (insert.status == SQLITE_OK && rows->status == SQLITE_ROW) {
        for (int i = 0; insert.status == SQLITE_OK && i < columns; i++)
            insert.status = sqlite3_bind_value(insert.statement, i + 1,
                                               sqlite3_column_value(rows->statement, i));
        rows_next(&insert);
        if (insert.status == SQLITE_DONE) {
            insert.status = sqlite3_reset(insert.statement);
            rows_next(rows);
        }
    }
    return rows_end(&insert, error);
}
