#include "scenario/load/object.h"

#include <assert.h>
#include <string.h>

#include "scenario/load/values.h"

bool check_form(Loader *loader, const JsonValue *json, unsigned forms)
{
    Error error;
    return forms_check(forms, json, &error) || loader_pass_on(loader, json, &error);
}

// The loader asks only for fields that the object's tables have.
static const Field *field_of(const Object *object, const char *name)
{
    const Field *field = field_set_find(&object->fields, name);
    assert(field);
    return field;
}

void object_require(Loader *loader, const Object *object, const char *name)
{
    Error error;
    if (!field_set_require(&object->fields, object->json, name, &error))
        loader_pass_on(loader, object->json, &error);
}

typedef struct {
    Loader *loader;
    const Shape *shape;
} Opening;

static bool report_field(void *data, const JsonValue *json, const Error *error)
{
    const Opening *opening = data;
    Loader *loader = opening->loader;
    if (error->code != CODE_UNKNOWN_FIELD)
        loader_pass_on(loader, json, error);
    else if (opening->shape != &shape_library || !shape_field(&shape_scenario, json->string))
        loader_report(loader, json, json_key_at(json), error);
    else
        loader_fault_at(loader, json, json_key_at(json),
                        "'%s' belongs in the scenario itself; an included file holds params, "
                        "types, trees, machines and weapons",
                        json->string);
    return !loader->stopped;
}

static bool report_tag(Loader *loader, const Shape *shape, const JsonValue *tag)
{
    const SymbolTable *symbols = loader->scenario->symbols;
    Offer offer = {.suggestion.wanted = tag->valuestring};
    for (const Shape *variant = shape->variants; variant && variant->name; variant++)
        offer_name(&offer, variant->name);
    for (uint32_t i = 0; i < symbols->action_count; i++) {
        if (shape_allows(shape, symbols->actions[i]))
            offer_name(&offer, symbols->actions[i]->name);
    }
    if (strcmp(shape->tag, "type") != 0)
        return loader_fault(loader, tag, "unknown %s '%s'%s", shape->tag, tag->valuestring,
                            offer_text(&offer));
    return loader_fault(loader, tag, "unknown %s type '%s'%s", shape->name, tag->valuestring,
                        offer_text(&offer));
}

static bool report_no_tag(Loader *loader, const Object *object)
{
    const char *tag = object->shape->tag;
    JSON_EACH (member, object->json) {
        Suggestion suggestion = {.wanted = member->string};
        suggestion_offer(&suggestion, tag);
        if (*suggestion_text(&suggestion)) {
            return loader_fault_at(loader, member, json_key_at(member), "unknown field '%s'%s",
                                   member->string, suggestion_text(&suggestion));
        }
    }
    return loader_fault(loader, object->json, "this %s needs '%s'", object->shape->name, tag);
}

static bool resolve_tag(Loader *loader, Object *object)
{
    const Shape *shape = object->shape;
    const JsonValue *tag = json_get(object->json, shape->tag);
    if (!tag)
        return report_no_tag(loader, object);
    if (!check_form(loader, tag, IS_TEXT))
        return false;
    for (const Shape *variant = shape->variants; variant && variant->name; variant++) {
        if (strcmp(variant->name, tag->valuestring) == 0) {
            object->variant = variant;
            return true;
        }
    }
    const SymbolTable *symbols = loader->scenario->symbols;
    for (uint32_t i = 0; shape->actions != ACTIONS_NONE && i < symbols->action_count; i++) {
        if (strcmp(symbols->actions[i]->name, tag->valuestring) == 0) {
            object->action = symbols->actions[i];
            return shape_allows(shape, object->action) ||
                   loader_fault(loader, tag,
                                "'%s' takes time, and only an action that ends at "
                                "once can stand here",
                                tag->valuestring);
        }
    }
    return report_tag(loader, shape, tag);
}

bool object_open(Loader *loader, const JsonValue *json, const Shape *shape, Object *object)
{
    *object = (Object){.json = json, .shape = shape};
    bool fine = !loader->stopped && check_form(loader, json, IS_OBJECT) &&
                (!shape->tag || resolve_tag(loader, object));
    object->fields = shape_field_set(shape, object->variant, object->action);
    if (fine)
        field_set_check(&object->fields, json, report_field, &(Opening){loader, shape});
    else
        object->json = NULL;
    return fine;
}

const JsonValue *object_get(const Object *object, const char *name)
{
    const JsonValue *json = json_get(object->json, name);
    const Field *field = json ? field_set_find(&object->fields, name) : NULL;
    return field && forms_allow(field->forms, json) ? json : NULL;
}

int object_which(Loader *loader, const Object *object, const char *const *names)
{
    int found = -1;
    for (int i = 0; names[i]; i++) {
        const JsonValue *json = json_get(object->json, names[i]);
        if (json && found >= 0) {
            loader_fault_at(loader, json, json_key_at(json), "give '%s' or '%s', not both",
                            names[found], names[i]);
            return -1;
        }
        found = json ? i : found;
    }
    if (found >= 0)
        return object_get(object, names[found]) ? found : -1;
    Buffer list = {0};
    bool misspelled = false;
    for (int i = 0; names[i]; i++) {
        buffer_printf(&list, "%s'%s'", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
        misspelled |= field_set_is_misspelled(&object->fields, object->json, names[i]);
    }
    if (!misspelled) {
        loader_fault(loader, object->json, "this %s needs %s", object->fields.title,
                     loader_built_text(loader, &list));
    }
    buffer_free(&list);
    return -1;
}

void object_needs(Loader *loader, const Object *object, const char *name, const char *needed)
{
    const JsonValue *json = json_get(object->json, name);
    if (json && !json_get(object->json, needed) &&
        !field_set_is_misspelled(&object->fields, object->json, needed))
        loader_fault_at(loader, json, json_key_at(json), "'%s' needs '%s' beside it", name, needed);
}

double object_number(Loader *loader, const Object *object, const char *name)
{
    const Field *field = field_of(object, name);
    const JsonValue *json = object_get(object, name);
    double number;
    return json && read_number(loader, json, field->range, &number) ? number : field->fallback;
}

bool object_bool(Loader *loader, const Object *object, const char *name)
{
    const JsonValue *json = object_get(object, name);
    Value value;
    if (json && read_literal(loader, json, TYPE_BOOL, &value))
        return value.scalar == 1;
    return field_of(object, name)->fallback != 0;
}

uint32_t object_choice(Loader *loader, const Object *object, const char *name)
{
    const Field *field = field_of(object, name);
    const JsonValue *json = object_get(object, name);
    uint32_t index;
    bool by_param = field->forms & IS_EXPRESSION;
    if (json && read_choice(loader, json, field->choices, by_param, &index))
        return index;
    return (uint32_t)field->fallback;
}

const char *object_name(Loader *loader, const Object *object, const char *name)
{
    const JsonValue *json = object_get(object, name);
    return json ? read_name(loader, json) : NULL;
}

const Expr *object_expression(Loader *loader, const Object *object, const char *name,
                              TypeSet wanted)
{
    const JsonValue *json = object_get(object, name);
    const Expr *expr = json ? read_expression(loader, json, wanted, TYPE_NONE) : NULL;
    const Range *range = expr ? field_of(object, name)->range : NULL;
    return range && !check_if_constant(loader, json, expr, range) ? NULL : expr;
}
