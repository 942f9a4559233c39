// A recording, or a sweep's file, opened read-only. It may still be being written: what is read is
// the file as it stood when it was opened.
#pragma once

#include <stdatomic.h>

#include "platform/database.h"
#include "scenario/scenario.h"
#include "world/world.h"

typedef enum { FILE_RECORDING = 1, FILE_SWEEP = 2 } FileKind;

typedef struct {
    sqlite3 *database;
    const char *path;
    FileKind kind;
    const atomic_bool *cancelled; // may be set, to stop our own queries early
    // A standard view, or a table beneath one, that was edited or is a later release's; or NULL.
    const char *unknown_view;
    // From here to the private part, a recording's alone.
    const char *name; // the scenario's
    // "complete"; "interrupted", if it was closed early; "incomplete", while it is being written
    // and after a crash.
    const char *status;
    uint64_t seed;
    double tick_rate;
    int rules;
    Tick last_tick;
    // Private.
    Arena arena;
    bool borrowed;
    bool layered;         // whether it has the views of a large world
    int64_t bytes, steps; // of the file, and of its latest query
    int64_t renewed_at;   // when that query began, by the thread's clock
    uint64_t stamp;       // of its checkpoints, once one has been looked at
} Recording;

// `kinds` is the FileKinds that will do. The error tells a file that is missing, foreign,
// truncated, of the other kind or of a newer format.
Recording *recording_open(const char *path, unsigned kinds, Error *error);
// Reads through another's connection, which stays open.
Recording *recording_borrow(sqlite3 *database, Error *error);
void recording_close(Recording *recording); // accepts NULL

// A row of `meta` as text, good until the recording is closed. `*value` is NULL if there is none.
bool recording_meta(Recording *recording, const char *key, const char **value, Error *error);

// Fails, saying which ticks there are, unless `tick` is one of them.
bool recording_check_tick(const Recording *recording, uint64_t tick, Error *error);
// Sets the error for a tick that should be there and is not, and returns false.
bool recording_lacks_tick(const Recording *recording, Tick tick, Error *error);

// Binds a copy of `text`, and frees it.
void rows_bind_buffer(Rows *rows, int parameter, Buffer *text);
// Binds a query's :lock and :plan, if it has them, each to a JSON list of the kinds of event with
// that trait. They must come after its numbered parameters.
void recording_bind_traits(Rows *rows);

// Loads the scenario from the recording alone. Only the meter and the host program's parts of
// `host`, which may be NULL, matter: if the run used a host program's own actions and `host` lacks
// them, the error names them.
Scenario *recording_scenario(Recording *recording, const LoadOptions *host, Error *error);
