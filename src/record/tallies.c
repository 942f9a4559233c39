// The keys of a row are spelled out as bytes, with their types, and found by their hash. Each tally
// keeps what SQLite's own aggregates keep, and adds in the order in which the rows come.
#include "record/tallies.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/hash.h"
#include "base/table.h"

enum { MOST_TALLY_BYTES = 16 << 20 }; // with their keys; the rows of further groups are all sorted
enum { FIRST_COMPENSATING_SQLITE = 3043000 };
#define EXACT_LIMIT 0x1p53 // below which a double holds any integer

// What SQLite's own sum() keeps. For a least or a greatest value, `real` is the best so far.
typedef struct {
    int64_t count, integer;
    double real, lost; // the second is what rounding took from the first, by Neumaier's method
    bool inexact, overflowed;
} Sum;

typedef struct {
    uint32_t start, length;
} Key;

struct Grouping {
    sqlite3 *database;
    TallyShape shape;
    Table places; // by the hash of a key
    ARRAY(Key) keys;
    ARRAY(Sum) sums; // `value_count` for each key
    Buffer spelled;  // the keys, and after them that of the row in hand
    uint32_t latest; // rows tend to come in runs of one key
};

typedef struct {
    sqlite3_vtab base;
    Grouping *grouping;
} TallyTable;

enum { COUNTED = 0, UNCOUNTED = -1 };

typedef struct {
    sqlite3_vtab_cursor base;
    bool ended;
    int64_t group; // one of those, or a place plus 1
} Cursor;

// An aggregate's state. A tally may still grow after its first row has come here, but not once
// SQLite knows the group to be whole, so it is read only then.
typedef struct {
    Sum sum;
    ARRAY(uint32_t) tallies; // in `sums`
} Group;

static void add_real(Sum *sum, double real)
{
    double before = sum->real;
    sum->real += real;
    sum->lost += fabs(before) > fabs(real) ? before - sum->real + real : real - sum->real + before;
}

static void add_integer(Sum *sum, int64_t integer)
{
    sum->overflowed |=
        !sum->inexact && __builtin_add_overflow(sum->integer, integer, &sum->integer);
}

static void add_value(Sum *sum, TallyKind kind, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    sum->count += type != SQLITE_NULL;
    if (type == SQLITE_NULL || kind == TALLY_COUNT)
        return;
    if (type == SQLITE_TEXT) { // the value may be a key as well, and so must stay a text
        sqlite3_value *copy = sqlite3_value_dup(value);
        type = copy ? sqlite3_value_numeric_type(copy) : type;
        sqlite3_value_free(copy);
    }
    add_real(sum, sqlite3_value_double(value));
    if (type == SQLITE_INTEGER)
        add_integer(sum, sqlite3_value_int64(value));
    else
        sum->inexact = true;
}

// Only SQLite knows how texts are ordered. Of a group with only NULLs, it shows the last row.
static bool may_be_best(Sum *best, TallyKind kind, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return type != SQLITE_NULL || best->count == 0;
    double real = kind == TALLY_MAX ? sqlite3_value_double(value) : -sqlite3_value_double(value);
    if (best->count > 0 && real <= best->real)
        return real == best->real && fabs(real) >= EXACT_LIMIT;
    *best = (Sum){.count = 1, .real = real};
    return true;
}

// As its type, eight bytes, and for a text or a blob as many more as those say.
static bool spell(Buffer *out, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    union {
        int64_t integer;
        double real;
    } head = {0};
    const void *bytes = NULL;
    size_t length = 0;
    if (type == SQLITE_INTEGER) {
        head.integer = sqlite3_value_int64(value);
    } else if (type == SQLITE_FLOAT) {
        head.real = sqlite3_value_double(value);
    } else if (type != SQLITE_NULL) {
        bytes = sqlite3_value_blob(value);
        length = (size_t)(head.integer = sqlite3_value_bytes(value));
    }
    bool fits = out->length + length < MOST_TALLY_BYTES && (bytes || length == 0);
    char *end = fits ? buffer_room(out, 1 + sizeof head + length) : NULL;
    if (!end)
        return false;
    *end++ = (char)type;
    memcpy(end, &head, sizeof head);
    if (length > 0)
        memcpy(end + sizeof head, bytes, length);
    out->length += 1 + sizeof head + length;
    return true;
}

static bool has_key(const Grouping *grouping, uint32_t place, Key key)
{
    const Key *known = &grouping->keys.items[place];
    const char *bytes = grouping->spelled.bytes;
    return known->length == key.length &&
           memcmp(bytes + known->start, bytes + key.start, key.length) == 0;
}

