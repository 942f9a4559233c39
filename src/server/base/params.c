#include "server/base/params.h"

#include <string.h>

#include "base/array.h"
#include "base/suggest.h"
#include "json/write.h"

static const struct {
    unsigned kind;
    const char *in_words, *in_schema;
} kind_names[] = {
    {IS_WHOLE, "a whole number from 0", "integer"},
    {IS_NUMBER, "a number", "number"},
    {IS_BOOL, "a bool", "boolean"},
    {IS_TEXT, "text", "string"},
    {IS_OBJECT, "an object", "object"},
    {IS_LIST, "a list", "array"},
    {IS_NULL, "null", "null"},
};

static bool check_kind(const JsonValue *value, unsigned kinds, Error *error)
{
    bool whole =
        value->kind == JSON_NUMBER && value->number >= 0 && value->number == floor(value->number);
    if (kinds & (1U << value->kind) || (kinds & IS_WHOLE && whole))
        return true;
    Buffer expected = {0};
    for (size_t i = 0; i < COUNT_OF(kind_names); i++) {
        if (kinds & kind_names[i].kind)
            buffer_printf(&expected, "%s%s", expected.length ? " or " : "", kind_names[i].in_words);
    }
    buffer_text(&expected, ", not ");
    if (value->kind == JSON_NUMBER)
        buffer_number(&expected, value->number);
    else
        buffer_text(&expected, json_kind_name(value->kind));
    json_fail(value, error, "expected %s", buffer_string(&expected));
    buffer_free(&expected);
    return false;
}

static bool check_value(const Param *param, const JsonValue *value, Error *error)
{
    if (!check_kind(value, param->kinds, error))
        return false;
    if (value->kind == JSON_NUMBER && param->most > 0 && value->number > param->most)
        return json_fail(value, error, "the most that this can be is %.0f", param->most);
    if (value->kind != JSON_ARRAY || !param->items)
        return true;
    JSON_EACH (item, value) {
        if (!check_kind(item, param->items, error))
            return false;
    }
    return true;
}

static bool refuse_unknown(const Param *params, const JsonValue *member, Error *error)
{
    Suggestion suggestion = {.wanted = member->key};
    Buffer known = {0};
    buffer_text(&known, params->name ? "; those here are " : "; there are none here");
    for (const Param *param = params; param->name; param++) {
        suggestion_offer(&suggestion, param->name);
        buffer_printf(&known, "%s%s", param == params ? "" : ", ", param->name);
    }
    const char *hint = suggestion_text(&suggestion);
    json_fail(member->parent, error, "unknown field '%s'%s", member->key,
              hint[0] ? hint : buffer_string(&known));
    buffer_free(&known);
    return false;
}

bool params_check(const Param *params, const JsonValue *object, Error *error)
{
    JSON_EACH (member, object) {
        const Param *param = params;
        while (param->name && strcmp(param->name, member->key) != 0)
            param++;
        if (!param->name)
            return refuse_unknown(params, member, error);
        if (member->kind != JSON_NULL && !check_value(param, member, error))
            return false;
    }
    for (const Param *param = params; param->name; param++) {
        if (param->required && !params_get(object, param->name)) {
            error_set(error, ERROR_INPUT, "'%s' is missing", param->name);
            return object ? params_place_error(object, error) : error_prefix(error, "params");
        }
    }
    return true;
}

const JsonValue *params_get(const JsonValue *object, const char *name)
{
    const JsonValue *value = json_get(object, name);
    return json_is(value, JSON_NULL) ? NULL : value;
}

bool params_equal(const JsonValue *a, const JsonValue *b)
{
    if (!a || !b || a->kind != b->kind || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++) {
        const JsonValue *item = &a->items[i];
        if (!params_equal(item, item->key ? json_get(b, item->key) : &b->items[i]))
            return false;
    }
    if (a->kind == JSON_TEXT)
        return strcmp(a->text, b->text) == 0;
    if (a->kind == JSON_BOOL)
        return a->truth == b->truth;
    return a->kind != JSON_NUMBER || a->number == b->number;
}

bool params_place_error(const JsonValue *value, Error *error)
{
    if (error->kind != ERROR_INPUT)
        return false;
    Error cause = *error;
    return json_fail(value, error, "%s", cause.message);
}

static void write_type(unsigned kinds, Buffer *out)
{
    bool several = kinds & (kinds - 1);
    json_key(out, "type");
    if (several)
        json_open(out, '[');
    for (size_t i = 0; i < COUNT_OF(kind_names); i++) {
        if (kinds & kind_names[i].kind)
            json_text(out, kind_names[i].in_schema);
    }
    if (several)
        json_close(out, ']');
}

void params_write_schema(const Param *param, Buffer *out)
{
    write_type(param->kinds, out);
    if (param->kinds & IS_WHOLE)
        json_number_field(out, "minimum", 0);
    if (param->most > 0)
        json_number_field(out, "maximum", param->most);
    if (param->items) {
        json_key(out, "items");
        json_open(out, '{');
        write_type(param->items, out);
        json_close(out, '}');
    }
}
