// A level as editors have it: layers of tiles and objects, which have names and properties. Tiled,
// LDtk and Godot are each read into one, and the same rules then pick walls and terrain from it.
// All positions are in cells.
#pragma once

#include "maps/reading.h"

enum {
    LEVEL_MAX_TILE_TYPES = 1 << 20,
    LEVEL_MAX_PROPERTIES = 1 << 22, // of everything together, inherited ones included
    LEVEL_MAX_CORNERS = 1 << 23,    // of all outlines together
    LEVEL_MAX_PAINTING = 1 << 28,   // cells, edges and names visited to paint walls and terrain
    LEVEL_MAX_NAME = 256,           // in bytes; no rule picks a longer one
};
#define LEVEL_MAX_COORDINATE 1e8 // in pixels or tiles

typedef struct Property {
    const char *name, *value; // a truth is "true" or "false"
    const char *holder;       // the property of which this is a member, or NULL
    bool is_default;          // of a class
    const struct Property *next;
} Property;

// An area, or a line that is open.
typedef struct Outline {
    const Vec2 *corners;
    uint32_t count;
    bool is_line;
    const struct Outline *next;
} Outline;

typedef struct {
    const Property *properties;
    bool has_shapes;
    // What it covers and what its collision shapes do, from its cell's corner. NULL is that cell.
    const Outline *body, *shapes;
    const char *fault; // why it is not known; this matters only to a rule that looks at tiles
} TileType;

// A layer's tiles, or some of them.
typedef struct {
    Cell at;
    int32_t width, height;
    uint32_t *tiles; // indexes of the level's types; 0 is no tile
} TileBlock;

typedef struct {
    const char *name, *class_name; // "" if it has none
    const Property *properties;
    TileType tile;          // the one that it shows, if any
    const Outline *outline; // NULL if it covers nothing
    const char *fault;      // why it cannot be drawn; this matters only if it is picked
} LayerObject;

// Of tiles, of objects, or a group of layers.
typedef struct {
    const char *name;
    const Property *properties;
    uint32_t member_count; // in the level's list, a group's members follow it
    bool is_scenery;       // picked only by its name, and only when the author gives that
    // The tile at (x, y) begins at `shift` + (x, y) times `scale`. A shift of less than a cell only
    // changes how a layer of the grid's own scale is drawn.
    Vec2 shift, scale;
    const TileBlock *blocks;
    const LayerObject *objects;
    uint32_t block_count, object_count;
    const char *fault; // as an object's
} Layer;

// Where a format's walls usually are.
typedef enum {
    WALLS_IN_NAMED_LAYER,
    WALLS_IN_NAMED_OR_ONLY_LAYER,
    WALLS_IN_NAMED_LAYER_OR_TILES, // or wherever a property or a collision shape says
} UsualWalls;

// Zeroed but for `reading`, it is empty. What it points to lives in the reading's scratch arena.
typedef struct {
    MapReading *reading;
    UsualWalls usual;
    Patch bounds;
    ARRAY(Layer) layers;
    ARRAY(TileType) tile_types;
    Table tile_indexes; // by the format's own key
    ARRAY(MapObject) places;
    size_t property_count, corner_count;
} Level;

// Finds the index of the type with this key, which is not 0, or adds a blank one.
bool level_tile_type(Level *level, uint64_t key, uint32_t *index, Error *error);
// Counts one against the limit.
bool level_count_property(Level *level, Error *error);
// Puts a copy at the front of the list. The texts are not copied.
bool level_add_property(Level *level, Property property, const Property **list, Error *error);
// The value of a property, as text. NULL when memory runs out.
const char *level_value_text(Level *level, const JsonValue *value);
// Puts an outline at the front of the list. The corners are copied.
bool level_add_outline(Level *level, const Vec2 *corners, uint32_t count, bool is_line,
                       const Outline **list, Error *error);
// The same for the box between two corners, which is made at least one cell thick.
bool level_add_box(Level *level, Vec2 a, Vec2 b, const Outline **list, Error *error);
// The name and the points are copied into the map.
bool level_add_place(Level *level, const char *name, const Vec2 *points, uint32_t count,
                     Error *error);
// Keeps an error of input as a fault, for when it matters. False for any other error.
bool level_keep_fault(Level *level, const char **fault, Error *error);

// The cells from `low` up to `high` that a layer's tile covers.
void layer_tile_cells(const Layer *layer, Cell tile, Cell *low, Cell *high);
// Makes the bounds the least rectangle that holds every tile, if there is one.
void level_enclose_tiles(Level *level);
// How likely a layer of this name is to hold the walls, from 0. The likeliest sets the size of a
// cell, where layers differ in that.
enum { LEVEL_RANK_GIVEN = 3 }; // the highest: `walls` names it
int level_rank_layer(const MapOptions *options, const char *name);

// Paints the walls and the terrain, and completes the map.
bool level_finish(Level *level, Error *error);
void level_free(Level *level);
