#include "scenario/load/cast.h"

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

static const CastEntry *look_up(const Cast *cast, const Table *table, TextId id)
{
    const uint32_t *index = table_find(table, id);
    return index ? &cast->entries.items[*index] : NULL;
}

const CastEntry *cast_find(const Cast *cast, const char *name)
{
    const CastEntry *plain = look_up(cast, &cast->plain, text_id(name));
    if (plain || cast->numbered.count == 0)
        return plain;
    NumberedName parts = split(name);
    const CastEntry *group = parts.number ? look_up(cast, &cast->numbered, parts.stem) : NULL;
    return group && parts.number <= group->count ? group : NULL;
}

const CastEntry *cast_find_group(const Cast *cast, const char *name)
{
    return look_up(cast, &cast->numbered, text_id(name));
}

const CastEntry *cast_clash(const Cast *cast, const CastEntry *entry)
{
    if (!entry->numbered)
        return cast_find(cast, entry->name);
    const CastEntry *group = cast_find_group(cast, entry->name);
    if (group && group->count > 0 && entry->count > 0)
        return group;
    const CastEntry *plain = look_up(cast, &cast->lowest, text_id(entry->name));
    return plain && split(plain->name).number <= entry->count ? plain : NULL;
}

bool cast_add(Cast *cast, const CastEntry *entry)
{
    if (entry->count == 0 && cast_find_group(cast, entry->name))
        return true;
    uint32_t index = cast->entries.count;
    if (!ARRAY_PUSH(&cast->entries, *entry))
        return false;
    if (entry->numbered)
        return table_set(&cast->numbered, text_id(entry->name), index);
    NumberedName parts = split(entry->name);
    if (parts.number > 0) {
        const CastEntry *lowest = look_up(cast, &cast->lowest, parts.stem);
        bool lower = !lowest || parts.number < split(lowest->name).number;
        if (lower && !table_set(&cast->lowest, parts.stem, index))
            return false;
    }
    return table_set(&cast->plain, text_id(entry->name), index);
}

void cast_offer(const Cast *cast, Suggestion *suggestion)
{
    uint32_t wanted = split(suggestion->wanted).number;
    for (uint32_t i = 0; i < cast->entries.count && i < MOST_OFFERED; i++) {
        const CastEntry *entry = &cast->entries.items[i];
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

size_t cast_bytes(const Cast *cast)
{
    return ARRAY_BYTES(&cast->entries) + table_bytes(&cast->plain) + table_bytes(&cast->numbered) +
           table_bytes(&cast->lowest);
}

void cast_free(Cast *cast)
{
    free(cast->entries.items);
    table_free(&cast->plain);
    table_free(&cast->numbered);
    table_free(&cast->lowest);
    *cast = (Cast){0};
}
