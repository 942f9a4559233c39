#include "scenario/load/agent_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 9, MOST_OFFERED = 2000 };

typedef struct {
    TextId stem;     // the id of NAME
    uint32_t number; // 0 unless the name is NAME_n
} NumberedName;

static NumberedName split(const char *name)
{
    const char *mark = strrchr(name, '_');
    if (!mark || mark - name > MAX_NAME_LENGTH || mark[1] == '0')
        return (NumberedName){0};
    size_t digits = strspn(mark + 1, "0123456789");
    if (digits > MOST_DIGITS || mark[1 + digits] != '\0')
        return (NumberedName){0};
    char stem[MAX_NAME_LENGTH + 1];
    snprintf(stem, sizeof stem, "%.*s", (int)(mark - name), name);
    return (NumberedName){text_id(stem), (uint32_t)strtoul(mark + 1, NULL, 10)};
}

static const NameEntry *look_up(const AgentNames *agents, const Table *table, TextId id)
{
    const uint32_t *index = table_find(table, id);
    return index ? &agents->entries.items[*index] : NULL;
}

const NameEntry *agent_names_find(const AgentNames *agents, const char *name)
{
    const NameEntry *plain = look_up(agents, &agents->plain, text_id(name));
    if (plain || agents->numbered.count == 0)
        return plain;
    NumberedName parts = split(name);
    const NameEntry *group = parts.number ? look_up(agents, &agents->numbered, parts.stem) : NULL;
    return group && parts.number <= group->count ? group : NULL;
}

const NameEntry *agent_names_find_group(const AgentNames *agents, const char *name)
{
    return look_up(agents, &agents->numbered, text_id(name));
}

const NameEntry *agent_names_clash(const AgentNames *agents, const NameEntry *entry)
{
    if (!entry->numbered)
        return agent_names_find(agents, entry->name);
    const NameEntry *group = agent_names_find_group(agents, entry->name);
    if (group && group->count > 0 && entry->count > 0)
        return group;
    const NameEntry *plain = look_up(agents, &agents->lowest, text_id(entry->name));
    return plain && split(plain->name).number <= entry->count ? plain : NULL;
}

bool agent_names_add(AgentNames *agents, const NameEntry *entry)
{
    if (entry->count == 0 && agent_names_find_group(agents, entry->name))
        return true;
    uint32_t index = agents->entries.count;
    if (!ARRAY_PUSH(&agents->entries, *entry))
        return false;
    if (entry->numbered)
        return table_set(&agents->numbered, text_id(entry->name), index);
    NumberedName parts = split(entry->name);
    if (parts.number > 0) {
        const NameEntry *lowest = look_up(agents, &agents->lowest, parts.stem);
        bool lower = !lowest || parts.number < split(lowest->name).number;
        if (lower && !table_set(&agents->lowest, parts.stem, index))
            return false;
    }
    return table_set(&agents->plain, text_id(entry->name), index);
}

void agent_names_offer(const AgentNames *agents, Suggestion *suggestion)
{
    uint32_t wanted = split(suggestion->wanted).number;
    for (uint32_t i = 0; i < agents->entries.count && i < MOST_OFFERED; i++) {
        const NameEntry *entry = &agents->entries.items[i];
        if (!entry->numbered) {
            suggestion_offer(suggestion, entry->name);
        } else if (entry->count > 0) {
            char name[MAX_NAME_LENGTH + 16];
            uint32_t number = wanted > 0 && wanted <= entry->count ? wanted : 1;
            snprintf(name, sizeof name, "%s_%u", entry->name, number);
            suggestion_offer(suggestion, name);
        }
    }
}

size_t agent_names_bytes(const AgentNames *agents)
{
    return ARRAY_BYTES(&agents->entries) + table_bytes(&agents->plain) +
           table_bytes(&agents->numbered) + table_bytes(&agents->lowest);
}

void agent_names_free(AgentNames *agents)
{
    free(agents->entries.items);
    table_free(&agents->plain);
    table_free(&agents->numbered);
    table_free(&agents->lowest);
    *agents = (AgentNames){0};
}
