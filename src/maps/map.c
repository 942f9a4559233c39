#include "maps/map.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"
#include "maps/tiled/tiled.h"

// Ours come first. The rest are Moving AI's: ground and swamp; out of bounds, trees and water.
#define FLOOR_MARKS ".GS"
#define WALL_MARKS "#@OTW"
#define BLANKS " \t"

typedef struct {
    ARRAY(const char *) lines;
    uint32_t first_row; // the first line that is not blank or part of a header
} TextMap;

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

// The kind of the character at `*text`, which is then stepped over; or -1.
static int take_cell(const char **text, const MapOptions *options)
{
    const char *at = *text;
    size_t size = utf8_size(at, strnlen(at, 4));
    for (uint32_t kind = 0; options && kind < options->kind_count; kind++) {
        const MapMarks *marks = &options->kinds[kind].marks;
        for (uint32_t i = 0; i < marks->count && size > 0; i++) {
            if (strlen(marks->items[i]) == size && memcmp(marks->items[i], at, size) == 0) {
                *text += size;
                return (int)kind;
            }
        }
    }
    if (!strchr(FLOOR_MARKS WALL_MARKS, *at))
        return -1;
    ++*text;
    return strchr(FLOOR_MARKS, *at) ? MAP_FLOOR : MAP_WALL;
}

static bool measure_row(const char *row, const MapOptions *options, size_t *length, Error *error)
{
    for (*length = 0; *row; ++*length) {
        if (take_cell(&row, options) >= 0)
            continue;
        size_t size = utf8_size(row, strlen(row));
        return error_set(error, ERROR_INPUT,
                         "'%.*s' in column %zu is not a cell; write '.' for floor and '#' for wall",
                         size ? (int)size : 1, size ? row : "?", *length + 1);
    }
    return true;
}

bool map_from_rows(const char *const *rows, uint32_t count, const MapOptions *options, Arena *arena,
                   Patch *cells, uint32_t *bad_row, Error *error)
{
    size_t width = 0, length;
    for (*bad_row = 0; *bad_row < count; ++*bad_row) {
        if (!measure_row(rows[*bad_row], options, &length, error))
            return false;
        if (*bad_row > 0 && length != width) {
            return error_set(error, ERROR_INPUT, "this row has %zu cells, but the first has %zu",
                             length, width);
        }
        width = length;
    }
    *bad_row = 0;
    if (!map_check_size((int64_t)width, count, error))
        return false;
    uint8_t *kinds = ARENA_NEW(arena, uint8_t, width * count);
    if (!kinds)
        return error_memory(error);
    *cells = (Patch){{0, 0}, (int32_t)width, (int32_t)count, kinds};
    for (size_t y = 0; y < count; y++) {
        for (const char *at = rows[y]; *at;)
            *kinds++ = (uint8_t)take_cell(&at, options);
    }
    return true;
}

void map_write_row(const Patch *cells, int32_t row, Buffer *out)
{
    for (int32_t x = 0; x < cells->width; x++)
        buffer_char(out, patch_symbol(cells, x, row));
}

// Cuts the text in place. Blanks round a line go, and so do empty lines at the end.
static bool split_lines(char *text, TextMap *map, Error *error)
{
    uint32_t kept = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        line += strspn(line, BLANKS);
        size_t length = strlen(line);
        while (length > 0 && strchr(BLANKS, line[length - 1]))
            line[--length] = '\0';
        if (map->lines.count == 2 * GRID_MAX_SIDE)
            return error_set(error, ERROR_INPUT, "the map has over %d rows", GRID_MAX_SIDE);
        if (!ARRAY_PUSH(&map->lines, line))
            return error_memory(error);
        if (length > 0 && kept == 0)
            map->first_row = map->lines.count - 1;
        if (length > 0)
            kept = map->lines.count;
    }
    map->lines.count = kept;
    return true;
}

// What follows `word` on the line, or NULL if the line starts otherwise.
static const char *after_word(const char *line, const char *word)
{
    size_t length = strcspn(line, BLANKS);
    if (length != strlen(word) || strncasecmp(line, word, length) != 0)
        return NULL;
    return line + length + strspn(line + length, BLANKS);
}

static bool read_side(const char *line, const char *word, long *side)
{
    const char *digits = after_word(line, word);
    if (!digits)
        return false;
    char *end;
    *side = strtol(digits, &end, 10);
    return *end == '\0' && *side > 0;
}

// Moves `first_row` past a Moving AI header, or on failure to the line at fault.
static bool read_header(TextMap *map, long *width, long *height, Error *error)
{
    while (map->first_row + 1 < map->lines.count) {
        const char *line = map->lines.items[++map->first_row];
        if (after_word(line, "map") && *width > 0 && *height > 0) {
            map->first_row++;
            return map_check_size(*width, *height, error);
        }
        if (*line && !read_side(line, "width", width) && !read_side(line, "height", height))
            break;
    }
    return error_set(error, ERROR_INPUT,
                     "a Moving AI map needs the lines 'height N', 'width N' and 'map' here");
}

static bool read_rows(const char *path, TextMap *map, Arena *arena, Patch *cells, Error *error)
{
    if (map->lines.count == 0)
        return error_set(error, ERROR_INPUT, "%s: the file is empty", path);
    long width = 0, height = 0;
    bool moving_ai = after_word(map->lines.items[map->first_row], "type");
    uint32_t bad_row = 0;
    if ((moving_ai && !read_header(map, &width, &height, error)) ||
        !map_from_rows(map->lines.items + map->first_row, map->lines.count - map->first_row, NULL,
                       arena, cells, &bad_row, error))
        return error_prefix(error, "%s:%u", path, map->first_row + bad_row + 1);
    if (moving_ai && (cells->width != width || cells->height != height)) {
        return error_set(error, ERROR_INPUT,
                         "%s: the header says %ld by %ld cells, but the rows are %d by %d", path,
                         width, height, cells->width, cells->height);
    }
    return true;
}

static bool read_text_map(const char *path, char *text, Arena *arena, Patch *cells, Error *error)
{
    TextMap map = {0};
    bool fine = (split_lines(text, &map, error) || error_prefix(error, "%s", path)) &&
                read_rows(path, &map, arena, cells, error);
    free(map.lines.items);
    return fine;
}

bool map_load(const char *path, const MapOptions *options, const FileReader *reader, Arena *arena,
              Map *map, Error *error)
{
    *map = (Map){0};
    const char *walls = options && options->walls.count > 0 ? options->walls.items[0] : NULL;
    Buffer text = {0};
    bool fine = file_read_text(reader, path, MAP_MAX_FILE_SIZE, &text, error);
    if (fine && tiled_recognise(text.bytes))
        fine = tiled_read(path, &text, walls, reader, arena, map, error);
    else if (fine && walls)
        fine = error_set(error, ERROR_INPUT, "%s: a rule for walls is only for Tiled maps", path);
    else if (fine)
        fine = read_text_map(path, text.bytes, arena, &map->cells, error);
    buffer_free(&text);
    return fine;
}
