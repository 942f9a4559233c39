// A world's agents as a client asks to see them.
#pragma once

#include "world/world.h"
#include "json/json.h"

typedef struct {
    const JsonValue *agents; // a list of names; NULL for all
    unsigned fields;         // as json_agent takes them
} Observation;

// Reads the lists of names in `object`, under "agents" and "fields". It may be NULL.
bool observation_read(Observation *observation, const JsonValue *object, Error *error);
// Fails unless every agent that it names is there to be seen.
bool observation_check_agents(const Observation *observation, const World *world, Error *error);
// {"tick": …, "agents": {…}}, without the agents that are not there.
void observation_write(const Observation *observation, const World *world, Buffer *out);

// Finds the agent that `name`, which is text, names.
bool observation_find_agent(const World *world, const JsonValue *name, Slot *slot, Error *error);
