// What every part of loading shares: where results go, and how faults are reported.
//
// Loading goes on past a fault, so that `check` can report them all. A reader that meets one
// reports it and leaves a zero or a NULL in its place; nothing is run unless `faults` stays 0.
#pragma once

#include "scenario/load/symbols.h"
#include "world/world.h"

enum {
    MAX_SCENARIO_BYTES = 64 << 20, // of a scenario's file and all that it includes
    MAX_MODEL_BYTES = 512 << 20,
    MAX_INCLUDES = 1000,
    MAX_INCLUDE_DEPTH = 32,
    MAX_PARAMS = 10000,
    MAX_PLACES = 10000,
    MAX_TYPES = 10000, // and as many weapons
    MAX_EXTENDS_DEPTH = 64,
    MAX_VARIABLES = 4096, // stats and keys of one type
    MAX_NODES = 100000,   // of one type's brain, subtrees expanded; states and transitions count
    MAX_STATES = 10000,   // of one machine
    MAX_BRAIN_DEPTH = 200,
};

typedef struct ScenarioBuilder ScenarioBuilder;

// The nodes that are being read, from the innermost out.
typedef struct Ancestry {
    const Node *node;
    const struct Ancestry *above;
} Ancestry;

// Whose expressions are being read.
typedef struct {
    const AgentType *type; // NULL: no agent's
    const Alias *aliases;
    uint32_t alias_count;
    const Ancestry *ancestry;
    bool in_machine;
    bool literal; // in a command, where a text is a literal
    bool outline; // there is no type to resolve names against, so only the structure is checked
    bool shared;  // the tree is not the type's alone, so an error says which type met it
    TextId agent; // the one that a command is for, or 0
} Context;

// Text that is written in place of a value; see rewrite.h.
typedef struct {
    const char *key;  // NULL: the value's own
    const char *json; // NULL: the member is left out
    bool folded;      // the value of an expression over params
} Rewrite;

typedef struct {
    const Scenario *scenario; // as far as it is loaded
    ScenarioBuilder *builder; // NULL when reading commands for a scenario that is loaded
    Arena *arena;             // results go to these two
    Texts *texts;
    Arena scratch; // for what dies with the loader
    const FileReader *reader;
    const char *beside;
    Context context;
    uint32_t node_count, depth; // of the brain being read

    CommandStore *store;         // for commands; NULL if the model owns them
    const World *world;          // may be NULL
    AgentNames *agents;          // takes the agents that are spawned
    bool recorded;               // as in CommandOptions
    bool literal_numbers;        // they may not be expressions over params
    const char *default_agent;   // for a command that names none; may be NULL
    ARRAY(TextId) command_texts; // met since the latest command began
    ARRAY(Rewrite) rewrites;
    Table rewrites_by_value;
    Buffer written; // the latest command's JSON

    Error *error;             // takes the first error
    Diagnostics *diagnostics; // without it, the first error stops the loader
    Table reported;
    uint32_t faults;
    uint32_t excused; // the faults that were only warned of
    bool lenient;
    bool quiet;   // faults are only counted
    bool stopped; // nothing more is reported, so long loops end early
} Loader;

void loader_free(Loader *loader);

// Reports a fault in a value. One that is met again, as in a tree that types share, counts but is
// not reported. These return false.
bool loader_fault(Loader *loader, const JsonValue *json, const char *format, ...) PRINTF_LIKE(3, 4);
bool loader_fault_at(Loader *loader, const JsonValue *json, JsonPosition at, const char *format,
                     ...) PRINTF_LIKE(4, 5);
// The same for an error of input. While the loader is `lenient`, CODE_UNKNOWN_NAME is only warned
// of, unless there is a near name to offer.
bool loader_report(Loader *loader, const JsonValue *json, JsonPosition at, const Error *error);
// Reports another module's error, whatever its kind, as a fault in `json`.
bool loader_pass_on(Loader *loader, const JsonValue *json, const Error *error);
// The same for one that lies in no value; `file` may be NULL.
bool loader_pass_on_at(Loader *loader, const char *file, JsonPosition at, const Error *error);
// Reports that there is more of something than its limit, and stops.
bool loader_too_many(Loader *loader, const JsonValue *json, const char *things, int limit);
bool loader_out_of_memory(Loader *loader);

// Whether anybody listens for warnings.
bool loader_warns(const Loader *loader);
void loader_warn(Loader *loader, const JsonValue *json, const char *format, ...) PRINTF_LIKE(3, 4);
void loader_warn_of(Loader *loader, const JsonValue *json, const Error *warning);

// Allocation. Each reports its own failure, and returns NULL or 0.
void *loader_take(Loader *loader, Arena *arena, size_t count, size_t size);
#define LOADER_NEW(loader, Type, count)                                                            \
    ((Type *)loader_take(loader, (loader)->arena, count, sizeof(Type)))
#define SCRATCH_NEW(loader, Type, count)                                                           \
    ((Type *)loader_take(loader, &(loader)->scratch, count, sizeof(Type)))
// A lasting copy. NULL stays NULL.
const char *loader_keep(Loader *loader, const char *text);
// Copies in `arena`, of `length` bytes and of the text that was built.
const char *loader_keep_part(Loader *loader, Arena *arena, const char *text, size_t length);
const char *loader_keep_buffer(Loader *loader, Arena *arena, const Buffer *buffer);
// The text that was built, for use at once in a report.
const char *loader_built_text(Loader *loader, const Buffer *buffer);
// The id of a text, which can be spelled from now on. NULL gives 0.
TextId loader_intern(Loader *loader, const char *text);
void loader_remember(Loader *loader, Table *table, uint64_t key, uint32_t value);

// For tables whose keys are addresses. No order of theirs reaches a result.
static inline uint64_t address_key(const void *address)
{
    return (uint64_t)(uintptr_t)address;
}
