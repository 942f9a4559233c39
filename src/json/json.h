// JSON in. cJSON parses the text, and its tree is the one that is read: a member's key is `string`,
// a text is `valuestring` and a number is `valuedouble`. To each node we add a note of where it was
// written, so that any value can be named in an error. A tree is constant, and dies with an arena.
// Safe on any thread and in any locale.
#pragma once

#include <assert.h>
#include <cJSON.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/buffer.h"

enum {
    JSON_MAX_DEPTH = 256,
    JSON_VALUE_BYTES = 160, // about what a value takes once it is parsed, its text apart
    JSON_MAX_VALUES = 8000000,
    JSON_MAX_BYTES = 1 << 30
};

typedef enum { JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_TEXT, JSON_ARRAY, JSON_OBJECT } JsonKind;

// Both count from 1, the column in characters.
typedef struct {
    uint32_t line, column;
} JsonPosition;

// A whole number of 2^53 or more also has its digits in `valuestring`.
typedef cJSON JsonValue;

// What cJSON does not keep of a value.
typedef struct {
    const JsonValue *parent; // NULL at the root
    const JsonValue **items; // in the order written
    const char *spelling;    // of a file's text that has escapes, as it was written; otherwise NULL
    JsonPosition at, key_at;
    uint32_t count; // of `items`; 0 for anything but an array or an object
    uint32_t index; // among its parent's items
} JsonNote;

// A node has no room for its user's data, so `prev`, which cJSON needs only to change a tree, leads
// to the note.
static inline const JsonNote *json_note(const JsonValue *value)
{
    return (const JsonNote *)value->prev;
}

typedef enum {
    JSON_STRICT,  // RFC 8259, for what programs write
    JSON_LENIENT, // for files: comments, trailing commas, a byte order mark, UTF-16
} JsonMode;

// The root value, which lives in `arena` and keeps nothing of `bytes`. A duplicate key is an error.
// `file`, which may be NULL, is copied, and names the text in errors: "file:line:column: cause".
const JsonValue *json_parse(const char *bytes, size_t length, JsonMode mode, const char *file,
                            Arena *arena, Error *error);
// The same, but the error holds the cause alone, and `*fault` says where it lies.
const JsonValue *json_parse_located(const char *bytes, size_t length, JsonMode mode,
                                    const char *file, Arena *arena, JsonPosition *fault,
                                    Error *error);
// A copy that is a root, of the same file. NULL when memory runs out.
const JsonValue *json_copy(const JsonValue *value, Arena *arena);

// Takes over a tree that was built with cJSON's functions, and returns it; when memory runs out it
// is deleted, and the result is NULL. The `valueint` of each node is the index of its position.
const JsonValue *json_adopt(cJSON *tree, const JsonPosition *positions, const char *file,
                            Arena *arena);

// Loops over an array's or an object's items. There are none in NULL or in any other value.
#define JSON_EACH(item, container)                                                                 \
    for (const JsonValue *item = json_first(container); item; item = item->next)

static inline const JsonValue *json_first(const JsonValue *container)
{
    return container ? container->child : NULL;
}

// How many JSON_EACH meets.
static inline uint32_t json_count(const JsonValue *container)
{
    return container ? json_note(container)->count : 0;
}

// In constant time, unlike cJSON_GetArrayItem.
static inline const JsonValue *json_item(const JsonValue *container, size_t index)
{
    assert(index < json_count(container));
    return json_note(container)->items[index];
}

static inline const JsonValue *json_parent(const JsonValue *value)
{
    return json_note(value)->parent;
}

static inline JsonPosition json_at(const JsonValue *value)
{
    return json_note(value)->at;
}

static inline JsonPosition json_key_at(const JsonValue *member)
{
    return json_note(member)->key_at;
}

static inline JsonKind json_kind(const JsonValue *value)
{
    return value->type & cJSON_String                 ? JSON_TEXT
           : value->type & cJSON_Number               ? JSON_NUMBER
           : value->type & cJSON_Object               ? JSON_OBJECT
           : value->type & cJSON_Array                ? JSON_ARRAY
           : value->type & (cJSON_True | cJSON_False) ? JSON_BOOL
                                                      : JSON_NULL;
}

static inline bool json_is(const JsonValue *value, JsonKind kind)
{
    return value && json_kind(value) == kind;
}

// The items of a list, or any other value as a list of one. NULL has none.
typedef struct {
    const JsonValue *json;
    uint32_t count;
    bool is_list; // otherwise `json` is the one item
} JsonList;

static inline JsonList json_as_list(const JsonValue *json)
{
    bool is_list = json_is(json, JSON_ARRAY);
    return (JsonList){json, is_list ? json_count(json) : json != NULL, is_list};
}

static inline const JsonValue *json_list_item(JsonList list, uint32_t index)
{
    return list.is_list ? json_item(list.json, index) : list.json;
}

// NULL if `object` is NULL, is no object, or lacks the key. Letter case counts.
const JsonValue *json_get(const JsonValue *object, const char *key);
// The same, but a member that is null counts as absent.
const JsonValue *json_given(const JsonValue *object, const char *key);
// NULL unless that member is text.
const char *json_get_text(const JsonValue *object, const char *key);
// Whether it is a whole number from 0 to 2^64 - 1, as a number or as decimal text.
bool json_to_seed(const JsonValue *value, uint64_t *seed);
// The order of members does not count. NULL equals nothing.
bool json_equal(const JsonValue *a, const JsonValue *b);
// "a number", "a list".
const char *json_kind_name(JsonKind kind);

// Where the character that begins at byte `offset` of a text was written.
JsonPosition json_position_in(const JsonValue *text, uint32_t offset);
// The name that its text was parsed under, or NULL.
const char *json_file(const JsonValue *value);
// Appends the way from the root, such as `trees.guard.children[0]`; nothing for the root.
void json_path(const JsonValue *value, Buffer *out);
// Sets an input error, "file:line:column: path: message" or with no file "path: message", and
// returns false.
bool json_fail(const JsonValue *value, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);
// Puts the same place in front of an error, if that is one of input. Returns false.
bool json_place_error(const JsonValue *value, Error *error);

// Writes it as json_write.h does, without its key. Every number reads back the same.
void json_tree(Buffer *out, const JsonValue *value);
