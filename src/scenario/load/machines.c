// State machines.
#include <string.h>

#include "scenario/load/brains.h"
#include "scenario/load/values.h"
#include "scenario/load/warnings.h"

typedef struct {
    Machine *machine;
    State *states;
    const JsonValue **sources; // by state
    Table by_name;
} MachineReader;

static uint32_t count_states(const JsonValue *states)
{
    uint32_t count = 0;
    JSON_EACH (state, json_is(states, JSON_OBJECT) ? states : NULL)
        count += 1 + count_states(json_get(state, "states"));
    return count;
}

static uint32_t find_state(Loader *loader, const MachineReader *reader, const JsonValue *json)
{
    if (!json || !check_form(loader, json, IS_TEXT))
        return NO_STATE;
    const uint32_t *index = table_find(&reader->by_name, text_id(json->valuestring));
    if (index)
        return *index;
    Offer offer = {.suggestion.wanted = json->valuestring};
    for (uint32_t i = 0; i < reader->machine->state_count && !loader->stopped; i++)
        offer_name(&offer, reader->sources[i]->string);
    loader_fault(loader, json, "unknown state '%s'%s", json->valuestring, offer_text(&offer));
    return NO_STATE;
}

static const Action *read_instant_actions(Loader *loader, const Object *state, const char *field,
                                          uint32_t *count)
{
    JsonList list = json_as_list(object_get(state, field));
    Action *actions = LOADER_NEW(loader, Action, list.count);
    const char *label = list.count > 0 ? join_names(loader, state->json->string, field) : NULL;
    for (uint32_t i = 0; actions && i < list.count; i++) {
        Object object;
        if (object_open(loader, json_list_item(list, i), &shape_instant_action, &object))
            actions[(*count)++] = read_action(loader, &object, label);
    }
    return actions;
}

static uint32_t read_states(Loader *loader, MachineReader *reader, const Object *owner,
                            uint32_t parent);

static void read_state(Loader *loader, MachineReader *reader, const JsonValue *json,
                       uint32_t parent)
{
    uint32_t index = reader->machine->state_count++;
    State *state = &reader->states[index];
    *state = (State){loader_keep(loader, json->string), loader_intern(loader, json->string), parent,
                     NO_STATE};
    reader->sources[index] = json;
    const uint32_t *namesake = table_find(&reader->by_name, text_id(json->string));
    if (namesake) {
        loader_fault_at(loader, json, json_key_at(json),
                        "the machine has a state '%s' on line %u too", json->string,
                        json_key_at(reader->sources[*namesake]).line);
    }
    if (read_key_name(loader, json) && strcmp(json->string, "*") == 0)
        loader_fault_at(loader, json, json_key_at(json),
                        "* means any state, so none can be called so");
    loader_remember(loader, &reader->by_name, text_id(json->string), index);
    Object object;
    if (!object_open(loader, json, &shape_state, &object) || !enter_part(loader, json))
        return;
    state->history = object_bool(loader, &object, "history");
    state->final = object_bool(loader, &object, "final");
    state->enter = read_instant_actions(loader, &object, "enter", &state->enter_count);
    if (object_get(&object, "update"))
        state->update = read_tree(loader, object_get(&object, "update"), json->string);
    state->exit = read_instant_actions(loader, &object, "exit", &state->exit_count);
    object_needs(loader, &object, "states", "initial");
    object_needs(loader, &object, "initial", "states");
    if (state->history)
        object_needs(loader, &object, "history", "states");
    state->initial = read_states(loader, reader, &object, index);
    leave_part(loader);
}

// Returns the initial one.
static uint32_t read_states(Loader *loader, MachineReader *reader, const Object *owner,
                            uint32_t parent)
{
    const JsonValue *states = object_get(owner, "states"), *name = object_get(owner, "initial");
    if (!states)
        return NO_STATE;
    JSON_EACH (json, states)
        read_state(loader, reader, json, parent);
    uint32_t initial = find_state(loader, reader, name);
    if (initial == NO_STATE || reader->states[initial].parent == parent)
        return initial;
    loader_fault(loader, name, "'%s' is not one of the states beside this 'initial'",
                 name->valuestring);
    return NO_STATE;
}

static void read_origins(Loader *loader, const MachineReader *reader, const JsonValue *json,
                         Transition *transition)
{
    JsonList names = json_as_list(json);
    if (json && names.count == 0)
        loader_fault(loader, json, "expected at least one state, or \"*\"");
    uint32_t *from = LOADER_NEW(loader, uint32_t, names.count);
    bool any = false;
    for (uint32_t i = 0; from && i < names.count; i++) {
        const JsonValue *name = json_list_item(names, i);
        if (json_kind(name) == JSON_TEXT && strcmp(name->valuestring, "*") == 0)
            any = true;
        else
            from[i] = find_state(loader, reader, name);
    }
    transition->from = from;
    transition->from_count = any ? 0 : names.count;
}

static void read_transition(Loader *loader, const MachineReader *reader, const JsonValue *json,
                            Transition *transition)
{
    Object object;
    if (!object_open(loader, json, &shape_transition, &object) || !enter_part(loader, json))
        return;
    read_origins(loader, reader, object_get(&object, "from"), transition);
    transition->to = find_state(loader, reader, object_get(&object, "to"));
    transition->reenter = object_bool(loader, &object, "reenter");
    transition->when = object_expression(loader, &object, "when", TYPES_BOOL);
    leave_part(loader);
}

static const Machine *read_chart(Loader *loader, const JsonValue *json, const char *name)
{
    Object object;
    if (!object_open(loader, json, &shape_machine, &object))
        return NULL;
    uint32_t count = count_states(object_get(&object, "states"));
    if (count > MAX_STATES) {
        loader_too_many(loader, json, "states in one machine", MAX_STATES);
        return NULL;
    }
    const JsonValue *list = object_get(&object, "transitions");
    MachineReader reader = {LOADER_NEW(loader, Machine, 1)};
    reader.states = LOADER_NEW(loader, State, count);
    reader.sources = SCRATCH_NEW(loader, const JsonValue *, count);
    Transition *transitions = LOADER_NEW(loader, Transition, json_count(list));
    if (loader->stopped)
        return NULL;
    Machine *machine = reader.machine;
    *machine = (Machine){loader_keep(loader, name), reader.states, .transitions = transitions};
    bool nested = loader->context.in_machine;
    loader->context.in_machine = true;
    machine->initial = read_states(loader, &reader, &object, NO_STATE);
    loader->context.in_machine = nested;
    JSON_EACH (transition, count > 0 ? list : NULL)
        read_transition(loader, &reader, transition, &transitions[machine->transition_count++]);
    table_free(&reader.by_name);
    warn_about_machine(loader, machine, reader.sources, list);
    return machine;
}

const Machine *read_defined_machine(Loader *loader, Definition *definition)
{
    Context outer;
    if (!enter_definition(loader, definition, &outer))
        return NULL;
    const Machine *machine = read_chart(loader, definition->json, definition->json->string);
    leave_definition(loader, definition, &outer);
    return machine;
}

const Machine *read_machine(Loader *loader, const JsonValue *json, const char *name)
{
    if (json_kind(json) != JSON_TEXT)
        return read_chart(loader, json, name);
    Definition *definition = find_definition(loader, CATALOG_MACHINES, json);
    return definition ? read_defined_machine(loader, definition) : NULL;
}
