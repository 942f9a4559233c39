#include "scenario/load/object.h"

#include <string.h>

#include "scenario/load/values.h"

bool check_form(Loader *loader, const JsonValue *json, unsigned forms)
{
    if (forms_allow(forms, json->kind))
        return true;
    Buffer wanted = {0};
    for (unsigned bit = 0, left = forms; left; bit++) {
        unsigned form = 1U << bit;
        if (!(left & form))
            continue;
        left &= ~form;
        buffer_text(&wanted, wanted.length == 0 ? "" : left ? ", " : " or ");
        buffer_text(&wanted, form == IS_EXPRESSION ? "an expression"
                             : form == IS_POINT    ? "a point [x, y]"
                                                   : json_kind_name((JsonKind)bit));
    }
    loader_fault(loader, json, "expected %s, not %s", loader_built_text(loader, &wanted),
                 json_kind_name(json->kind));
    buffer_free(&wanted);
    return false;
}

static unsigned outer_forms(const Property *property)
{
    switch (property->holds) {
    case HOLDS_LIST:
        return IS_LIST;
    case HOLDS_ONE_OR_LIST:
        return property->forms | IS_LIST;
    case HOLDS_NAMED:
        return IS_OBJECT;
    default:
        return property->forms;
    }
}

// Its name is NULL if the object can have no such field.
static Property find_property(const Object *object, const char *name)
{
    for (uint32_t i = 0; object->action && i < object->action->field_count; i++) {
        if (strcmp(object->action->fields[i].name, name) == 0)
            return field_property(&object->action->fields[i]);
    }
    const Property *property = shape_property(object->variant, name);
    if (!property)
        property = shape_property(object->shape, name);
    if (property)
        return *property;
    return strcmp(name, property_description.name) == 0 ? property_description : (Property){0};
}

static const char *object_title(const Object *object)
{
    return object->action    ? object->action->name
           : object->variant ? object->variant->name
                             : object->shape->name;
}

static void offer_property(const Property *property, void *offer)
{
    offer_name(offer, property->name);
}

static void report_unknown(Loader *loader, const Object *object, const JsonValue *member)
{
    if (object->shape == &shape_library && shape_property(&shape_scenario, member->key)) {
        loader_fault_at(loader, member, member->key_at,
                        "'%s' belongs in the scenario itself; an included file holds params, "
                        "types, trees, machines and weapons",
                        member->key);
        return;
    }
    Offer offer = {.suggestion.wanted = member->key};
    each_property(object->shape, object->variant, object->action, offer_property, &offer);
    loader_fault_at(loader, member, member->key_at, "unknown field '%s'%s", member->key,
                    offer_text(&offer));
}

// Then the report of the unknown field says all that there is to say.
static bool is_misspelled(const Object *object, const char *name)
{
    JSON_EACH (member, object->json) {
        Suggestion suggestion = {.wanted = member->key};
        suggestion_offer(&suggestion, name);
        if (*suggestion_text(&suggestion) && !find_property(object, member->key).name)
            return true;
    }
    return false;
}

void object_require(Loader *loader, const Object *object, const char *name)
{
    if (!json_get(object->json, name) && !is_misspelled(object, name))
        loader_fault(loader, object->json, "this %s needs '%s'", object_title(object), name);
}

typedef struct {
    Loader *loader;
    const Object *object;
} Inspection;

static void check_present(const Property *property, void *data)
{
    const Inspection *inspection = data;
    if (property->required)
        object_require(inspection->loader, inspection->object, property->name);
}

static bool report_tag(Loader *loader, const Shape *shape, const JsonValue *tag)
{
    const SymbolTable *symbols = loader->scenario->symbols;
    Offer offer = {.suggestion.wanted = tag->text};
    for (const Shape *variant = shape->variants; variant && variant->name; variant++)
        offer_name(&offer, variant->name);
    for (uint32_t i = 0; i < symbols->action_count; i++) {
        if (shape_allows(shape, symbols->actions[i]))
            offer_name(&offer, symbols->actions[i]->name);
    }
    if (strcmp(shape->tag, "type") != 0)
        return loader_fault(loader, tag, "unknown %s '%s'%s", shape->tag, tag->text,
                            offer_text(&offer));
    return loader_fault(loader, tag, "unknown %s type '%s'%s", shape->name, tag->text,
                        offer_text(&offer));
}

