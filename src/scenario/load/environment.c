// The scenario as a Gymnasium environment. A client carries it out, so it is only checked here, and
// kept as text.
#include "scenario/load/builder.h"
#include "scenario/load/command.h"
#include "scenario/load/names.h"
#include "scenario/load/rewrite.h"
#include "scenario/load/values.h"

static void check_observation(Loader *loader, const JsonValue *json)
{
    Object object;
    if (!read_key_name(loader, json) || !check_form(loader, json, IS_EXPRESSION | IS_OBJECT))
        return;
    if (json_kind(json) == JSON_TEXT) {
        read_expression(loader, json, TYPES_BOOL | TYPES_NUMBER, TYPE_NONE);
    } else if (object_open(loader, json, &shape_observation, &object)) {
        object_expression(loader, &object, "value", TYPES_BOOL | TYPES_NUMBER);
        double low = object_number(loader, &object, "low");
        if (low > object_number(loader, &object, "high"))
            loader_fault(loader, json, "'low' is above 'high'");
    }
}

static void check_action(Loader *loader, const JsonValue *list)
{
    if (!read_key_name(loader, list) || !check_form(loader, list, IS_LIST))
        return;
    JSON_EACH (json, list) {
        Object object;
        const Command *command = object_open(loader, json, &shape_command, &object)
                                     ? read_command(loader, &object)
                                     : NULL;
        if (command)
            rewrite_text(loader, json, command->json);
    }
}

static const JsonValue *get_some(Loader *loader, const Object *object, const char *name)
{
    const JsonValue *json = object_get(object, name);
    if (json && json_count(json) == 0)
        loader_fault(loader, json, "expected at least one");
    return json;
}

void load_environment(Loader *loader)
{
    const JsonValue *json = object_get(&loader->builder->root, "environment");
    Object object;
    if (!json || !object_open(loader, json, &shape_environment, &object))
        return;
    const JsonValue *agent = object_get(&object, "agent");
    const AgentType *type = agent ? read_agent(loader, agent) : NULL;
    loader->context = (Context){type, .outline = !is_resolvable(loader, type)};
    loader->default_agent = agent ? agent->valuestring : "";
    JSON_EACH (observation, get_some(loader, &object, "observations"))
        check_observation(loader, observation);
    JSON_EACH (action, get_some(loader, &object, "actions"))
        check_action(loader, action);
    object_expression(loader, &object, "reward", TYPES_BOOL | TYPES_NUMBER);
    object_expression(loader, &object, "terminated", TYPES_BOOL);
    object_number(loader, &object, "ticks_per_step");
    loader->context = (Context){0};
    loader->default_agent = NULL;

    Buffer text = {0};
    rewrite_write(loader, json, true, &text);
    loader->builder->scenario->environment = loader_keep_buffer(loader, loader->arena, &text);
    buffer_free(&text);
}
