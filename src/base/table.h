// A hash table from 64-bit keys, other than 0, to 32-bit values. A zeroed Table is empty. It offers
// no iteration, so its layout cannot reach a result.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    uint32_t value;
} TableEntry;

typedef struct {
    TableEntry *entries;
    uint32_t count, capacity;
} Table;

// The key's value, good until the table changes, or NULL.
uint32_t *table_find(const Table *table, uint64_t key);
// Adds or replaces. False when memory runs out.
bool table_set(Table *table, uint64_t key, uint32_t value);
void table_remove(Table *table, uint64_t key);

// `copy` must be empty.
bool table_copy(Table *copy, const Table *table);
size_t table_bytes(const Table *table);
void table_free(Table *table);
