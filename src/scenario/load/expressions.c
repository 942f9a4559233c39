// The expressions of a document, compiled for the loader's context.
#include <string.h>

#include "scenario/load/builder.h"
#include "scenario/load/names.h"
#include "scenario/load/rewrite.h"
#include "scenario/load/values.h"
#include "scenario/load/warnings.h"

// One expression on its way.
typedef struct {
    Loader *loader;
    const JsonValue *json; // what a fault is reported in
    const char *source;
    TypeSet wanted;
} Compilation;

uint32_t count_characters(const char *text, uint32_t bytes)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < bytes && text[i]; i++)
        count += ((unsigned char)text[i] & 0xC0) != 0x80;
    return count;
}

static JsonPosition position_in(const Compilation *compilation, uint32_t offset)
{
    const JsonValue *json = compilation->json;
    bool as_written = json_kind(json) == JSON_TEXT && compilation->source == json->valuestring;
    return as_written ? json_position_in(json, offset) : json_at(json);
}

static void report(const Compilation *compilation, uint32_t offset, const char *hint, Error *error)
{
    Loader *loader = compilation->loader;
    if (error->kind != ERROR_INPUT) {
        loader_pass_on(loader, compilation->json, error);
        return;
    }
    if (loader->builder && builder_is_poisoned(loader->builder, compilation->source + offset)) {
        loader->faults++;
        return;
    }
    if (hint && error->advice == ADVICE_NONE)
        error_advise(error, "%s", hint);
    if (loader->context.shared)
        error_append(error, " (for type '%s')", loader->context.type->name);
    loader_report(loader, compilation->json, position_in(compilation, offset), error);
}

// `hint`, unless it is NULL, follows an error that gives no advice of its own.
static const Expr *compile(const Compilation *compilation, const ExprNames *names, Arena *arena,
                           const char *hint)
{
    Error error;
    uint32_t offset = 0;
    const Expr *expr =
        expr_compile(compilation->source, compilation->wanted, names, arena, &offset, &error);
    if (!expr)
        report(compilation, offset, hint, &error);
    return expr;
}

static void note_node(const Expr *node, void *data)
{
    const Compilation *compilation = data;
    Loader *loader = compilation->loader;
    if (node->type == TYPE_TEXT && expr_is_constant(node) && value_is_set(node->constant) &&
        !ARRAY_PUSH(&loader->command_texts, (TextId)node->constant.scalar))
        loader_out_of_memory(loader);
    if (!loader->builder)
        return;
    if (node->function)
        builder_use_function(loader, node->function);
    warnings_note_expression(loader, compilation->json, node);
}

static const Expr *compile_in_context(Compilation compilation, ValueType candidate)
{
    Loader *loader = compilation.loader;
    const Context *context = &loader->context;
    ExprNames names = symbols_names(loader->scenario->symbols, context->type, loader->texts);
    names.aliases = context->aliases;
    names.alias_count = context->alias_count;
    names.candidate = candidate;
    const Expr *expr = compile(&compilation, &names, loader->arena, NULL);
    if (expr)
        expr_walk(expr, note_node, &compilation);
    return expr;
}

const Expr *compile_builtin(Loader *loader, const JsonValue *json, const char *source,
                            TypeSet wanted)
{
    const SymbolTable *symbols = loader->scenario->symbols;
    const AgentType *type = loader->context.type;
    ExprNames names = symbols_names(symbols, type, loader->texts);
    names.constant_count = 0;
    names.variable_count = type ? builtin_count(type->body) : 0;
    names.functions += symbols->host_function_count;
    names.function_count -= symbols->host_function_count;
    Compilation compilation = {loader, json, source, wanted};
    const Expr *expr = compile(&compilation, &names, loader->arena, NULL);
    if (expr)
        expr_walk(expr, note_node, &compilation);
    return expr;
}

bool read_constant(Loader *loader, const JsonValue *json, ValueType type, Value *value)
{
    ExprNames names = symbols_names(loader->scenario->symbols, NULL, loader->texts);
    Compilation compilation = {loader, json, json->valuestring, 1U << type};
    const Expr *expr =
        compile(&compilation, &names, &loader->scratch, "only params can be used here");
    if (!expr)
        return false;
    if (!expr_is_constant(expr)) {
        return loader_fault(loader, json,
                            "'%s' is only known during a run; only params can be "
                            "used here",
                            json->valuestring);
    }
    *value = expr->constant;
    if (isfinite(value->scalar))
        return true;
    return loader_fault(loader, json, "'%s' has no value: it divides by zero or overflows",
                        json->valuestring);
}

static const Expr *constant(Loader *loader, const JsonValue *json, ValueType type, Value value)
{
    Buffer text = {0};
    rewrite_write(loader, json, true, &text);
    const char *source = loader_keep_buffer(loader, loader->arena, &text);
    buffer_free(&text);
    const Expr *expr = source ? expr_constant(type, value, source, loader->arena) : NULL;
    if (source && !expr)
        loader_out_of_memory(loader);
    return expr;
}

