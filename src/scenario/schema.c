#include "scenario/schema.h"

#include <assert.h>
#include <string.h>

#include "scenario/load/shapes.h"
#include "world/actions/vocabulary.h"
#include "world/state/model.h"
#include "json/write.h"

enum { MOST_SHAPES = 64 };

typedef struct {
    SchemaWriter writer;
    const Shape *shapes[MOST_SHAPES]; // those referred to so far, each of which gets a definition
    uint32_t shape_count;
} ScenarioSchema;

static void add_shape_name(const Shape *shape, Buffer *out)
{
    for (const char *at = shape->name; *at; at++)
        buffer_char(out, (char)(*at == ' ' ? '_' : *at));
}

static void write_reference(SchemaWriter *writer, const Shape *shape)
{
    ScenarioSchema *schema = (ScenarioSchema *)writer;
    uint32_t index = 0;
    while (index < schema->shape_count && schema->shapes[index] != shape)
        index++;
    assert(index < MOST_SHAPES);
    schema->shapes[index] = shape;
    schema->shape_count += index == schema->shape_count;
    json_raw(writer->out, "{\"$ref\":\"#/definitions/");
    add_shape_name(shape, writer->out);
    buffer_text(writer->out, "\"}");
}

static void write_builtin_stats(SchemaWriter *writer, const Field *field)
{
    if (strcmp(field->name, "stats") != 0)
        return;
    Buffer *out = writer->out;
    json_open_field(out, "properties", '{');
    for (uint32_t i = CELL_MAX_HP; i < AIRCRAFT_CELLS; i++) {
        const BuiltinVariable *stat = &builtin_variables[i];
        // An aircraft's stats are the author's own, with no bounds, on any other body.
        const Range *range = i < COMMON_CELLS ? &(Range){stat->low, stat->high} : NULL;
        json_open_field(out, stat->name, '{');
        json_text_field(out, "description", stat->help);
        field_write_schema(&(SchemaWriter){out}, &(Field){.forms = IS_AMOUNT, .range = range});
        if (!isnan(stat->fallback))
            json_number_field(out, "default", stat->fallback);
        json_close(out, '}');
    }
    json_close(out, '}');
}

// The keywords for an object of the shape, and of the variant or action if it has a tag.
static void write_object(SchemaWriter *writer, const Shape *shape, const Shape *variant,
                         const ActionType *action)
{
    FieldSet fields = shape_field_set(shape, variant, action);
    field_set_write_schema(writer, &fields, variant ? variant->help : action ? action->help : NULL);
    json_bool_field(writer->out, "additionalProperties", false);
}

typedef void CaseWriter(SchemaWriter *writer, const Shape *shape, const Shape *variant,
                        const ActionType *action);

static void write_case_name(SchemaWriter *writer, const Shape *shape, const Shape *variant,
                            const ActionType *action)
{
    (void)shape;
    json_text(writer->out, variant ? variant->name : action->name);
}

static void write_case(SchemaWriter *writer, const Shape *shape, const Shape *variant,
                       const ActionType *action)
{
    Buffer *out = writer->out;
    json_open(out, '{');
    buffer_printf(out, "\"if\":{\"properties\":{\"%s\":{\"const\":\"%s\"}},\"required\":[\"%s\"]}",
                  shape->tag, variant ? variant->name : action->name, shape->tag);
    json_open_field(out, "then", '{');
    write_object(writer, shape, variant, action);
    buffer_text(out, "}}");
}

static void write_cases(SchemaWriter *writer, const char *key, const Shape *shape,
                        CaseWriter *write)
{
    json_open_field(writer->out, key, '[');
    for (const Shape *variant = shape->variants; variant && variant->name; variant++)
        write(writer, shape, variant, NULL);
    for (uint32_t i = 0; i < world_action_count; i++) {
        if (shape_allows(shape, world_actions[i]))
            write(writer, shape, NULL, world_actions[i]);
    }
    json_close(writer->out, ']');
}

static void write_shape(SchemaWriter *writer, const Shape *shape)
{
    Buffer *out = writer->out;
    json_text_field(out, "description", shape->help);
    json_text_field(out, "type", "object");
    if (!shape->tag) {
        write_object(writer, shape, NULL, NULL);
        return;
    }
    buffer_printf(out, ",\"required\":[\"%s\"]", shape->tag);
    json_open_field(out, "properties", '{');
    json_open_field(out, shape->tag, '{');
    json_text_field(out, "description", "Which kind it is.");
    write_cases(writer, "enum", shape, write_case_name);
    buffer_text(out, "}}");
    write_cases(writer, "allOf", shape, write_case);
}

void schema_write(Buffer *out)
{
    ScenarioSchema schema = {{out, write_reference, write_builtin_stats}};
    json_open(out, '{');
    json_text_field(out, "$schema", "http://json-schema.org/draft-07/schema#");
    json_text_field(out, "title", "tickfray scenario");
    write_shape(&schema.writer, &shape_scenario);
    json_open_field(out, "definitions", '{');
    for (uint32_t i = 0; i < schema.shape_count; i++) {
        json_raw(out, "\"");
        add_shape_name(schema.shapes[i], out);
        buffer_text(out, "\":{");
        write_shape(&schema.writer, schema.shapes[i]);
        json_close(out, '}');
    }
    buffer_text(out, "}}");
}
