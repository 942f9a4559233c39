#include "record/wording.h"

#include <stdio.h>
#include <string.h>

#include "record/query.h"

enum { LONGEST_KEY = 31 };

// The strict reader refuses 1e999, which is how a path with no way through has its length written.
const JsonValue *wording_parse(const char *json, Arena *arena, Error *error)
{
    Buffer finite = {0};
    bool quoted = false;
    for (const char *at = json; *at; at++) {
        size_t sign = *at == '-';
        if (!quoted && strncmp(at + sign, "1e999", 5) == 0) {
            buffer_text(&finite, sign ? "\"-infinite\"" : "\"infinite\"");
            at += sign + 4;
            continue;
        }
        quoted ^= *at == '"';
        if (*at == '\\' && at[1])
            buffer_char(&finite, *at++);
        buffer_char(&finite, *at);
    }
    const JsonValue *value = NULL;
    if (finite.failed)
        error_memory(error);
    else
        value = json_parse(buffer_string(&finite), finite.length, JSON_STRICT, NULL, arena, error);
    buffer_free(&finite);
    return value;
}

static void write_number(Buffer *out, double number)
{
    char rounded[32];
    if (floor(number) == number)
        buffer_number(out, number);
    else
        buffer_text(out, sqlite3_snprintf(sizeof rounded, rounded, "%.7g", number));
}

static bool is_point(const JsonValue *value)
{
    return json_kind(value) == JSON_ARRAY && json_count(value) >= 2 && json_count(value) <= 3 &&
           json_kind(json_item(value, 0)) == JSON_NUMBER;
}

void wording_value(Buffer *out, const JsonValue *value)
{
    if (!value || json_kind(value) == JSON_NULL) {
        buffer_text(out, "unset");
    } else if (json_kind(value) == JSON_BOOL) {
        buffer_text(out, cJSON_IsTrue(value) ? "true" : "false");
    } else if (json_kind(value) == JSON_NUMBER) {
        write_number(out, value->valuedouble);
    } else if (json_kind(value) == JSON_TEXT) {
        query_display_text(out, value->valuestring, strlen(value->valuestring));
    } else {
        bool point = is_point(value);
        bool grounded = point && json_count(value) == 3 && json_item(value, 2)->valuedouble == 0;
        buffer_text(out, point ? "(" : "");
        for (uint32_t i = 0; i < json_count(value) - grounded; i++) {
            const JsonValue *item = json_item(value, i);
            buffer_printf(out, "%s%s%s", i > 0 ? ", " : "", item->string ? item->string : "",
                          item->string ? " " : "");
            wording_value(out, item);
        }
        buffer_text(out, point ? ")" : "");
    }
}

void wording_fill(Buffer *out, const JsonValue *object, const char *pattern)
{
    for (const char *at = pattern; *at; at++) {
        if (*at != '{') {
            buffer_char(out, *at);
            continue;
        }
        const JsonValue *value = object;
        while (*at != '}') {
            char key[LONGEST_KEY + 1];
            size_t length = strcspn(++at, ".}");
            snprintf(key, sizeof key, "%.*s", (int)length, at);
            value = json_get(value, key);
            at += length;
        }
        wording_value(out, value);
    }
}
