// Names that are declared and never read, or used and never declared.
#include <stdio.h>
#include <string.h>

#include "scenario/load/names.h"
#include "scenario/load/slips.h"

// Ids are below 2^53, so with this bit one can share a table with addresses.
static uint64_t name_key(TextId id)
{
    return id | UINT64_C(1) << 63;
}

void slips_note_mention(Loader *loader, MentionKind kind, const JsonValue *json, TextId name)
{
    if (loader_warns(loader) &&
        !ARRAY_PUSH(&loader->draft->mentions, (Mention){kind, json, name, loader->context.type}))
        loader_out_of_memory(loader);
}

void slips_note_expression(Loader *loader, const JsonValue *json, const Expr *node)
{
    if (!loader->diagnostics)
        return;
    if (node->variable)
        loader_remember(loader, &loader->draft->reads, address_key(node->variable), 0);
    if (node->member)
        loader_remember(loader, &loader->draft->reads, name_key(text_id(node->member->name)), 0);
    if (!node->function || node->argument_count == 0)
        return;
    const Expr *name = &node->arguments[0];
    if (name->type != TYPE_TEXT || !expr_is_constant(name) || !value_is_set(name->constant))
        return;
    if (strcmp(node->function->name, "agent") == 0)
        slips_note_mention(loader, MENTION_AGENT, json, (TextId)name->constant.scalar);
    if (strcmp(node->function->name, "count") == 0)
        slips_note_mention(loader, MENTION_GROUP, json, (TextId)name->constant.scalar);
}

// Whether it sets a key to a fixed text, such as an animation's name. That is for whoever watches.
static bool sets_label(const Action *action)
{
    const Expr *value = strcmp(action->type->name, "set") == 0 ? action->arguments[1].expr : NULL;
    return value && value->type == TYPE_TEXT && expr_is_constant(value);
}

void slips_note_action(Loader *loader, const Object *object, const Action *action)
{
    if (!loader->diagnostics)
        return;
    const ActionType *type = action->type;
    bool hosts = glossary_is_host_action(loader->scenario->glossary, type);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const Argument *argument = &action->arguments[i];
        const char *field = type->fields[i].name;
        // A built-in action only writes a key that it requires; an optional one is its memory.
        if (argument->variable && (hosts || !type->fields[i].required || sets_label(action)))
            loader_remember(loader, &loader->draft->reads, address_key(argument->variable), 0);
        if (hosts || !argument->text || strcmp(field, "team") != 0)
            continue;
        if (strcmp(type->name, "spawn") == 0)
            loader_remember(loader, &loader->draft->teams, argument->text, 0);
        else
            slips_note_mention(loader, MENTION_TEAM, object_get(object, field), argument->text);
    }
}

static bool is_word_byte(char byte)
{
    return byte & 0x80 || byte == '_' || (byte >= '0' && byte <= '9') ||
           ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
}

void slips_note_text(Loader *loader, const char *text)
{
    while (loader->diagnostics && *text) {
        int length = 0;
        while (is_word_byte(text[length]))
            length++;
        char word[MAX_NAME_LENGTH + 1];
        snprintf(word, sizeof word, "%.*s", length, text);
        loader_remember(loader, &loader->draft->reads, name_key(text_id(word)), 0);
        text += length > 0 ? length : 1;
    }
}

// An included file's type that this scenario leaves unused is another scenario's concern.
static bool is_of_concern(const Draft *draft, const AgentType *type)
{
    const TypeDraft *known = &draft->type_drafts[type->index];
    const JsonValue *json = known->object.json;
    return !known->broken && json && (known->spawned || json->parent->parent == draft->root.json);
}

// A declaration is read if it is in any of the types that inherit it.
static void credit_declarations(Loader *loader, const AgentType *type)
{
    Draft *draft = loader->draft;
    const TypeDraft *known = &draft->type_drafts[type->index];
    for (uint32_t i = 0; i < type->variable_count; i++) {
        const Variable *variable = &type->variables[i];
        if (known->origins[i] &&
            (known->broken || table_find(&draft->reads, address_key(variable)) ||
             table_find(&draft->reads, name_key(variable->id))))
            loader_remember(loader, &draft->reads, address_key(known->origins[i]), 0);
    }
}

static void warn_of_unread(Loader *loader, const AgentType *type)
{
    const Draft *draft = loader->draft;
    for (uint32_t i = builtin_count(type->body); i < type->variable_count; i++) {
        const JsonValue *origin = draft->type_drafts[type->index].origins[i];
        const Variable *variable = &type->variables[i];
        if (table_find(&draft->reads, address_key(origin)))
            continue;
        Suggestion builtin = {.wanted = variable->name};
        for (uint32_t j = 0; variable->kind == VARIABLE_STAT && j < builtin_count(type->body); j++)
            suggestion_offer(&builtin, builtin_variables[j].name);
        Error warning;
        error_set(&warning, ERROR_INPUT, "nothing reads the %s '%s'",
                  variable->kind == VARIABLE_KEY ? "key" : "stat", variable->name);
        suggestion_advise(&builtin, &warning);
        loader_warn_of(loader, origin, &warning);
    }
}

static void offer_groups(const Model *model, MentionKind kind, Suggestion *suggestion)
{
    for (uint32_t i = 0; i < model->type_count; i++) {
        if (model->types[i].team)
            suggestion_offer(suggestion, texts_find(&model->texts, model->types[i].team));
        if (kind != MENTION_TEAM)
            suggestion_offer(suggestion, model->types[i].name);
    }
}

static void check_mention(Loader *loader, const Mention *mention)
{
    static const char *const subjects[] = {"no agent is called", "nobody is on the team",
                                           "there is no team or type",
                                           "there is no agent, team or type"};
    const Scenario *scenario = loader->scenario;
    const char *name = texts_find(&scenario->model.texts, mention->name);
    MentionKind kind = mention->kind;
    if (!name || (mention->user && !is_of_concern(loader->draft, mention->user)))
        return;
    if ((kind != MENTION_AGENT && table_find(&loader->draft->teams, mention->name)) ||
        (kind >= MENTION_GROUP && scenario_find_type(scenario, name)) ||
        ((kind == MENTION_AGENT || kind == MENTION_ANY) && find_agent(loader, name, NULL)))
        return;
    Error warning;
    error_set(&warning, ERROR_INPUT, "%s '%s'", subjects[kind], name);
    if (kind == MENTION_AGENT) {
        advise_on_agent(loader, name, &warning);
    } else {
        Suggestion group = {.wanted = name};
        offer_groups(&scenario->model, kind, &group);
        suggestion_advise(&group, &warning);
    }
    loader_warn_of(loader, mention->json, &warning);
}

void slips_check_names(Loader *loader)
{
    const Draft *draft = loader->draft;
    const Model *model = &loader->scenario->model;
    if (!loader_warns(loader))
        return;
    for (uint32_t i = 0; i < model->type_count; i++)
        credit_declarations(loader, &model->types[i]);
    // After a fault, what went unread may be the very part that reads a name.
    for (uint32_t i = 0; i < model->type_count && loader->faults == 0; i++) {
        if (is_of_concern(draft, &model->types[i]))
            warn_of_unread(loader, &model->types[i]);
    }
    // A file with no agents is there to be included, by a scenario that brings them.
    bool peopled = json_get(draft->root.json, "agents") || json_get(draft->root.json, "timeline");
    for (uint32_t i = 0; peopled && i < draft->mentions.count && loader_warns(loader); i++)
        check_mention(loader, &draft->mentions.items[i]);
}
