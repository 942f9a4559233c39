// The columns of one of a file's views, for making a table like it.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "platform/sql.h"

typedef struct {
    const char *name;
    const char *type; // INTEGER, REAL, TEXT, or "" for a column that holds any type
} ViewColumn;

// A zeroed ViewColumns is empty.
typedef struct {
    ViewColumn *items;
    uint32_t count, capacity;
    Arena arena;
} ViewColumns;

// There are none if the file has no such view. They are to be freed even after a failure.
bool view_columns_read(ViewColumns *columns, sqlite3 *database, const char *view, Error *error);
void view_columns_free(ViewColumns *columns);

bool view_columns_have(const ViewColumns *columns, const char *name);
// Appends `"tick" INTEGER, "agent" TEXT, ...`.
void view_columns_declare(const ViewColumns *columns, Buffer *sql);
