// Errors and values, as they cross between the library and its host.
#include <string.h>

#include "api/api.h"
#include "base/version.h"

// The public enumerations are numbered as the inner ones are.
#define SAME(outer, inner) _Static_assert((int)(outer) == (int)(inner), #outer " is " #inner)
SAME(FRAY_ERROR_INPUT, ERROR_INPUT);
SAME(FRAY_ERROR_MEMORY, ERROR_MEMORY);
SAME(FRAY_ERROR_SYSTEM, ERROR_SYSTEM);
SAME(FRAY_BOOL, TYPE_BOOL);
SAME(FRAY_NUMBER, TYPE_NUMBER);
SAME(FRAY_TEXT, TYPE_TEXT);
SAME(FRAY_POINT, TYPE_POINT);
SAME(FRAY_AGENT, TYPE_AGENT);
_Static_assert(sizeof(FrayError){0}.message >= ERROR_MESSAGE_SIZE, "every message fits");

const char *fray_version(void)
{
    return TICKFRAY_VERSION;
}

bool api_fail(FrayError *out, const Error *error)
{
    if (out) {
        out->kind = (FrayErrorKind)error->kind;
        memcpy(out->message, error->message, strlen(error->message) + 1);
    }
    return false;
}

FrayValue value_export(const World *world, ValueType type, Value value)
{
    if (!value_is_set(value))
        return (FrayValue){FRAY_UNSET};
    switch (type) {
    case TYPE_TEXT: {
        const char *text = world_text(world, (TextId)value.scalar);
        return (FrayValue){text ? FRAY_TEXT : FRAY_UNSET, .text = text};
    }
    case TYPE_POINT:
        return (FrayValue){FRAY_POINT, .x = value.point.x, .y = value.point.y, .z = value.point.z};
    case TYPE_AGENT:
        return (FrayValue){FRAY_AGENT, .agent = (FrayAgent)value.scalar};
    default:
        return (FrayValue){(FrayType)type, .number = value.scalar};
    }
}

double agent_import(FrayAgent agent)
{
    return agent != 0 && agent < (FrayAgent)1 << 53 ? (double)agent : UNSET;
}

bool find_present(const World *world, FrayAgent agent, Slot *slot, Error *error)
{
    double handle = agent_import(agent);
    if (!world_holds(world, handle))
        return error_set(error, ERROR_INPUT, "there is no such agent at tick %u",
                         world_tick(world));
    *slot = slot_of_handle(handle);
    return true;
}

bool refuse_point(Error *error)
{
    return error_set(error, ERROR_INPUT, "a coordinate is a number, of at most %.0f either way",
                     MAX_COORDINATE);
}

bool value_import(const World *world, ValueType type, FrayValue given, Value *value)
{
    *value = (Value){.point = UNSET_POINT};
    if (given.type != (FrayType)type)
        return given.type == FRAY_UNSET;
    switch (type) {
    case TYPE_BOOL:
        value->scalar = given.number != 0;
        return true;
    case TYPE_TEXT:
        if (!given.text || !world_text(world, text_id(given.text)))
            return false;
        value->scalar = (double)text_id(given.text);
        return true;
    case TYPE_POINT:
        if (isfinite(given.x) && isfinite(given.y) && isfinite(given.z))
            value->point = (Vec3){given.x, given.y, given.z};
        return true;
    case TYPE_AGENT:
        value->scalar = agent_import(given.agent);
        return true;
    default:
        if (isfinite(given.number))
            value->scalar = given.number;
        return true;
    }
}

const Variable *variable_named(const AgentType *type, const char *name)
{
    TextId id = text_id(name);
    for (uint32_t i = type->variable_count; i-- > 0;) { // an author's name shadows a built-in one
        if (type->variables[i].id == id)
            return &type->variables[i];
    }
    return NULL;
}
