#include "json/fields.h"

#include <assert.h>
#include <string.h>

#include "base/array.h"
#include "base/suggest.h"
#include "json/write.h"

// By the number of its bit.
static const struct {
    JsonKind kind;
    const char *in_words; // NULL: as for its kind
    const char *in_schema;
} known_forms[] = {
    {JSON_NULL, NULL, "null"},
    {JSON_BOOL, NULL, "boolean"},
    {JSON_NUMBER, NULL, "number"},
    {JSON_TEXT, NULL, "string"},
    {JSON_ARRAY, NULL, "array"},
    {JSON_OBJECT, NULL, "object"},
    {JSON_TEXT, "an expression"},
    {JSON_ARRAY, "a point [x, y]"},
    {JSON_NUMBER, "a whole number from 0", "integer"},
};
static_assert(IS_OBJECT == 1 << JSON_OBJECT && IS_WHOLE << 1 == 1 << COUNT_OF(known_forms),
              "a row for each form");

// With expressions and points as what they are written as.
static unsigned plain_forms(unsigned forms)
{
    return (forms & (IS_ANY | IS_WHOLE)) | (forms & IS_EXPRESSION ? IS_TEXT : 0) |
           (forms & IS_POINT ? IS_LIST : 0);
}

const Field *field_find(const Field *table, const char *name)
{
    for (const Field *field = table; field && field->name; field++) {
        if (field->name[0] == name[0] && strcmp(field->name, name) == 0)
            return field;
    }
    return NULL;
}

const Field *field_set_find(const FieldSet *set, const char *name)
{
    const Field *field = NULL;
    for (int i = 0; !field && i < FIELD_SET_TABLES; i++)
        field = field_find(set->tables[i], name);
    return field;
}

// ---- Checking ----

bool forms_allow(unsigned forms, const JsonValue *value)
{
    return plain_forms(forms) >> json_kind(value) & 1 ||
           (forms & IS_WHOLE && json_kind(value) == JSON_NUMBER && value->valuedouble >= 0 &&
            value->valuedouble == floor(value->valuedouble));
}

// Takes the text over.
static bool fail_with(Buffer *text, Error *error)
{
    if (text->failed)
        error_memory(error);
    else
        error_set(error, ERROR_INPUT, "%s", text->bytes);
    buffer_free(text);
    return false;
}

bool forms_check(unsigned forms, const JsonValue *value, Error *error)
{
    if (forms_allow(forms, value))
        return true;
    Buffer text = {0};
    for (unsigned left = forms; left; left &= left - 1) {
        int bit = __builtin_ctz(left);
        const char *words = known_forms[bit].in_words;
        buffer_text(&text, left == forms ? "expected " : left & (left - 1) ? ", " : " or ");
        buffer_text(&text, words ? words : json_kind_name(known_forms[bit].kind));
    }
    buffer_text(&text, ", not ");
    if (json_kind(value) == JSON_NUMBER)
        buffer_number(&text, value->valuedouble);
    else
        buffer_text(&text, json_kind_name(json_kind(value)));
    return fail_with(&text, error);
}

bool range_check(const Range *range, double number, Error *error)
{
    assert(!range->whole || isfinite(range->low));
    if ((range->above ? number > range->low : number >= range->low) && number <= range->high &&
        (!range->whole || number == floor(number)))
        return true;
    Buffer text = {0};
    if (isfinite(range->low)) {
        buffer_printf(&text, "expected a %snumber %s ", range->whole ? "whole " : "",
                      range->above ? "above" : "of at least");
        buffer_number(&text, range->low);
    }
    if (isfinite(range->high)) {
        buffer_text(&text,
                    isfinite(range->low) ? " and at most " : "the most that this can be is ");
        buffer_number(&text, range->high);
    }
    if (!isfinite(range->low) && !isfinite(range->high))
        buffer_text(&text, "expected a number");
    buffer_text(&text, ", not ");
    buffer_number(&text, number);
    return fail_with(&text, error);
}

bool field_set_is_misspelled(const FieldSet *set, const JsonValue *object, const char *name)
{
    JSON_EACH (member, object) {
        Suggestion suggestion = {.wanted = member->string};
        suggestion_offer(&suggestion, name);
        if (*suggestion_text(&suggestion) && !field_set_find(set, member->string))
            return true;
    }
    return false;
}

bool field_set_require(const FieldSet *set, const JsonValue *object, const char *name, Error *error)
{
    if ((set->literal ? json_given : json_get)(object, name) ||
        field_set_is_misspelled(set, object, name))
        return true;
    return set->title ? error_set(error, ERROR_INPUT, "this %s needs '%s'", set->title, name)
                      : error_set(error, ERROR_INPUT, "'%s' is missing", name);
}

static void refuse_unknown(const FieldSet *set, const char *name, Error *error)
{
    Offer offer = {.suggestion.wanted = name};
    FIELD_SET_EACH (field, set)
        offer_name(&offer, field->name);
    error_set(error, ERROR_INPUT, "unknown field '%s'", name);
    error->code = CODE_UNKNOWN_FIELD;
    offer_advise(&offer, error);
}

static bool check_literal(const Field *field, unsigned forms, const JsonValue *value, Error *error)
{
    return forms_check(forms, value, error) &&
           (!field->range || json_kind(value) != JSON_NUMBER ||
            range_check(field->range, value->valuedouble, error));
}

