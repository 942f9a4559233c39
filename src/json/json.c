#include "json/json.h"

#include <cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "json/files.h"
#include "json/scan.h"
#include "json/write.h"

enum { FEW_MEMBERS = 16 }; // up to this many, comparing every pair of keys beats a table

// Every root is the first member of one of these.
typedef struct {
    JsonValue root;
    const char *file;
} Document;

// The scan counted what there is, so all of it goes in one piece of memory.
typedef struct {
    const JsonMark *mark; // these three are the next
    JsonValue *value;
    char *text;
    const char *plain;
    JsonPosition *fault;
    Error *error;
} Builder;

static bool keep_text(Arena *arena, const char *text, const char **kept)
{
    *kept = text ? arena_text(arena, text, strlen(text)) : NULL;
    return *kept || !text;
}

static Document *new_document(const char *file, Arena *arena)
{
    Document *document = ARENA_NEW(arena, Document, 1);
    return document && keep_text(arena, file, &document->file) ? document : NULL;
}

static bool check_keys_differ(Builder *builder, const JsonValue *object)
{
    Table seen = {0};
    bool fine = true;
    for (uint32_t i = 0; fine && i < object->count; i++) {
        const JsonValue *member = &object->items[i];
        if (object->count > FEW_MEMBERS && !table_find(&seen, text_id(member->key))) {
            fine = table_set(&seen, text_id(member->key), i) || error_memory(builder->error);
            continue;
        }
        const JsonValue *first = json_get(object, member->key);
        if (first != member) {
            *builder->fault = member->key_at;
            fine = error_set(builder->error, ERROR_INPUT, "duplicate key '%s'; line %u has it too",
                             member->key, first->key_at.line);
        }
    }
    table_free(&seen);
    return fine;
}

static const char *place_text(Builder *builder, const char *text)
{
    if (!text)
        return NULL;
    char *placed = builder->text;
    builder->text = stpcpy(placed, text) + 1;
    return placed;
}

static const char *place_spelling(Builder *builder, const JsonMark *mark)
{
    if (mark->spelling_length == 0)
        return NULL;
    char *placed = builder->text; // which is zeroed
    builder->text += mark->spelling_length + 1;
    return memcpy(placed, builder->plain + mark->spelling_start, mark->spelling_length);
}

static bool build(Builder *builder, const cJSON *parsed, JsonValue *value);

static bool build_items(Builder *builder, const cJSON *parsed, JsonValue *value)
{
    value->kind = cJSON_IsObject(parsed) ? JSON_OBJECT : JSON_ARRAY;
    value->count = (uint32_t)cJSON_GetArraySize(parsed);
    JsonValue *item = builder->value;
    builder->value += value->count;
    value->items = item;
    for (const cJSON *child = parsed->child; child; child = child->next, item++) {
        item->parent = value;
        if (!build(builder, child, item))
            return false;
    }
    return value->kind == JSON_ARRAY || check_keys_differ(builder, value);
}

static bool build(Builder *builder, const cJSON *parsed, JsonValue *value)
{
    if (parsed->string)
        value->key_at = builder->mark++->at;
    const JsonMark *mark = builder->mark++;
    value->at = mark->at;
    value->key = place_text(builder, parsed->string);
    value->text = place_text(builder, parsed->valuestring);
    if (!isnan(mark->number)) {
        value->kind = JSON_NUMBER;
        value->number = mark->number;
    } else if (value->text) {
        value->kind = JSON_TEXT;
        value->spelling = place_spelling(builder, mark);
    } else if (cJSON_IsBool(parsed)) {
        value->kind = JSON_BOOL;
        value->truth = cJSON_IsTrue(parsed);
    } else if (!cJSON_IsNull(parsed)) {
        return build_items(builder, parsed, value);
    }
    return true;
}

