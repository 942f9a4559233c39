// Gives each type its brain, and keeps the reading of brains within its limits.
#include <string.h>

#include "scenario/load/brains.h"
#include "scenario/load/terrain.h"
#include "scenario/load/values.h"

bool enter_part(Loader *loader, const JsonValue *json)
{
    if (++loader->node_count > MAX_NODES)
        return loader_too_many(loader, json, "nodes in one brain", MAX_NODES);
    if (loader->depth == MAX_BRAIN_DEPTH)
        return loader_too_many(loader, json, "levels of nesting in one brain", MAX_BRAIN_DEPTH);
    loader->depth++;
    return true;
}

void leave_part(Loader *loader)
{
    loader->depth--;
}

Definition *find_definition(Loader *loader, CatalogKind kind, const JsonValue *json)
{
    const char *what = kind == CATALOG_TREES ? "tree" : "machine";
    Definition *definition = catalog_read(loader, kind, what, json);
    if (!definition || !definition->open)
        return definition;
    loader_fault(loader, json, "recursion: %s '%s' would contain itself", what, json->valuestring);
    return NULL;
}

bool enter_definition(Loader *loader, Definition *definition, Context *outer)
{
    Context *context = &loader->context;
    if (context->outline && definition->checked)
        return false;
    *outer = *context;
    context->shared |= context->type && strcmp(context->type->name, definition->json->string) != 0;
    definition->open = true;
    definition->checked |= !loader->quiet;
    return true;
}

void leave_definition(Loader *loader, Definition *definition, const Context *outer)
{
    definition->open = false;
    loader->context = *outer;
}

static void read_initials(Loader *loader, AgentType *type, const TypeBuilder *builder)
{
    const Expr **initials = LOADER_NEW(loader, const Expr *, type->variable_count);
    for (uint32_t i = 0; initials && i < type->variable_count; i++) {
        const JsonValue *json = builder->initials[i];
        if (json && json_kind(json) != JSON_NULL)
            initials[i] = read_expression(loader, json, 1U << type->variables[i].type, TYPE_NONE);
    }
    type->initials = initials;
}

static void read_on_hits(Loader *loader, AgentType *type)
{
    const ScenarioBuilder *builder = loader->builder;
    const Definition *weapons = builder->catalogs[CATALOG_WEAPONS].definitions.items;
    const Action **on_hits = LOADER_NEW(loader, const Action *, type->weapon_count);
    loader->context.shared = true;
    for (uint32_t i = 0; on_hits && i < type->weapon_count; i++) {
        const JsonValue *json =
            json_get(weapons[type->weapons[i] - builder->weapons].json, "on_hit");
        if (json_is(json, JSON_OBJECT))
            on_hits[i] = read_on_hit(loader, json, type->weapons[i]->name);
    }
    type->on_hits = on_hits;
}

// Those of the types that it extends come first.
static void read_services_of(Loader *loader, uint32_t index, Service *services, uint32_t *count)
{
    const TypeBuilder *builder = &loader->builder->type_builders[index];
    if (builder->base != NO_BASE)
        read_services_of(loader, builder->base, services, count);
    loader->context.shared = index != loader->context.type->index;
    JSON_EACH (json, object_get(&builder->object, "services"))
        read_service(loader, json, loader->builder->types[index].name, &services[(*count)++]);
}

static void read_services(Loader *loader, AgentType *type)
{
    const TypeBuilder *builders = loader->builder->type_builders;
    uint32_t count = 0;
    for (uint32_t at = type->index; at != NO_BASE; at = builders[at].base)
        count += json_count(object_get(&builders[at].object, "services"));
    Node *node = count > 0 ? LOADER_NEW(loader, Node, 1) : NULL;
    Service *services = node ? LOADER_NEW(loader, Service, count) : NULL;
    if (!services)
        return;
    *node = (Node){NODE_SEQUENCE, type->name, type->name, .services = services};
    read_services_of(loader, type->index, services, &node->service_count);
    if (loader->faults > 0 || loader->context.outline)
        return;
    type->served = node;
    type->services = brain_build(node, NULL, loader->scenario->model.tick_rate, loader->arena);
    if (!type->services)
        loader_out_of_memory(loader);
}

