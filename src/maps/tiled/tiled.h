// Maps of the Tiled editor. Its XML and its JSON are both read into a tree in the shape of the
// JSON, from which one reader takes the layers, tilesets and objects into a Level.
#pragma once

#include "maps/layers/level.h"

enum {
    TILED_MAX_TILES = 64 << 20, // in all layers together, at four bytes each once decompressed
    TILED_MAX_CLASS_DEPTH = 16, // of members within members; deeper ones are not looked at
};

// The top bits of a global id flip and turn the tile.
#define TILED_FLIP_ACROSS 0x80000000u
#define TILED_FLIP_DOWN 0x40000000u
#define TILED_FLIP_DIAGONAL 0x20000000u

static inline uint32_t tiled_unflipped(uint32_t id)
{
    return id & 0x0FFFFFFF;
}

typedef struct {
    uint32_t first_id;
    uint32_t order;        // its place in the file
    const JsonValue *json; // NULL if its file could not be read
    const char *fault;     // why not
} Tileset;

// What a tileset says of one of its tiles.
typedef struct {
    const JsonValue *tileset, *json; // either may be NULL
    const Property *properties;
    uint32_t id; // within the tileset
} TiledTile;

typedef ARRAY(Vec2) Corners;

// A map while it is being read.
typedef struct {
    Level level;
    Arena *arena;
    size_t tiles_read;
    Vec2 tile_size;
    bool is_isometric;
    ARRAY(const JsonValue *) files;
    Table file_indexes;      // by the hash of a path
    ARRAY(Tileset) tilesets; // by `first_id`
    ARRAY(TiledTile) tiles;  // those that their tilesets describe
    Table tile_indexes;      // by tileset and id
    bool has_sought_project;
    const JsonValue *classes; // the project's
    Table class_indexes;      // by name
    Table given;              // for each property's name, the number of the last list that had it
    uint32_t list_count;
    Corners corners; // room for one object's
} TiledMap;

// Documents. An attribute of the XML is text, so these take numbers and truths in either form.
const JsonValue *tiled_parse_xml(const char *path, const Buffer *text, Arena *arena, Error *error);
// A file is read once.
const JsonValue *tiled_open_path(TiledMap *map, const char *path, Error *error);
// The tileset or template that `name`, a value in another document, names.
const JsonValue *tiled_open(TiledMap *map, const JsonValue *name, Error *error);
// Sets an input error, "file:line:column: message", and returns false.
bool tiled_fail(const JsonValue *value, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);
// These leave the result as it is if `value` is NULL.
bool tiled_number(const JsonValue *value, double *number, Error *error);
bool tiled_whole(const JsonValue *value, int32_t *whole, Error *error);
bool tiled_tile_id(const JsonValue *value, uint32_t *id, Error *error);
bool tiled_truth(const JsonValue *value);

// The class of a tile or an object, or "".
const char *tiled_class_of(const JsonValue *json);
// Of properties that share a name, `own` ones hide `inherited` ones, and both those of the class.
bool tiled_read_properties(TiledMap *map, const JsonValue *own, const JsonValue *inherited,
                           const char *class_name, const Property **list, Error *error);

bool tiled_read_tilesets(TiledMap *map, const JsonValue *holder, Error *error);
// The tileset that holds a tile, or NULL.
const Tileset *tiled_tileset_of(const TiledMap *map, uint32_t id);
// `tileset` may be NULL, and then nothing is known.
bool tiled_find_tile(TiledMap *map, const JsonValue *tileset, uint32_t id, TiledTile *tile,
                     Error *error);
// The size of its image and how far that is moved, in pixels.
bool tiled_measure_tile(const TiledMap *map, const TiledTile *tile, Vec2 *size, Vec2 *offset,
                        Error *error);
const JsonValue *tiled_shapes_of(const TiledTile *tile);
// The index of the level's type for a global id, which may be flipped; 0 for no tile.
bool tiled_tile_type(TiledMap *map, uint32_t id, uint32_t *index, Error *error);

// Decodes the layer's tiles into its blocks.
bool tiled_read_tiles(TiledMap *map, const JsonValue *json, Layer *layer, Error *error);
// Reads the layer's objects, of which those with names are also places. `offset` is in pixels.
bool tiled_read_objects(TiledMap *map, const JsonValue *json, Vec2 offset, Layer *layer,
                        Error *error);
// Leaves the outline of a tile's collision shape in `map->corners`, in cells from its image's
// corner.
bool tiled_trace_shape(TiledMap *map, const JsonValue *object, bool *is_line, Error *error);