static bool scan_bytes(const char *bytes, size_t length, JsonMode mode, JsonScan *scan,
                       JsonPosition *fault, Error *error)
{
    if (length > JSON_MAX_BYTES)
        return error_set(error, ERROR_INPUT, "it is over the limit of %d bytes", JSON_MAX_BYTES);
    Buffer text = {0};
    buffer_add(&text, bytes, length);
    bool fine = (!text.failed || error_memory(error)) &&
                (mode == JSON_STRICT || file_decode(&text, error)) &&
                json_scan(text.bytes, text.length, mode, scan, fault, error);
    buffer_free(&text);
    return fine;
}

static bool build_document(const JsonScan *scan, Document *document, Arena *arena,
                           JsonPosition *fault, Error *error)
{
    JsonValue *values = arena_take(arena, 1, scan->value_count * sizeof *values + scan->text_bytes);
    // The scan found the text sound, so cJSON can only fail for lack of memory.
    cJSON *parsed =
        values ? cJSON_ParseWithLength(scan->plain.bytes, scan->plain.length + 1) : NULL;
    if (!parsed)
        return error_memory(error);
    Builder builder = {scan->marks.items, values, (char *)(values + scan->value_count),
                       scan->plain.bytes, fault,  error};
    bool fine = build(&builder, parsed, &document->root);
    cJSON_Delete(parsed);
    return fine;
}

const JsonValue *json_parse_located(const char *bytes, size_t length, JsonMode mode,
                                    const char *file, Arena *arena, JsonPosition *fault,
                                    Error *error)
{
    *fault = (JsonPosition){1, 1};
    Document *document = new_document(file, arena);
    JsonScan scan = {0};
    bool fine = (document || error_memory(error)) &&
                scan_bytes(bytes, length, mode, &scan, fault, error) &&
                build_document(&scan, document, arena, fault, error);
    buffer_free(&scan.plain);
    free(scan.marks.items);
    return fine ? &document->root : NULL;
}

const JsonValue *json_parse(const char *bytes, size_t length, JsonMode mode, const char *file,
                            Arena *arena, Error *error)
{
    JsonPosition fault;
    const JsonValue *root = json_parse_located(bytes, length, mode, file, arena, &fault, error);
    if (root || error->kind != ERROR_INPUT)
        return root;
    if (file)
        error_prefix(error, "%s:%u:%u", file, fault.line, fault.column);
    else
        error_prefix(error, "line %u, column %u", fault.line, fault.column);
    return NULL;
}

// Makes a shallow copy deep.
static bool copy_contents(JsonValue *value, Arena *arena)
{
    if (!keep_text(arena, value->key, &value->key))
        return false;
    if (value->kind != JSON_ARRAY && value->kind != JSON_OBJECT)
        return keep_text(arena, value->text, &value->text) &&
               keep_text(arena, value->spelling, &value->spelling);
    JsonValue *items = arena_copy(arena, value->items, value->count, sizeof *items);
    value->items = items;
    for (uint32_t i = 0; items && i < value->count; i++) {
        items[i].parent = value;
        if (!copy_contents(&items[i], arena))
            return false;
    }
    return items;
}

const JsonValue *json_copy(const JsonValue *value, Arena *arena)
{
    Document *document = new_document(json_file(value), arena);
    if (!document)
        return NULL;
    document->root = *value;
    document->root.key = NULL;
    document->root.parent = NULL;
    return copy_contents(&document->root, arena) ? &document->root : NULL;
}

const JsonValue *json_get(const JsonValue *object, const char *key)
{
    if (!json_is(object, JSON_OBJECT))
        return NULL;
    for (const JsonValue *member = object->items; member < object->items + object->count;
         member++) {
        if (member->key[0] == key[0] && strcmp(member->key, key) == 0)
            return member;
    }
    return NULL;
}

const JsonValue *json_given(const JsonValue *object, const char *key)
{
    const JsonValue *value = json_get(object, key);
    return json_is(value, JSON_NULL) ? NULL : value;
}

const char *json_get_text(const JsonValue *object, const char *key)
{
    const JsonValue *member = json_get(object, key);
    return json_is(member, JSON_TEXT) ? member->text : NULL;
}

