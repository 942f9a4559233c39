// Maps in which a character is a cell.
//
// Plain rows are all of one length and hold only our characters and Moving AI's, with or without
// Moving AI's header; blanks round them mean nothing. Any other text is a drawing, as roguelikes
// have them: there '#' is wall, all else is floor, blanks too, and short rows end in wall. In both,
// a character that is a kind's mark is that kind.
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "maps/reading.h"

// Ours come first. The rest are Moving AI's: ground and swamp; out of bounds, trees and water.
#define FLOOR_MARKS ".GS"
#define WALL_MARKS "#@OTW"
#define BLANKS " \t"

enum { ASCII = 128, NO_KIND = -1, LISTED_CHARACTERS = 40 };

// ---- Characters ----

// What each character stands for.
typedef struct {
    Legend legend;
    int16_t ascii[ASCII];
} Alphabet;

// A byte that is no part of UTF-8 is a character, as in the code pages of old roguelikes.
static size_t character_size(const char *text)
{
    size_t size = (uint8_t)*text < ASCII ? 1 : utf8_size(text, strnlen(text, 4));
    return size ? size : 1;
}

static uint64_t character_key(const char *text)
{
    uint64_t key = 0;
    memcpy(&key, text, character_size(text));
    return key;
}

static uint64_t key_of_mark(const char *mark)
{
    return *mark && mark[character_size(mark)] == '\0' ? character_key(mark) : 0;
}

static bool make_alphabet(const MapOptions *options, const char *floors, const char *walls,
                          Alphabet *alphabet, Error *error)
{
    static const MarkSyntax syntax = {"one character", key_of_mark};
    if (!legend_make(options, &syntax, &alphabet->legend, error))
        return false;
    for (int code = 1; code < ASCII; code++) {
        const uint32_t *marked = table_find(&alphabet->legend.kinds, (uint64_t)code);
        bool is_wall = strchr(walls, code);
        alphabet->ascii[code] = (int16_t)(marked                                 ? (int)*marked
                                          : is_wall && options->walls.count == 0 ? TERRAIN_WALL
                                          : is_wall || strchr(floors, code)      ? TERRAIN_FLOOR
                                                                                 : NO_KIND);
    }
    return true;
}

static int kind_of(const Alphabet *alphabet, const char *character)
{
    if ((uint8_t)*character < ASCII)
        return alphabet->ascii[(uint8_t)*character];
    const uint32_t *marked = table_find(&alphabet->legend.kinds, character_key(character));
    return marked ? (int)*marked : NO_KIND;
}

static void read_row(const Alphabet *alphabet, const char *row, uint8_t *kinds)
{
    for (; *row; row += character_size(row)) {
        int kind = kind_of(alphabet, row);
        *kinds++ = kind == NO_KIND ? TERRAIN_FLOOR : (uint8_t)kind;
    }
}

// ---- Plain rows ----

static bool measure_row(const Alphabet *alphabet, const char *row, size_t *length, Error *error)
{
    for (*length = 0; *row; row += character_size(row), ++*length) {
        if (kind_of(alphabet, row) != NO_KIND)
            continue;
        size_t size = utf8_size(row, strlen(row));
        return error_set(error, ERROR_INPUT,
                         "'%.*s' in column %zu is not a cell; write '.' for floor and '#' for wall",
                         size ? (int)size : 1, size ? row : "?", *length + 1);
    }
    return true;
}