// The value at fault, or NULL.
static const JsonValue *find_fault(const FieldSet *set, const JsonValue *member, Error *error)
{
    const Field *field = field_set_find(set, member->string);
    if (!field) {
        refuse_unknown(set, member->string, error);
        return member;
    }
    if (!set->literal)
        return forms_check(field->forms, member, error) ? NULL : member;
    if (json_kind(member) != JSON_NULL && !check_literal(field, field->forms, member, error))
        return member;
    JSON_EACH (item, field->items ? member : NULL) {
        if (!check_literal(field, field->items, item, error))
            return item;
    }
    return NULL;
}

bool field_set_check(const FieldSet *set, const JsonValue *object, FieldListener *listen,
                     void *data)
{
    Error error;
    JSON_EACH (member, object) {
        if (set->tag && strcmp(member->string, set->tag) == 0)
            continue;
        const JsonValue *fault = find_fault(set, member, &error);
        if (fault && !listen(data, fault, &error))
            return false;
    }
    FIELD_SET_EACH (field, set) {
        if (field->required && !field_set_require(set, object, field->name, &error) &&
            !listen(data, object, &error))
            return false;
    }
    return true;
}

static bool keep_first(void *kept, const JsonValue *value, const Error *error)
{
    *(Error *)kept = *error;
    if (!value)
        return error_prefix(kept, "params");
    return json_place_error(error->code == CODE_UNKNOWN_FIELD ? json_parent(value) : value, kept);
}

bool fields_check(const Field *table, const JsonValue *object, Error *error)
{
    return field_set_check(&(FieldSet){{table}, .literal = true}, object, keep_first, error);
}

// ---- JSON Schema ----

static void write_types(unsigned forms, Buffer *out)
{
    unsigned plain = plain_forms(forms);
    bool several = plain & (plain - 1);
    json_key(out, "type");
    if (several)
        json_open(out, '[');
    for (unsigned left = plain; left; left &= left - 1)
        json_text(out, known_forms[__builtin_ctz(left)].in_schema);
    if (several)
        json_close(out, ']');
}

static void write_range(const Range *range, Buffer *out)
{
    if (isfinite(range->low))
        json_number_field(out, range->above ? "exclusiveMinimum" : "minimum", range->low);
    if (isfinite(range->high))
        json_number_field(out, "maximum", range->high);
    if (range->whole)
        json_number_field(out, "multipleOf", 1);
}

// Where a param may stand for a choice, the choices are only offered.
static void write_choices(const char *const *choices, unsigned forms, Buffer *out)
{
    if (forms & IS_OBJECT)
        json_open_field(out, "else", '{');
    json_open_field(out, forms & IS_EXPRESSION ? "examples" : "enum", '[');
    for (; *choices; choices++)
        json_text(out, *choices);
    json_close(out, ']');
    if (forms & IS_OBJECT)
        json_close(out, '}');
}

// One of the field's values, written in `forms`.
static void write_value(SchemaWriter *writer, const Field *field, unsigned forms)
{
    Buffer *out = writer->out;
    write_types(forms, out);
    if (forms & IS_WHOLE)
        json_number_field(out, "minimum", 0);
    // An action's ranges hold only in a tree that some type uses, which a schema cannot tell.
    if (field->range && field->kind == FIELD_PLAIN)
        write_range(field->range, out);
    if (forms & IS_POINT)
        json_raw(out, "\"items\":{\"type\":[\"number\",\"string\"]},\"minItems\":2,\"maxItems\":3");
    if (field->shape) {
        bool of_items = forms & IS_LIST && !field->listed;
        if (!of_items)
            json_raw(out, "\"if\":{\"type\":\"object\"}");
        json_key(out, of_items ? "items" : "then");
        writer->refer(writer, field->shape);
    }
    if (field->listed) {
        json_key(out, "items");
        writer->refer(writer, field->listed);
    }
    if (field->choices)
        write_choices(field->choices, forms, out);
}

static void write_value_under(SchemaWriter *writer, const char *key, const Field *field,
                              unsigned forms)
{
    json_open_field(writer->out, key, '{');
    write_value(writer, field, forms);
    json_close(writer->out, '}');
}

void field_write_schema(SchemaWriter *writer, const Field *field)
{
    Buffer *out = writer->out;
    if (field->items) {
        write_types(field->forms, out);
        write_value_under(writer, field->forms & IS_LIST ? "items" : "additionalProperties", field,
                          field->items);
    } else {
        write_value(writer, field, field->forms);
    }
    bool one_or_list = field->items && field->forms & IS_LIST && field->forms != IS_LIST;
    if (one_or_list && (field->range || field->choices || field->shape)) {
        json_raw(out, "\"if\":{\"type\":\"array\"}");
        write_value_under(writer, "else", field, field->forms & ~IS_LIST);
    }
    if (writer->annotate)
        writer->annotate(writer, field);
    if (field->forms & IS_NUMBER && field->fallback != 0 && isfinite(field->fallback))
        json_number_field(out, "default", field->fallback);
}

void field_set_write_schema(SchemaWriter *writer, const FieldSet *set, const char *tag_help)
{
    Buffer *out = writer->out;
    json_open_field(out, "properties", '{');
    if (set->tag) {
        json_open_field(out, set->tag, '{');
        json_text_field(out, "description", tag_help);
        json_close(out, '}');
    }
    FIELD_SET_EACH (field, set) {
        if (field_set_find(set, field->name) != field) // an earlier table's hides it
            continue;
        json_open_field(out, field->name, '{');
        json_text_field(out, "description", field->help);
        field_write_schema(writer, field);
        json_close(out, '}');
    }
    json_close(out, '}');
    json_open_field(out, "required", '[');
    FIELD_SET_EACH (field, set) {
        if (field->required || set->complete)
            json_text(out, field->name);
    }
    json_close(out, ']');
}
