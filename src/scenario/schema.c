#include "scenario/schema.h"

#include <assert.h>
#include <string.h>

#include "scenario/load/shapes.h"
#include "world/actions/vocabulary.h"
#include "world/state/model.h"
#include "json/write.h"

enum { MOST_SHAPES = 32, MOST_PROPERTIES = 32 };

typedef struct {
    Buffer *out;
    const Shape *shapes[MOST_SHAPES]; // those referred to so far, each of which gets a definition
    uint32_t shape_count;
} Writer;

// All that one kind of object may hold.
typedef struct {
    Property items[MOST_PROPERTIES];
    uint32_t count;
} Properties;

static void open_member(Buffer *out, const char *key, char bracket)
{
    json_key(out, key);
    json_open(out, bracket);
}

static void add_shape_name(const Shape *shape, Buffer *out)
{
    for (const char *at = shape->name; *at; at++)
        buffer_char(out, (char)(*at == ' ' ? '_' : *at));
}

static void write_reference(Writer *writer, const Shape *shape)
{
    uint32_t index = 0;
    while (index < writer->shape_count && writer->shapes[index] != shape)
        index++;
    assert(index < MOST_SHAPES);
    writer->shapes[index] = shape;
    writer->shape_count += index == writer->shape_count;
    json_raw(writer->out, "{\"$ref\":\"#/definitions/");
    add_shape_name(shape, writer->out);
    buffer_text(writer->out, "\"}");
}

