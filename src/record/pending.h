// Rows on their way to the tables of tables.sql: the transcriber adds them, and the store writes
// them. A zeroed Pending is empty. When memory runs out `failed` is set and later rows are dropped.
#pragma once

#include <string.h>

#include "base/array.h"
#include "base/buffer.h"

// In the order in which they are written, so an update comes after the insert that it amends.
typedef enum {
    TABLE_META,
    TABLE_WORDS,
    TABLE_KINDS,
    TABLE_NODES,
    TABLE_KEYS,
    TABLE_AGENTS,
    TABLE_AGENT_ENDS,
    TABLE_SPANS,
    TABLE_SPAN_ENDS,
    TABLE_TICKS,
    TABLE_COMMANDS,
    TABLE_EVENTS,
    TABLE_WRITES,
    TABLE_STATS,
    TABLE_TRANSITIONS,
    TABLE_DECISIONS,
    TABLE_PHRASES,
    TABLE_INPUTS,
    TABLE_ALIASES,
    TABLE_ROSTER,
    TABLE_LAYERS,
    TABLE_LAYER_ENDS,
    TABLE_MOTIONS,
    TABLE_CLIMBS,
    TABLE_HEADINGS,
    TABLE_ATTITUDES,
    TABLE_VITALS,
    TABLE_ACTIVITIES,
    TABLE_VALUES,
    TABLE_COUNT,
} TableId;

enum { EPOCH_TICKS = 128 }; // views.sql knows this too
// With so many agents at tick 0, an epoch may well take longer than a commit can wait.
enum { LARGE_WORLD = 20000 };

// Every cell is a double: a number, or where a text starts in `texts`, or NaN for NULL.
typedef struct {
    ARRAY(double) cells[TABLE_COUNT];
    Buffer texts;
    bool large;   // whether its tracks may have any steps, as tables.sql explains
    double shift; // of the layers that its tracks are in
    bool failed;
} Pending;

// One table's rows, to be read.
typedef struct {
    const char *kinds; // a letter for each cell of a row: an integer, a real, a text or a blob
    const double *cells, *end;
    size_t width;
    const char *texts;
} RowSet;

static inline void pending_add(Pending *pending, TableId table, const double *row, size_t width)
{
    uint32_t count = pending->cells[table].count;
    if (!ARRAY_RESERVE(&pending->cells[table], count + width)) {
        pending->failed = true;
        return;
    }
    memcpy(pending->cells[table].items + count, row, width * sizeof *row);
    pending->cells[table].count += (uint32_t)width;
}

// Adds a row of the cells given, which are as store.c lists them for the table.
#define PENDING_ADD(pending, table, ...)                                                           \
    pending_add(pending, table, (const double[]){__VA_ARGS__},                                     \
                sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

// The cell for a copy of `text`, which may be NULL.
double pending_text(Pending *pending, const char *text);

size_t pending_bytes(const Pending *pending);
// Keeps the memory.
void pending_clear(Pending *pending);
void pending_free(Pending *pending);
