// Tilesets, and what a tile of one covers when it is put in a layer.
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "maps/tiled/tiled.h"

// ---- What a tileset says ----

#define WHOLE_TILESET UINT32_MAX // in place of an id: its tiles have been noted

static uint64_t tile_key(const JsonValue *tileset, uint32_t id)
{
    uintptr_t address = (uintptr_t)tileset;
    return hash_bytes(&address, sizeof address, id) | 1;
}

// Before Tiled 1.2 the JSON had tiles as members, keyed by id, and their properties apart from
// them.
static bool note_tile(TiledMap *map, const JsonValue *tileset, const JsonValue *json,
                      bool is_only_properties, Error *error)
{
    bool is_keyed = json_is(json_parent(json), JSON_OBJECT);
    uint32_t id = is_keyed ? (uint32_t)strtoul(json->string, NULL, 10) : 0;
    if (!is_keyed && !tiled_tile_id(json_get(json, "id"), &id, error))
        return false;
    id = tiled_unflipped(id);
    const uint32_t *known = table_find(&map->tile_indexes, tile_key(tileset, id));
    uint32_t index = known ? *known : map->tiles.count;
    if (!known && (!ARRAY_PUSH(&map->tiles, (TiledTile){.tileset = tileset, .id = id}) ||
                   !table_set(&map->tile_indexes, tile_key(tileset, id), index)))
        return error_memory(error);
    TiledTile *tile = &map->tiles.items[index];
    if (is_only_properties)
        return tiled_read_properties(map, json, NULL, "", &tile->properties, error);
    tile->json = json;
    return tiled_read_properties(map, json_get(json, "properties"), NULL, tiled_class_of(json),
                                 &tile->properties, error);
}

static bool note_tiles(TiledMap *map, const JsonValue *tileset, Error *error)
{
    if (!tileset || table_find(&map->tile_indexes, tile_key(tileset, WHOLE_TILESET)))
        return true;
    if (!table_set(&map->tile_indexes, tile_key(tileset, WHOLE_TILESET), 0))
        return error_memory(error);
    bool fine = true;
    JSON_EACH (json, json_get(tileset, "tiles"))
        fine = fine && note_tile(map, tileset, json, false, error);
    JSON_EACH (json, json_get(tileset, "tileproperties"))
        fine = fine && note_tile(map, tileset, json, true, error);
    return fine;
}

bool tiled_find_tile(TiledMap *map, const JsonValue *tileset, uint32_t id, TiledTile *tile,
                     Error *error)
{
    if (!note_tiles(map, tileset, error))
        return false;
    const uint32_t *index = table_find(&map->tile_indexes, tile_key(tileset, id));
    *tile = index ? map->tiles.items[*index] : (TiledTile){.tileset = tileset, .id = id};
    return true;
}

const JsonValue *tiled_shapes_of(const TiledTile *tile)
{
    return json_get(json_get(tile->json, "objectgroup"), "objects");
}

// Each overrides those before: the tileset's size, the tile's own image, and a part of that.
static bool measure_side(const TiledTile *tile, const char *side, const char *of_tileset,
                         const char *of_image, double *size, Error *error)
{
    const JsonValue *image = json_get(tile->json, "image");
    const JsonValue *sizes[] = {json_get(tile->tileset, of_tileset), json_get(image, side),
                                json_get(tile->json, of_image), json_get(tile->json, side)};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        double given = 0;
        if (!tiled_number(sizes[i], &given, error))
            return false;
        *size = given >= 1 ? given : *size;
    }
    return true;
}

bool tiled_measure_tile(const TiledMap *map, const TiledTile *tile, Vec2 *size, Vec2 *offset,
                        Error *error)
{
    const JsonValue *moved = json_get(tile->tileset, "tileoffset");
    *size = map->tile_size;
    *offset = (Vec2){0, 0};
    return measure_side(tile, "width", "tilewidth", "imagewidth", &size->x, error) &&
           measure_side(tile, "height", "tileheight", "imageheight", &size->y, error) &&
           tiled_number(json_get(moved, "x"), &offset->x, error) &&
           tiled_number(json_get(moved, "y"), &offset->y, error);
}

// ---- What a tile covers ----

// How a tile's image is drawn in its cell.
typedef struct {
    uint32_t id;
    Vec2 image, scale, offset; // the first and the last in pixels
} Drawing;

// From pixels in the image to cells from its cell's corner. The image is flipped first, and then
// stands on the cell's bottom left corner.
static Vec2 draw_point(const TiledMap *map, const Drawing *drawing, Vec2 point)
{
    Vec2 size = {drawing->image.x * drawing->scale.x, drawing->image.y * drawing->scale.y};
    point = (Vec2){point.x * drawing->scale.x, point.y * drawing->scale.y};
    if (drawing->id & TILED_FLIP_DIAGONAL) {
        point = (Vec2){point.y, point.x};
        size = (Vec2){size.y, size.x};
    }
    point.x = drawing->id & TILED_FLIP_ACROSS ? size.x - point.x : point.x;
    point.y = drawing->id & TILED_FLIP_DOWN ? size.y - point.y : point.y;
    return (Vec2){(point.x + drawing->offset.x * drawing->scale.x) / map->tile_size.x,
                  (point.y + drawing->offset.y * drawing->scale.y - size.y) / map->tile_size.y + 1};
}

