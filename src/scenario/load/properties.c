// Looks things up in the tables of shapes.
#include <string.h>

#include "scenario/load/shapes.h"

static unsigned forms_of(TypeSet types)
{
    return IS_EXPRESSION | (types & TYPES_BOOL ? IS_BOOL : 0) |
           (types & TYPES_NUMBER ? IS_NUMBER : 0) | (types & TYPES_POINT ? IS_POINT : 0);
}

Property field_property(const Field *field)
{
    Property property = {field->name, field->help, IS_TEXT, .required = field->required};
    if (field->kind == FIELD_VALUE) {
        property.forms = forms_of(field->types);
    } else if (field->kind == FIELD_TEST) {
        property.forms = forms_of(field->types ? field->types : TYPES_BOOL);
    } else if (field->kind == FIELD_ASSIGNED) {
        property.forms = forms_of(TYPES_ANY) | IS_NULL;
    } else if (field->kind == FIELD_POINTS) {
        property.forms = IS_PLACE;
        property.holds = HOLDS_ONE_OR_LIST;
    } else if (field->kind == FIELD_CHOICE) {
        property.choices = field->choices;
    }
    return property;
}

const Property *shape_property(const Shape *shape, const char *name)
{
    for (const Property *each = shape ? shape->properties : NULL; each && each->name; each++) {
        if (each->name[0] == name[0] && strcmp(each->name, name) == 0)
            return each;
    }
    return NULL;
}

bool shape_allows(const Shape *shape, const ActionType *action)
{
    return shape->actions == ACTIONS_ALL || (shape->actions == ACTIONS_INSTANT && !action->tick);
}

bool forms_allow(unsigned forms, JsonKind kind)
{
    forms |= (forms & IS_EXPRESSION ? IS_TEXT : 0) | (forms & IS_POINT ? IS_LIST : 0);
    return forms >> kind & 1;
}

void each_property(const Shape *shape, const Shape *variant, const ActionType *action,
                   PropertyVisitor *visit, void *data)
{
    for (uint32_t i = 0; action && i < action->field_count; i++) {
        Property property = field_property(&action->fields[i]);
        visit(&property, data);
    }
    for (const Property *each = variant ? variant->properties : NULL; each && each->name; each++)
        visit(each, data);
    for (const Property *each = shape->properties; each && each->name; each++)
        visit(each, data);
    visit(&property_description, data);
}
