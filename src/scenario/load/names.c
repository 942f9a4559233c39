#include "scenario/load/names.h"

#include <stdio.h>
#include <string.h>

#include "scenario/load/builder.h"
#include "scenario/load/object.h"
#include "scenario/load/values.h"

enum { MOST_OFFERED = 2000 }; // of a world's agents

// The type in a name such as "goblin#3".
static const AgentType *type_of_made_name(const Scenario *scenario, const char *name)
{
    const char *mark = strchr(name, MADE_NAME_MARK);
    if (!mark || mark - name > MAX_NAME_LENGTH || mark[1] == '\0' ||
        mark[1 + strspn(mark + 1, "0123456789")] != '\0')
        return NULL;
    char stem[MAX_NAME_LENGTH + 1];
    snprintf(stem, sizeof stem, "%.*s", (int)(mark - name), name);
    return scenario_find_type(scenario, stem);
}

bool find_agent(const Loader *loader, const char *name, const AgentType **type)
{
    const AgentType *found = NULL;
    Slot slot = loader->world ? world_find_agent(loader->world, name) : NO_SLOT;
    const NameEntry *entry = agent_names_find(loader->agents, name);
    if (!entry)
        entry = agent_names_find(&loader->scenario->symbols->agents, name);
    if (slot != NO_SLOT)
        found = world_agent(loader->world, slot).type;
    else
        found = entry ? entry->type : type_of_made_name(loader->scenario, name);
    if (type)
        *type = found;
    return found || entry;
}

void advise_on_agent(const Loader *loader, const char *name, Error *error)
{
    const AgentNames *agents = &loader->scenario->symbols->agents;
    const NameEntry *group = agent_names_find_group(agents, name);
    if (group && group->count > 0) {
        error_advise(error, "with a count, names are numbered: did you mean '%s_1'?", name);
        error->advice = ADVICE_NEAR_NAME;
        return;
    }
    Suggestion suggestion = {.wanted = name};
    uint32_t slots = loader->world ? world_slot_count(loader->world) : 0;
    for (Slot slot = 0; slot < slots && slot < MOST_OFFERED; slot++) {
        char present[AGENT_NAME_SIZE];
        if (world_agent(loader->world, slot).presence == PRESENCE_HERE)
            suggestion_offer(&suggestion, world_agent_name(loader->world, slot, present));
    }
    agent_names_offer(agents, &suggestion);
    if (loader->agents != agents)
        agent_names_offer(loader->agents, &suggestion);
    suggestion_advise(&suggestion, error);
}

const AgentType *read_agent(Loader *loader, const JsonValue *json)
{
    const AgentType *type = NULL;
    if (check_form(loader, json, IS_TEXT) && !find_agent(loader, json->valuestring, &type)) {
        Error error;
        error_set(&error, ERROR_INPUT, "unknown agent '%s'", json->valuestring);
        advise_on_agent(loader, json->valuestring, &error);
        loader_pass_on(loader, json, &error);
    }
    return type;
}

bool read_agent_value(Loader *loader, const JsonValue *json)
{
    return loader->recorded ? check_form(loader, json, IS_TEXT) : read_agent(loader, json) != NULL;
}

const AgentType *read_type(Loader *loader, const JsonValue *json)
{
    const AgentType *type = scenario_find_type(loader->scenario, json->valuestring);
    if (type)
        return type;
    const Model *model = &loader->scenario->model;
    Offer offer = {.suggestion.wanted = json->valuestring};
    for (uint32_t i = 0; i < model->type_count; i++) {
        if (model->types[i].body != BODY_MISSILE && model->types[i].name)
            offer_name(&offer, model->types[i].name);
    }
    loader_fault(loader, json, "unknown type '%s'%s", json->valuestring, offer_text(&offer));
    return NULL;
}

const AgentType *read_spawned_type(Loader *loader, const JsonValue *json)
{
    const AgentType *type = read_type(loader, json);
    if (!type)
        return NULL;
    if (type->body == BODY_MISSILE) {
        loader_fault(loader, json, "'%s' is a missile, which only 'fire' can launch", type->name);
        return NULL;
    }
    if (loader->builder && !loader->quiet)
        builder_spawn_type(loader, type);
    if (loader->builder || !loader->scenario->symbols->abstract[type->index])
        return type;
    loader_fault(loader, json,
                 "type '%s' is only a base: its brain uses names that it lacks, so "
                 "spawn a type that extends it",
                 type->name);
    return NULL;
}

bool is_resolvable(const Loader *loader, const AgentType *type)
{
    return type && !(loader->builder && loader->builder->type_builders[type->index].broken);
}

const Variable *context_variable(const Context *context, const char *name)
{
    for (uint32_t i = 0; i < context->alias_count; i++) {
        if (strcmp(context->aliases[i].name, name) == 0)
            return context->aliases[i].variable;
    }
    return type_variable(context->type, name);
}

const Variable *read_variable(Loader *loader, const JsonValue *json, const char *name,
                              unsigned kinds)
{
    const Context *context = &loader->context;
    if (context->outline)
        return NULL;
    const Variable *variable = context_variable(context, name);
    if (variable && kinds >> variable->kind & 1)
        return variable;
    if (loader->builder && builder_is_poisoned(loader->builder, name)) {
        loader->faults++;
        return NULL;
    }
    const char *wanted = kinds == KINDS_KEY ? "key" : kinds == KINDS_STAT ? "stat" : "key or stat";
    JsonPosition at = name == json->string ? json_key_at(json) : json_at(json);
    if (variable) {
        loader_fault_at(loader, json, at, "'%s' is a %s, not a %s", name,
                        variable->kind == VARIABLE_KEY ? "key" : "stat", wanted);
        return NULL;
    }
    Offer offer = {.suggestion.wanted = name};
    for (uint32_t i = 0; i < context->alias_count; i++)
        offer_name(&offer, context->aliases[i].name);
    for (uint32_t i = 0; i < context->type->variable_count; i++) {
        if (kinds >> context->type->variables[i].kind & 1)
            offer_name(&offer, context->type->variables[i].name);
    }
    Error error;
    error_set(&error, ERROR_INPUT, "unknown %s '%s'", wanted, name);
    error.code = CODE_UNKNOWN_NAME;
    offer_advise(&offer, &error);
    error_append(&error, " (for type '%s')", context->type->name);
    loader_report(loader, json, at, &error);
    return NULL;
}

Range variable_range(const AgentType *type, const Variable *variable)
{
    ptrdiff_t index = variable - type->variables;
    if (index >= builtin_count(type->body))
        return (Range){-INFINITY, INFINITY};
    return (Range){builtin_variables[index].low, builtin_variables[index].high};
}

bool report_unknown_place(Loader *loader, const JsonValue *json)
{
    const SymbolTable *symbols = loader->scenario->symbols;
    if (loader->builder && loader->builder->map_failed) {
        loader->faults++;
        return false;
    }
    if (strcmp(json->valuestring, "random") == 0)
        return loader_fault(loader, json,
                            "only a new agent can be at 'random'; a point is written [x, y]");
    Offer offer = {.suggestion.wanted = json->valuestring};
    if (json->string && strcmp(json->string, "at") == 0)
        suggestion_offer(&offer.suggestion, "random");
    for (uint32_t i = 0; i < symbols->place_count; i++)
        offer_name(&offer, symbols->places[i].name);
    const char *advice = offer_text(&offer);
    return loader_fault(loader, json, "unknown place '%s'%s", json->valuestring,
                        *advice ? advice : "; a point is written [x, y]");
}
