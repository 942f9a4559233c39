#include "server/worlds/observation.h"

#include <string.h>

#include "base/suggest.h"
#include "scenario/journal_json.h"
#include "json/fields.h"

static bool read_field(const JsonValue *name, unsigned *fields, Error *error)
{
    Suggestion suggestion = {.wanted = name->valuestring};
    for (unsigned field = 0; field < AGENT_FIELD_COUNT; field++) {
        if (strcmp(agent_field_names[field], name->valuestring) == 0) {
            *fields |= 1U << field;
            return true;
        }
        suggestion_offer(&suggestion, agent_field_names[field]);
    }
    const char *hint = suggestion_text(&suggestion);
    return json_fail(name, error, "unknown field '%s'%s", name->valuestring,
                     hint[0] ? hint : "; server.info lists them");
}

bool observation_read(Observation *observation, const JsonValue *object, Error *error)
{
    const JsonValue *fields = json_given(object, "fields");
    observation->agents = json_given(object, "agents");
    observation->fields = fields ? 0 : AGENT_USUAL_FIELDS;
    JSON_EACH (name, fields) {
        if (!read_field(name, &observation->fields, error))
            return false;
    }
    return true;
}

static bool refuse_agent(const World *world, const JsonValue *name, Error *error)
{
    Suggestion suggestion = {.wanted = name->valuestring};
    char known[AGENT_NAME_SIZE];
    for (Slot slot = 0; slot < world_slot_count(world); slot++) {
        if (world_agent(world, slot).presence == PRESENCE_HERE)
            suggestion_offer(&suggestion, world_agent_name(world, slot, known));
    }
    return json_fail(name, error, "there is no agent '%s' at tick %u%s", name->valuestring,
                     world_tick(world), suggestion_text(&suggestion));
}

bool observation_find_agent(const World *world, const JsonValue *name, Slot *slot, Error *error)
{
    *slot = world_find_agent(world, name->valuestring);
    return *slot != NO_SLOT || refuse_agent(world, name, error);
}

// Finds agents by name. As in a recording, one is still seen in the tick in which it despawns.
typedef struct {
    const World *world;
    Table leaving; // slots by name, listed when they are first needed
    bool listed, failed;
} Finder;

static Slot find_visible(Finder *finder, const char *name)
{
    const World *world = finder->world;
    Slot found = world_find_agent(world, name);
    if (found != NO_SLOT)
        return found;
    char known[AGENT_NAME_SIZE];
    for (Slot slot = 0; !finder->listed && slot < world_slot_count(world); slot++) {
        if (world_agent(world, slot).presence == PRESENCE_LEAVING)
            finder->failed |=
                !table_set(&finder->leaving, text_id(world_agent_name(world, slot, known)), slot);
    }
    finder->listed = true;
    const uint32_t *leaving = table_find(&finder->leaving, text_id(name));
    return leaving ? *leaving : NO_SLOT;
}

bool observation_check_agents(const Observation *observation, const World *world, Error *error)
{
    Finder finder = {.world = world};
    const JsonValue *name = json_first(observation->agents);
    while (name && find_visible(&finder, name->valuestring) != NO_SLOT)
        name = name->next;
    table_free(&finder.leaving);
    return finder.failed ? error_memory(error) : !name || refuse_agent(world, name, error);
}

static void write_agent(const Observation *observation, const World *world, Slot slot, Buffer *out)
{
    char name[AGENT_NAME_SIZE];
    json_key(out, world_agent_name(world, slot, name));
    json_agent(out, world, slot, observation->fields);
}

// Each once, however often it is named.
static void write_named_agents(const Observation *observation, const World *world, Buffer *out)
{
    Finder finder = {.world = world};
    Table written = {0};
    JSON_EACH (name, observation->agents) {
        Slot slot = find_visible(&finder, name->valuestring);
        if (slot == NO_SLOT || table_find(&written, slot + 1))
            continue;
        write_agent(observation, world, slot, out);
        out->failed |= !table_set(&written, slot + 1, 0);
    }
    out->failed |= finder.failed;
    table_free(&finder.leaving);
    table_free(&written);
}

void observation_write(const Observation *observation, const World *world, Buffer *out)
{
    json_open(out, '{');
    json_number_field(out, "tick", world_tick(world));
    json_key(out, "agents");
    json_open(out, '{');
    if (observation->agents) {
        write_named_agents(observation, world, out);
    } else {
        for (Slot slot = 0; slot < world_slot_count(world); slot++) {
            if (world_agent(world, slot).presence != PRESENCE_NONE)
                write_agent(observation, world, slot, out);
        }
    }
    json_close(out, '}');
    json_close(out, '}');
}
