#include "scenario/load/symbols.h"

ExprNames symbols_names(const SymbolTable *symbols, const AgentType *type, Texts *texts)
{
    ExprNames names = symbols->names;
    names.texts = texts;
    if (type) {
        names.variables = type->variables;
        names.variable_count = type->variable_count;
    }
    return names;
}

const Place *symbols_place(const SymbolTable *symbols, const char *name)
{
    const uint32_t *index = table_find(&symbols->places_by_name, text_id(name));
    return index ? &symbols->places[*index] : NULL;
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

size_t symbols_bytes(const SymbolTable *symbols)
{
    return table_bytes(&symbols->places_by_name) + table_bytes(&symbols->types_by_name) +
           agent_names_bytes(&symbols->agents);
}

void symbols_free(SymbolTable *symbols)
{
    table_free(&symbols->places_by_name);
    table_free(&symbols->types_by_name);
    agent_names_free(&symbols->agents);
}
