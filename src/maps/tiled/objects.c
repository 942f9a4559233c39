// Where a Tiled map's objects are: as points and routes, and as areas that may be walls.
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/trig.h"
#include "maps/tiled/tiled.h"

enum { ELLIPSE_CORNERS = 64 };

// An object, in pixels. Whatever it does not say itself comes from its template.
typedef struct {
    const JsonValue *json, *template;
    Vec2 pivot;        // its position, about which it turns
    Vec2 turn;         // the direction of its own x axis
    Vec2 size, centre; // the centre is measured from the pivot, before turning
} TiledShape;

typedef ARRAY(MapObject) MapObjects;

static const JsonValue *field(const TiledShape *shape, const char *key)
{
    const JsonValue *value = json_get(shape->json, key);
    return value ? value : json_get(shape->template, key);
}

// The XML marks a kind of shape with an element, and the JSON with true or with its details.
static bool is_kind(const TiledShape *shape, const char *kind)
{
    const JsonValue *mark = field(shape, kind);
    return mark && (json_kind(mark) != JSON_BOOL || cJSON_IsTrue(mark));
}

static bool open_shape(TiledMap *map, const JsonValue *object, TiledShape *shape, Error *error)
{
    *shape = (TiledShape){.json = object};
    const JsonValue *name = json_get(object, "template");
    if (!name)
        return true;
    const JsonValue *document = tiled_open(map, name, error);
    shape->template = json_get(document, "object");
    return document != NULL;
}

// The tileset of a tile object, or NULL if it cannot be read.
static bool find_tileset(TiledMap *map, const TiledShape *shape, const JsonValue **json,
                         Error *error)
{
    uint32_t id = 0;
    if (!tiled_tile_id(json_get(shape->json, "gid"), &id, error))
        return false;
    const Tileset *tileset = tiled_tileset_of(map, id);
    *json = tileset ? tileset->json : NULL;
    if (id != 0 || !shape->template)
        return true;
    const JsonValue *source = json_get(json_get(json_parent(shape->template), "tileset"), "source");
    *json = source ? tiled_open(map, source, error) : NULL;
    return !source || *json || error->kind == ERROR_INPUT;
}

// A tile hangs from its bottom left corner, unless its tileset says otherwise.
static bool align_tile(TiledMap *map, TiledShape *shape, Error *error)
{
    const JsonValue *tileset;
    if (!find_tileset(map, shape, &tileset, error))
        return false;
    const char *anchor = json_get_text(tileset, "objectalignment");
    if (!anchor || strcmp(anchor, "unspecified") == 0)
        anchor = "bottomleft";
    if (!field(shape, "width"))
        shape->size = map->tile_size;
    int across = (strstr(anchor, "left") != NULL) - (strstr(anchor, "right") != NULL);
    int down = (strstr(anchor, "top") != NULL) - (strstr(anchor, "bottom") != NULL);
    shape->centre = (Vec2){across * shape->size.x / 2, down * shape->size.y / 2};
    return true;
}

static bool measure_shape(TiledMap *map, const TiledLayer *layer, TiledShape *shape, Error *error)
{
    double rotation = 0;
    if (!tiled_number(field(shape, "x"), &shape->pivot.x, error) ||
        !tiled_number(field(shape, "y"), &shape->pivot.y, error) ||
        !tiled_number(field(shape, "width"), &shape->size.x, error) ||
        !tiled_number(field(shape, "height"), &shape->size.y, error) ||
        !tiled_number(field(shape, "rotation"), &rotation, error))
        return false;
    shape->pivot = vec2_add(shape->pivot, layer->offset);
    shape->turn = trig_direction(rotation);
    shape->centre = is_kind(shape, "point") ? (Vec2){0} : vec2_scale(shape->size, 0.5);
    return !field(shape, "gid") || align_tile(map, shape, error);
}

static bool add_corner(const TiledMap *map, const TiledShape *shape, Vec2 own, Corners *corners,
                       Error *error)
{
    Vec2 down = {-shape->turn.y, shape->turn.x};
    Vec2 turned = vec2_add(vec2_scale(shape->turn, own.x), vec2_scale(down, own.y));
    Vec2 pixels = vec2_add(shape->pivot, turned);
    Vec2 cells = {pixels.x / map->tile_size.x, pixels.y / map->tile_size.y};
    return ARRAY_PUSH(corners, cells) || error_memory(error);
}

// Reads "x,y" from the front of the text, and returns what follows it or NULL.
static const char *parse_corner(const char *text, Vec2 *corner)
{
    size_t first = number_parse(text, &corner->x);
    size_t second =
        first > 0 && text[first] == ',' ? number_parse(text + first + 1, &corner->y) : 0;
    if (second == 0 || greater(fabs(corner->x), fabs(corner->y)) > TILED_MAX_COORDINATE)
        return NULL;
    text += first + 1 + second;
    return text + strspn(text, " ");
}

