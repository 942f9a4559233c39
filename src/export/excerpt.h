// The part of a recording that a page or an export is made of: a range of ticks, and some agents.
#pragma once

#include "record/recording.h"

typedef struct {
    Tick first, last; // a `last` past the end, such as TICK_NEVER, is the end
    // Each is an agent's name, a type, a team or a pattern with * and ?, or else a list of those
    // with commas between. With none, everyone is chosen.
    const char *const *agents;
    uint32_t agent_count;
} ExcerptRequest;

typedef struct {
    const char *name, *type, *body;
    const char *team;    // may be NULL
    Tick spawn, despawn; // the second may be TICK_NEVER
} ExcerptAgent;

typedef struct {
    Recording *recording;
    Tick first, last;
    // The chosen agents that are there in those ticks, and the missiles fired by them or at them.
    ARRAY(ExcerptAgent) agents;
    bool everyone;
    bool sequel;   // its reader has all up to the first tick already; false unless its user sets it
    Table indexes; // of `agents`, by the TextId of the name
    Arena arena;
} Excerpt;

// Until it is closed, which it must be even after a failure, the excerpt may not move, and the
// recording's SQL has `chosen(name)`: the agent's index in `agents`, or NULL.
bool excerpt_open(Excerpt *excerpt, Recording *recording, const ExcerptRequest *request,
                  Error *error);
void excerpt_close(Excerpt *excerpt);

// Starts a query, in which ?1 and ?2 are the first and the last tick, and ?3 is whether it is no
// sequel.
Rows excerpt_rows(const Excerpt *excerpt, const char *query);
