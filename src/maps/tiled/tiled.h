// Maps of the Tiled editor, for map.c. Its XML and its JSON are both read into a tree in the shape
// of the JSON, from which one reader takes the layers, tilesets and objects. A rule then picks the
// walls among them.
#pragma once

#include "base/array.h"
#include "base/table.h"
#include "maps/map.h"
#include "json/json.h"

enum {
    TILED_MAX_TILES = 64 << 20,   // in all layers together, at four bytes each once decompressed
    TILED_MAX_CORNERS = 4 << 20,  // of the named objects together
    TILED_MAX_PAINTING = 1 << 28, // cells and edges visited for the objects that are walls
};
#define TILED_MAX_COORDINATE 1e8 // in pixels or tiles

// A layer's tiles, or one chunk of them.
typedef struct {
    Cell at;
    int32_t width, height;
    const uint32_t *tiles; // global ids, without the bits that flip them; 0 is no tile
} TileBlock;

// Of tiles, of objects, or a group of layers.
typedef struct {
    const JsonValue *json;
    const char *name;
    uint32_t members_end; // in the map's list, a group's members follow it up to here
    Vec2 offset;          // in pixels, its groups' included
    const TileBlock *blocks;
    uint32_t block_count;
} TiledLayer;

typedef struct {
    uint32_t first_id;
    uint32_t order;        // its place in the file
    const JsonValue *json; // NULL if its file could not be read
    const char *fault;     // why not; this matters only if the rule for walls looks at its tiles
} Tileset;

typedef ARRAY(Vec2) Corners;

// A map while it is being read.
typedef struct {
    const FileReader *reader;
    Arena arena;
    size_t bytes_read, tiles_read;
    Table file_indexes; // by the hash of a path
    ARRAY(const JsonValue *) files;
    Vec2 tile_size;
    Patch bounds;
    ARRAY(const TiledLayer *) layers; // a group comes before its members
    ARRAY(Tileset) tilesets;          // by `first_id`
} TiledMap;

// Whether decoded text begins as XML or JSON does.
bool tiled_recognise(const char *text);
// As map_load, given the file's decoded text.
bool tiled_read(const char *path, const Buffer *text, const char *walls, const FileReader *reader,
                Arena *arena, Map *map, Error *error);

// Documents. An attribute of the XML is text, so these take numbers and truths in either form.
const JsonValue *tiled_parse(const char *path, const Buffer *text, Arena *arena, Error *error);
const JsonValue *tiled_parse_xml(const char *path, const Buffer *text, Arena *arena, Error *error);
// The tileset or template that `name`, a value in another document, names. A file is read once.
const JsonValue *tiled_open(TiledMap *map, const JsonValue *name, Error *error);
// Sets an input error, "file:line:column: message", and returns false.
bool tiled_fail(const JsonValue *value, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);
// These leave the result as it is if `value` is NULL.
bool tiled_number(const JsonValue *value, double *number, Error *error);
bool tiled_whole(const JsonValue *value, int32_t *whole, Error *error);
bool tiled_tile_id(const JsonValue *value, uint32_t *id, Error *error);
bool tiled_truth(const JsonValue *value);
// Whether `text` begins with `word`, in any case of the ASCII letters and in any locale.
bool tiled_begins_with(const char *text, const char *word);

// The top four bits of a global id flip and turn the tile.
static inline uint32_t tiled_unflipped(uint32_t id)
{
    return id & 0x0FFFFFFF;
}

// Decodes the layer's tiles into its blocks.
bool tiled_read_tiles(TiledMap *map, TiledLayer *layer, Error *error);
// The tileset that holds a tile, or NULL.
const Tileset *tiled_tileset_of(const TiledMap *map, uint32_t id);

// Fills `corners`, in cells, with the outline of the area that an object covers, or with none.
bool tiled_outline(TiledMap *map, const TiledLayer *layer, const JsonValue *object,
                   Corners *corners, Error *error);
// These two fill in their part of `result`, in `arena`.
bool tiled_named_objects(TiledMap *map, Arena *arena, Map *result, Error *error);
bool tiled_walls(TiledMap *map, const char *rule, Arena *arena, Map *result, Error *error);