// Whether it is sound.
static bool read_brain(Loader *loader, uint32_t index, bool outline)
{
    AgentType *type = &loader->builder->types[index];
    TypeBuilder *builder = &loader->builder->type_builders[index];
    const JsonValue *json = builder->brain;
    uint32_t faults = loader->faults;
    builder->has_brain_read = true;
    loader->context = (Context){.type = type, .outline = outline || builder->broken};
    loader->node_count = 0;
    read_initials(loader, type, builder);
    read_on_hits(loader, type);
    read_type_terrain(loader, index);
    read_services(loader, type);
    if (!json)
        return loader->faults == faults;
    const char *owner = json_parent(json)->string;
    loader->context.shared = json_parent(json) != builder->object.json;
    if (strcmp(json->string, "tree") == 0)
        type->tree = read_tree(loader, json, owner);
    else
        type->machine = read_machine(loader, json, owner);
    if (loader->faults == 0 && !outline) {
        type->brain = brain_build(type->tree, type->machine, loader->scenario->model.tick_rate,
                                  loader->arena);
        if (!type->brain)
            loader_out_of_memory(loader);
    }
    return loader->faults == faults;
}

static void make_abstract(ScenarioBuilder *builder, uint32_t index)
{
    builder->symbols->abstract[index] = true;
    builder->types[index].tree = NULL;
    builder->types[index].machine = NULL;
}

// A type that is only extended may lean on its children's names. If it does not, a client can
// still spawn it.
static void read_brain_of_base(Loader *loader, uint32_t index)
{
    uint32_t faults = loader->faults;
    loader->quiet = true;
    bool sound = read_brain(loader, index, false);
    loader->quiet = false;
    if (sound || loader->stopped)
        return;
    loader->faults = faults;
    read_brain(loader, index, true);
    make_abstract(loader->builder, index);
}

// A file that is only there to be included has none of a scenario's own fields.
static bool is_library(const ScenarioBuilder *builder)
{
    for (const Field *own = shape_scenario.fields; own < shape_library.fields; own++) {
        if (json_get(builder->root.json, own->name))
            return false;
    }
    return builder->options->accepts_library;
}

// Any type of a library may be a base for types that are not in sight.
static void read_brain_of_leaf(Loader *loader, uint32_t index)
{
    uint32_t faults = loader->faults;
    loader->excused = 0;
    loader->lenient = is_library(loader->builder);
    bool sound = read_brain(loader, index, false);
    loader->lenient = false;
    if (!sound && loader->faults - faults == loader->excused) {
        loader->faults = faults;
        make_abstract(loader->builder, index);
    }
}

static void check_unused_definitions(Loader *loader)
{
    loader->context = (Context){.outline = true};
    for (CatalogKind kind = CATALOG_TREES; kind <= CATALOG_MACHINES; kind++) {
        Catalog *catalog = &loader->builder->catalogs[kind];
        for (uint32_t i = 0; i < catalog->definitions.count && !loader->stopped; i++) {
            loader->node_count = 0;
            if (kind == CATALOG_TREES)
                read_defined_tree(loader, &catalog->definitions.items[i]);
            else
                read_defined_machine(loader, &catalog->definitions.items[i]);
        }
    }
}

void load_brains(Loader *loader)
{
    ScenarioBuilder *builder = loader->builder;
    uint32_t count = builder->catalogs[CATALOG_TYPES].definitions.count;
    for (uint32_t i = 0; i < count && !loader->stopped; i++) {
        if (!builder->type_builders[i].extended)
            read_brain_of_leaf(loader, i);
    }
    // The list grows as `spawn` actions are met.
    for (uint32_t i = 0; i < builder->spawned.count && !loader->stopped; i++) {
        if (!builder->type_builders[builder->spawned.items[i]].has_brain_read)
            read_brain(loader, builder->spawned.items[i], false);
    }
    for (uint32_t i = 0; i < count && !loader->stopped; i++) {
        if (!builder->type_builders[i].has_brain_read)
            read_brain_of_base(loader, i);
    }
    check_unused_definitions(loader);
    loader->context = (Context){0};
}
