#include "world/state/fields.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

typedef enum { HOLDS_VALUE, HOLDS_ITEMS, HOLDS_POINTERS, HOLDS_TABLE, HOLDS_SCRATCH } Holding;

typedef struct {
    const char *name;
    size_t offset, size; // the size is that of one item
    Holding holding;
    Pool pool;
} WorldField;

#define AT(name) #name, offsetof(World, name)
#define ITEM_SIZE(name) sizeof *((World *)NULL)->name.items
#define DESCRIBE_VALUE(Type, name) {AT(name), sizeof(Type), HOLDS_VALUE},
#define DESCRIBE_COLUMN(Type, name, pool) {AT(name), ITEM_SIZE(name), HOLDS_ITEMS, pool},
#define DESCRIBE_POINTERS(Type, name, pool) {AT(name), ITEM_SIZE(name), HOLDS_POINTERS, pool},
#define DESCRIBE_LIST(Type, name) DESCRIBE_COLUMN(Type, name, POOL_NONE)
#define DESCRIBE_TABLE(Type, name) {AT(name), sizeof(TableEntry), HOLDS_TABLE},
#define DESCRIBE_STORE(Type, name, list, table)                                                    \
    DESCRIBE_LIST(Type, name.list) DESCRIBE_TABLE(Type, name.table)
#define DESCRIBE_SCRATCH(Type, name) {AT(name), ITEM_SIZE(name), HOLDS_SCRATCH},
#define DESCRIBE(kind, ...) DESCRIBE_##kind(__VA_ARGS__)

static const WorldField fields[] = {WORLD_FIELDS(DESCRIBE)};

#define EACH_FIELD(field)                                                                          \
    for (const WorldField *field = fields; field < fields + COUNT_OF(fields); field++)

static const struct {
    size_t slots, link;
} pools[] = {[POOL_AGENTS] = {offsetof(World, agents)},
#define LINK(pool, slots, link) [pool] = {offsetof(World, slots), offsetof(Agent, link)},
             WORLD_POOLS(LINK)
#undef LINK
};

// An ARRAY of any type.
typedef struct __attribute__((may_alias)) {
    char *items;
    uint32_t count, capacity;
} AnyArray;

static void *field_at(const World *world, size_t offset)
{
    return (char *)world + offset;
}

static bool reserve(AnyArray *array, size_t count, size_t size)
{
    return count <= array->capacity || array_grow(&array->items, &array->capacity, count, size);
}

// With no `items`, they are zeroed.
static bool fill(AnyArray *array, const void *items, uint32_t count, size_t size)
{
    if (count == 0)
        return true;
    if (!reserve(array, count, size))
        return false;
    if (items)
        memcpy(array->items, items, count * size);
    else
        memset(array->items, 0, count * size);
    array->count = count;
    return true;
}

static uint32_t row_count(const World *world, Pool pool)
{
    return ((const AnyArray *)field_at(world, pools[pool].slots))->count;
}

static Slot *slot_of_row(const World *world, Pool pool, Row row)
{
    return (Slot *)(void *)((const AnyArray *)field_at(world, pools[pool].slots))->items + row;
}

static Row *row_of_slot(const World *world, Pool pool, Slot slot)
{
    return (Row *)(void *)((char *)agent_in(world, slot) + pools[pool].link);
}

// Spawning is too frequent to go through the table of fields, so these spell each column out.
#define ON_VALUE(...)
#define ON_COLUMN(Type, name, in)                                                                  \
    if (pool == (in)) {                                                                            \
        TO_COLUMN(&world->name)                                                                    \
    }
#define ON_POINTERS ON_COLUMN
#define ON_LIST(...)
#define ON_TABLE(...)
#define ON_STORE(...)
#define ON_SCRATCH(...)
#define ON_FIELD(kind, ...) ON_##kind(__VA_ARGS__)

// NOLINTBEGIN(readability-function-*,bugprone-sizeof-expression)

// All columns get their room before any grows, so that a failure leaves them equally long.
static bool add_row(World *world, Pool pool)
{
    bool roomy = true;
#define TO_COLUMN(column) roomy = roomy && ARRAY_RESERVE(column, (column)->count + 1);
    WORLD_FIELDS(ON_FIELD)
#undef TO_COLUMN
    if (!roomy)
        return false;
#define TO_COLUMN(column) memset(&(column)->items[(column)->count++], 0, sizeof *(column)->items);
    WORLD_FIELDS(ON_FIELD)
#undef TO_COLUMN
    return true;
}

static void replace_with_last(World *world, Pool pool, Row row)
{
#define TO_COLUMN(column) (column)->items[row] = (column)->items[--(column)->count];
    WORLD_FIELDS(ON_FIELD)
#undef TO_COLUMN
}

// NOLINTEND(readability-function-*,bugprone-sizeof-expression)

bool pool_add_slot(World *world)
{
    return add_row(world, POOL_AGENTS);
}

bool pool_add(World *world, Pool pool, Slot slot)
{
    assert(pool > POOL_AGENTS && *row_of_slot(world, pool, slot) == NO_ROW);
    Row row = row_count(world, pool);
    if (!add_row(world, pool))
        return false;
    *slot_of_row(world, pool, row) = slot;
    *row_of_slot(world, pool, slot) = row;
    return true;
}

