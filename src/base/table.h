// A hash table from 64-bit keys, other than 0, to 32-bit values. A zeroed Table is empty. Where
// an entry lies depends on the table's history, and must not reach a result.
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

// The entry after `entry`, or after NULL the first, in no order that means anything. NULL at the
// end.
const TableEntry *table_next(const Table *table, const TableEntry *entry);
// The entries in the order of their keys, for the caller to free. NULL when memory runs out.
TableEntry *table_sorted(const Table *table);

// `copy` must be empty.
bool table_copy(Table *copy, const Table *table);
size_t table_bytes(const Table *table);
void table_free(Table *table);