static bool report_no_tag(Loader *loader, const Object *object)
{
    const char *tag = object->shape->tag;
    JSON_EACH (member, object->json) {
        Suggestion suggestion = {.wanted = member->key};
        suggestion_offer(&suggestion, tag);
        if (*suggestion_text(&suggestion)) {
            return loader_fault_at(loader, member, member->key_at, "unknown field '%s'%s",
                                   member->key, suggestion_text(&suggestion));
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
        if (strcmp(variant->name, tag->text) == 0) {
            object->variant = variant;
            return true;
        }
    }
    const SymbolTable *symbols = loader->scenario->symbols;
    for (uint32_t i = 0; shape->actions != ACTIONS_NONE && i < symbols->action_count; i++) {
        if (strcmp(symbols->actions[i]->name, tag->text) == 0) {
            object->action = symbols->actions[i];
            return shape_allows(shape, object->action) ||
                   loader_fault(loader, tag,
                                "'%s' takes time, and only an action that ends at "
                                "once can stand here",
                                tag->text);
        }
    }
    return report_tag(loader, shape, tag);
}

bool object_open(Loader *loader, const JsonValue *json, const Shape *shape, Object *object)
{
    *object = (Object){.json = json, .shape = shape};
    if (loader->stopped || !check_form(loader, json, IS_OBJECT) ||
        (shape->tag && !resolve_tag(loader, object))) {
        object->json = NULL;
        return false;
    }
    JSON_EACH (member, json) {
        if (loader->stopped || (shape->tag && strcmp(member->key, shape->tag) == 0))
            continue;
        Property property = find_property(object, member->key);
        if (property.name)
            check_form(loader, member, outer_forms(&property));
        else
            report_unknown(loader, object, member);
    }
    each_property(object->shape, object->variant, object->action, check_present,
                  &(Inspection){loader, object});
    return true;
}

const JsonValue *object_get(const Object *object, const char *name)
{
    const JsonValue *json = json_get(object->json, name);
    if (!json)
        return NULL;
    Property property = find_property(object, name);
    return forms_allow(outer_forms(&property), json->kind) ? json : NULL;
}

int object_which(Loader *loader, const Object *object, const char *const *names)
{
    int found = -1;
    for (int i = 0; names[i]; i++) {
        const JsonValue *json = json_get(object->json, names[i]);
        if (json && found >= 0) {
            loader_fault_at(loader, json, json->key_at, "give '%s' or '%s', not both", names[found],
                            names[i]);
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
        misspelled |= is_misspelled(object, names[i]);
    }
    if (!misspelled) {
        loader_fault(loader, object->json, "this %s needs %s", object_title(object),
                     loader_built_text(loader, &list));
    }
    buffer_free(&list);
    return -1;
}

void object_needs(Loader *loader, const Object *object, const char *name, const char *needed)
{
    const JsonValue *json = json_get(object->json, name);
    if (json && !json_get(object->json, needed) && !is_misspelled(object, needed))
        loader_fault_at(loader, json, json->key_at, "'%s' needs '%s' beside it", name, needed);
}

double object_number(Loader *loader, const Object *object, const char *name)
{
    Property property = find_property(object, name);
    const JsonValue *json = object_get(object, name);
    double number;
    return json && read_number(loader, json, property.range, &number) ? number : property.fallback;
}

bool object_bool(Loader *loader, const Object *object, const char *name)
{
    const JsonValue *json = object_get(object, name);
    Value value;
    if (json && read_literal(loader, json, TYPE_BOOL, &value))
        return value.scalar == 1;
    return find_property(object, name).fallback != 0;
}

uint32_t object_choice(Loader *loader, const Object *object, const char *name)
{
    Property property = find_property(object, name);
    const JsonValue *json = object_get(object, name);
    uint32_t index;
    bool by_param = property.forms & IS_EXPRESSION;
    if (json && read_choice(loader, json, property.choices, by_param, &index))
        return index;
    return (uint32_t)property.fallback;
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
    const Range *range = expr ? find_property(object, name).range : NULL;
    return range && !check_if_constant(loader, json, expr, range) ? NULL : expr;
}

Items items_of(const JsonValue *json)
{
    if (json_is(json, JSON_ARRAY))
        return (Items){json->items, json->count};
    return (Items){json, json != NULL};
}
