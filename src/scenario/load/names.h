// Finds what a text in a document names, or reports it with the nearest name that there is.
#pragma once

#include "scenario/load/loader.h"
#include "scenario/load/shapes.h"

// Whether an agent of this name is known. `type` may be NULL, and after an error so may `*type`.
bool find_agent(const Loader *loader, const char *name, const AgentType **type);
// The type of the agent that is named.
const AgentType *read_agent(Loader *loader, const JsonValue *json);
// The same for a name that is a value. One in a recorded command need not be known any more.
bool read_agent_value(Loader *loader, const JsonValue *json);
// Adds advice, if there is any, on a name that no agent has.
void advise_on_agent(const Loader *loader, const char *name, Error *error);

const AgentType *read_type(Loader *loader, const JsonValue *json);
// A type of which agents are made.
const AgentType *read_spawned_type(Loader *loader, const JsonValue *json);

// Whether all of a type's names are known, which after a fault they may not be. Accepts NULL.
bool is_resolvable(const Loader *loader, const AgentType *type);

// What a variable may be, as a set of VariableKinds.
enum {
    KINDS_KEY = 1 << VARIABLE_KEY,
    KINDS_STAT = 1 << VARIABLE_STAT | 1 << VARIABLE_VITAL,
    KINDS_ANY = KINDS_KEY | KINDS_STAT,
};

// A variable of the context's type, by its name there. `name` is the text or the key of `json`.
const Variable *read_variable(Loader *loader, const JsonValue *json, const char *name,
                              unsigned kinds);
// What a scenario or a command may give one of the type's numbers.
Range variable_range(const AgentType *type, const Variable *variable);

bool report_unknown_place(Loader *loader, const JsonValue *json);
// NULL if it has none of that name, which is no fault.
const Variable *context_variable(const Context *context, const char *name);