// A polygon that is thinner than a cell may cover no centre, so the box round it stands for it.
static bool add_shape(TiledMap *map, const Drawing *drawing, const JsonValue *object,
                      const Outline **list, Error *error)
{
    bool is_line;
    if (!tiled_trace_shape(map, object, &is_line, error))
        return false;
    Vec2 *corners = map->corners.items, low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (Vec2 *at = corners; at && at < corners + map->corners.count; at++) {
        *at = draw_point(map, drawing, (Vec2){at->x * map->tile_size.x, at->y * map->tile_size.y});
        low = (Vec2){lesser(low.x, at->x), lesser(low.y, at->y)};
        high = (Vec2){greater(high.x, at->x), greater(high.y, at->y)};
    }
    if (map->corners.count == 0)
        return level_count_property(&map->level, error);
    if (!is_line && lesser(high.x - low.x, high.y - low.y) <= 1)
        return level_add_box(&map->level, low, high, list, error);
    return level_add_outline(&map->level, corners, map->corners.count, is_line, list, error);
}

// A tile that covers one cell fills it, whatever its shapes are. On an isometric map every tile
// does: there a larger image is height.
static bool outline_tile(TiledMap *map, const TiledTile *tile, uint32_t id, TileType *type,
                         Error *error)
{
    enum { HALF_CELLS = 3 }; // an image up to this long reaches no second cell's centre
    Drawing drawing = {.id = id, .scale = {1, 1}};
    if (map->is_isometric)
        return true;
    if (!tiled_measure_tile(map, tile, &drawing.image, &drawing.offset, error))
        return false;
    const char *render_size = json_get_text(tile->tileset, "tilerendersize");
    if (render_size && strcmp(render_size, "grid") == 0)
        drawing.scale =
            (Vec2){map->tile_size.x / drawing.image.x, map->tile_size.y / drawing.image.y};
    Vec2 a = draw_point(map, &drawing, (Vec2){0, 0}), b = draw_point(map, &drawing, drawing.image);
    bool is_large = 2 * greater(fabs(b.x - a.x), fabs(b.y - a.y)) > HALF_CELLS;
    if (!is_large && vec2_equal(drawing.offset, (Vec2){0, 0}))
        return true;
    if (!level_add_box(&map->level, a, b, &type->body, error))
        return false;
    JSON_EACH (object, is_large ? tiled_shapes_of(tile) : NULL) {
        if (!add_shape(map, &drawing, object, &type->shapes, error))
            return false;
    }
    type->shapes = type->shapes ? type->shapes : type->body;
    return true;
}

bool tiled_tile_type(TiledMap *map, uint32_t id, uint32_t *index, Error *error)
{
    Level *level = &map->level;
    uint32_t known = level->tile_types.count;
    *index = 0;
    if (tiled_unflipped(id) != 0 && !level_tile_type(level, id, index, error))
        return false;
    const Tileset *tileset =
        *index >= known && *index > 0 ? tiled_tileset_of(map, tiled_unflipped(id)) : NULL;
    if (!tileset)
        return true;
    TiledTile tile;
    if (!tiled_find_tile(map, tileset->json, tiled_unflipped(id) - tileset->first_id, &tile, error))
        return false;
    TileType *type = &level->tile_types.items[*index];
    *type =
        (TileType){tile.properties, json_first(tiled_shapes_of(&tile)), .fault = tileset->fault};
    return outline_tile(map, &tile, id, type, error) ||
           level_keep_fault(level, &type->fault, error);
}

// ---- A map's tilesets ----

static bool open_tileset(TiledMap *map, const JsonValue *json, Tileset *tileset, Error *error)
{
    const JsonValue *source = json_get(json, "source");
    if (json_is(source, JSON_TEXT) && source->valuestring[0] == ':')
        return true; // built into Tiled, for automapping
    tileset->json = source ? tiled_open(map, source, error) : json;
    return (tileset->json && note_tiles(map, tileset->json, error)) ||
           level_keep_fault(&map->level, &tileset->fault, error);
}

// An empty tileset shares its first id with the next, so ties keep the order of the file.
static int compare_tilesets(const void *a, const void *b)
{
    const Tileset *first = a, *second = b;
    if (first->first_id != second->first_id)
        return first->first_id < second->first_id ? -1 : 1;
    return (first->order > second->order) - (first->order < second->order);
}

// Tiles that no layer has yet get types too, so that a rule may name their properties.
static bool add_described_tiles(TiledMap *map, Error *error)
{
    Table firsts = {0}; // for each tileset's document, its first id
    bool fine = true;
    for (uint32_t i = 0; i < map->tilesets.count && fine; i++) {
        const Tileset *tileset = &map->tilesets.items[i];
        fine = table_set(&firsts, tile_key(tileset->json, 0), tileset->first_id) ||
               error_memory(error);
    }
    for (uint32_t i = 0, index; i < map->tiles.count && fine; i++) {
        TiledTile tile = map->tiles.items[i];
        const uint32_t *first = table_find(&firsts, tile_key(tile.tileset, 0));
        fine = !first || tiled_tile_type(map, *first + tile.id, &index, error);
    }
    table_free(&firsts);
    return fine;
}

bool tiled_read_tilesets(TiledMap *map, const JsonValue *holder, Error *error)
{
    JSON_EACH (json, json_get(holder, "tilesets")) {
        Tileset tileset = {.first_id = 1, .order = map->tilesets.count};
        if (!tiled_tile_id(json_get(json, "firstgid"), &tileset.first_id, error) ||
            !open_tileset(map, json, &tileset, error))
            return false;
        tileset.first_id = tiled_unflipped(tileset.first_id);
        if (!ARRAY_PUSH(&map->tilesets, tileset))
            return error_memory(error);
    }
    if (map->tilesets.count > 1)
        qsort(map->tilesets.items, map->tilesets.count, sizeof(Tileset), compare_tilesets);
    return add_described_tiles(map, error);
}

const Tileset *tiled_tileset_of(const TiledMap *map, uint32_t id)
{
    uint32_t low = 0, high = map->tilesets.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (map->tilesets.items[middle].first_id <= id)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &map->tilesets.items[low - 1] : NULL;
}
