// An action's fields, each read as the action's table says.
#include <string.h>

#include "scenario/load/brains.h"
#include "scenario/load/names.h"
#include "scenario/load/values.h"
#include "scenario/load/warnings.h"

static const Variable *read_key(Loader *loader, const JsonValue *json, const Field *field)
{
    unsigned kinds = field->kind == FIELD_KEY ? KINDS_KEY : KINDS_ANY;
    const Variable *variable = read_variable(loader, json, json->valuestring, kinds);
    if (!variable || field->types >> variable->type & 1)
        return variable;
    loader_fault(loader, json, "expected a key of type %s, but '%s' is of type %s",
                 type_name((ValueType)__builtin_ctz(field->types)), json->valuestring,
                 type_name(variable->type));
    return NULL;
}

static bool is_some_key(const Member *member)
{
    for (uint32_t i = 0; i < member->type_count; i++) {
        if (member->by_type[i] && member->by_type[i]->kind == VARIABLE_KEY)
            return true;
    }
    return false;
}

// Where types differ on what a key holds, the sender's own decides.
static const Member *read_member(Loader *loader, const JsonValue *json)
{
    const ExprNames *names = &loader->scenario->symbols->names;
    const Member *found = NULL;
    uint32_t namesakes = 0;
    for (const Member *each = names->members; each < names->members + names->member_count; each++) {
        if (strcmp(each->name, json->valuestring) != 0 || !is_some_key(each))
            continue;
        if (member_variable(each, loader->context.type->index))
            return each;
        found = each;
        namesakes++;
    }
    if (namesakes == 1)
        return found;
    if (namesakes > 1) {
        loader_fault(loader, json, "types differ on what their key '%s' holds; rename one of them",
                     json->valuestring);
        return NULL;
    }
    Offer offer = {.suggestion.wanted = json->valuestring};
    for (const Member *each = names->members; each < names->members + names->member_count; each++) {
        if (is_some_key(each))
            offer_name(&offer, each->name);
    }
    Error error;
    error_set(&error, ERROR_INPUT, "no type has a key '%s'", json->valuestring);
    error.code = CODE_UNKNOWN_NAME;
    offer_advise(&offer, &error);
    loader_pass_on(loader, json, &error);
    return NULL;
}

static void read_route(Loader *loader, const JsonValue *json, Argument *argument)
{
    const Place *route = symbols_place(loader->scenario->symbols, json->valuestring);
    if (!route) {
        report_unknown_place(loader, json);
        return;
    }
    const Expr **points = LOADER_NEW(loader, const Expr *, route->count);
    for (uint32_t i = 0; points && i < route->count; i++) {
        Value value = {.point = route->points[i]};
        points[i] = expr_constant(TYPE_POINT, value, route->name, loader->arena);
        if (!points[i])
            loader_out_of_memory(loader);
    }
    argument->points = points;
    argument->count = route->count;
}

static void read_points(Loader *loader, const JsonValue *json, const Field *field,
                        Argument *argument)
{
    if (json_kind(json) == JSON_TEXT) {
        read_route(loader, json, argument);
    } else {
        const Expr **points = LOADER_NEW(loader, const Expr *, json_count(json));
        for (uint32_t i = 0; points && i < json_count(json); i++) {
            if (check_form(loader, json_item(json, i), IS_PLACE))
                points[i] = read_operand(loader, json_item(json, i), TYPES_POINT);
        }
        argument->points = points;
        argument->count = json_count(json);
    }
    if (argument->points && argument->count < field->least_points) {
        loader_fault(loader, json, "expected %u or more points, not %u", field->least_points,
                     argument->count);
    }
}

