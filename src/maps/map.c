// Tells a file's format from its content, and hands it to that format's reader.
#include "maps/map.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "maps/reading.h"

#define SPACES " \t\n"

bool map_check_size(int64_t width, int64_t height, Error *error)
{
    if (width < 1 || height < 1)
        return error_set(error, ERROR_INPUT, "the map has no cells");
    if (width > GRID_MAX_SIDE || height > GRID_MAX_SIDE || width * height > GRID_MAX_CELLS) {
        return error_set(error, ERROR_INPUT,
                         "a map of %" PRId64 " by %" PRId64
                         " cells is over the limit of %d cells, or %d a side",
                         width, height, GRID_MAX_CELLS, GRID_MAX_SIDE);
    }
    return true;
}

// Whether it begins as XML or JSON does. A roguelike's first cell may well be '<', '{' or '/'.
static bool is_document(const char *text)
{
    text += strspn(text, SPACES);
    if (text[0] == '<')
        return text[1] == '?' || text[1] == '!' || (text[1] >= 'a' && text[1] <= 'z');
    if (text[0] == '{')
        return !strchr("#.", text[1 + strspn(text + 1, SPACES)]) || text[1] == '\0';
    return text[0] == '/' && (text[1] == '/' || text[1] == '*');
}

static bool read_document(MapReading *reading, const Buffer *text, Error *error)
{
    const JsonValue *document = tiled_parse(reading->path, text, &reading->scratch, error);
    if (document && ldtk_recognise(document))
        return ldtk_read(reading, document, error);
    if (document && tiled_recognise(document))
        return tiled_read(reading, document, error);
    if (!document && error->kind != ERROR_INPUT)
        return false;
    return foreign_check_text(reading->path, text->bytes, error) && document &&
           error_set(error, ERROR_INPUT,
                     "%s: this is not a Tiled map, which has a tile size, nor an LDtk project, "
                     "which has levels",
                     reading->path);
}

static bool read_contents(MapReading *reading, Buffer *contents, Error *error)
{
    if (png_map_recognise(contents))
        return png_map_read(reading, contents, error) && legend_check_walls(reading, error);
    if (!foreign_check_bytes(reading->path, contents, error))
        return false;
    if (!file_decode(contents, error))
        return error_prefix(error, "%s", reading->path);
    if (is_document(contents->bytes))
        return read_document(reading, contents, error);
    if (godot_recognise(contents->bytes))
        return godot_read(reading, contents->bytes, error);
    if (!foreign_check_text(reading->path, contents->bytes, error))
        return false;
    bool fine = csv_map_recognise(reading->path, contents->bytes)
                    ? csv_map_read(reading, contents->bytes, error)
                    : text_map_read(reading, contents->bytes, error);
    return fine && legend_check_walls(reading, error);
}

static bool finish(MapReading *reading, Error *error)
{
    Map *map = reading->map;
    if (reading->options->level && !map->level) {
        return error_set(error, ERROR_INPUT,
                         "%s: this file is one level; `level` is only for LDtk projects",
                         reading->path);
    }
    map->warning_count = reading->warnings.count;
    map->warnings = (const char *const *)arena_copy(reading->arena, reading->warnings.items,
                                                    map->warning_count, sizeof(const char *));
    return map->warnings || error_memory(error);
}

bool map_load(const char *path, const MapOptions *options, const FileReader *reader, Arena *arena,
              Map *map, Error *error)
{
    static const MapOptions no_options = {0};
    *map = (Map){0};
    MapReading reading = {path,  options ? options : &no_options, reader, map,
                          arena, .scratch.meter = arena->meter};
    Buffer contents = {.meter = arena->meter};
    bool fine = file_read(reader, path, MAP_MAX_FILE_SIZE, &contents, error);
    reading.bytes_read = contents.length;
    fine = fine && read_contents(&reading, &contents, error) && finish(&reading, error);
    buffer_free(&contents);
    free(reading.warnings.items);
    arena_free(&reading.scratch);
    return fine;
}