// `line` is a list of points in the JSON, and has them as one text in the XML.
static bool add_line(const TiledMap *map, const TiledShape *shape, const JsonValue *line,
                     Corners *corners, Error *error)
{
    for (const char *text = json_get_text(line, "points"); text && *text;) {
        Vec2 corner;
        text = parse_corner(text, &corner);
        if (!text)
            return tiled_fail(line, error, "'points' must be pairs of numbers, as in \"0,0 16,8\"");
        if (!add_corner(map, shape, corner, corners, error))
            return false;
    }
    JSON_EACH (point, json_is(line, JSON_ARRAY) ? line : NULL) {
        Vec2 corner = {0};
        if (!tiled_number(json_get(point, "x"), &corner.x, error) ||
            !tiled_number(json_get(point, "y"), &corner.y, error) ||
            !add_corner(map, shape, corner, corners, error))
            return false;
    }
    return true;
}

bool tiled_outline(TiledMap *map, const TiledLayer *layer, const JsonValue *object,
                   Corners *corners, Error *error)
{
    static const Vec2 square[] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    TiledShape shape;
    corners->count = 0;
    if (!open_shape(map, object, &shape, error) || !measure_shape(map, layer, &shape, error))
        return false;
    if (is_kind(&shape, "polygon"))
        return add_line(map, &shape, field(&shape, "polygon"), corners, error);
    if (is_kind(&shape, "point") || is_kind(&shape, "polyline") || is_kind(&shape, "text") ||
        (shape.size.x <= 0 && shape.size.y <= 0))
        return true;

    // A thin wall must still block, so it counts as one cell thick.
    Vec2 half = {greater(shape.size.x, map->tile_size.x) / 2,
                 greater(shape.size.y, map->tile_size.y) / 2};
    bool round = is_kind(&shape, "ellipse");
    for (size_t i = 0; i < (round ? ELLIPSE_CORNERS : COUNT_OF(square)); i++) {
        Vec2 unit = round ? trig_direction((double)i * 360 / ELLIPSE_CORNERS) : square[i];
        Vec2 own = vec2_add(shape.centre, (Vec2){unit.x * half.x, unit.y * half.y});
        if (!add_corner(map, &shape, own, corners, error))
            return false;
    }
    return true;
}

static bool has_name(const TiledShape *shape)
{
    const JsonValue *name = field(shape, "name");
    return json_is(name, JSON_TEXT) && *name->valuestring;
}

// Appends the object's corners, or its one point, if it has a name. One that has no name of its own
// is mostly scenery, so the map does without it if its template cannot be read.
static bool read_named(TiledMap *map, const TiledLayer *layer, const JsonValue *object,
                       MapObjects *named, Corners *corners, Error *error)
{
    TiledShape shape;
    if (!open_shape(map, object, &shape, error))
        return error->kind == ERROR_INPUT && !has_name(&shape);
    if (!has_name(&shape))
        return true;
    const JsonValue *line = field(&shape, is_kind(&shape, "polygon") ? "polygon" : "polyline");
    uint32_t before = corners->count;
    if (!measure_shape(map, layer, &shape, error) || !add_line(map, &shape, line, corners, error) ||
        (corners->count == before && !add_corner(map, &shape, shape.centre, corners, error)))
        return false;
    if (corners->count > TILED_MAX_CORNERS) {
        return tiled_fail(object, error, "the named objects are over the limit of %d corners",
                          TILED_MAX_CORNERS);
    }
    MapObject found = {.name = field(&shape, "name")->valuestring,
                       .count = corners->count - before};
    return ARRAY_PUSH(named, found) || error_memory(error);
}

static bool keep_objects(const MapObjects *named, const Corners *corners, Arena *arena, Map *result)
{
    MapObject *objects = arena_copy(arena, named->items, named->count, sizeof *objects);
    const Vec2 *points = arena_copy(arena, corners->items, corners->count, sizeof *points);
    if (!objects || !points)
        return false;
    for (MapObject *object = objects; object < objects + named->count; object++) {
        object->name = arena_text(arena, object->name, strlen(object->name));
        if (!object->name)
            return false;
        object->points = points;
        points += object->count;
    }
    result->objects = objects;
    result->object_count = named->count;
    return true;
}

bool tiled_named_objects(TiledMap *map, Arena *arena, Map *result, Error *error)
{
    MapObjects named = {0};
    Corners corners = {0};
    bool fine = true;
    for (uint32_t i = 0; i < map->layers.count; i++) {
        const TiledLayer *layer = map->layers.items[i];
        JSON_EACH (object, json_get(layer->json, "objects"))
            fine = fine && read_named(map, layer, object, &named, &corners, error);
    }
    fine = fine && (keep_objects(&named, &corners, arena, result) || error_memory(error));
    free(named.items);
    free(corners.items);
    return fine;
}
