#include "scenario/load/builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/load/values.h"

const char *const catalog_fields[CATALOGS] = {"params", "weapons", "types", "trees", "machines"};

void builder_free(ScenarioBuilder *builder)
{
    for (int kind = 0; kind < CATALOGS; kind++) {
        free(builder->catalogs[kind].definitions.items);
        table_free(&builder->catalogs[kind].by_name);
    }
    arena_free(&builder->documents);
    table_free(&builder->poisoned);
    free(builder->spawned.items);
    free(builder->risks.items);
    table_free(&builder->left_unset);
    table_free(&builder->reads);
    table_free(&builder->teams);
    free(builder->mentions.items);
}

Definition *catalog_find(const Catalog *catalog, const char *name)
{
    const uint32_t *index = table_find(&catalog->by_name, text_id(name));
    return index ? &catalog->definitions.items[*index] : NULL;
}

Definition *catalog_read(Loader *loader, CatalogKind kind, const char *what, const JsonValue *json)
{
    if (!check_form(loader, json, IS_TEXT))
        return NULL;
    const Catalog *catalog = &loader->builder->catalogs[kind];
    Definition *definition = catalog_find(catalog, json->valuestring);
    if (definition)
        return definition;
    Offer offer = {.suggestion.wanted = json->valuestring};
    for (uint32_t i = 0; i < catalog->definitions.count; i++)
        offer_name(&offer, catalog->definitions.items[i].json->string);
    loader_fault(loader, json, "unknown %s '%s'%s", what, json->valuestring, offer_text(&offer));
    return NULL;
}

void builder_poison(Loader *loader, const char *name)
{
    loader_remember(loader, &loader->builder->poisoned, text_id(name), 0);
}

bool builder_is_poisoned(const ScenarioBuilder *builder, const char *text)
{
    char name[MAX_NAME_LENGTH + 1];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, " .,()+-*/%<>=!"), text);
    return table_find(&builder->poisoned, text_id(name));
}

void builder_spawn_type(Loader *loader, const AgentType *type)
{
    ScenarioBuilder *builder = loader->builder;
    if (builder->type_builders[type->index].spawned)
        return;
    builder->type_builders[type->index].spawned = true;
    if (!ARRAY_PUSH(&builder->spawned, type->index))
        loader_out_of_memory(loader);
}

void builder_use_action(Loader *loader, const ActionType *action)
{
    const SymbolTable *symbols = loader->builder->symbols;
    for (uint32_t i = 0; i < symbols->host_action_count; i++)
        loader->builder->host_uses[i] |= symbols->actions[i] == action;
}

void builder_use_function(Loader *loader, const ExprFunction *function)
{
    const SymbolTable *symbols = loader->builder->symbols;
    bool *uses = loader->builder->host_uses + symbols->host_action_count;
    for (uint32_t i = 0; i < symbols->host_function_count; i++)
        uses[i] |= &symbols->names.functions[i] == function;
}
