// The names that a scenario gives. It keeps them, so that later expressions and commands are read
// just as its own were.
#pragma once

#include "maps/map.h"
#include "scenario/load/agent_names.h"
#include "scenario/scenario.h"

struct SymbolTable {
    ExprNames names;                  // all but an agent's own
    const ActionType *const *actions; // the host's come first, here and among the functions
    uint32_t action_count, host_action_count, host_function_count;
    Terrain *terrain;     // even if there is no map
    const MapKind *marks; // by kind
    const Place *places;
    uint32_t place_count;
    Table places_by_name, types_by_name;
    // By type: it is only extended, and its brain needs names that it lacks, so none can be
    // spawned.
    bool *abstract;
    AgentNames agents;
};

// How many of its variables every type with this body begins with.
static inline uint32_t builtin_count(Body body)
{
    return body == BODY_AIRCRAFT ? AIRCRAFT_CELLS : COMMON_CELLS;
}

// The names that the expressions of `type`, or with NULL of no agent, may use.
ExprNames symbols_names(const SymbolTable *symbols, const AgentType *type, Texts *texts);
// These two return NULL if there is none. An author's variable shadows a built-in one.
const Place *symbols_place(const SymbolTable *symbols, const char *name);
const Variable *type_variable(const AgentType *type, const char *name);

size_t symbols_bytes(const SymbolTable *symbols);
// Frees what is not in the scenario's arena.
void symbols_free(SymbolTable *symbols);
