// What the readers of the formats share, and where each begins. For this folder only.
#pragma once

#include "base/array.h"
#include "base/table.h"
#include "maps/map.h"
#include "json/json.h"

enum { MAP_MAX_FOLDERS_UP = 8 }; // in which the file of a map's project is looked for

// One call of map_load.
typedef struct {
    const char *path;
    const MapOptions *options; // never NULL
    const FileReader *reader;
    Map *map;
    Arena *arena;      // the map's
    Arena scratch;     // for what is not needed afterwards
    size_t bytes_read; // of all its files
    ARRAY(const char *) warnings;
} MapReading;

// Gives the map these bounds and cells that are all floor, and returns the cells.
uint8_t *map_make_cells(MapReading *reading, Cell origin, int64_t width, int64_t height,
                        Error *error);
// Adds a warning, after the file's name. False when memory runs out.
bool map_warn(MapReading *reading, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);
// Reads the text of a further file, which counts toward the limit, into an empty buffer.
bool map_read_part(MapReading *reading, const char *path, Buffer *text, Error *error);
// Finds the nearest file with this ending, beside the map or in a folder above. `*path` is NULL if
// there is none.
bool map_find_project(MapReading *reading, const char *ending, const char **path, Error *error);
bool map_decode_base64(const char *text, size_t length, Buffer *out, Error *error);

// These ignore the case of ASCII letters, in any locale.
bool map_begins_with(const char *text, const char *word);
bool map_is_word(const char *text, const char *word);

// ---- Marks ----

// The kind that is marked `nth`, from 0. The later stays where two mark one cell: the scenario's
// own kinds in their order, then floor, then wall.
static inline uint8_t map_nth_marked(const MapOptions *options, uint32_t nth)
{
    uint32_t own = nth + TERRAIN_BUILT_IN;
    return (uint8_t)(own < options->kind_count ? own : options->kind_count - 1 - nth);
}

// For a format in which a cell is one value: a character, a number or a colour.
typedef struct {
    const char *what; // "a colour, such as '#ff0000'"
    // The value that a mark spells, as a key other than 0; or 0 if it is for another format.
    uint64_t (*key_of)(const char *mark);
} MarkSyntax;

typedef struct {
    Table kinds;      // by key
    bool names_walls; // so the format's own rule does not hold
} Legend;

// The caller frees `legend->kinds`, after a failure too.
bool legend_make(const MapOptions *options, const MarkSyntax *syntax, Legend *legend, Error *error);
// Says in the map what its walls are: `usual`, unless the legend names them.
void legend_describe(const Legend *legend, const char *usual, Map *map);
// Warns if `walls` names values and no cell has come out as wall.
bool legend_check_walls(MapReading *reading, Error *error);

static inline uint8_t legend_kind(const Legend *legend, uint64_t key, bool is_usually_wall)
{
    const uint32_t *kind = legend->kinds.count > 0 ? table_find(&legend->kinds, key) : NULL;
    return kind                                      ? (uint8_t)*kind
           : is_usually_wall && !legend->names_walls ? TERRAIN_WALL
                                                     : TERRAIN_FLOOR;
}

// ---- Formats ----

// Each fills in the map, and names the file in an error. Text is decoded, and may be cut up.
bool text_map_read(MapReading *reading, char *text, Error *error);
bool csv_map_recognise(const char *path, const char *text);
bool csv_map_read(MapReading *reading, const char *text, Error *error);
bool png_map_recognise(const Buffer *bytes);
bool png_map_read(MapReading *reading, const Buffer *bytes, Error *error);
bool godot_recognise(const char *text);
bool godot_read(MapReading *reading, char *text, Error *error);
bool ldtk_recognise(const JsonValue *document);
bool ldtk_read(MapReading *reading, const JsonValue *document, Error *error);
bool tiled_recognise(const JsonValue *document);
bool tiled_read(MapReading *reading, const JsonValue *document, Error *error);
// Reads JSON, or XML as if it were Tiled's JSON.
const JsonValue *tiled_parse(const char *path, const Buffer *text, Arena *arena, Error *error);

// These fail, naming the format and what to give in its place, if it is one that we know and do not
// read.
bool foreign_check_bytes(const char *path, const Buffer *bytes, Error *error);
bool foreign_check_text(const char *path, const char *text, Error *error);
