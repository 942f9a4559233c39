#include "maps/reading.h"

#include <string.h>

uint8_t *map_make_cells(MapReading *reading, Cell origin, int64_t width, int64_t height,
                        Error *error)
{
    if (!map_check_size(width, height, error))
        return NULL;
    uint8_t *kinds = ARENA_NEW(reading->arena, uint8_t, (size_t)(width * height));
    if (!kinds) {
        error_memory(error);
        return NULL;
    }
    memset(kinds, TERRAIN_FLOOR, (size_t)(width * height));
    reading->map->cells = (Patch){origin, (int32_t)width, (int32_t)height, kinds};
    return kinds;
}

bool map_warn(MapReading *reading, Error *error, const char *format, ...)
{
    Error warning;
    ERROR_SET_FORMATTED(&warning, ERROR_INPUT, format);
    error_prefix(&warning, "%s", reading->path);
    const char *text = arena_text(reading->arena, warning.message, strlen(warning.message));
    return (text && ARRAY_PUSH(&reading->warnings, text)) || error_memory(error);
}

bool map_read_part(MapReading *reading, const char *path, Buffer *text, Error *error)
{
    if (reading->bytes_read > MAP_MAX_FILE_SIZE) {
        return error_set(error, ERROR_INPUT,
                         "the map's files are together over the limit of %d MiB",
                         MAP_MAX_FILE_SIZE >> 20);
    }
    text->meter = reading->arena->meter;
    bool fine = file_read_text(reading->reader, path, MAP_MAX_FILE_SIZE, text, error);
    reading->bytes_read += text->length;
    return fine;
}

bool map_find_project(MapReading *reading, const char *ending, const char **path, Error *error)
{
    Buffer folder = {0};
    file_beside(reading->path, "", &folder);
    bool found = false;
    for (int up = 0; up <= MAP_MAX_FOLDERS_UP && !found && !folder.failed; up++) {
        buffer_text(&folder, up > 0 ? "../" : "");
        found = file_find(reading->reader, &folder, ending);
    }
    *path = found ? arena_text(&reading->scratch, buffer_string(&folder), folder.length) : NULL;
    bool fine = !folder.failed && (!found || *path);
    buffer_free(&folder);
    return fine || error_memory(error);
}

bool map_decode_base64(const char *text, size_t length, Buffer *out, Error *error)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t bits = 0, held = 0;
    for (const char *end = text + length; text < end; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit && !strchr("= \t\r\n", *text))
            return error_set(error, ERROR_INPUT, "its data is not base64");
        if (!digit)
            continue;
        bits = bits << 6 | (uint32_t)(digit - digits);
        held += 6;
        if (held >= 8) {
            held -= 8;
            buffer_char(out, (char)(bits >> held & 0xFF));
        }
    }
    return !out->failed || error_memory(error);
}

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool map_begins_with(const char *text, const char *word)
{
    while (*word && lower_case(*text) == lower_case(*word))
        text++, word++;
    return *word == '\0';
}

bool map_is_word(const char *text, const char *word)
{
    return map_begins_with(text, word) && text[strlen(word)] == '\0';
}

bool legend_make(const MapOptions *options, const MarkSyntax *syntax, Legend *legend, Error *error)
{
    *legend = (Legend){.names_walls = options->walls.count > 0};
    for (uint32_t i = 0; i < options->walls.count; i++) {
        const char *mark = options->walls.items[i];
        uint64_t key = syntax->key_of(mark);
        if (key == 0 && !map_is_word(mark, "none")) {
            return error_set(error, ERROR_INPUT,
                             "'%s' cannot mark walls in this format; give 'none' or %s", mark,
                             syntax->what);
        }
        if (key != 0 && !table_set(&legend->kinds, key, TERRAIN_WALL))
            return error_memory(error);
    }
    for (uint32_t nth = 0; nth < options->kind_count; nth++) {
        uint8_t kind = map_nth_marked(options, nth);
        const MapMarks *marks = &options->kinds[kind].marks;
        for (uint32_t i = 0; i < marks->count; i++) {
            uint64_t key = syntax->key_of(marks->items[i]);
            if (key != 0 && !table_set(&legend->kinds, key, kind))
                return error_memory(error);
            legend->names_walls |= key != 0 && kind == TERRAIN_WALL;
        }
    }
    return true;
}

void legend_describe(const Legend *legend, const char *usual, Map *map)
{
    map->walls = legend->names_walls ? "as given" : usual;
}

bool legend_check_walls(MapReading *reading, Error *error)
{
    const Patch *cells = &reading->map->cells;
    const MapMarks *walls = &reading->options->walls;
    if (walls->count == 0 || map_is_word(walls->items[0], "none") ||
        memchr(cells->kinds, TERRAIN_WALL, (size_t)cells->width * (size_t)cells->height))
        return true;
    return map_warn(reading, error, "'%s'%s marks no cell, so there are no walls", walls->items[0],
                    walls->count > 1 ? ", like the rest of `walls`," : "");
}
