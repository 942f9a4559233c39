#include "json/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "json/files.h"
#include "json/scan.h"
#include "json/write.h"

enum { FEW_MEMBERS = 16 }; // up to this many, comparing every pair of keys beats a table

// The note of every root is the first member of one of these.
typedef struct {
    JsonNote note;
    const char *file;
} JsonDocument;

enum { TEXT_COPIES = 3 }; // while it is parsed: decoded, for cJSON, and in the tree

// Gives the nodes of a tree their notes, which are in the order of a walk from the root down.
typedef struct {
    JsonNote *notes;
    uint32_t done;
    const JsonNumber *number, *numbers_end; // those still to be put in
    const JsonValue **items;                // room for all the containers that are still to come
    size_t bytes;                           // that the nodes hold, roughly
    bool failed;
} Annotator;

static bool keep_text(Arena *arena, const char *text, const char **kept)
{
    *kept = text ? arena_text(arena, text, strlen(text)) : NULL;
    return *kept || !text;
}

static void put_number(Annotator *annotator, cJSON *node)
{
    const JsonNumber *number = annotator->number++;
    assert(cJSON_IsNumber(node));
    node->valuedouble = number->value;
    if (!number->digits)
        return;
    size_t size = strlen(number->digits) + 1;
    node->valuestring = cJSON_malloc(size);
    if (node->valuestring)
        memcpy(node->valuestring, number->digits, size);
    else
        annotator->failed = true;
}

