#include "record/view_columns.h"

#include <stdlib.h>
#include <string.h>

// SQLite tells no type for a computed column, and the views of early files do not even give those
// an affinity. A name means the same in every view.
static const ViewColumn computed[] = {
    {"seq", "INTEGER"}, {"despawn_tick", "INTEGER"},
    {"time", "REAL"},   {"to_tick", "INTEGER"},
    {"x", "REAL"},      {"y", "REAL"},
    {"z", "REAL"},      {"heading", "REAL"},
    {"hp", "REAL"},     {"mp", "REAL"},
    {"pitch", "REAL"},  {"bank", "REAL"},
    {"inputs", "TEXT"},
};

static const char *type_of(const char *name, const char *declared)
{
    static const char *const types[] = {"INTEGER", "REAL", "TEXT"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strncmp(declared, types[i], strlen("INT")) == 0)
            return types[i];
    }
    for (size_t i = 0; i < COUNT_OF(computed); i++) {
        if (strcmp(name, computed[i].name) == 0)
            return computed[i].type;
    }
    return "";
}

bool view_columns_read(ViewColumns *columns, sqlite3 *database, const char *view, Error *error)
{
    Rows rows = rows_start(database, "SELECT name, type FROM pragma_table_info(?1, 'main')");
    rows_bind_text(&rows, 1, view);
    while (rows_next(&rows)) {
        const char *name = rows_text(&rows, 0);
        ViewColumn column = {arena_text(&columns->arena, name, strlen(name)),
                             type_of(name, rows_text(&rows, 1))};
        if (!column.name || !ARRAY_PUSH(columns, column))
            rows.status = SQLITE_NOMEM;
    }
    return rows_end(&rows, error);
}

void view_columns_free(ViewColumns *columns)
{
    free(columns->items);
    arena_free(&columns->arena);
    *columns = (ViewColumns){0};
}

bool view_columns_have(const ViewColumns *columns, const char *name)
{
    for (uint32_t i = 0; i < columns->count; i++) {
        if (strcmp(columns->items[i].name, name) == 0)
            return true;
    }
    return false;
}

void view_columns_declare(const ViewColumns *columns, Buffer *sql)
{
    for (uint32_t i = 0; i < columns->count; i++) {
        buffer_text(sql, i > 0 ? ", " : "");
        sql_name(sql, columns->items[i].name);
        buffer_printf(sql, " %s", columns->items[i].type);
    }
}
