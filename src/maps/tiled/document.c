// Opens Tiled's files, in either syntax, and reads single values from them.
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "maps/tiled/tiled.h"

const JsonValue *tiled_parse(const char *path, const Buffer *text, Arena *arena, Error *error)
{
    if (text->bytes[strspn(text->bytes, " \t\n")] == '<')
        return tiled_parse_xml(path, text, arena, error);
    return json_parse(text->bytes, text->length, JSON_LENIENT, path, arena, error);
}

bool tiled_fail(const JsonValue *value, Error *error, const char *format, ...)
{
    ERROR_SET_FORMATTED(error, ERROR_INPUT, format);
    return error_prefix(error, "%s:%u:%u", json_file(value), json_at(value).line,
                        json_at(value).column);
}

static const JsonValue *read_document(TiledMap *map, const char *path, Error *error)
{
    Buffer text = {0};
    const JsonValue *document = map_read_part(map->level.reading, path, &text, error)
                                    ? tiled_parse(path, &text, map->arena, error)
                                    : NULL;
    buffer_free(&text);
    return document;
}

const JsonValue *tiled_open_path(TiledMap *map, const char *path, Error *error)
{
    const uint32_t *index = table_find(&map->file_indexes, text_id(path));
    if (index)
        return map->files.items[*index];
    const JsonValue *document = read_document(map, path, error);
    if (document && (!ARRAY_PUSH(&map->files, document) ||
                     !table_set(&map->file_indexes, text_id(path), map->files.count - 1))) {
        error_memory(error);
        return NULL;
    }
    return document;
}

const JsonValue *tiled_open(TiledMap *map, const JsonValue *name, Error *error)
{
    if (json_kind(name) != JSON_TEXT) {
        tiled_fail(name, error, "'%s' must be the name of a file", name->string);
        return NULL;
    }
    Buffer path = {0};
    file_beside(json_file(name), name->valuestring, &path);
    const JsonValue *document = NULL;
    if (path.failed)
        error_memory(error);
    else
        document = tiled_open_path(map, buffer_string(&path), error);
    buffer_free(&path);
    if (!document && error->kind == ERROR_INPUT)
        tiled_fail(name, error, "%s", error->message);
    return document;
}

// NAN if it is not a number.
static double number_of(const JsonValue *value)
{
    double number = NAN;
    if (json_kind(value) == JSON_NUMBER)
        return value->valuedouble;
    if (json_kind(value) != JSON_TEXT ||
        value->valuestring[number_parse(value->valuestring, &number)] != '\0')
        return NAN;
    return number;
}

bool tiled_number(const JsonValue *value, double *number, Error *error)
{
    if (!value)
        return true;
    *number = number_of(value);
    return fabs(*number) <= LEVEL_MAX_COORDINATE ||
           tiled_fail(value, error, "'%s' must be a number, within %.0f of zero", value->string,
                      LEVEL_MAX_COORDINATE);
}

bool tiled_whole(const JsonValue *value, int32_t *whole, Error *error)
{
    double number = *whole;
    if (!tiled_number(value, &number, error))
        return false;
    *whole = (int32_t)number;
    return *whole == number ||
           tiled_fail(value, error, "'%s' must be a whole number", value->string);
}

bool tiled_tile_id(const JsonValue *value, uint32_t *id, Error *error)
{
    if (!value)
        return true;
    // Some tools write flipped tiles as negative 32-bit numbers.
    double number = number_of(value);
    if (!(number >= INT32_MIN && number <= UINT32_MAX) || number != floor(number))
        return tiled_fail(value, error, "this is not the id of a tile");
    *id = (uint32_t)(int64_t)number;
    return true;
}

bool tiled_truth(const JsonValue *value)
{
    if (json_is(value, JSON_BOOL))
        return cJSON_IsTrue(value);
    if (json_is(value, JSON_TEXT) && map_is_word(value->valuestring, "true"))
        return true;
    return value && number_of(value) == 1;
}
