// The actions that fail again and again in a run, and their commonest reasons.
#pragma once

#include "run/run.h"

enum {
    MISHAP_LEAST = 10,     // failures of one node, among the agents of one type
    MISHAP_NODES = 5,      // reported at most
    MISHAP_REASONS = 3,    // for each
    MISHAPS_COUNTED = 4096 // pairs of a node and a reason; later ones are not told apart
};

typedef struct {
    const AgentType *type;
    const char *node;
    const char *reason; // NULL for all of the node's failures together, and "" where none was given
    uint32_t total;     // where that is, for the others
    uint64_t count;
    char agent[AGENT_NAME_SIZE]; // with the tick, the failure that made it worth reporting
    Tick tick;
} Mishap;

// A zeroed one is empty.
typedef struct {
    Tick since; // only later ticks count
    ARRAY(Mishap) list;
    Table places;
    Arena arena;
} Mishaps;

bool mishaps_attach(Mishaps *mishaps, Run *run, Error *error);
// Lines for people; none if nothing failed often.
void mishaps_describe(const Mishaps *mishaps, Buffer *out);
// A list of {type, node, failures, agent, tick, reasons: [{reason, failures}]}.
void mishaps_write_json(const Mishaps *mishaps, Buffer *out);
void mishaps_free(Mishaps *mishaps);
