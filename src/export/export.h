// A recording in other tools' formats. Each is written as it is read, so memory does not grow with
// the length of a run.
#pragma once

#include "export/excerpt.h"
#include "record/query.h"

// Where long text goes: a writer adds to `text`, and has it drained from time to time. Its owner
// frees `text`.
typedef struct {
    Buffer text;
    bool (*drain)(const Buffer *text, void *data, Error *error);
    void *data;
} Outlet;

// Drains the text if much has gathered.
bool outlet_ease(Outlet *outlet, Error *error);
// Drains all of it. Each writer here ends with this.
bool outlet_flush(Outlet *outlet, Error *error);

// Tacview's ACMI 2.2, with a frame for each tick.
bool export_acmi(const Excerpt *excerpt, Outlet *outlet, Error *error);
// Chrome's trace events: each agent is a process, with its states, nodes and events as threads.
bool export_trace(const Excerpt *excerpt, Outlet *outlet, Error *error);
// One view of a recording or of a sweep's file. With an excerpt, only the rows that are about its
// ticks and agents, as far as the view's columns tell.
bool export_csv(Recording *file, const char *view, const Excerpt *excerpt, Outlet *outlet,
                Error *error);
// The query for those rows. `sql` is to be freed even after a failure.
bool export_query(Buffer *sql, const char *view, const Excerpt *excerpt, Error *error);

// Every view in the same way, as tables of `database`, which is empty and has no use if this fails.
bool export_tables(Recording *file, const Excerpt *excerpt, const QueryLimits *limits,
                   sqlite3 *database, Error *error);
