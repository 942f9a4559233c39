// Map files of every format that we read. A cell is read as a byte, which is its kind of terrain.
#pragma once

#include "base/arena.h"
#include "nav/grid.h"
#include "json/files.h"

enum { MAP_MAX_FILE_SIZE = 128 << 20 }; // room for the largest grid as text

// What stands for something in a map: characters, numbers in decimal, colours as "#rrggbb", or
// rules that pick layers, tiles and objects. Each format takes those that it can have.
typedef struct {
    const char *const *items;
    uint32_t count;
} MapMarks;

typedef struct {
    const char *name;
    MapMarks marks;
} MapKind;

// What the author says of a map. Zeroed, it says nothing.
typedef struct {
    MapMarks walls;       // in place of the format's own rule
    const char *level;    // NULL for the first
    const MapKind *kinds; // as nav/terrain.h numbers them
    uint32_t kind_count;
} MapOptions;

// A named object of a level, in cells: one point, or the corners of a route.
typedef struct {
    const char *name;
    const Vec2 *points;
    uint32_t count;
} MapObject;

typedef struct {
    Patch cells;
    const MapObject *objects;
    uint32_t object_count;
    const char *walls; // which rule marked the walls, in words; NULL for rows of text
    const char *level; // the name of the one that was read, or NULL if the format has no levels
    const char *const *warnings; // each names the file
    uint32_t warning_count;
} Map;

// Tells the format by the file's content. `options` and `reader` may be NULL. The map lives in
// `arena`. The error names the file and, where it can, the line.
bool map_load(const char *path, const MapOptions *options, const FileReader *reader, Arena *arena,
              Map *map, Error *error);

// Whether a map of this size is within the limits, and not empty.
bool map_check_size(int64_t width, int64_t height, Error *error);

// Reads rows as a scenario writes them, in which a kind's marks of one character stand for it.
// `options` may be NULL. On failure `*bad_row` is the row at fault.
bool map_from_rows(const char *const *rows, uint32_t count, const MapOptions *options, Arena *arena,
                   Patch *cells, uint32_t *bad_row, Error *error);
// Appends row `row` of the patch as its kinds' symbols.
void map_write_row(const Patch *cells, int32_t row, Buffer *out);
