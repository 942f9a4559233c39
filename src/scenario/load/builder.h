// A scenario while it is being loaded, and the steps that fill it in. scenario.c takes them in the
// order in which they are declared here.
#pragma once

#include "scenario/load/object.h"

// Something that a scenario or an included file defines by name.
typedef struct {
    const JsonValue *json; // its key is the name
    bool open;             // being read, so meeting it again is recursion
    bool checked;          // its faults have been reported
} Definition;

typedef struct {
    ARRAY(Definition) definitions; // those of included files first
    Table by_name;
} Catalog;

typedef enum {
    CATALOG_PARAMS,
    CATALOG_WEAPONS,
    CATALOG_TYPES,
    CATALOG_TREES,
    CATALOG_MACHINES,
    CATALOGS,
} CatalogKind;

// The field of a file that holds each.
extern const char *const catalog_fields[CATALOGS];

#define NO_BASE UINT32_MAX

// What is known of an author's type besides its AgentType.
typedef struct {
    Object object;
    uint32_t base;
    bool broken; // what it inherits is not known, so neither are its names
    bool extended, spawned, has_brain_read;
    // Built-in stats, as bits by cell: those that some spawn leaves unset, and those that are set.
    uint32_t left_unset, set_later;
    const JsonValue **origins;  // by variable: where the author first declared it, or NULL
    const JsonValue **initials; // by variable
    const JsonValue *brain;     // the `tree` or `machine` that it has or inherits
} TypeBuilder;

// A name in the document that should be some agent's or team's; see warnings.h.
typedef enum { MENTION_AGENT, MENTION_TEAM, MENTION_GROUP, MENTION_ANY } MentionKind;

typedef struct {
    MentionKind kind;
    const JsonValue *json;
    TextId name;
    const AgentType *user; // NULL outside an agent's own expressions
} Mention;

// An action that wants a stat as a safeguard; see ActionType.
typedef struct {
    const JsonValue *json;
    const ActionType *action;
    const AgentType *user;
    TextId agent; // 0 unless it is one agent's `act`
} Risk;

struct ScenarioBuilder {
    Scenario *scenario;
    SymbolTable *symbols;
    const LoadOptions *options;
    Arena documents;
    Object root;
    Catalog catalogs[CATALOGS];
    Table poisoned; // names whose definitions are at fault, so that their uses are not reported too
    bool map_failed;
    const char *map_json; // the map with no file in it; NULL if that is as it was written
    Weapon *weapons;
    AgentType *types;
    TypeBuilder *type_builders;
    ARRAY(uint32_t) spawned; // types, in the order in which that became known
    bool *host_uses;         // by action and then by function

    Table reads; // variables by address, and names by id
    Table teams;
    ARRAY(Mention) mentions;
    ARRAY(Risk) risks;
    Table left_unset; // as a type's, by the name of an agent
};

void builder_free(ScenarioBuilder *builder);

// NULL if there is none.
Definition *catalog_find(const Catalog *catalog, const char *name);
// The definition that a text names, or NULL after a report. `what` is "tree" or the like.
Definition *catalog_read(Loader *loader, CatalogKind kind, const char *what, const JsonValue *json);

void builder_poison(Loader *loader, const char *name);
// Whether `text` begins with a poisoned name.
bool builder_is_poisoned(const ScenarioBuilder *builder, const char *text);
void builder_spawn_type(Loader *loader, const AgentType *type);
// These note which of a host's own are used.
void builder_use_action(Loader *loader, const ActionType *action);
void builder_use_function(Loader *loader, const ExprFunction *function);

// Opens the root of a scenario or of an included file, unless it is in a later format.
bool open_file(Loader *loader, const JsonValue *json, const Shape *shape, Object *file);
// Fills the catalogs from the root and all that it includes. False if some could not be read.
bool load_definitions(Loader *loader);
void load_params(Loader *loader);
void load_map(Loader *loader);
void load_weapons(Loader *loader);
void load_types(Loader *loader);
void load_footholds(Loader *loader);
void load_members(Loader *loader);
void load_place_names(Loader *loader);
void load_agents(Loader *loader);
void load_environment(Loader *loader);
void load_timeline(Loader *loader);
void load_brains(Loader *loader);
void load_metrics(Loader *loader);
void load_expectations(Loader *loader);
void write_resolved(Loader *loader);
