#include "nav/lengths.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64, LAST_CAPACITY = 1 << 19 };

void lengths_free(Lengths *lengths)
{
    free(lengths->slots);
}

size_t lengths_bytes(const Lengths *lengths)
{
    return lengths->capacity * sizeof *lengths->slots;
}

static KnownLength *find_slot(const Lengths *lengths, uint64_t key)
{
    uint32_t mask = lengths->capacity - 1;
    uint32_t at = (uint32_t)((key ^ key >> 29) * 0x9E3779B97F4A7C15U >> 40) & mask;
    while (lengths->slots[at].key != 0 && lengths->slots[at].key != key)
        at = (at + 1) & mask;
    return &lengths->slots[at];
}

static void forget(Lengths *lengths)
{
    if (lengths->count > 0)
        memset(lengths->slots, 0, lengths_bytes(lengths));
    lengths->count = 0;
}

static bool grow(Lengths *lengths)
{
    if (lengths->capacity == LAST_CAPACITY)
        return false;
    Lengths larger = *lengths;
    larger.capacity = lengths->capacity ? 2 * lengths->capacity : FIRST_CAPACITY;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (uint32_t i = 0; i < lengths->capacity; i++) {
        if (lengths->slots[i].key != 0)
            *find_slot(&larger, lengths->slots[i].key) = lengths->slots[i];
    }
    free(lengths->slots);
    *lengths = larger;
    return true;
}

bool lengths_find(Lengths *lengths, uint64_t edition, uint64_t key, double *length)
{
    if (lengths->edition != edition)
        forget(lengths);
    lengths->edition = edition;
    if (lengths->count == 0)
        return false;
    const KnownLength *known = find_slot(lengths, key);
    *length = known->length;
    return known->key == key;
}

void lengths_add(Lengths *lengths, uint64_t key, double length)
{
    if (2 * lengths->count >= lengths->capacity && !grow(lengths))
        forget(lengths);
    if (lengths->capacity == 0)
        return;
    *find_slot(lengths, key) = (KnownLength){key, length};
    lengths->count++;
}
