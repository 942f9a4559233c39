// An action's fields, each read as the action's table says.
#include <string.h>

#include "scenario/load/brains.h"
#include "scenario/load/names.h"
#include "scenario/load/terrain.h"
#include "scenario/load/values.h"
#include "scenario/load/warnings.h"
#include "world/actions/vocabulary.h"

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

// The names that a field may give: those that some type has as a variable of these kinds and types.
typedef struct {
    unsigned kinds;
    TypeSet types;
    const char *noun;
} Eligible;

static bool is_eligible(const Member *member, Eligible eligible)
{
    for (uint32_t i = 0; eligible.types >> member->type & 1 && i < member->type_count; i++) {
        if (member->by_type[i] && eligible.kinds >> member->by_type[i]->kind & 1)
            return true;
    }
    return false;
}

// Where types differ on what a key holds, the sender's own decides.
static const Member *find_member(const Loader *loader, const char *name, Eligible eligible,
                                 uint32_t *namesakes)
{
    const ExprNames *names = &loader->scenario->symbols->names;
    const Member *found = NULL;
    *namesakes = 0;
    for (const Member *each = names->members; each < names->members + names->member_count; each++) {
        if (strcmp(each->name, name) != 0 || !is_eligible(each, eligible))
            continue;
        found = each;
        bool own = member_variable(each, loader->context.type->index);
        *namesakes = own ? 1 : *namesakes + 1;
        if (own)
            break;
    }
    return found;
}

// `name` is the text or the key of `json`.
static const Member *read_member(Loader *loader, const JsonValue *json, const char *name,
                                 Eligible eligible)
{
    const ExprNames *names = &loader->scenario->symbols->names;
    JsonPosition at = name == json->string ? json_key_at(json) : json_at(json);
    uint32_t namesakes;
    const Member *found = find_member(loader, name, eligible, &namesakes);
    if (namesakes == 1)
        return found;
    if (namesakes > 1) {
        loader_fault_at(loader, json, at,
                        "types differ on what their key '%s' holds; rename one of them", name);
        return NULL;
    }
    found = find_member(loader, name, (Eligible){eligible.kinds, TYPES_ANY}, &namesakes);
    if (found) {
        loader_fault_at(loader, json, at,
                        "'%s' is of type %s, which '%s' cannot work on; use 'set'", name,
                        type_name(found->type), json_parent(json)->string);
        return NULL;
    }
    Offer offer = {.suggestion.wanted = name};
    for (const Member *each = names->members; each < names->members + names->member_count; each++) {
        if (is_eligible(each, eligible))
            offer_name(&offer, each->name);
    }
    Error error;
    error_set(&error, ERROR_INPUT, "no type has a %s '%s'", eligible.noun, name);
    error.code = CODE_UNKNOWN_NAME;
    offer_advise(&offer, &error);
    loader_report(loader, json, at, &error);
    return NULL;
}

// An author's own `locked_on` hides a missile's.
static void read_change(Loader *loader, const JsonValue *json, const Field *field, Change *change)
{
    Eligible eligible = {KINDS_ANY, field->types, "key or stat"};
    uint32_t namesakes;
    TypeSet wanted = TYPES_AGENT;
    if (field->types != TYPES_ANY || strcmp(json->string, "locked_on") != 0 ||
        find_member(loader, json->string, eligible, &namesakes)) {
        change->member = read_member(loader, json, json->string, eligible);
        if (!change->member)
            return;
        wanted = 1U << change->member->type;
    }
    change->value = loader->context.literal ? read_operand(loader, json, wanted)
                                            : read_expression(loader, json, wanted, TYPE_AGENT);
}

// The name is that of the other type's variable, and the value is the agent's own.
static void read_override(Loader *loader, const JsonValue *json, const Field *field,
                          const AgentType *type, Change *change)
{
    Context own = loader->context;
    loader->context = (Context){type, .outline = !is_resolvable(loader, type)};
    change->variable = read_variable(loader, json, json->string,
                                     field->kind == FIELD_STATS ? KINDS_STAT : KINDS_KEY);
    loader->context = own;
    if (change->variable)
        change->value = read_operand(loader, json, 1U << change->variable->type);
}

static void read_changes(Loader *loader, const JsonValue *json, const Field *field,
                         const Argument *first, Argument *argument)
{
    Change *changes = LOADER_NEW(loader, Change, json_count(json));
    argument->changes = changes;
    JSON_EACH (item, changes ? json : NULL) {
        if (field->kind == FIELD_CHANGES)
            read_change(loader, item, field, &changes[argument->count++]);
        else if (first->text)
            read_override(loader, item, field, &loader->scenario->model.types[first->index],
                          &changes[argument->count++]);
    }
}

