// A file's views as plain tables with indexes, for tools that are slow with views or cannot read
// them.
#include <string.h>

#include "export/export.h"
#include "record/view_columns.h"

// Each is made on the tables that have its columns: for joins, and for one agent's story.
static const char *const indexes[][2] = {
    {"tick", "agent"}, {"agent", "tick"}, {"agent", "from_tick"}};
// Likewise, unless one of those begins with the column.
static const char *const single_indexes[] = {"run", "tick", "agent"};

typedef struct {
    Recording *file;
    const Excerpt *excerpt;
    const QueryLimits *limits;
    sqlite3 *database;
} Export;

static void add_index(Buffer *sql, const char *table, const char *first, const char *second)
{
    Buffer name = {0};
    buffer_printf(&name, "%s_by_%s", table, first);
    buffer_text(sql, "CREATE INDEX IF NOT EXISTS ");
    sql_name(sql, buffer_string(&name));
    buffer_text(sql, " ON ");
    sql_name(sql, table);
    buffer_printf(sql, " (%s%s%s);", first, second ? ", " : "", second ? second : "");
    sql->failed |= name.failed;
    buffer_free(&name);
}

static bool make_indexes(sqlite3 *database, const char *table, const ViewColumns *columns,
                         Error *error)
{
    Buffer sql = {0};
    for (size_t i = 0; i < COUNT_OF(indexes); i++) {
        if (view_columns_have(columns, indexes[i][0]) && view_columns_have(columns, indexes[i][1]))
            add_index(&sql, table, indexes[i][0], indexes[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(single_indexes); i++) {
        if (view_columns_have(columns, single_indexes[i]))
            add_index(&sql, table, single_indexes[i], NULL);
    }
    return database_run_built(database, &sql, error);
}

static bool insert_row(sqlite3_stmt *row, void *insert, Error *error)
{
    return rows_insert(insert, row) || rows_end(insert, error);
}

static bool fill_table(const Export *export, const char *view, int column_count, Error *error)
{
    Buffer query = {0};
    Rows insert = rows_start_insert(export->database, view, column_count);
    bool filled = export_query(&query, view, export->excerpt, error) &&
                  query_run(export->file, query.bytes, export->limits, insert_row, &insert, error);
    buffer_free(&query);
    Error later;
    return rows_end(&insert, filled ? error : &later) && filled;
}

static bool make_table(const Export *export, const char *view, Error *error)
{
    ViewColumns columns = {0};
    bool made = view_columns_read(&columns, export->file->database, view, error);
    if (made) {
        Buffer sql = {0};
        buffer_text(&sql, "CREATE TABLE ");
        sql_name(&sql, view);
        buffer_text(&sql, " (");
        view_columns_declare(&columns, &sql);
        buffer_char(&sql, ')');
        made = database_run_built(export->database, &sql, error) &&
               fill_table(export, view, (int)columns.count, error) &&
               make_indexes(export->database, view, &columns, error);
    }
    view_columns_free(&columns);
    return made;
}

// Each name ends in a NUL. They are gathered first, since one query cannot be run within another.
static bool take_name(sqlite3_stmt *row, void *names, Error *error)
{
    const char *name = (const char *)sqlite3_column_text(row, 0);
    if (name)
        buffer_add(names, name, strlen(name) + 1);
    return (name && !((Buffer *)names)->failed) || error_memory(error);
}

bool export_tables(Recording *file, const Excerpt *excerpt, const QueryLimits *limits,
                   sqlite3 *database, Error *error)
{
    Export export = {file, excerpt, limits, database};
    Buffer names = {0}, start = {0};
    buffer_printf(&start, "PRAGMA journal_mode = OFF; PRAGMA application_id = %d; BEGIN",
                  TABLES_APPLICATION_ID);
    bool fine = database_run_built(database, &start, error) &&
                query_run(file, query_list_views, limits, take_name, &names, error) &&
                (file->kind != FILE_SWEEP || make_table(&export, "meta", error));
    for (size_t at = 0; fine && at < names.length; at += strlen(names.bytes + at) + 1)
        fine = make_table(&export, names.bytes + at, error);
    buffer_free(&names);
    return fine && database_run(database, "ANALYZE; COMMIT", error);
}