static bool read_plain_rows(const Alphabet *alphabet, const char *const *rows, uint32_t count,
                            Arena *arena, Patch *cells, uint32_t *bad_row, Error *error)
{
    size_t width = 0, length;
    for (*bad_row = 0; *bad_row < count; ++*bad_row) {
        if (!measure_row(alphabet, rows[*bad_row], &length, error))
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
    for (size_t y = 0; y < count; y++)
        read_row(alphabet, rows[y], kinds + y * width);
    *cells = (Patch){{0, 0}, (int32_t)width, (int32_t)count, kinds};
    return true;
}

bool map_from_rows(const char *const *rows, uint32_t count, const MapOptions *options, Arena *arena,
                   Patch *cells, uint32_t *bad_row, Error *error)
{
    Alphabet alphabet;
    *bad_row = 0;
    bool fine = make_alphabet(options ? options : &(MapOptions){0}, FLOOR_MARKS, WALL_MARKS,
                              &alphabet, error) &&
                read_plain_rows(&alphabet, rows, count, arena, cells, bad_row, error);
    table_free(&alphabet.legend.kinds);
    return fine;
}

void map_write_row(const Patch *cells, int32_t row, Buffer *out)
{
    for (int32_t x = 0; x < cells->width; x++)
        buffer_char(out, patch_symbol(cells, x, row));
}

// ---- Files ----

typedef struct {
    ARRAY(char *) lines; // up to the last that is not blank
    uint32_t first_row;  // the first line that is not blank or part of a header
} TextMap;

// Cuts the text in place.
static bool split_lines(char *text, TextMap *map, Error *error)
{
    uint32_t kept = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        if (map->lines.count == 2 * GRID_MAX_SIDE)
            return error_set(error, ERROR_INPUT, "the map has over %d rows", GRID_MAX_SIDE);
        if (!ARRAY_PUSH(&map->lines, line))
            return error_memory(error);
        if (line[strspn(line, BLANKS)] == '\0')
            continue;
        if (kept == 0)
            map->first_row = map->lines.count - 1;
        kept = map->lines.count;
    }
    map->lines.count = kept;
    return kept > 0 || error_set(error, ERROR_INPUT, "the file is empty");
}

static void trim_lines(TextMap *map)
{
    for (uint32_t i = 0; i < map->lines.count; i++) {
        char *line = map->lines.items[i] += strspn(map->lines.items[i], BLANKS);
        for (size_t length = strlen(line); length > 0 && strchr(BLANKS, line[length - 1]);)
            line[--length] = '\0';
    }
}