bool json_to_seed(const JsonValue *value, uint64_t *seed)
{
    if (json_is(value, JSON_NUMBER) && !value->text) {
        double number = value->number;
        if (number < 0 || number > 0x1p53 || floor(number) != number)
            return false;
        *seed = (uint64_t)number;
        return true;
    }
    if ((!json_is(value, JSON_NUMBER) && !json_is(value, JSON_TEXT)) || value->text[0] == '\0')
        return false;
    uint64_t whole = 0;
    for (const char *digit = value->text; *digit; digit++) {
        if (*digit < '0' || *digit > '9' || __builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, *digit - '0', &whole))
            return false;
    }
    *seed = whole;
    return true;
}

bool json_equal(const JsonValue *a, const JsonValue *b)
{
    if (!a || !b || a->kind != b->kind || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++) {
        const JsonValue *item = &a->items[i];
        if (!json_equal(item, item->key ? json_get(b, item->key) : &b->items[i]))
            return false;
    }
    if (a->kind == JSON_TEXT)
        return strcmp(a->text, b->text) == 0;
    if (a->kind == JSON_BOOL)
        return a->truth == b->truth;
    return a->kind != JSON_NUMBER || a->number == b->number;
}

const char *json_kind_name(JsonKind kind)
{
    static const char *const names[] = {"null", "true or false", "a number",
                                        "text", "a list",        "an object"};
    return names[kind];
}

JsonPosition json_position_in(const JsonValue *text, uint32_t offset)
{
    JsonPosition at = {text->at.line, text->at.column + 1};
    const char *written = text->spelling ? text->spelling : text->text;
    for (uint32_t i = 0; i < offset && text->text[i];) {
        size_t size = utf8_size(text->text + i, strnlen(text->text + i, 4));
        size_t escape = !text->spelling || *written != '\\' ? 0
                        : written[1] != 'u'                 ? 2
                        : size == 4                         ? 12
                                                            : 6;
        written += escape ? escape : size;
        at.column += escape ? (uint32_t)escape : 1;
        i += size ? (uint32_t)size : 1;
    }
    return at;
}

const char *json_file(const JsonValue *value)
{
    while (value->parent)
        value = value->parent;
    return ((const Document *)value)->file;
}

void json_path(const JsonValue *value, Buffer *out)
{
    const JsonValue *parent = value->parent;
    if (!parent)
        return;
    json_path(parent, out);
    if (value->key)
        buffer_printf(out, "%s%s", parent->parent ? "." : "", value->key);
    else
        buffer_printf(out, "[%td]", value - parent->items);
}

bool json_fail(const JsonValue *value, Error *error, const char *format, ...)
{
    ERROR_SET_FORMATTED(error, ERROR_INPUT, format);
    return json_place_error(value, error);
}

bool json_place_error(const JsonValue *value, Error *error)
{
    if (error->kind != ERROR_INPUT)
        return false;
    Buffer path = {0};
    json_path(value, &path);
    if (path.length > 0)
        error_prefix(error, "%s", path.bytes);
    buffer_free(&path);
    if (json_file(value))
        error_prefix(error, "%s:%u:%u", json_file(value), value->at.line, value->at.column);
    return false;
}

void json_tree(Buffer *out, const JsonValue *value)
{
    switch (value->kind) {
    case JSON_NULL:
        json_null(out);
        break;
    case JSON_BOOL:
        json_bool(out, value->truth);
        break;
    case JSON_NUMBER:
        if (value->text)
            json_raw(out, value->text);
        else
            json_number(out, value->number);
        break;
    case JSON_TEXT:
        json_text(out, value->text);
        break;
    case JSON_ARRAY:
    case JSON_OBJECT:
        json_open(out, value->kind == JSON_ARRAY ? '[' : '{');
        JSON_EACH (item, value) {
            if (item->key)
                json_key(out, item->key);
            json_tree(out, item);
        }
        json_close(out, value->kind == JSON_ARRAY ? ']' : '}');
    }
}
