// Where a Tiled map's objects are: as points and routes, and as outlines that may be walls.
//
// On an isometric map, positions are measured along the grid, in pixels of which a tile's height
// makes a cell both ways. But objects are turned, and tiles are stood, as they are seen.
#include <string.h>

#include "base/number.h"
#include "base/trig.h"
#include "maps/tiled/tiled.h"

enum { ELLIPSE_CORNERS = 64 };

// An object, in pixels. Whatever it does not say itself comes from its template.
typedef struct {
    const JsonValue *json, *template;
    TiledTile tile;    // that it shows
    Vec2 pivot;        // its position, about which it turns
    Vec2 turn;         // the direction of its own x axis
    Vec2 size, centre; // the centre is measured from the pivot, before turning
} TiledShape;

static const JsonValue *field(const TiledShape *shape, const char *key)
{
    const JsonValue *value = json_get(shape->json, key);
    return value ? value : json_get(shape->template, key);
}

// The XML marks a kind of shape with an element, and the JSON with true or with its details.
static bool is_mark(const JsonValue *value)
{
    return value && (json_kind(value) != JSON_BOOL || cJSON_IsTrue(value));
}

// The mark of this kind of shape, or NULL. An instance with a shape of its own has no other.
static const JsonValue *mark_of(const TiledShape *shape, const char *kind)
{
    static const char *const kinds[] = {"polygon", "polyline", "ellipse", "capsule",
                                        "point",   "text",     "gid"};
    const JsonValue *mark = field(shape, kind);
    for (size_t i = 0; i < COUNT_OF(kinds) && mark && shape->template; i++) {
        if (is_mark(json_get(shape->json, kinds[i])))
            mark = json_get(shape->json, kind);
    }
    return is_mark(mark) ? mark : NULL;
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

static Vec2 cell_size(const TiledMap *map)
{
    return map->is_isometric ? (Vec2){map->tile_size.y, map->tile_size.y} : map->tile_size;
}

// Between an isometric map's own pixels and those on the screen.
static Vec2 to_screen(const TiledMap *map, Vec2 own)
{
    return (Vec2){(own.x - own.y) / 2 * map->tile_size.x / map->tile_size.y, (own.x + own.y) / 2};
}

static Vec2 from_screen(const TiledMap *map, Vec2 seen)
{
    double across = seen.x * map->tile_size.y / map->tile_size.x;
    return (Vec2){seen.y + across, seen.y - across};
}

// Nothing is known of a tile whose tileset cannot be read.
static bool find_tile(TiledMap *map, TiledShape *shape, Error *error)
{
    uint32_t id = 0, first = 1;
    if (!tiled_tile_id(field(shape, "gid"), &id, error))
        return false;
    id = tiled_unflipped(id);
    if (json_get(shape->json, "gid")) {
        const Tileset *tileset = tiled_tileset_of(map, id);
        return !tileset ||
               tiled_find_tile(map, tileset->json, id - tileset->first_id, &shape->tile, error);
    }
    const JsonValue *named = json_get(json_parent(shape->template), "tileset");
    const JsonValue *source = json_get(named, "source");
    const JsonValue *tileset = source ? tiled_open(map, source, error) : NULL;
    if (!tileset)
        return !source || error->kind == ERROR_INPUT;
    return tiled_tile_id(json_get(named, "firstgid"), &first, error) &&
           tiled_find_tile(map, tileset, tiled_unflipped(id - first), &shape->tile, error);
}

// A tile hangs from its bottom left corner, unless its tileset says otherwise. On an isometric map
// it hangs from the middle of its bottom, and stands on a square that is as wide as it is.
static bool align_tile(TiledMap *map, TiledShape *shape, Error *error)
{
    Vec2 image, offset, *size = &shape->size;
    if (!find_tile(map, shape, error) ||
        !tiled_measure_tile(map, &shape->tile, &image, &offset, error))
        return false;
    const char *anchor = json_get_text(shape->tile.tileset, "objectalignment");
    if (!anchor || strcmp(anchor, "unspecified") == 0)
        anchor = map->is_isometric ? "bottom" : "bottomleft";
    *size = (Vec2){size->x != 0 ? size->x : image.x, size->y != 0 ? size->y : image.y};
    int across = (strstr(anchor, "left") != NULL) - (strstr(anchor, "right") != NULL);
    int down = (strstr(anchor, "top") != NULL) - (strstr(anchor, "bottom") != NULL);
    Vec2 middle = {across * size->x / 2, down * size->y / 2};
    if (map->is_isometric) {
        double side = size->x * map->tile_size.y / map->tile_size.x;
        shape->centre = from_screen(map, (Vec2){middle.x, middle.y + (size->y - side) / 2});
        *size = (Vec2){side, side};
    } else {
        shape->centre = (Vec2){middle.x + offset.x * size->x / image.x,
                               middle.y + offset.y * size->y / image.y};
    }
    return true;
}

static bool measure_shape(TiledMap *map, Vec2 offset, TiledShape *shape, Error *error)
{
    double rotation = 0;
    if (!tiled_number(field(shape, "x"), &shape->pivot.x, error) ||
        !tiled_number(field(shape, "y"), &shape->pivot.y, error) ||
        !tiled_number(field(shape, "width"), &shape->size.x, error) ||
        !tiled_number(field(shape, "height"), &shape->size.y, error) ||
        !tiled_number(field(shape, "rotation"), &rotation, error))
        return false;
    shape->pivot = vec2_add(shape->pivot, offset);
    shape->turn = trig_direction(rotation);
    shape->centre = mark_of(shape, "point") ? (Vec2){0} : vec2_scale(shape->size, 0.5);
    return !mark_of(shape, "gid") || align_tile(map, shape, error);
}

static Vec2 place_point(const TiledMap *map, const TiledShape *shape, Vec2 own)
{
    Vec2 turned = map->is_isometric && shape->turn.x != 1
                      ? from_screen(map, vec2_rotate(to_screen(map, own), shape->turn))
                      : vec2_rotate(own, shape->turn);
    Vec2 pixels = vec2_add(shape->pivot, turned), cell = cell_size(map);
    return (Vec2){pixels.x / cell.x, pixels.y / cell.y};
}

static bool add_corner(TiledMap *map, const TiledShape *shape, Vec2 own, Error *error)
{
    return ARRAY_PUSH(&map->corners, place_point(map, shape, own)) || error_memory(error);
}

// Reads "x,y" from the front of the text, and returns what follows it or NULL.
static const char *parse_corner(const char *text, Vec2 *corner)
{
    size_t first = number_parse(text, &corner->x);
    size_t second =
        first > 0 && text[first] == ',' ? number_parse(text + first + 1, &corner->y) : 0;
    if (second == 0 || greater(fabs(corner->x), fabs(corner->y)) > LEVEL_MAX_COORDINATE)
        return NULL;
    text += first + 1 + second;
    return text + strspn(text, " ");
}

// `line` is a list of points in the JSON, and has them as one text in the XML.
static bool add_line(TiledMap *map, const TiledShape *shape, const JsonValue *line, Error *error)
{
    for (const char *text = json_get_text(line, "points"); text && *text;) {
        Vec2 corner;
        text = parse_corner(text, &corner);
        if (!text)
            return tiled_fail(line, error, "'points' must be pairs of numbers, as in \"0,0 16,8\"");
        if (!add_corner(map, shape, corner, error))
            return false;
    }
    JSON_EACH (point, json_is(line, JSON_ARRAY) ? line : NULL) {
        Vec2 corner = {0};
        if (!tiled_number(json_get(point, "x"), &corner.x, error) ||
            !tiled_number(json_get(point, "y"), &corner.y, error) ||
            !add_corner(map, shape, corner, error))
            return false;
    }
    return true;
}

static const JsonValue *line_of(const TiledShape *shape)
{
    return mark_of(shape, "polygon") ? mark_of(shape, "polygon") : mark_of(shape, "polyline");
}

// Leaves its outline in `map->corners`, or none if it covers nothing.
static bool trace(TiledMap *map, const TiledShape *shape, bool *is_line, Error *error)
{
    static const Vec2 square[] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    map->corners.count = 0;
    *is_line = line_of(shape) && !mark_of(shape, "polygon");
    if (line_of(shape))
        return add_line(map, shape, line_of(shape), error);
    if (mark_of(shape, "point") || mark_of(shape, "text") ||
        (shape->size.x <= 0 && shape->size.y <= 0))
        return true;

    // A thin wall must still block, so it counts as one cell thick.
    Vec2 half = {greater(shape->size.x, cell_size(map).x) / 2,
                 greater(shape->size.y, cell_size(map).y) / 2};
    bool round = mark_of(shape, "ellipse");
    for (size_t i = 0; i < (round ? ELLIPSE_CORNERS : COUNT_OF(square)); i++) {
        Vec2 unit = round ? trig_direction((double)i * 360 / ELLIPSE_CORNERS) : square[i];
        Vec2 own = vec2_add(shape->centre, (Vec2){unit.x * half.x, unit.y * half.y});
        if (!add_corner(map, shape, own, error))
            return false;
    }
    return true;
}

bool tiled_trace_shape(TiledMap *map, const JsonValue *object, bool *is_line, Error *error)
{
    TiledShape shape = {.json = object};
    return measure_shape(map, (Vec2){0, 0}, &shape, error) && trace(map, &shape, is_line, error);
}

static bool draw_object(TiledMap *map, Vec2 offset, TiledShape *shape, LayerObject *object,
                        Error *error)
{
    bool is_line;
    if (!measure_shape(map, offset, shape, error) || !trace(map, shape, &is_line, error))
        return false;
    const Corners *corners = &map->corners;
    if (corners->count > 0 && !level_add_outline(&map->level, corners->items, corners->count,
                                                 is_line, &object->outline, error))
        return false;
    if (line_of(shape) && corners->count > 0)
        return level_add_place(&map->level, object->name, corners->items, corners->count, error);
    Vec2 centre = place_point(map, shape, shape->centre);
    return level_add_place(&map->level, object->name, &centre, 1, error);
}

// One that has no name is mostly scenery, so the map does without it if it cannot be drawn.
static bool read_object(TiledMap *map, const JsonValue *json, Vec2 offset, LayerObject *object,
                        Error *error)
{
    TiledShape shape;
    bool is_open = open_shape(map, json, &shape, error);
    const JsonValue *name = field(&shape, "name");
    object->name = json_is(name, JSON_TEXT) ? name->valuestring : "";
    if ((!is_open || !draw_object(map, offset, &shape, object, error)) &&
        (*object->name || !level_keep_fault(&map->level, &object->fault, error)))
        return false;
    const char *own_class = tiled_class_of(*tiled_class_of(json) ? json : shape.template);
    object->class_name = *own_class ? own_class : tiled_class_of(shape.tile.json);
    object->tile = (TileType){shape.tile.properties, json_first(tiled_shapes_of(&shape.tile))};
    return tiled_read_properties(map, json_get(json, "properties"),
                                 json_get(shape.template, "properties"), own_class,
                                 &object->properties, error);
}

bool tiled_read_objects(TiledMap *map, const JsonValue *json, Vec2 offset, Layer *layer,
                        Error *error)
{
    const JsonValue *list = json_get(json, "objects");
    LayerObject *objects = ARENA_NEW(map->arena, LayerObject, json_count(list));
    if (!objects)
        return error_memory(error);
    layer->objects = objects;
    layer->object_count = json_count(list);
    for (uint32_t i = 0; i < layer->object_count; i++) {
        if (!read_object(map, json_item(list, i), offset, &objects[i], error))
            return false;
    }
    return true;
}
