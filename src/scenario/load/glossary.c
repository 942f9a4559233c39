#include "scenario/load/glossary.h"

ExprNames glossary_names(const Glossary *glossary, const AgentType *type, Texts *texts)
{
    ExprNames names = glossary->names;
    names.texts = texts;
    if (type) {
        names.variables = type->variables;
        names.variable_count = type->variable_count;
    }
    return names;
}

const Place *glossary_place(const Glossary *glossary, const char *name)
{
    const uint32_t *index = table_find(&glossary->places_by_name, text_id(name));
    return index ? &glossary->places[*index] : NULL;
}

const Variable *type_variable(const AgentType *type, const char *name)
{
    TextId id = text_id(name);
    for (uint32_t i = type->variable_count; i-- > 0;) {
        if (type->variables[i].id == id)
            return &type->variables[i];
    }
    return NULL;
}

bool glossary_is_host_action(const Glossary *glossary, const ActionType *action)
{
    for (uint32_t i = 0; i < glossary->host_action_count; i++) {
        if (glossary->actions[i] == action)
            return true;
    }
    return false;
}

size_t glossary_bytes(const Glossary *glossary)
{
    return table_bytes(&glossary->places_by_name) + table_bytes(&glossary->types_by_name) +
           cast_bytes(&glossary->cast);
}

void glossary_free(Glossary *glossary)
{
    table_free(&glossary->places_by_name);
    table_free(&glossary->types_by_name);
    cast_free(&glossary->cast);
}