static void write_types(unsigned forms, Buffer *out)
{
    static const char *const names[] = {"null", "boolean", "number", "string", "array", "object"};
    open_member(out, "type", '[');
    for (JsonKind kind = JSON_NULL; kind <= JSON_OBJECT; kind++) {
        if (forms_allow(forms, kind))
            json_text(out, names[kind]);
    }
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
static void write_choices(const Property *property, Buffer *out)
{
    bool beside_object = property->forms & IS_OBJECT;
    if (beside_object)
        open_member(out, "else", '{');
    open_member(out, property->forms & IS_EXPRESSION ? "examples" : "enum", '[');
    for (const char *const *choice = property->choices; *choice; choice++)
        json_text(out, *choice);
    json_close(out, ']');
    if (beside_object)
        json_close(out, '}');
}

// The keywords for one of a property's values.
static void write_value(Writer *writer, const Property *property)
{
    Buffer *out = writer->out;
    write_types(property->forms, out);
    if (property->range)
        write_range(property->range, out);
    if (property->forms & IS_POINT)
        json_raw(out, "\"items\":{\"type\":[\"number\",\"string\"]},\"minItems\":2,\"maxItems\":3");
    if (property->shape && property->forms & IS_LIST) {
        json_key(out, "items");
        write_reference(writer, property->shape);
    } else if (property->shape) {
        json_raw(out, "\"if\":{\"type\":\"object\"}");
        json_key(out, "then");
        write_reference(writer, property->shape);
    }
    if (property->choices)
        write_choices(property, out);
}

static void write_value_under(Writer *writer, const char *key, const Property *property)
{
    open_member(writer->out, key, '{');
    write_value(writer, property);
    json_close(writer->out, '}');
}

static void write_builtin_stats(Writer *writer)
{
    Buffer *out = writer->out;
    open_member(out, "properties", '{');
    for (uint32_t i = CELL_MAX_HP; i < AIRCRAFT_CELLS; i++) {
        const BuiltinVariable *stat = &builtin_variables[i];
        // An aircraft's stats are the author's own, with no bounds, on any other body.
        Range range = {stat->low, stat->high};
        open_member(out, stat->name, '{');
        json_text_field(out, "description", stat->help);
        write_value(writer,
                    &(Property){.forms = IS_AMOUNT, .range = i < COMMON_CELLS ? &range : NULL});
        if (!isnan(stat->fallback))
            json_number_field(out, "default", stat->fallback);
        json_close(out, '}');
    }
    json_close(out, '}');
}

static void write_property(Writer *writer, const Property *property)
{
    Buffer *out = writer->out;
    open_member(out, property->name, '{');
    json_text_field(out, "description", property->help);
    if (property->holds == HOLDS_ONE) {
        write_value(writer, property);
    } else if (property->holds == HOLDS_LIST) {
        write_types(IS_LIST, out);
        write_value_under(writer, "items", property);
    } else if (property->holds == HOLDS_NAMED) {
        write_types(IS_OBJECT, out);
        write_value_under(writer, "additionalProperties", property);
    } else {
        json_raw(out, "\"if\":{\"type\":\"array\"}");
        open_member(out, "then", '{');
        write_value_under(writer, "items", property);
        json_close(out, '}');
        write_value_under(writer, "else", property);
    }
    if (strcmp(property->name, "stats") == 0)
        write_builtin_stats(writer);
    if (property->forms & IS_NUMBER && property->fallback != 0 && isfinite(property->fallback))
        json_number_field(out, "default", property->fallback);
    json_close(out, '}');
}

static void add_property(const Property *property, void *data)
{
    Properties *properties = data;
    assert(properties->count < MOST_PROPERTIES);
    properties->items[properties->count++] = *property;
}

// The keywords for an object of the shape, and of the variant or action if it has a tag.
static void write_object(Writer *writer, const Shape *shape, const Shape *variant,
                         const ActionType *action)
{
    Buffer *out = writer->out;
    Properties properties = {0};
    each_property(shape, variant, action, add_property, &properties);
    open_member(out, "properties", '{');
    if (shape->tag) {
        open_member(out, shape->tag, '{');
        json_text_field(out, "description", variant ? variant->help : action->help);
        json_close(out, '}');
    }
    for (uint32_t i = 0; i < properties.count; i++)
        write_property(writer, &properties.items[i]);
    json_close(out, '}');
    open_member(out, "required", '[');
    for (uint32_t i = 0; i < properties.count; i++) {
        if (properties.items[i].required)
            json_text(out, properties.items[i].name);
    }
    json_close(out, ']');
    json_bool_field(out, "additionalProperties", false);
}

typedef void CaseWriter(Writer *writer, const Shape *shape, const Shape *variant,
                        const ActionType *action);

static void write_case_name(Writer *writer, const Shape *shape, const Shape *variant,
                            const ActionType *action)
{
    (void)shape;
    json_text(writer->out, variant ? variant->name : action->name);
}

static void write_case(Writer *writer, const Shape *shape, const Shape *variant,
                       const ActionType *action)
{
    Buffer *out = writer->out;
    json_open(out, '{');
    buffer_printf(out, "\"if\":{\"properties\":{\"%s\":{\"const\":\"%s\"}},\"required\":[\"%s\"]}",
                  shape->tag, variant ? variant->name : action->name, shape->tag);
    open_member(out, "then", '{');
    write_object(writer, shape, variant, action);
    buffer_text(out, "}}");
}

static void write_cases(Writer *writer, const char *key, const Shape *shape, CaseWriter *write)
{
    open_member(writer->out, key, '[');
    for (const Shape *variant = shape->variants; variant && variant->name; variant++)
        write(writer, shape, variant, NULL);
    for (uint32_t i = 0; i < world_action_count; i++) {
        if (shape_allows(shape, world_actions[i]))
            write(writer, shape, NULL, world_actions[i]);
    }
    json_close(writer->out, ']');
}

static void write_shape(Writer *writer, const Shape *shape)
{
    Buffer *out = writer->out;
    json_text_field(out, "description", shape->help);
    json_text_field(out, "type", "object");
    if (!shape->tag) {
        write_object(writer, shape, NULL, NULL);
        return;
    }
    buffer_printf(out, ",\"required\":[\"%s\"]", shape->tag);
    open_member(out, "properties", '{');
    open_member(out, shape->tag, '{');
    json_text_field(out, "description", "Which kind it is.");
    write_cases(writer, "enum", shape, write_case_name);
    buffer_text(out, "}}");
    write_cases(writer, "allOf", shape, write_case);
}

void schema_write(Buffer *out)
{
    Writer writer = {out};
    json_open(out, '{');
    json_text_field(out, "$schema", "http://json-schema.org/draft-07/schema#");
    json_text_field(out, "title", "tickfray scenario");
    json_bool_field(out, "allowComments", true); // these two are for Visual Studio Code
    json_bool_field(out, "allowTrailingCommas", true);
    write_shape(&writer, &shape_scenario);
    open_member(out, "definitions", '{');
    for (uint32_t i = 0; i < writer.shape_count; i++) {
        json_raw(out, "\"");
        add_shape_name(writer.shapes[i], out);
        buffer_text(out, "\":{");
        write_shape(&writer, writer.shapes[i]);
        json_close(out, '}');
    }
    buffer_text(out, "}}");
}
