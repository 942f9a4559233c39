// The names of agents that a scenario, or a list of commands, brings in. An entry with a `count`
// stands for all of its numbered names, so a million agents cost no more than one.
#pragma once

#include "base/suggest.h"
#include "world/state/model.h"

typedef struct {
    const char *name;
    const AgentType *type; // NULL after an error
    bool numbered;         // it stands for NAME_1 to NAME_count
    uint32_t count;
    Tick tick; // of the spawn; 0 if that is not known
    uint32_t line;
    TextId team; // may be 0
} NameEntry;

// Zeroed, it is empty. It does not copy names.
typedef struct {
    ARRAY(NameEntry) entries;
    Table plain, numbered; // entries by the id of their name
    Table lowest;          // for NAME, the plain entry NAME_n with the lowest n
} AgentNames;

const NameEntry *agent_names_find(const AgentNames *agents, const char *name);
// The numbered entry that is written with this name, or NULL.
const NameEntry *agent_names_find_group(const AgentNames *agents, const char *name);
// An entry that shares a name with this one, or NULL.
const NameEntry *agent_names_clash(const AgentNames *agents, const NameEntry *entry);
// False when memory runs out.
bool agent_names_add(AgentNames *agents, const NameEntry *entry);

void agent_names_offer(const AgentNames *agents, Suggestion *suggestion);
size_t agent_names_bytes(const AgentNames *agents);
void agent_names_free(AgentNames *agents);
