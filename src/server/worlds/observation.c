#include "server/worlds/observation.h"

#include <fnmatch.h>
#include <string.h>

#include "base/suggest.h"
#include "scenario/journal_json.h"
#include "server/base/limits.h"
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

static bool is_pattern(const JsonValue *name)
{
    return strpbrk(name->valuestring, "*?[") != NULL;
}

static bool check_type(const Model *model, const JsonValue *name, Error *error)
{
    Suggestion suggestion = {.wanted = name->valuestring};
    for (uint32_t i = 0; i < model->type_count; i++) {
        if (strcmp(model->types[i].name, name->valuestring) == 0)
            return true;
    }
    for (uint32_t i = 0; i < model->type_count; i++)
        suggestion_offer(&suggestion, model->types[i].name);
    return json_fail(name, error, "unknown type '%s'%s", name->valuestring,
                     suggestion_text(&suggestion));
}

bool observation_read(Observation *observation, const JsonValue *object, const Model *model,
                      Error *error)
{
    const JsonValue *fields = json_given(object, "fields");
    *observation = (Observation){json_given(object, "agents"), json_given(object, "teams"),
                                 json_given(object, "types"), fields ? 0 : AGENT_USUAL_FIELDS};
    uint32_t choices = json_count(observation->teams) + json_count(observation->types);
    JSON_EACH (name, observation->agents)
        choices += is_pattern(name);
    if (choices > SERVER_MAX_OBSERVED_GROUPS)
        return json_fail(object, error, "the limit is %d patterns, teams and types in all",
                         SERVER_MAX_OBSERVED_GROUPS);
    JSON_EACH (name, observation->types) {
        if (!check_type(model, name, error))
            return false;
    }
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
    JSON_EACH (team, observation->teams) {
        if (!world_text(world, text_id(team->valuestring)))
            return json_fail(team, error, "nobody has been on a team '%s'", team->valuestring);
    }
    Finder finder = {.world = world};
    const JsonValue *name = json_first(observation->agents);
    while (name && (is_pattern(name) || find_visible(&finder, name->valuestring) != NO_SLOT))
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

// What picks agents other than by their names.
typedef struct {
    const char *patterns[SERVER_MAX_OBSERVED_GROUPS];
    TextId teams[SERVER_MAX_OBSERVED_GROUPS], types[SERVER_MAX_OBSERVED_GROUPS];
    uint32_t pattern_count, team_count, type_count;
} Sieve;

static bool is_among(TextId id, const TextId *ids, uint32_t count)
{
    while (count > 0 && ids[count - 1] != id)
        count--;
    return count > 0;
}

static bool sieve_passes(const Sieve *sieve, const World *world, Slot slot)
{
    AgentView agent = world_agent(world, slot);
    if (agent.presence == PRESENCE_NONE)
        return false;
    bool passes = is_among(agent.team, sieve->teams, sieve->team_count) ||
                  is_among(agent.type->id, sieve->types, sieve->type_count);
    char name[AGENT_NAME_SIZE];
    if (!passes && sieve->pattern_count > 0)
        world_agent_name(world, slot, name);
    for (uint32_t i = 0; !passes && i < sieve->pattern_count; i++)
        passes = fnmatch(sieve->patterns[i], name, 0) == 0;
    return passes;
}

// Each once, however often it is picked. A name that looks like a pattern is first tried as a name.
static void write_picked_agents(const Observation *observation, const World *world, Buffer *out)
{
    Finder finder = {.world = world};
    Table written = {0};
    Sieve sieve;
    sieve.pattern_count = sieve.team_count = sieve.type_count = 0;
    JSON_EACH (name, observation->agents) {
        Slot slot = find_visible(&finder, name->valuestring);
        if (slot == NO_SLOT && is_pattern(name))
            sieve.patterns[sieve.pattern_count++] = name->valuestring;
        if (slot == NO_SLOT || table_find(&written, slot + 1))
            continue;
        write_agent(observation, world, slot, out);
        out->failed |= !table_set(&written, slot + 1, 0);
    }
    JSON_EACH (name, observation->teams)
        sieve.teams[sieve.team_count++] = text_id(name->valuestring);
    JSON_EACH (name, observation->types)
        sieve.types[sieve.type_count++] = text_id(name->valuestring);
    bool sifts = sieve.pattern_count + sieve.team_count + sieve.type_count > 0;
    for (Slot slot = 0; sifts && slot < world_slot_count(world); slot++) {
        if (sieve_passes(&sieve, world, slot) && !table_find(&written, slot + 1))
            write_agent(observation, world, slot, out);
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
    if (observation->agents || observation->teams || observation->types) {
        write_picked_agents(observation, world, out);
    } else {
        for (Slot slot = 0; slot < world_slot_count(world); slot++) {
            if (world_agent(world, slot).presence != PRESENCE_NONE)
                write_agent(observation, world, slot, out);
        }
    }
    json_close(out, '}');
    json_close(out, '}');
}
