#include "server/worlds/filter.h"

#include <stdlib.h>

#include "base/suggest.h"
#include "world/journal/manifest.h"

static bool check_names(JsonList names, Error *error)
{
    for (uint32_t i = 0; i < names.count; i++) {
        const JsonValue *name = json_list_item(names, i);
        if (!json_is(name, JSON_TEXT))
            return json_fail(name, error, "expected a name, not %s",
                             json_kind_name(json_kind(name)));
    }
    return true;
}

static bool unknown_kind(const JsonValue *name, Error *error)
{
    Suggestion suggestion = {.wanted = name->valuestring};
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        suggestion_offer(&suggestion, topics[topic].name);
    const char *hint = suggestion_text(&suggestion);
    return json_fail(name, error, "unknown kind of record '%s'%s", name->valuestring,
                     hint[0] ? hint : "; server.info lists them");
}

static bool read_kinds(RecordFilter *filter, const JsonValue *kinds, Error *error)
{
    JsonList names = json_as_list(kinds);
    if (!check_names(names, error))
        return false;
    filter->by_kind = true;
    for (uint32_t i = 0; i < names.count; i++) {
        const TopicInfo *topic = topic_named(json_list_item(names, i)->valuestring);
        if (!topic)
            return unknown_kind(json_list_item(names, i), error);
        filter->kinds[topic->id] = true;
    }
    return true;
}

static int compare_ids(const void *a, const void *b)
{
    TextId first = *(const TextId *)a;
    TextId second = *(const TextId *)b;
    return (first > second) - (first < second);
}

static bool read_agents(RecordFilter *filter, const JsonValue *agents, Arena *arena, Error *error)
{
    JsonList names = json_as_list(agents);
    if (!check_names(names, error))
        return false;
    filter->by_agent = true;
    filter->agent_count = names.count;
    filter->agents = ARENA_NEW(arena, TextId, filter->agent_count);
    if (!filter->agents)
        return error_memory(error);
    for (uint32_t i = 0; i < filter->agent_count; i++)
        filter->agents[i] = text_id(json_list_item(names, i)->valuestring);
    qsort(filter->agents, filter->agent_count, sizeof(TextId), compare_ids);
    return true;
}

bool filter_read(RecordFilter *filter, const JsonValue *kinds, const JsonValue *agents,
                 Arena *arena, Error *error)
{
    return (!kinds || read_kinds(filter, kinds, error)) &&
           (!agents || read_agents(filter, agents, arena, error));
}

static bool has_name(const RecordFilter *filter, const char *name)
{
    TextId id = text_id(name);
    return bsearch(&id, filter->agents, filter->agent_count, sizeof id, compare_ids) != NULL;
}

static bool has_agent(const RecordFilter *filter, const World *world, Slot slot)
{
    char name[AGENT_NAME_SIZE];
    return slot != NO_SLOT && has_name(filter, world_agent_name(world, slot, name));
}

bool filter_passes(const RecordFilter *filter, const World *world, const Record *record)
{
    if (filter->by_kind && !filter->kinds[record_topic(record)])
        return false;
    if (!filter->by_agent || has_agent(filter, world, record->agent))
        return true;
    if (record->kind == RECORD_COMMAND)
        return record->command.applied->agent && has_name(filter, record->command.applied->agent);
    return filter->others_too && has_agent(filter, world, record_other(record));
}