static bool add_tally(Grouping *grouping, Key key, uint64_t hash)
{
    uint32_t width = (uint32_t)grouping->shape.value_count, place = grouping->keys.count;
    size_t each = width * sizeof(Sum) + sizeof(Key) + 2 * sizeof(TableEntry);
    if (key.start + key.length + place * each > MOST_TALLY_BYTES ||
        !ARRAY_RESERVE(&grouping->sums, grouping->sums.count + width + 1) ||
        !ARRAY_RESERVE(&grouping->keys, place + 1) || !table_set(&grouping->places, hash, place))
        return false;
    grouping->keys.items[grouping->keys.count++] = key;
    for (uint32_t i = 0; i < width; i++)
        grouping->sums.items[grouping->sums.count++] = (Sum){0};
    grouping->spelled.length += key.length;
    grouping->latest = place;
    return true;
}

// Makes `latest` the tally of these keys, and returns what `tickfray_group` is to be. A row goes
// uncounted for any want of memory, and if other keys have the same hash.
static int64_t find_tally(Grouping *grouping, sqlite3_value **keys)
{
    Buffer *spelled = &grouping->spelled;
    size_t start = spelled->length;
    bool whole = true;
    for (int i = 0; whole && i < grouping->shape.key_count; i++)
        whole = spell(spelled, keys[i]);
    Key key = {(uint32_t)start, (uint32_t)(spelled->length - start)};
    spelled->length = start;
    if (!whole)
        return UNCOUNTED;
    if (grouping->keys.count > 0 && has_key(grouping, grouping->latest, key))
        return COUNTED;
    uint64_t hash = hash_bytes(spelled->bytes + start, key.length, 0) | 1;
    const uint32_t *place = table_find(&grouping->places, hash);
    if (!place)
        return add_tally(grouping, key, hash) ? (int64_t)grouping->keys.count : UNCOUNTED;
    grouping->latest = *place;
    return has_key(grouping, *place, key) ? COUNTED : UNCOUNTED;
}

static int table_connect(sqlite3 *database, void *grouping, int count, const char *const *words,
                         sqlite3_vtab **result, char **message)
{
    (void)count, (void)words, (void)message;
    Buffer sql = {0};
    buffer_text(&sql, "CREATE TABLE x (");
    for (int i = 0; i < TALLY_MOST_ARGUMENTS; i++)
        buffer_printf(&sql, "tickfray_%d HIDDEN, ", i);
    buffer_text(&sql, "tickfray_group HIDDEN)");
    int status = sql.failed ? SQLITE_NOMEM : sqlite3_declare_vtab(database, sql.bytes);
    buffer_free(&sql);
    TallyTable *table = status == SQLITE_OK ? calloc(1, sizeof *table) : NULL;
    if (!table)
        return status == SQLITE_OK ? SQLITE_NOMEM : status;
    table->grouping = grouping;
    *result = &table->base;
    return SQLITE_OK;
}

static int table_disconnect(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int table_plan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    const TallyShape *shape = &((TallyTable *)table)->grouping->shape;
    uint32_t wanted = (1U << (shape->key_count + shape->value_count)) - 1;
    for (int i = 0; i < plan->nConstraint; i++) {
        int column = plan->aConstraint[i].iColumn;
        if (!plan->aConstraint[i].usable || column < 0 || !(wanted >> column & 1))
            continue;
        wanted &= ~(1U << column);
        plan->aConstraintUsage[i].argvIndex = column + 1;
        plan->aConstraintUsage[i].omit = true;
    }
    plan->estimatedCost = 1;
    plan->estimatedRows = 1;
    return wanted ? SQLITE_CONSTRAINT : SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    (void)table;
    *result = calloc(1, sizeof(Cursor));
    return *result ? SQLITE_OK : SQLITE_NOMEM;
}