static size_t text_bytes(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static void annotate(Annotator *annotator, cJSON *node, const JsonValue *parent, uint32_t index)
{
    if (annotator->number != annotator->numbers_end && annotator->number->index == annotator->done)
        put_number(annotator, node);
    node->valuedouble += 0.0; // -0 becomes 0, as which it would be written back
    annotator->bytes += sizeof *node + text_bytes(node->string) + text_bytes(node->valuestring);
    JsonNote *note = &annotator->notes[annotator->done++];
    node->prev = (cJSON *)note;
    note->parent = parent;
    note->index = index;
    note->items = annotator->items;
    note->count = 0;
    for (const cJSON *child = node->child; child; child = child->next)
        note->items[note->count++] = child;
    annotator->items += note->count;
    index = 0;
    for (cJSON *child = node->child; child; child = child->next)
        annotate(annotator, child, node, index++);
}

static void delete_tree(void *tree)
{
    cJSON_Delete(tree);
}

// Hands the tree, which may be NULL, and the scan's notes to the arena. NULL when memory runs out.
static const JsonValue *finish(cJSON *tree, JsonScan *scan, const char *file, Arena *arena)
{
    uint32_t count = scan->notes.count;
    Annotator annotator = {.notes = scan->notes.items,
                           .number = scan->numbers.items,
                           .items = ARENA_NEW(arena, const JsonValue *, count)};
    annotator.numbers_end = annotator.number ? annotator.number + scan->numbers.count : NULL;
    JsonDocument *document = ARENA_NEW(arena, JsonDocument, 1);
    scan->notes.items = NULL;
    if (!arena_adopt(arena, annotator.notes, count * sizeof(JsonNote), free) || !tree ||
        !annotator.items || !document || !keep_text(arena, file, &document->file)) {
        cJSON_Delete(tree);
        return NULL;
    }
    annotate(&annotator, tree, NULL, 0);
    assert(annotator.done == count && annotator.number == annotator.numbers_end);
    document->note = *json_note(tree);
    tree->prev = (cJSON *)document;
    return arena_adopt(arena, tree, annotator.bytes, delete_tree) && !annotator.failed ? tree
                                                                                       : NULL;
}

static bool check_own_keys(const JsonValue *object, JsonPosition *fault, Error *error)
{
    Table seen = {0};
    bool fine = true;
    for (const JsonValue *member = object->child; fine && member; member = member->next) {
        if (json_count(object) > FEW_MEMBERS && !table_find(&seen, text_id(member->string))) {
            fine = table_set(&seen, text_id(member->string), 0) || error_memory(error);
            continue;
        }
        const JsonValue *first = json_get(object, member->string);
        if (first != member) {
            *fault = json_key_at(member);
            fine = error_set(error, ERROR_INPUT, "duplicate key '%s'; line %u has it too",
                             member->string, json_key_at(first).line);
        }
    }
    table_free(&seen);
    return fine;
}

// cJSON keeps both of two members with one key.
static bool check_keys_differ(const JsonValue *value, JsonPosition *fault, Error *error)
{
    JSON_EACH (item, value) {
        if (item->child && !check_keys_differ(item, fault, error))
            return false;
    }
    return !json_is(value, JSON_OBJECT) || check_own_keys(value, fault, error);
}

static bool scan_bytes(const char *bytes, size_t length, JsonMode mode, Arena *arena,
                       JsonScan *scan, JsonPosition *fault, Error *error)
{
    if (length > JSON_MAX_BYTES)
        return error_set(error, ERROR_INPUT, "it is over the limit of %d bytes", JSON_MAX_BYTES);
    if (!meter_allows(arena->meter, TEXT_COPIES * length))
        return error_memory(error);
    Buffer text = {0};
    buffer_add(&text, bytes, length);
    bool fine = (!text.failed || error_memory(error)) &&
                (mode == JSON_STRICT || file_decode(&text, error)) &&
                json_scan(text.bytes, text.length, mode, arena, scan, fault, error);
    buffer_free(&text);
    return fine;
}

const JsonValue *json_parse_located(const char *bytes, size_t length, JsonMode mode,
                                    const char *file, Arena *arena, JsonPosition *fault,
                                    Error *error)
{
    *fault = (JsonPosition){1, 1};
    JsonScan scan = {0};
    const JsonValue *root = NULL;
    if (scan_bytes(bytes, length, mode, arena, &scan, fault, error)) {
        // The scan found the text sound, so cJSON can only fail for lack of memory.
        cJSON *tree = cJSON_ParseWithLength(scan.standard.bytes, scan.standard.length + 1);
        root = finish(tree, &scan, file, arena);
        if (!root)
            error_memory(error);
    }
    buffer_free(&scan.standard);
    free(scan.notes.items);
    free(scan.numbers.items);
    return root && check_keys_differ(root, fault, error) ? root : NULL;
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

// Lists the notes of a tree that has them, or else makes them from `positions`.
static bool list_notes(const JsonValue *value, const JsonPosition *positions, Arena *arena,
                       JsonScan *scan)
{
    JsonNote note = positions ? (JsonNote){.at = positions[value->valueint]} : *json_note(value);
    if ((!positions &&
         !meter_allows(arena->meter, JSON_VALUE_BYTES + text_bytes(value->valuestring))) ||
        !keep_text(arena, note.spelling, &note.spelling) || !ARRAY_PUSH(&scan->notes, note))
        return false;
    JSON_EACH (item, value) {
        if (!list_notes(item, positions, arena, scan))
            return false;
    }
    return true;
}

const JsonValue *json_copy(const JsonValue *value, Arena *arena)
{
    JsonScan scan = {0};
    cJSON *copy = list_notes(value, NULL, arena, &scan) ? cJSON_Duplicate(value, true) : NULL;
    if (copy) {
        cJSON_free(copy->string);
        copy->string = NULL;
    }
    return finish(copy, &scan, json_file(value), arena);
}

const JsonValue *json_adopt(cJSON *tree, const JsonPosition *positions, const char *file,
                            Arena *arena)
{
    JsonScan scan = {0};
    if (!list_notes(tree, positions, arena, &scan)) {
        cJSON_Delete(tree);
        tree = NULL;
    }
    return finish(tree, &scan, file, arena);
}

const JsonValue *json_get(const JsonValue *object, const char *key)
{
    // cJSON_GetObjectItemCaseSensitive calls strcmp on every member, and loading does little else.
    JSON_EACH (member, json_is(object, JSON_OBJECT) ? object : NULL) {
        if (member->string[0] == key[0] && strcmp(member->string, key) == 0)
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
    return json_is(member, JSON_TEXT) ? member->valuestring : NULL;
}

bool json_to_seed(const JsonValue *value, uint64_t *seed)
{
    if (json_is(value, JSON_NUMBER) && !value->valuestring) {
        double number = value->valuedouble;
        if (number < 0 || number > 0x1p53 || floor(number) != number)
            return false;
        *seed = (uint64_t)number;
        return true;
    }
    if ((!json_is(value, JSON_NUMBER) && !json_is(value, JSON_TEXT)) ||
        value->valuestring[0] == '\0')
        return false;
    uint64_t whole = 0;
    for (const char *digit = value->valuestring; *digit; digit++) {
        if (*digit < '0' || *digit > '9' || __builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, *digit - '0', &whole))
            return false;
    }
    *seed = whole;
    return true;
}

bool json_equal(const JsonValue *a, const JsonValue *b)
{
    if (!a || !b || json_kind(a) != json_kind(b) || json_count(a) != json_count(b))
        return false;
    for (uint32_t i = 0; i < json_count(a); i++) {
        const JsonValue *item = json_item(a, i);
        if (!json_equal(item, item->string ? json_get(b, item->string) : json_item(b, i)))
            return false;
    }
    if (json_kind(a) == JSON_TEXT)
        return strcmp(a->valuestring, b->valuestring) == 0;
    if (json_kind(a) == JSON_BOOL)
        return cJSON_IsTrue(a) == cJSON_IsTrue(b);
    return json_kind(a) != JSON_NUMBER || a->valuedouble == b->valuedouble;
}

const char *json_kind_name(JsonKind kind)
{
    static const char *const names[] = {"null", "true or false", "a number",
                                        "text", "a list",        "an object"};
    return names[kind];
}

JsonPosition json_position_in(const JsonValue *text, uint32_t offset)
{
    JsonPosition at = {json_at(text).line, json_at(text).column + 1};
    const char *written = json_note(text)->spelling ? json_note(text)->spelling : text->valuestring;
    for (uint32_t i = 0; i < offset && text->valuestring[i];) {
        size_t size = utf8_size(text->valuestring + i, strnlen(text->valuestring + i, 4));
        size_t escape = !json_note(text)->spelling || *written != '\\' ? 0
                        : written[1] != 'u'                            ? 2
                        : size == 4                                    ? 12
                                                                       : 6;
        written += escape ? escape : size;
        at.column += escape ? (uint32_t)escape : 1;
        i += size ? (uint32_t)size : 1;
    }
    return at;
}

const char *json_file(const JsonValue *value)
{
    while (json_parent(value))
        value = json_parent(value);
    return ((const JsonDocument *)json_note(value))->file;
}

void json_path(const JsonValue *value, Buffer *out)
{
    const JsonValue *parent = json_parent(value);
    if (!parent)
        return;
    json_path(parent, out);
    if (value->string)
        buffer_printf(out, "%s%s", json_parent(parent) ? "." : "", value->string);
    else
        buffer_printf(out, "[%u]", json_note(value)->index);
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
        error_prefix(error, "%s:%u:%u", json_file(value), json_at(value).line,
                     json_at(value).column);
    return false;
}

void json_tree(Buffer *out, const JsonValue *value)
{
    switch (json_kind(value)) {
    case JSON_NULL:
        json_null(out);
        break;
    case JSON_BOOL:
        json_bool(out, cJSON_IsTrue(value));
        break;
    case JSON_NUMBER:
        if (value->valuestring)
            json_raw(out, value->valuestring);
        else
            json_number(out, value->valuedouble);
        break;
    case JSON_TEXT:
        json_text(out, value->valuestring);
        break;
    case JSON_ARRAY:
    case JSON_OBJECT:
        json_open(out, json_kind(value) == JSON_ARRAY ? '[' : '{');
        JSON_EACH (item, value) {
            if (item->string)
                json_key(out, item->string);
            json_tree(out, item);
        }
        json_close(out, json_kind(value) == JSON_ARRAY ? ']' : '}');
    }
}
