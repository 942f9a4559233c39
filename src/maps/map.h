// Map files of every format that we read: Moving AI, plain rows, and Tiled.
#pragma once

#include "base/arena.h"
#include "nav/grid.h"
#include "json/files.h"

enum { MAP_MAX_FILE_SIZE = 128 << 20 }; // room for the largest grid as text

// A named object of a Tiled map, in cells: one point, or the corners of a route.
typedef struct {
    const char *name;
    const Vec2 *points;
    uint32_t count;
} MapObject;

typedef struct {
    Patch cells;
    const MapObject *objects;
    uint32_t object_count;
    const char *walls; // for a Tiled map, which rule marked the walls, in words; otherwise NULL
} Map;

// Tells the format by the file's content. `walls` is the author's rule or NULL, and `reader` may be
// NULL. The map lives in `arena`. The error names the file and, where it can, the line.
bool map_load(const char *path, const char *walls, const FileReader *reader, Arena *arena, Map *map,
              Error *error);

// Whether a map of this size is within the limits, and not empty.
bool map_check_size(int64_t width, int64_t height, Error *error);

// Reads rows as a scenario writes them. On failure `*bad_row` is the row at fault.
bool map_from_rows(const char *const *rows, uint32_t count, Arena *arena, Patch *cells,
                   uint32_t *bad_row, Error *error);
// Appends row `row` of the patch as `.` and `#`.
void map_write_row(const Patch *cells, int32_t row, Buffer *out);