static int cursor_close(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

static int cursor_take_row(sqlite3_vtab_cursor *base, int plan, const char *text, int count,
                           sqlite3_value **arguments)
{
    (void)plan, (void)text;
    Cursor *cursor = (Cursor *)base;
    Grouping *grouping = ((TallyTable *)base->pVtab)->grouping;
    const TallyShape *shape = &grouping->shape;
    assert(count == shape->key_count + shape->value_count);
    cursor->group = find_tally(grouping, arguments);
    cursor->ended = cursor->group == COUNTED;
    if (cursor->group == UNCOUNTED)
        return SQLITE_OK;
    Sum *sums = &grouping->sums.items[(size_t)grouping->latest * (size_t)shape->value_count];
    for (int i = 0; i < count - shape->key_count; i++) {
        sqlite3_value *value = arguments[shape->key_count + i];
        if (shape->kinds[i] == TALLY_COUNT || shape->kinds[i] == TALLY_SUM)
            add_value(&sums[i], shape->kinds[i], value);
        else if (may_be_best(&sums[i], shape->kinds[i], value))
            cursor->ended = false;
    }
    return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *cursor)
{
    ((Cursor *)cursor)->ended = true;
    return SQLITE_OK;
}

static int cursor_ended(sqlite3_vtab_cursor *cursor)
{
    return ((Cursor *)cursor)->ended;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    const Cursor *cursor = (Cursor *)base;
    if (column == TALLY_MOST_ARGUMENTS && cursor->group != UNCOUNTED)
        sqlite3_result_int64(context, cursor->group);
    return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
    (void)cursor;
    *rowid = 1;
    return SQLITE_OK;
}

static const sqlite3_module tally_module = {
    .xConnect = table_connect,
    .xBestIndex = table_plan,
    .xDisconnect = table_disconnect,
    .xOpen = cursor_open,
    .xClose = cursor_close,
    .xFilter = cursor_take_row,
    .xNext = cursor_next,
    .xEof = cursor_ended,
    .xColumn = cursor_column,
    .xRowid = cursor_rowid,
};

static void group_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const Grouping *grouping = sqlite3_user_data(context);
    Group *group = sqlite3_aggregate_context(context, sizeof *group);
    int number = sqlite3_value_int(arguments[0]), place = sqlite3_value_int(arguments[1]);
    int width = grouping->shape.value_count;
    assert(place >= 0 && place < width && (uint32_t)number <= grouping->keys.count);
    if (group && sqlite3_value_type(arguments[0]) == SQLITE_NULL)
        add_value(&group->sum, grouping->shape.kinds[place], arguments[2]);
    else if (!group || (number != COUNTED &&
                        !ARRAY_PUSH(&group->tallies, (uint32_t)((number - 1) * width + place))))
        sqlite3_result_error_nomem(context);
}

// The sum is rounded as this SQLite's own is.
static Sum group_end(sqlite3_context *context)
{
    const Grouping *grouping = sqlite3_user_data(context);
    Group *group = sqlite3_aggregate_context(context, 0);
    if (!group)
        return (Sum){0};
    Sum sum = group->sum;
    for (uint32_t i = 0; i < group->tallies.count; i++) {
        const Sum *part = &grouping->sums.items[group->tallies.items[i]];
        add_real(&sum, part->real);
        sum.count += part->count;
        sum.lost += part->lost;
        sum.inexact |= part->inexact;
        sum.overflowed |= part->overflowed;
        add_integer(&sum, part->integer);
    }
    free(group->tallies.items);
    if (sqlite3_libversion_number() >= FIRST_COMPENSATING_SQLITE && isfinite(sum.lost))
        sum.real += sum.lost;
    return sum;
}

static void give_count(sqlite3_context *context)
{
    sqlite3_result_int64(context, group_end(context).count);
}

static void give_sum(sqlite3_context *context)
{
    Sum sum = group_end(context);
    if (sum.overflowed)
        sqlite3_result_error(context, "integer overflow", -1);
    else if (sum.inexact)
        sqlite3_result_double(context, sum.real);
    else if (sum.count > 0)
        sqlite3_result_int64(context, sum.integer);
}

static void give_total(sqlite3_context *context)
{
    sqlite3_result_double(context, group_end(context).real);
}

static void give_average(sqlite3_context *context)
{
    Sum sum = group_end(context);
    if (sum.count > 0)
        sqlite3_result_double(context, sum.real / (double)sum.count);
}

static const struct {
    const char *name;
    void (*give)(sqlite3_context *context);
} aggregates[] = {
    {"tickfray_count", give_count},
    {"tickfray_sum", give_sum},
    {"tickfray_total", give_total},
    {"tickfray_avg", give_average},
};

// With no `grouping`, takes the names away again.
static bool define(sqlite3 *database, Grouping *grouping)
{
    bool fine = sqlite3_create_module(database, "tickfray_tally", grouping ? &tally_module : NULL,
                                      grouping) == SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(aggregates); i++)
        fine &= sqlite3_create_function(database, aggregates[i].name, 3,
                                        SQLITE_UTF8 | SQLITE_DIRECTONLY, grouping, NULL,
                                        grouping ? group_add : NULL,
                                        grouping ? aggregates[i].give : NULL) == SQLITE_OK;
    return fine;
}

Grouping *grouping_new(sqlite3 *database, const TallyShape *shape)
{
    assert(shape->key_count > 0 && shape->key_count + shape->value_count <= TALLY_MOST_ARGUMENTS);
    Grouping *grouping = malloc(sizeof *grouping);
    if (!grouping)
        return NULL;
    *grouping = (Grouping){database, *shape};
    if (define(database, grouping))
        return grouping;
    grouping_free(grouping);
    return NULL;
}

void grouping_free(Grouping *grouping)
{
    if (!grouping)
        return;
    define(grouping->database, NULL);
    table_free(&grouping->places);
    free(grouping->keys.items);
    free(grouping->sums.items);
    buffer_free(&grouping->spelled);
    free(grouping);
}
