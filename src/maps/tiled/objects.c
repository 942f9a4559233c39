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
} Figure;

typedef ARRAY(MapObject) MapObjects;

static const JsonValue *field(const Figure *figure, const char *key)
{
    const JsonValue *value = json_get(figure->json, key);
    return value ? value : json_get(figure->template, key);
}

// The XML marks a kind of shape with an element, and the JSON with true or with its details.
static bool is_kind(const Figure *figure, const char *kind)
{
    const JsonValue *mark = field(figure, kind);
    return mark && (json_kind(mark) != JSON_BOOL || cJSON_IsTrue(mark));
}

static bool open_shape(TiledMap *map, const JsonValue *object, Figure *figure, Error *error)
{
    *figure = (Figure){.json = object};
    const JsonValue *name = json_get(object, "template");
    if (!name)
        return true;
    const JsonValue *document = tiled_open(map, name, error);
    figure->template = json_get(document, "object");
    return document != NULL;
}

// The tileset of a tile object, or NULL if it cannot be read.
static bool find_tileset(TiledMap *map, const Figure *figure, const JsonValue **json, Error *error)
{
    uint32_t id = 0;
    if (!tiled_tile_id(json_get(figure->json, "gid"), &id, error))
        return false;
    const Tileset *tileset = tiled_tileset_of(map, id);
    *json = tileset ? tileset->json : NULL;
    if (id != 0 || !figure->template)
        return true;
    const JsonValue *source =
        json_get(json_get(json_parent(figure->template), "tileset"), "source");
    *json = source ? tiled_open(map, source, error) : NULL;
    return !source || *json || error->kind == ERROR_INPUT;
}

// A tile hangs from its bottom left corner, unless its tileset says otherwise.
static bool align_tile(TiledMap *map, Figure *figure, Error *error)
{
    const JsonValue *tileset;
    if (!find_tileset(map, figure, &tileset, error))
        return false;
    const char *anchor = json_get_text(tileset, "objectalignment");
    if (!anchor || strcmp(anchor, "unspecified") == 0)
        anchor = "bottomleft";
    if (!field(figure, "width"))
        figure->size = map->tile_size;
    int across = (strstr(anchor, "left") != NULL) - (strstr(anchor, "right") != NULL);
    int down = (strstr(anchor, "top") != NULL) - (strstr(anchor, "bottom") != NULL);
    figure->centre = (Vec2){across * figure->size.x / 2, down * figure->size.y / 2};
    return true;
}

static bool measure_shape(TiledMap *map, const TiledLayer *layer, Figure *figure, Error *error)
{
    double rotation = 0;
    if (!tiled_number(field(figure, "x"), &figure->pivot.x, error) ||
        !tiled_number(field(figure, "y"), &figure->pivot.y, error) ||
        !tiled_number(field(figure, "width"), &figure->size.x, error) ||
        !tiled_number(field(figure, "height"), &figure->size.y, error) ||
        !tiled_number(field(figure, "rotation"), &rotation, error))
        return false;
    figure->pivot = vec2_add(figure->pivot, layer->offset);
    figure->turn = trig_direction(rotation);
    figure->centre = is_kind(figure, "point") ? (Vec2){0} : vec2_scale(figure->size, 0.5);
    return !field(figure, "gid") || align_tile(map, figure, error);
}

static bool add_corner(const TiledMap *map, const Figure *figure, Vec2 own, Corners *corners,
                       Error *error)
{
    Vec2 down = {-figure->turn.y, figure->turn.x};
    Vec2 turned = vec2_add(vec2_scale(figure->turn, own.x), vec2_scale(down, own.y));
    Vec2 pixels = vec2_add(figure->pivot, turned);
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
static bool add_line(const TiledMap *map, const Figure *figure, const JsonValue *line,
                     Corners *corners, Error *error)
{
    for (const char *text = json_get_text(line, "points"); text && *text;) {
        Vec2 corner;
        text = parse_corner(text, &corner);
        if (!text)
            return tiled_fail(line, error, "'points' must be pairs of numbers, as in \"0,0 16,8\"");
        if (!add_corner(map, figure, corner, corners, error))
            return false;
    }
    JSON_EACH (point, json_is(line, JSON_ARRAY) ? line : NULL) {
        Vec2 corner = {0};
        if (!tiled_number(json_get(point, "x"), &corner.x, error) ||
            !tiled_number(json_get(point, "y"), &corner.y, error) ||
            !add_corner(map, figure, corner, corners, error))
            return false;
    }
    return true;
}

bool tiled_outline(TiledMap *map, const TiledLayer *layer, const JsonValue *object,
                   Corners *corners, Error *error)
{
    static const Vec2 square[] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    Figure figure;
    corners->count = 0;
    if (!open_shape(map, object, &figure, error) || !measure_shape(map, layer, &figure, error))
        return false;
    if (is_kind(&figure, "polygon"))
        return add_line(map, &figure, field(&figure, "polygon"), corners, error);
    if (is_kind(&figure, "point") || is_kind(&figure, "polyline") || is_kind(&figure, "text") ||
        (figure.size.x <= 0 && figure.size.y <= 0))
        return true;

    // A thin wall must still block, so it counts as one cell thick.
    Vec2 half = {greater(figure.size.x, map->tile_size.x) / 2,
                 greater(figure.size.y, map->tile_size.y) / 2};
    bool round = is_kind(&figure, "ellipse");
    for (size_t i = 0; i < (round ? ELLIPSE_CORNERS : COUNT_OF(square)); i++) {
        Vec2 unit = round ? trig_direction((double)i * 360 / ELLIPSE_CORNERS) : square[i];
        Vec2 own = vec2_add(figure.centre, (Vec2){unit.x * half.x, unit.y * half.y});
        if (!add_corner(map, &figure, own, corners, error))
            return false;
    }
    return true;
}

static bool has_name(const Figure *figure)
{
    const JsonValue *name = field(figure, "name");
    return json_is(name, JSON_TEXT) && *name->valuestring;
}

// Appends the object's corners, or its one point, if it has a name. One that has no name of its own
// is mostly scenery, so the map does without it if its template cannot be read.
static bool read_named(TiledMap *map, const TiledLayer *layer, const JsonValue *object,
                       MapObjects *named, Corners *corners, Error *error)
{
    Figure figure;
    if (!open_shape(map, object, &figure, error))
        return error->kind == ERROR_INPUT && !has_name(&figure);
    if (!has_name(&figure))
        return true;
    const JsonValue *line = field(&figure, is_kind(&figure, "polygon") ? "polygon" : "polyline");
    uint32_t before = corners->count;
    if (!measure_shape(map, layer, &figure, error) ||
        !add_line(map, &figure, line, corners, error) ||
        (corners->count == before && !add_corner(map, &figure, figure.centre, corners, error)))
        return false;
    if (corners->count > TILED_MAX_CORNERS) {
        return tiled_fail(object, error, "the named objects are over the limit of %d corners",
                          TILED_MAX_CORNERS);
    }
    MapObject found = {.name = field(&figure, "name")->valuestring,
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
