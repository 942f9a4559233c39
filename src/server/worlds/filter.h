// Picks records of the journal by their kind and by the agents in them.
#pragma once

#include "world/world.h"
#include "json/json.h"

// A zeroed one passes everything.
typedef struct {
    bool by_kind, by_agent;
    bool kinds[TOPIC_COUNT];
    TextId *agents; // sorted
    uint32_t agent_count;
    bool others_too; // an agent also counts as an event's `other`
} RecordFilter;

// `kinds` and `agents` are each a name, a list of names, or NULL for all. The filter lives in
// `arena`. An agent need not exist yet.
bool filter_read(RecordFilter *filter, const JsonValue *kinds, const JsonValue *agents,
                 Arena *arena, Error *error);
bool filter_passes(const RecordFilter *filter, const World *world, const Record *record);
