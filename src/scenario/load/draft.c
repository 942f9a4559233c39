#include "scenario/load/draft.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/load/values.h"

const char *const catalog_fields[CATALOGS] = {"params", "weapons", "types", "trees", "machines"};

void draft_free(Draft *draft)
{
    for (int kind = 0; kind < CATALOGS; kind++) {
        free(draft->catalogs[kind].definitions.items);
        table_free(&draft->catalogs[kind].by_name);
    }
    arena_free(&draft->documents);
    table_free(&draft->spoiled);
    free(draft->spawned.items);
    table_free(&draft->reads);
    table_free(&draft->teams);
    free(draft->mentions.items);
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
    const Catalog *catalog = &loader->draft->catalogs[kind];
    Definition *definition = catalog_find(catalog, json->text);
    if (definition)
        return definition;
    Offer offer = {.suggestion.wanted = json->text};
    for (uint32_t i = 0; i < catalog->definitions.count; i++)
        offer_name(&offer, catalog->definitions.items[i].json->key);
    loader_fault(loader, json, "unknown %s '%s'%s", what, json->text, offer_text(&offer));
    return NULL;
}

void draft_spoil(Loader *loader, const char *name)
{
    loader_remember(loader, &loader->draft->spoiled, text_id(name), 0);
}

bool draft_is_spoiled(const Draft *draft, const char *text)
{
    char name[MAX_NAME_LENGTH + 1];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, " .,()+-*/%<>=!"), text);
    return table_find(&draft->spoiled, text_id(name));
}

void draft_spawn_type(Loader *loader, const AgentType *type)
{
    Draft *draft = loader->draft;
    if (draft->type_drafts[type->index].spawned)
        return;
    draft->type_drafts[type->index].spawned = true;
    if (!ARRAY_PUSH(&draft->spawned, type->index))
        loader_out_of_memory(loader);
}

bool draft_is_kind_of(const Draft *draft, uint32_t type, uint32_t base)
{
    while (type != base && type != NO_BASE)
        type = draft->type_drafts[type].base;
    return type == base;
}

void draft_use_action(Loader *loader, const ActionType *action)
{
    const Glossary *glossary = loader->draft->glossary;
    for (uint32_t i = 0; i < glossary->host_action_count; i++)
        loader->draft->host_uses[i] |= glossary->actions[i] == action;
}

void draft_use_function(Loader *loader, const ExprFunction *function)
{
    const Glossary *glossary = loader->draft->glossary;
    bool *uses = loader->draft->host_uses + glossary->host_action_count;
    for (uint32_t i = 0; i < glossary->host_function_count; i++)
        uses[i] |= &glossary->names.functions[i] == function;
}
