// Reading a world: its agents and its journal.
#include <string.h>

#include "api/api.h"
#include "scenario/journal_json.h"

_Static_assert((int)FRAY_NAME_SIZE >= (int)AGENT_NAME_SIZE, "every name fits");

// NO_SLOT unless the agent is here, or left in the latest tick.
static Slot slot_of(const World *world, FrayAgent agent)
{
    Value handle = {.scalar = agent_import(agent)};
    if (!value_is_set(handle) || slot_of_handle(handle.scalar) >= world_slot_count(world))
        return NO_SLOT;
    AgentView view = world_agent(world, slot_of_handle(handle.scalar));
    bool is_it = view.presence != PRESENCE_NONE && view.handle == handle.scalar;
    return is_it ? slot_of_handle(handle.scalar) : NO_SLOT;
}

FrayAgent fray_agent_next(const FrayWorld *world, FrayAgent previous)
{
    double handle = agent_import(previous);
    Slot count = world_slot_count(world->run.world);
    for (Slot slot = isnan(handle) ? 0 : slot_of_handle(handle) + 1; slot < count; slot++) {
        AgentView view = world_agent(world->run.world, slot);
        if (view.presence == PRESENCE_HERE)
            return (FrayAgent)view.handle;
    }
    return 0;
}

FrayAgent fray_agent_find(const FrayWorld *world, const char *name)
{
    Slot slot = world_find_agent(world->run.world, name);
    return slot != NO_SLOT ? (FrayAgent)world_agent(world->run.world, slot).handle : 0;
}

const char *fray_agent_name(const FrayWorld *world, FrayAgent agent, char name[FRAY_NAME_SIZE])
{
    Slot slot = slot_of(world->run.world, agent);
    return slot != NO_SLOT ? world_agent_name(world->run.world, slot, name) : NULL;
}

static FrayValue text_value(const char *text)
{
    return (FrayValue){text ? FRAY_TEXT : FRAY_UNSET, .text = text};
}

FrayValue fray_agent_get(const FrayWorld *world, FrayAgent agent, const char *name)
{
    Slot slot = slot_of(world->run.world, agent);
    if (slot == NO_SLOT)
        return (FrayValue){FRAY_UNSET};
    AgentView view = world_agent(world->run.world, slot);
    const Variable *variable = variable_named(view.type, name);
    if (variable)
        return value_export(world->run.world, variable->type, variable_read(variable, view.cells));
    if (strcmp(name, "position") == 0)
        return value_export(world->run.world, TYPE_POINT, (Value){.point = view.motion.position});
    if (strcmp(name, "heading") == 0)
        return (FrayValue){FRAY_NUMBER, .number = (double)view.heading.angle / FINE_STEPS};
    if (strcmp(name, "state") == 0)
        return text_value(view.state ? view.state->name : NULL);
    if (strcmp(name, "node") == 0)
        return text_value(view.leaf ? view.leaf->name : NULL);
    if (strcmp(name, "type") == 0)
        return text_value(view.type->name);
    if (strcmp(name, "team") == 0)
        return text_value(view.team ? world_text(world->run.world, view.team) : NULL);
    return (FrayValue){FRAY_UNSET};
}

size_t fray_journal_count(const FrayWorld *world)
{
    return world->broken ? 0 : world_journal(world->run.world)->records.count;
}

const char *fray_journal_kind(const FrayWorld *world, size_t index)
{
    if (index >= fray_journal_count(world))
        return NULL;
    return topics[record_topic(&world_journal(world->run.world)->records.items[index])].name;
}

const char *fray_journal_json(FrayWorld *world, size_t index, FrayError *error)
{
    Error fault;
    if (index < fray_journal_count(world)) {
        buffer_clear(&world->json);
        json_record(&world->json, world->run.world, (uint32_t)index);
        if (!world->json.failed)
            return buffer_string(&world->json);
        error_memory(&fault);
    } else {
        error_set(&fault, ERROR_INPUT, "the journal has no record %zu", index);
    }
    api_fail(error, &fault);
    return NULL;
}
