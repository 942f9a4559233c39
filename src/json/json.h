// Reads JSON into constant values that know where they were written. cJSON parses; a scan before it
// finds the places, reads the numbers exactly, and refuses what cJSON would let through: bytes that
// are not UTF-8, \u0000 and numbers out of range. Safe on any thread and in any locale.
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/buffer.h"

enum { JSON_MAX_DEPTH = 256, JSON_MAX_VALUES = 8000000, JSON_MAX_BYTES = 1 << 30 };

typedef enum { JSON_NULL, JSON_BOOL, JSON_NUMBER, JSON_TEXT, JSON_ARRAY, JSON_OBJECT } JsonKind;

// Both count from 1, the column in characters.
typedef struct {
    uint32_t line, column;
} JsonPosition;

typedef struct JsonValue JsonValue;

struct JsonValue {
    JsonKind kind;
    uint32_t count; // of `items`; 0 for anything but an array or an object
    union {
        const JsonValue *items; // in the order written
        const char *text;       // also the digits of a whole number of 2^53 or more
    };
    union {
        double number;
        bool truth;
    };
    const char *key;         // NULL unless it is a member of an object
    const JsonValue *parent; // NULL at the root
    JsonPosition at, key_at;
    const char *spelling; // of a file's text that has escapes, as it was written; otherwise NULL
};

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

// Loops over an array's or an object's items. There are none in NULL or in any other value.
#define JSON_EACH(item, container)                                                                 \
    for (const JsonValue *item = json_first(container); item; item = json_next(item))

static inline const JsonValue *json_first(const JsonValue *container)
{
    return container && container->count > 0 ? container->items : NULL;
}

static inline const JsonValue *json_next(const JsonValue *item)
{
    return item + 1 < item->parent->items + item->parent->count ? item + 1 : NULL;
}

static inline bool json_is(const JsonValue *value, JsonKind kind)
{
    return value && value->kind == kind;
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