static ValueType first_type(TypeSet types)
{
    return (ValueType)__builtin_ctz(types);
}

static bool check_type(Loader *loader, const JsonValue *json, ValueType type, TypeSet wanted)
{
    return wanted >> type & 1 ||
           loader_fault(loader, json, "expected a value of type %s, not %s",
                        type_name(first_type(wanted)), json_kind_name(json_kind(json)));
}

static const Expr *literal_of_type(Loader *loader, const JsonValue *json, ValueType type)
{
    Value value;
    return read_literal(loader, json, type, &value) ? constant(loader, json, type, value) : NULL;
}

// For anything but text.
static const Expr *literal(Loader *loader, const JsonValue *json, TypeSet wanted)
{
    ValueType type = json_kind(json) == JSON_NULL     ? first_type(wanted)
                     : json_kind(json) == JSON_BOOL   ? TYPE_BOOL
                     : json_kind(json) == JSON_NUMBER ? TYPE_NUMBER
                     : json_kind(json) == JSON_ARRAY  ? TYPE_POINT
                                                      : TYPE_NONE;
    return check_type(loader, json, type, wanted) ? literal_of_type(loader, json, type) : NULL;
}

static const Expr *computed_point(Loader *loader, const JsonValue *json, ValueType candidate)
{
    if (!check_coordinates(loader, json))
        return NULL;
    Buffer source = {0};
    bool fine = true;
    JSON_EACH (coordinate, json) {
        // Alone first, so that a fault is reported in the coordinate that has it.
        const Expr *expr = check_form(loader, coordinate, IS_AMOUNT)
                               ? read_expression(loader, coordinate, TYPES_NUMBER, candidate)
                               : NULL;
        fine = fine && expr;
        buffer_text(&source, source.length == 0 ? "point(" : ", ");
        if (json_kind(coordinate) == JSON_TEXT)
            buffer_text(&source, coordinate->valuestring);
        else if (json_kind(coordinate) == JSON_NUMBER)
            buffer_number(&source, coordinate->valuedouble);
    }
    buffer_char(&source, ')');
    const char *text = fine ? loader_keep_buffer(loader, &loader->scratch, &source) : NULL;
    buffer_free(&source);
    return text ? compile_in_context((Compilation){loader, json, text, TYPES_POINT}, candidate)
                : NULL;
}

static bool holds_text(const JsonValue *list)
{
    JSON_EACH (item, list) {
        if (json_kind(item) == JSON_TEXT)
            return true;
    }
    return false;
}

// Such as "North Gate": those who draw maps name objects freely.
static bool names_unspellable_place(const Loader *loader, const JsonValue *json)
{
    return json_kind(json) == JSON_TEXT && !expr_is_name(json->valuestring) &&
           symbols_place(loader->scenario->symbols, json->valuestring);
}

const Expr *read_expression(Loader *loader, const JsonValue *json, TypeSet wanted,
                            ValueType candidate)
{
    if (loader->context.outline || loader->stopped)
        return NULL;
    bool wants_place = wanted & TYPES_POINT && !(wanted & ~(TypeSet)TYPES_PLACE);
    if (wants_place && names_unspellable_place(loader, json))
        return literal_of_type(loader, json, TYPE_POINT);
    if (json_kind(json) == JSON_TEXT)
        return compile_in_context((Compilation){loader, json, json->valuestring, wanted},
                                  candidate);
    if (json_kind(json) == JSON_ARRAY && wanted & TYPES_POINT && holds_text(json))
        return computed_point(loader, json, candidate);
    return literal(loader, json, wanted);
}

static const Expr *named_agent(Loader *loader, const JsonValue *json)
{
    if (!read_agent_value(loader, json))
        return NULL;
    Buffer source = {0};
    buffer_text(&source, "agent('");
    for (const char *at = json->valuestring; *at; at++) {
        if (*at == '\'' || *at == '\\')
            buffer_char(&source, '\\');
        buffer_char(&source, *at);
    }
    buffer_text(&source, "')");
    const char *text = loader_keep_buffer(loader, &loader->scratch, &source);
    buffer_free(&source);
    return text ? compile_builtin(loader, json, text, TYPES_AGENT) : NULL;
}

const Expr *read_operand(Loader *loader, const JsonValue *json, TypeSet wanted)
{
    if (!loader->context.literal)
        return read_expression(loader, json, wanted, TYPE_NONE);
    if (loader->context.outline)
        return NULL;
    if (json_kind(json) != JSON_TEXT)
        return literal(loader, json, wanted);
    if (wanted & TYPES_TEXT)
        return literal_of_type(loader, json, TYPE_TEXT);
    bool is_place = wanted & TYPES_POINT && !find_agent(loader, json->valuestring, NULL) &&
                    symbols_place(loader->scenario->symbols, json->valuestring);
    if (wanted & TYPES_AGENT && !is_place)
        return named_agent(loader, json);
    return literal_of_type(loader, json, first_type(wanted));
}
