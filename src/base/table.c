// Open addressing with linear probing, in a power of two of entries that is at most 3/4 full.
#include "base/table.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

static uint32_t home_of(const Table *table, uint64_t key)
{
    return (uint32_t)(key * 0x9E3779B97F4A7C15U >> 32) & (table->capacity - 1);
}

// The entry that holds the key, or the empty one where it would go.
static TableEntry *probe(const Table *table, uint64_t key)
{
    uint32_t at = home_of(table, key);
    while (table->entries[at].key != key && table->entries[at].key != 0)
        at = (at + 1) & (table->capacity - 1);
    return &table->entries[at];
}

uint32_t *table_find(const Table *table, uint64_t key)
{
    if (table->count == 0)
        return NULL;
    TableEntry *entry = probe(table, key);
    return entry->key != 0 ? &entry->value : NULL;
}

static bool grow(Table *table)
{
    if (table->capacity > UINT32_MAX / 2)
        return false;
    Table grown = {.count = table->count,
                   .capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (uint32_t i = 0; i < table->capacity; i++) {
        if (table->entries[i].key != 0)
            *probe(&grown, table->entries[i].key) = table->entries[i];
    }
    free(table->entries);
    *table = grown;
    return true;
}

bool table_set(Table *table, uint64_t key, uint32_t value)
{
    assert(key != 0);
    if (table->count >= table->capacity / 4 * 3 && !grow(table))
        return false;
    TableEntry *entry = probe(table, key);
    table->count += entry->key == 0;
    *entry = (TableEntry){key, value};
    return true;
}

// Moves later entries back into the gap, so that no tombstone slows later probes.
void table_remove(Table *table, uint64_t key)
{
    if (!table_find(table, key))
        return;
    uint32_t mask = table->capacity - 1;
    uint32_t gap = (uint32_t)(probe(table, key) - table->entries);
    for (uint32_t at = (gap + 1) & mask; table->entries[at].key != 0; at = (at + 1) & mask) {
        uint32_t home = home_of(table, table->entries[at].key);
        if (((at - home) & mask) >= ((at - gap) & mask)) {
            table->entries[gap] = table->entries[at];
            gap = at;
        }
    }
    table->entries[gap].key = 0;
    table->count--;
}

const TableEntry *table_next(const Table *table, const TableEntry *entry)
{
    for (size_t i = entry ? (size_t)(entry - table->entries) + 1 : 0; i < table->capacity; i++) {
        if (table->entries[i].key != 0)
            return &table->entries[i];
    }
    return NULL;
}

static int by_key(const void *a, const void *b)
{
    uint64_t first = ((const TableEntry *)a)->key, second = ((const TableEntry *)b)->key;
    return (first > second) - (first < second);
}

TableEntry *table_sorted(const Table *table)
{
    TableEntry *entries = malloc((table->count + (size_t)1) * sizeof *entries);
    if (!entries)
        return NULL;
    uint32_t count = 0;
    for (const TableEntry *entry = NULL; (entry = table_next(table, entry));)
        entries[count++] = *entry;
    qsort(entries, count, sizeof *entries, by_key);
    return entries;
}

bool table_copy(Table *copy, const Table *table)
{
    if (table->capacity == 0)
        return true;
    TableEntry *entries = malloc(table_bytes(table));
    if (!entries)
        return false;
    *copy = *table;
    copy->entries = memcpy(entries, table->entries, table_bytes(table));
    return true;
}

size_t table_bytes(const Table *table)
{
    return table->capacity * sizeof *table->entries;
}

void table_free(Table *table)
{
    free(table->entries);
    *table = (Table){0};
}
