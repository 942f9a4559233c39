// A world's agents as a client asks to see them.
#pragma once

#include "world/world.h"
#include "json/json.h"

typedef struct {
    // Lists of text, any of which may be NULL. It shows those whom any of them picks, or with none
    // all. A text of `agents` is a name, or a pattern as the shell has for files.
    const JsonValue *agents, *teams, *types;
    unsigned fields; // as json_agent takes them
} Observation;

// clang-format off
#define OBSERVATION_FIELDS \
    {"agents", "The agents of these names, or of patterns such as guard_*", IS_LIST, .items = IS_TEXT}, \
    {"teams", "And those of these teams", IS_LIST, .items = IS_TEXT}, \
    {"types", "And those of these types. With none of the three, all", IS_LIST, .items = IS_TEXT}, \
    {"fields", "Only these, of the fields that server.info lists", IS_LIST, .items = IS_TEXT}
// clang-format on

// Reads those fields of `object`, which may be NULL.
bool observation_read(Observation *observation, const JsonValue *object, const Model *model,
                      Error *error);
// Fails unless every agent that it names is there to be seen, and every team is known.
bool observation_check_agents(const Observation *observation, const World *world, Error *error);
// {"tick": …, "agents": {…}}, without the agents that are not there.
void observation_write(const Observation *observation, const World *world, Buffer *out);

// Finds the agent that `name`, which is text, names.
bool observation_find_agent(const World *world, const JsonValue *name, Slot *slot, Error *error);