void pool_remove(World *world, Pool pool, Slot slot)
{
    assert(pool > POOL_AGENTS);
    Row row = *row_of_slot(world, pool, slot), last = row_count(world, pool) - 1;
    if (row == NO_ROW)
        return;
    assert(*slot_of_row(world, pool, row) == slot);
    *row_of_slot(world, pool, *slot_of_row(world, pool, last)) = row;
    *row_of_slot(world, pool, slot) = NO_ROW;
    replace_with_last(world, pool, row);
}

bool pools_are_linked(const World *world)
{
    EACH_FIELD (field) {
        const AnyArray *column = field_at(world, field->offset);
        if (field->pool != POOL_NONE && column->count != row_count(world, field->pool))
            return false;
    }
    for (Pool pool = POOL_AGENTS + 1; pool < COUNT_OF(pools); pool++) {
        for (Row row = 0; row < row_count(world, pool); row++) {
            Slot slot = *slot_of_row(world, pool, row);
            if (slot >= world->agents.count || *row_of_slot(world, pool, slot) != row)
                return false;
        }
    }
    return true;
}

static bool copy_field(const WorldField *field, void *copy, const void *original)
{
    const AnyArray *array = original;
    switch (field->holding) {
    case HOLDS_VALUE:
        memcpy(copy, original, field->size);
        break;
    case HOLDS_ITEMS:
    case HOLDS_POINTERS:
        return fill(copy, array->items, array->count, field->size);
    case HOLDS_TABLE:
        return table_copy(copy, original);
    case HOLDS_SCRATCH:
        break;
    }
    return true;
}

bool fields_copy(World *copy, const World *world)
{
    EACH_FIELD (field) {
        if (!copy_field(field, field_at(copy, field->offset), field_at(world, field->offset)))
            return false;
    }
    return true;
}

size_t fields_bytes(const World *world)
{
    size_t bytes = 0;
    EACH_FIELD (field) {
        const void *held = field_at(world, field->offset);
        if (field->holding == HOLDS_TABLE)
            bytes += table_bytes(held);
        else if (field->holding != HOLDS_VALUE)
            bytes += ((const AnyArray *)held)->capacity * field->size;
    }
    return bytes;
}

void fields_visit_arrays(const World *world, MemoryVisitor *visit)
{
    EACH_FIELD (field) {
        const AnyArray *array = field_at(world, field->offset);
        if (field->holding == HOLDS_ITEMS)
            visit(array->items, array->count * field->size);
    }
}

void fields_free(World *world)
{
    EACH_FIELD (field) {
        void *held = field_at(world, field->offset);
        if (field->holding == HOLDS_TABLE)
            table_free(held);
        else if (field->holding != HOLDS_VALUE)
            free(((AnyArray *)held)->items);
    }
}

uint64_t fields_layout(void)
{
    uint64_t layout = 0;
    EACH_FIELD (field)
        layout = hash_bytes(field->name, strlen(field->name), layout + field->size);
    return layout;
}

const void *unread_take(Unread *unread, size_t size)
{
    if (size > (size_t)(unread->end - unread->at))
        return NULL;
    unread->at += size;
    return unread->at - size;
}

bool unread_copy(Unread *unread, void *into, size_t size)
{
    const void *bytes = unread_take(unread, size);
    if (bytes)
        memcpy(into, bytes, size);
    return bytes != NULL;
}

// In the order of the keys, since where they lie depends on how the table came to be.
static void save_table(const Table *table, Buffer *out)
{
    TableEntry *entries = table_sorted(table);
    out->failed |= !entries;
    buffer_add(out, &table->count, sizeof table->count);
    for (uint32_t i = 0; entries && i < table->count; i++) {
        buffer_add(out, &entries[i].key, sizeof entries[i].key);
        buffer_add(out, &entries[i].value, sizeof entries[i].value);
    }
    free(entries);
}

static bool restore_table(Table *table, uint32_t count, Unread *unread)
{
    for (uint32_t i = 0; i < count; i++) {
        TableEntry entry;
        if (!unread_copy(unread, &entry.key, sizeof entry.key) ||
            !unread_copy(unread, &entry.value, sizeof entry.value) || entry.key == 0 ||
            !table_set(table, entry.key, entry.value))
            return false;
    }
    return true;
}

void fields_save(const World *world, Buffer *out)
{
    EACH_FIELD (field) {
        const void *held = field_at(world, field->offset);
        const AnyArray *array = held;
        if (field->holding == HOLDS_VALUE) {
            buffer_add(out, held, field->size);
        } else if (field->holding == HOLDS_TABLE) {
            save_table(held, out);
        } else if (field->holding == HOLDS_ITEMS) {
            buffer_add(out, &array->count, sizeof array->count);
            buffer_add(out, array->count > 0 ? array->items : "", array->count * field->size);
        }
    }
}

static bool restore_field(World *world, const WorldField *field, Unread *unread)
{
    void *held = field_at(world, field->offset);
    uint32_t count;
    switch (field->holding) {
    case HOLDS_VALUE:
        return unread_copy(unread, held, field->size);
    case HOLDS_ITEMS: {
        const void *items = unread_copy(unread, &count, sizeof count)
                                ? unread_take(unread, count * field->size)
                                : NULL;
        return items && fill(held, items, count, field->size);
    }
    case HOLDS_POINTERS:
        return fill(held, NULL, row_count(world, field->pool), field->size);
    case HOLDS_TABLE:
        return unread_copy(unread, &count, sizeof count) && restore_table(held, count, unread);
    case HOLDS_SCRATCH:
        break;
    }
    return true;
}

bool fields_restore(World *world, Unread *unread)
{
    EACH_FIELD (field) {
        if (!restore_field(world, field, unread))
            return false;
    }
    return true;
}