// A route of that name, or else a key that will hold one's name.
static void read_route(Loader *loader, const JsonValue *json, const Field *field,
                       Argument *argument)
{
    const Place *route = symbols_place(loader->scenario->symbols, json->valuestring);
    const Variable *key =
        loader->context.outline ? NULL : context_variable(&loader->context, json->valuestring);
    if (route) {
        argument->text = text_id(route->name);
        argument->count = route->count;
    } else if (key && key->type == TYPE_TEXT && field->least_points <= 1) {
        argument->variable = key;
    } else if (!loader->context.outline || field->least_points > 1) {
        report_unknown_place(loader, json);
    }
}

static void read_points(Loader *loader, const JsonValue *json, const Field *field,
                        Argument *argument)
{
    if (json_kind(json) == JSON_TEXT) {
        read_route(loader, json, field, argument);
    } else {
        const Expr **points = LOADER_NEW(loader, const Expr *, json_count(json));
        for (uint32_t i = 0; points && i < json_count(json); i++) {
            if (check_form(loader, json_item(json, i), IS_PLACE))
                points[i] = read_operand(loader, json_item(json, i), TYPES_POINT);
        }
        argument->points = points;
        argument->count = json_count(json);
    }
    if ((argument->points || argument->text) && argument->count < field->least_points) {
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
        argument->member =
            read_member(loader, json, json->valuestring, (Eligible){KINDS_KEY, TYPES_ANY, "key"});
        break;
    case FIELD_CHANGES:
    case FIELD_STATS:
    case FIELD_KEYS:
        read_changes(loader, json, field, first, argument);
        break;
    case FIELD_POINTS:
        read_points(loader, json, field, argument);
        break;
    case FIELD_WEAPON:
        argument->index = read_weapon(loader, json);
        break;
    case FIELD_TERRAIN:
        if (read_terrain_kind(loader, json, json->valuestring, &argument->index))
            argument->text = text_id(json->valuestring);
        break;
    case FIELD_AGENT_TYPE:
        type = read_spawned_type(loader, json);
        argument->index = type ? type->index : 0;
        argument->text = type ? type->id : 0;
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

static void check_arguments(Loader *loader, const Object *object, const Argument *arguments)
{
    for (uint32_t i = 0; i < object->action->field_count; i++) {
        const Field *field = &object->action->fields[i];
        const JsonValue *json = arguments[i].expr ? json_get(object->json, field->name) : NULL;
        if (json && field->range)
            check_if_constant(loader, json, arguments[i].expr, field->range);
        if (json && field->needs_agent && arguments[0].expr &&
            arguments[0].expr->type == TYPE_POINT) {
            loader_fault(loader, json, "this needs '%s' to be an agent, and it is a point",
                         object->action->fields[0].name);
        }
    }
}

// Whether no field is missing, or in a form that object_open has reported.
static bool is_whole(const Object *object)
{
    for (uint32_t i = 0; i < object->action->field_count; i++) {
        const Field *field = &object->action->fields[i];
        if ((field->required || json_get(object->json, field->name)) &&
            !object_get(object, field->name))
            return false;
    }
    return true;
}

Action read_action(Loader *loader, const Object *object, const char *label)
{
    const ActionType *type = object->action;
    uint32_t faults = loader->faults;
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
        else if (json && field->kind == FIELD_ON_HIT)
            arguments[i].action = read_on_hit(loader, json, label);
        else if (json && !loader->context.outline)
            resolve_field(loader, json, field, &arguments[0], &arguments[i]);
    }
    Action action = {type, arguments, label};
    if (!arguments || loader->context.outline)
        return action;
    if (loader->builder)
        builder_use_action(loader, type);
    check_arguments(loader, object, arguments);
    bool sound = loader->faults == faults && !loader->stopped && is_whole(object);
    const char *fault = sound && type->fault ? type->fault(&action, loader->context.type) : NULL;
    if (fault)
        loader_fault(loader, object->json, "%s", fault);
    warn_about_body(loader, object);
    warnings_note_action(loader, object, &action);
    return action;
}

const Action *read_on_hit(Loader *loader, const JsonValue *json, const char *label)
{
    Object object;
    Action *action = LOADER_NEW(loader, Action, 1);
    const char *joined = join_names(loader, label, action_on_hit.name);
    if (!action || !object_open(loader, json, &shape_on_hit, &object))
        return NULL;
    object.action = &action_on_hit;
    *action = read_action(loader, &object, joined);
    return action;
}
