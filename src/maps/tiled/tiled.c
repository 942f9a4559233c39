// Takes the size and the layers from a Tiled map's document.
#include "maps/tiled/tiled.h"

#include <stdlib.h>
#include <string.h>

// "tileset" or "template" if it is one of those, and otherwise NULL.
static const char *kind_of_part(const JsonValue *json)
{
    const char *kind = json->string ? json->string : json_get_text(json, "type");
    return kind && (strcmp(kind, "tileset") == 0 || strcmp(kind, "template") == 0) ? kind : NULL;
}

bool tiled_recognise(const JsonValue *document)
{
    return kind_of_part(document) ||
           (json_get(document, "tilewidth") && json_get(document, "tileheight") &&
            !json_get(document, "tileswide")); // which Pyxel Edit has besides
}

static bool read_header(TiledMap *map, const JsonValue *json, Error *error)
{
    if (kind_of_part(json))
        return tiled_fail(json, error, "this is a Tiled %s; give the map that uses it",
                          kind_of_part(json));
    const char *orientation = json_get_text(json, "orientation");
    map->is_isometric = orientation && strcmp(orientation, "isometric") == 0;
    if (orientation && strcmp(orientation, "orthogonal") != 0 && !map->is_isometric) {
        return tiled_fail(json_get(json, "orientation"), error,
                          "this map is %s%s, so its cells are no square grid; draw its walls on an "
                          "orthogonal or isometric map",
                          orientation, strcmp(orientation, "staggered") == 0 ? " isometric" : "");
    }
    if (!tiled_number(json_get(json, "tilewidth"), &map->tile_size.x, error) ||
        !tiled_number(json_get(json, "tileheight"), &map->tile_size.y, error) ||
        !tiled_whole(json_get(json, "width"), &map->level.bounds.width, error) ||
        !tiled_whole(json_get(json, "height"), &map->level.bounds.height, error))
        return false;
    return (map->tile_size.x >= 1 && map->tile_size.y >= 1) ||
           tiled_fail(json, error, "a tile must be at least one pixel wide and high");
}

// Adds the layer's own offset, in pixels. On an isometric map that is how a storey is raised, and
// moves nothing on the ground.
static bool add_offset(const TiledMap *map, const JsonValue *json, const char *name, Vec2 *offset,
                       Error *error)
{
    Vec2 own = {0, 0};
    if (!tiled_number(json_get(json, "offsetx"), &own.x, error) ||
        !tiled_number(json_get(json, "offsety"), &own.y, error))
        return false;
    *offset = map->is_isometric ? *offset : vec2_add(own, *offset);
    return greater(fabs(offset->x), fabs(offset->y)) <= LEVEL_MAX_COORDINATE ||
           tiled_fail(json, error, "layer '%s' is offset too far", name);
}

static bool read_layers(TiledMap *map, const JsonValue *holder, Vec2 of_group, Error *error)
{
    Level *level = &map->level;
    JSON_EACH (json, json_get(holder, "layers")) {
        const char *type = json_get_text(json, "type"), *name = json_get_text(json, "name");
        if (type && strcmp(type, "imagelayer") == 0)
            continue;
        Layer layer = {.name = name ? name : "", .scale = {1, 1}};
        Vec2 offset = of_group;
        if (!add_offset(map, json, layer.name, &offset, error) ||
            !tiled_read_properties(map, json_get(json, "properties"), NULL,
                                   json_get_text(json, "class"), &layer.properties, error) ||
            !tiled_read_tiles(map, json, &layer, error) ||
            !tiled_read_objects(map, json, offset, &layer, error))
            return false;
        layer.shift = (Vec2){offset.x / map->tile_size.x, offset.y / map->tile_size.y};
        uint32_t index = level->layers.count;
        if (!ARRAY_PUSH(&level->layers, layer))
            return error_memory(error);
        if (!read_layers(map, json, offset, error))
            return false;
        level->layers.items[index].member_count = level->layers.count - index - 1;
    }
    return true;
}

static bool read_map(TiledMap *map, const JsonValue *json, Error *error)
{
    Level *level = &map->level;
    if (!read_header(map, json, error) || !tiled_read_tilesets(map, json, error) ||
        !read_layers(map, json, (Vec2){0}, error))
        return false;
    if (tiled_truth(json_get(json, "infinite")))
        level_enclose_tiles(level); // its stated size means nothing
    return map_check_size(level->bounds.width, level->bounds.height, error) ||
           tiled_fail(json, error, "%s", error->message);
}

bool tiled_read(MapReading *reading, const JsonValue *document, Error *error)
{
    TiledMap map = {.level = {reading, WALLS_IN_NAMED_LAYER_OR_TILES}, .arena = &reading->scratch};
    bool fine = read_map(&map, document, error) && level_finish(&map.level, error);
    level_free(&map.level);
    free(map.files.items);
    free(map.tilesets.items);
    free(map.tiles.items);
    free(map.corners.items);
    table_free(&map.file_indexes);
    table_free(&map.tile_indexes);
    table_free(&map.class_indexes);
    table_free(&map.given);
    return fine;
}