static uint32_t read_weapon(Loader *loader, const JsonValue *json)
{
    const AgentType *type = loader->context.type;
    Offer offer = {.suggestion.wanted = json->valuestring};
    for (uint32_t i = 0; i < type->weapon_count; i++) {
        if (strcmp(type->weapons[i]->name, json->valuestring) == 0)
            return i;
        offer_name(&offer, type->weapons[i]->name);
    }
    Error error;
    error_set(&error, ERROR_INPUT, "there is no '%s' among the weapons", json->valuestring);
    error_append(&error, " (for type '%s')", type->name);
    offer_advise(&offer, &error);
    loader_pass_on(loader, json, &error);
    return 0;
}

// What may be assigned to whatever the first field names; 0 if that is at fault.
static TypeSet assignable(const Argument *first)
{
    return first->variable ? 1U << first->variable->type
           : first->member ? 1U << first->member->type
                           : 0;
}

static const Expr *read_value(Loader *loader, const JsonValue *json, const Field *field,
                              const Argument *first)
{
    if (field->kind == FIELD_ASSIGNED)
        return assignable(first) ? read_operand(loader, json, assignable(first)) : NULL;
    if (field->kind == FIELD_TEST || field->candidate != TYPE_NONE)
        return read_expression(loader, json, field->types, field->candidate);
    return read_operand(loader, json, field->types);
}

// The kinds of field that need the agent's type.
static void resolve_field(Loader *loader, const JsonValue *json, const Field *field,
                          const Argument *first, Argument *argument)
{
    const AgentType *type = NULL;
    switch (field->kind) {
    case FIELD_KEY:
    case FIELD_VARIABLE:
        argument->variable = read_key(loader, json, field);
        break;
    case FIELD_MEMBER:
        argument->member = read_member(loader, json);
        break;
    case FIELD_POINTS:
        read_points(loader, json, field, argument);
        break;
    case FIELD_WEAPON:
        argument->index = read_weapon(loader, json);
        break;
    case FIELD_AGENT_TYPE:
        type = read_spawned_type(loader, json);
        argument->index = type ? type->index : 0;
        break;
    default:
        argument->expr = read_value(loader, json, field, first);
    }
}

static void fall_back(Loader *loader, const JsonValue *action, const Field *field,
                      Argument *argument)
{
    if (field->kind == FIELD_CHOICE) {
        while (strcmp(field->choices[argument->index], field->fallback_text) != 0 &&
               field->choices[argument->index + 1])
            argument->index++;
    } else if (field->kind == FIELD_LABEL) {
        argument->text = loader_intern(loader, field->fallback_text);
    } else if (!loader->context.outline) {
        argument->expr = compile_builtin(loader, action, field->fallback_text, field->types);
    }
}

static void check_ranges(Loader *loader, const Object *object, const Argument *arguments)
{
    for (uint32_t i = 0; i < object->action->field_count; i++) {
        const Field *field = &object->action->fields[i];
        const JsonValue *json = arguments[i].expr ? json_get(object->json, field->name) : NULL;
        if (json && field->range)
            check_if_constant(loader, json, arguments[i].expr, field->range);
    }
}

Action read_action(Loader *loader, const Object *object, const char *label)
{
    const ActionType *type = object->action;
    Argument *arguments = LOADER_NEW(loader, Argument, type->field_count);
    for (uint32_t i = 0; arguments && i < type->field_count; i++) {
        const Field *field = &type->fields[i];
        const JsonValue *json = object_get(object, field->name);
        if (!json && field->fallback_text)
            fall_back(loader, object->json, field, &arguments[i]);
        else if (json && field->kind == FIELD_CHOICE)
            read_choice(loader, json, field->choices, false, &arguments[i].index);
        else if (json && field->kind == FIELD_LABEL)
            arguments[i].text = loader_intern(loader, read_name(loader, json));
        else if (json && !loader->context.outline)
            resolve_field(loader, json, field, &arguments[0], &arguments[i]);
    }
    Action action = {type, arguments, label};
    if (!arguments || loader->context.outline)
        return action;
    if (loader->builder)
        builder_use_action(loader, type);
    check_ranges(loader, object, arguments);
    warn_about_body(loader, object);
    warnings_note_action(loader, object, &action);
    return action;
}