// What follows `word` on the line, or NULL if the line starts otherwise.
static const char *after_word(const char *line, const char *word)
{
    line += strspn(line, BLANKS);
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

static bool has_header(const TextMap *map)
{
    return after_word(map->lines.items[map->first_row], "type");
}

// `blanks` are those that may lie round a row.
static bool is_plain(const TextMap *map, const char *blanks)
{
    size_t width = 0;
    for (uint32_t i = map->first_row; i < map->lines.count; i++) {
        const char *row = map->lines.items[i] + strspn(map->lines.items[i], blanks);
        size_t length = strspn(row, FLOOR_MARKS WALL_MARKS);
        if (row[length + strspn(row + length, blanks)] || (width > 0 && length != width))
            return false;
        width = length;
    }
    return true;
}

static bool read_plain(MapReading *reading, TextMap *map, Error *error)
{
    long width = 0, height = 0;
    bool moving_ai = has_header(map);
    uint32_t bad_row = 0;
    Patch *cells = &reading->map->cells;
    trim_lines(map);
    if ((moving_ai && !read_header(map, &width, &height, error)) ||
        !map_from_rows((const char *const *)map->lines.items + map->first_row,
                       map->lines.count - map->first_row, reading->options, reading->arena, cells,
                       &bad_row, error))
        return error_prefix(error, "%s:%u", reading->path, map->first_row + bad_row + 1);
    if (moving_ai && (cells->width != width || cells->height != height)) {
        return error_set(error, ERROR_INPUT,
                         "%s: the header says %ld by %ld cells, but the rows are %d by %d",
                         reading->path, width, height, cells->width, cells->height);
    }
    return true;
}

// ---- Drawings ----

// What a first look at a drawing finds.
typedef struct {
    size_t width, narrowest;
    bool has_marks;                     // something other than '.' has a meaning
    uint64_t others[LISTED_CHARACTERS]; // the first characters that have none
    size_t other_count;
} Survey;

static void note_other(Survey *survey, uint64_t key)
{
    for (size_t i = 0; i < survey->other_count; i++) {
        if (survey->others[i] == key)
            return;
    }
    if (survey->other_count < LISTED_CHARACTERS)
        survey->others[survey->other_count++] = key;
}

static bool survey_row(const Alphabet *alphabet, const char *row, Survey *survey, Error *error)
{
    size_t length = 0;
    for (; *row && length <= GRID_MAX_SIDE; row += character_size(row), length++) {
        int kind = kind_of(alphabet, row);
        if (kind == NO_KIND && (uint8_t)*row < ' ' && *row != '\t') {
            return error_set(error, ERROR_INPUT,
                             "this is not a map in text: column %zu holds a control character",
                             length + 1);
        }
        if (kind == NO_KIND)
            note_other(survey, character_key(row));
        else if (*row != '.' || kind != TERRAIN_FLOOR)
            survey->has_marks = true;
    }
    survey->width = length > survey->width ? length : survey->width;
    survey->narrowest = length < survey->narrowest ? length : survey->narrowest;
    return true;
}

static void list_others(const Survey *survey, Buffer *out)
{
    for (size_t i = 0; i < survey->other_count; i++) {
        const char *character = (const char *)&survey->others[i];
        buffer_text(out, i > 0 ? ", " : "");
        if (*character == '\t' || !utf8_size(character, strlen(character)))
            buffer_printf(out, "byte %u", (uint8_t)*character);
        else
            buffer_printf(out, "'%s'", character);
    }
    buffer_text(out, survey->other_count == LISTED_CHARACTERS ? ", ..." : "");
}

// Says what had to be assumed, unless the author has said which characters are walls.
static bool report_survey(MapReading *reading, const Survey *survey, Error *error)
{
    if (reading->options->walls.count > 0)
        return true;
    Buffer others = {0};
    list_others(survey, &others);
    bool fine = !others.failed || error_memory(error);
    if (fine && !survey->has_marks) {
        fine = error_set(error, ERROR_INPUT,
                         "%s: this text has no '#', so nothing marks its walls%s%s; give the "
                         "terrain 'wall' a `mark`, or name its character with `walls` or --walls",
                         reading->path, others.length > 0 ? " among " : "", buffer_string(&others));
    } else if (fine && others.length > 0) {
        fine = map_warn(reading, error,
                        "these characters are read as floor: %s; to say what one is, make it the "
                        "`mark` of a terrain, such as 'floor' or 'wall'",
                        others.bytes);
    } else if (fine && survey->narrowest < survey->width) {
        fine = map_warn(reading, error, "rows have from %zu to %zu cells; short ones end in wall",
                        survey->narrowest, survey->width);
    }
    buffer_free(&others);
    return fine;
}

static bool read_drawing(MapReading *reading, const TextMap *map, const Alphabet *alphabet,
                         Error *error)
{
    Survey survey = {.narrowest = SIZE_MAX};
    for (uint32_t i = map->first_row; i < map->lines.count; i++) {
        if (!survey_row(alphabet, map->lines.items[i], &survey, error))
            return error_prefix(error, "%s:%u", reading->path, i + 1);
    }
    uint32_t height = map->lines.count - map->first_row;
    uint8_t *kinds = map_make_cells(reading, (Cell){0, 0}, (int64_t)survey.width, height, error);
    if (!kinds)
        return error_prefix(error, "%s", reading->path);
    memset(kinds, TERRAIN_WALL, survey.width * height);
    for (uint32_t y = 0; y < height; y++)
        read_row(alphabet, map->lines.items[map->first_row + y], kinds + y * survey.width);
    return report_survey(reading, &survey, error);
}

bool text_map_read(MapReading *reading, char *text, Error *error)
{
    TextMap map = {0};
    Alphabet alphabet;
    bool fine = make_alphabet(reading->options, ".", "#", &alphabet, error) &&
                split_lines(text, &map, error);
    if (!fine)
        error_prefix(error, "%s", reading->path);
    else if (has_header(&map) || is_plain(&map, alphabet.ascii[' '] == NO_KIND ? BLANKS : "\t"))
        fine = read_plain(reading, &map, error);
    else
        fine = read_drawing(reading, &map, &alphabet, error);
    table_free(&alphabet.legend.kinds);
    free(map.lines.items);
    return fine;
}
