// Reads a recording's tracks, which tables.sql explains, without its views. A reader keeps what it
// has read of one epoch, so that going on to the next tick or the next agent needs no search.
// The functions return SQLite's codes.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/table.h"
#include "platform/database.h"

typedef enum {
    TRACK_MOTIONS,
    TRACK_CLIMBS,
    TRACK_HEADINGS,
    TRACK_ATTITUDES,
    TRACK_VITALS,
    TRACK_ACTIVITIES,
    TRACK_VALUES, // the first key's; the others follow
} Track;

typedef struct {
    const char *text;
    int length;
} Word;

// A row of a track is an array of these: its offset in the epoch, and then its table's columns.
typedef union {
    int64_t offset;
    double number;
    const Word *word;     // may be NULL
    sqlite3_value *value; // likewise
} TrackCell;

typedef struct {
    Word name;
    int64_t extent; // from the agent's
} TrackedKey;

typedef struct {
    int64_t id, first_tick, last_tick;
    Word name;
    const TrackedKey *keys; // in order of name
    uint32_t key_count;
} TrackedAgent;

// What is known of one track in one extent. `row` holds for the offsets from `since` to `until`.
typedef struct {
    const TrackCell *row; // NULL before the track's first
    uint8_t since, until; // the second is one past
    uint8_t count;
    bool whole; // whether `rows` are all of them
    const TrackCell *rows;
} Stretch;

// An agent's part of an epoch.
typedef struct {
    const TrackedAgent *agent;
    int64_t extent;
    Stretch stretches[]; // by Track
} Extent;

// What the readers of one table share. Its texts last as long as it does, so that SQLite need not
// copy them.
typedef struct TrackStore TrackStore;

int track_store_open(sqlite3 *database, TrackStore **store);
void track_store_close(TrackStore *store); // accepts NULL

// Whether it is certain that no agent's name spells a number.
bool track_store_names_are_words(TrackStore *store);

// Each of these sets `*agent` to NULL if there is none. The last two go on from `*agent`, or from
// NULL to the first.
int track_store_find(TrackStore *store, sqlite3_value *name, const TrackedAgent **agent);
int track_store_next_by_id(TrackStore *store, const TrackedAgent **agent);
int track_store_next_by_name(TrackStore *store, const TrackedAgent **agent);

typedef enum { ROSTER_NONE, ROSTER_BY_ID, ROSTER_BY_NAME } Roster;

// A zeroed reader is ready, once it has its store.
typedef struct {
    TrackStore *store;
    int64_t epoch;
    Roster roster;
    ARRAY(Extent *) extents; // with a roster, all of the epoch's, in its order
    Table places;            // in `extents`, by agent's id
    Arena arena;
} TrackReader;

// Both may forget all that was read of another epoch. `*extent` is NULL if the agent has none.
int track_reader_roster(TrackReader *reader, int64_t epoch, Roster roster);
int track_reader_extent(TrackReader *reader, int64_t epoch, const TrackedAgent *agent,
                        Extent **extent);
// Makes the extent's stretch of that track the one that holds at `offset`.
int track_reader_seek(TrackReader *reader, Extent *extent, uint32_t track, int offset);
void track_reader_free(TrackReader *reader);
