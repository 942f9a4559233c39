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
} CastEntry;

// A zeroed cast is empty. It does not copy names.
typedef struct {
    ARRAY(CastEntry) entries;
    Table plain, numbered; // entries by the id of their name
    Table lowest;          // for NAME, the plain entry NAME_n with the lowest n
} Cast;

const CastEntry *cast_find(const Cast *cast, const char *name);
// The numbered entry that is written with this name, or NULL.
const CastEntry *cast_find_group(const Cast *cast, const char *name);
// An entry that shares a name with this one, or NULL.
const CastEntry *cast_clash(const Cast *cast, const CastEntry *entry);
// False when memory runs out.
bool cast_add(Cast *cast, const CastEntry *entry);

void cast_offer(const Cast *cast, Suggestion *suggestion);
size_t cast_bytes(const Cast *cast);
void cast_free(Cast *cast);
