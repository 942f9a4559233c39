// Takes the size, the layers and the tilesets from a Tiled map's document.
#include "maps/tiled/tiled.h"

#include <stdlib.h>
#include <string.h>

static bool read_header(TiledMap *map, const JsonValue *json, Error *error)
{
    const char *kind = json->string ? json->string : json_get_text(json, "type");
    if (kind && (strcmp(kind, "tileset") == 0 || strcmp(kind, "template") == 0))
        return tiled_fail(json, error, "this is a Tiled %s; give the map that uses it", kind);
    if (!json_get(json, "tilewidth") || !json_get(json, "tileheight"))
        return tiled_fail(json, error, "this is not a Tiled map: it has no tile size");
    const char *orientation = json_get_text(json, "orientation");
    if (orientation && strcmp(orientation, "orthogonal") != 0) {
        return tiled_fail(json_get(json, "orientation"), error,
                          "this map is %s%s; only orthogonal maps can be read", orientation,
                          strcmp(orientation, "staggered") == 0 ? " isometric" : "");
    }
    if (!tiled_number(json_get(json, "tilewidth"), &map->tile_size.x, error) ||
        !tiled_number(json_get(json, "tileheight"), &map->tile_size.y, error) ||
        !tiled_whole(json_get(json, "width"), &map->bounds.width, error) ||
        !tiled_whole(json_get(json, "height"), &map->bounds.height, error))
        return false;
    return (map->tile_size.x >= 1 && map->tile_size.y >= 1) ||
           tiled_fail(json, error, "a tile must be at least one pixel wide and high");
}

static bool read_offset(TiledLayer *layer, Vec2 of_group, Error *error)
{
    if (!tiled_number(json_get(layer->json, "offsetx"), &layer->offset.x, error) ||
        !tiled_number(json_get(layer->json, "offsety"), &layer->offset.y, error))
        return false;
    layer->offset = vec2_add(layer->offset, of_group);
    return greater(fabs(layer->offset.x), fabs(layer->offset.y)) <= TILED_MAX_COORDINATE ||
           tiled_fail(layer->json, error, "layer '%s' is offset too far", layer->name);
}

static bool read_layers(TiledMap *map, const JsonValue *holder, Vec2 offset, Error *error)
{
    JSON_EACH (json, json_get(holder, "layers")) {
        const char *type = json_get_text(json, "type"), *name = json_get_text(json, "name");
        if (type && strcmp(type, "imagelayer") == 0)
            continue;
        TiledLayer *layer = ARENA_NEW(&map->arena, TiledLayer, 1);
        if (!layer || !ARRAY_PUSH(&map->layers, layer))
            return error_memory(error);
        *layer = (TiledLayer){.json = json, .name = name ? name : ""};
        if (!read_offset(layer, offset, error) || !tiled_read_tiles(map, layer, error) ||
            !read_layers(map, json, layer->offset, error))
            return false;
        layer->members_end = map->layers.count;
    }
    return true;
}

static bool open_tileset(TiledMap *map, const JsonValue *source, Tileset *tileset, Error *error)
{
    if (json_kind(source) == JSON_TEXT &&
        source->valuestring[0] == ':') // built into Tiled, for automapping
        return true;
    tileset->json = tiled_open(map, source, error);
    if (tileset->json || error->kind != ERROR_INPUT)
        return tileset->json != NULL;
    tileset->fault = arena_text(&map->arena, error->message, strlen(error->message));
    return tileset->fault || error_memory(error);
}

// An empty tileset shares its first id with the next, so ties keep the order of the file.
static int compare_tilesets(const void *a, const void *b)
{
    const Tileset *first = a, *second = b;
    if (first->first_id != second->first_id)
        return first->first_id < second->first_id ? -1 : 1;
    return (first->order > second->order) - (first->order < second->order);
}

static bool read_tilesets(TiledMap *map, const JsonValue *holder, Error *error)
{
    JSON_EACH (json, json_get(holder, "tilesets")) {
        Tileset tileset = {.first_id = 1, .order = map->tilesets.count, .json = json};
        const JsonValue *source = json_get(json, "source");
        if (!tiled_tile_id(json_get(json, "firstgid"), &tileset.first_id, error) ||
            (source && !open_tileset(map, source, &tileset, error)))
            return false;
        if (!ARRAY_PUSH(&map->tilesets, tileset))
            return error_memory(error);
    }
    if (map->tilesets.count > 1)
        qsort(map->tilesets.items, map->tilesets.count, sizeof(Tileset), compare_tilesets);
    return true;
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

static void enclose_block(const TileBlock *block, Cell *low, Cell *high)
{
    const uint32_t *tile = block->tiles;
    for (int32_t y = block->at.y; y < block->at.y + block->height; y++) {
        for (int32_t x = block->at.x; x < block->at.x + block->width; x++) {
            if (*tile++ == 0)
                continue;
            *low = (Cell){x < low->x ? x : low->x, y < low->y ? y : low->y};
            *high = (Cell){x > high->x ? x : high->x, y > high->y ? y : high->y};
        }
    }
}

// An infinite map is the least rectangle that holds every tile. Its stated size means nothing.
static void enclose_tiles(TiledMap *map)
{
    Cell low = {INT32_MAX, INT32_MAX}, high = {INT32_MIN, INT32_MIN};
    for (uint32_t i = 0; i < map->layers.count; i++) {
        const TiledLayer *layer = map->layers.items[i];
        for (uint32_t k = 0; k < layer->block_count; k++)
            enclose_block(&layer->blocks[k], &low, &high);
    }
    if (low.x <= high.x)
        map->bounds = (Patch){low, high.x - low.x + 1, high.y - low.y + 1};
}

static bool read_map(TiledMap *map, const JsonValue *json, Error *error)
{
    if (!read_header(map, json, error) || !read_layers(map, json, (Vec2){0}, error) ||
        !read_tilesets(map, json, error))
        return false;
    if (tiled_truth(json_get(json, "infinite")))
        enclose_tiles(map);
    return map_check_size(map->bounds.width, map->bounds.height, error) ||
           tiled_fail(json, error, "%s", error->message);
}

bool tiled_read(const char *path, const Buffer *text, const char *walls, const FileReader *reader,
                Arena *arena, Map *map, Error *error)
{
    TiledMap tiled = {.reader = reader, .bytes_read = text->length};
    const JsonValue *json = tiled_parse(path, text, &tiled.arena, error);
    bool fine = json && read_map(&tiled, json, error) &&
                tiled_named_objects(&tiled, arena, map, error) &&
                (tiled_walls(&tiled, walls, arena, map, error) || error_prefix(error, "%s", path));
    free(tiled.tilesets.items);
    free(tiled.layers.items);
    free(tiled.files.items);
    table_free(&tiled.file_indexes);
    arena_free(&tiled.arena);
    return fine;
}
