// Levels of the LDtk editor: a project, with its levels within it or in files of their own, or one
// such file.
//
// A value of an IntGrid is a tile whose true properties are its number, its name and its group's,
// and the first two after the layer's name and a colon, for where layers share them.
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "maps/layers/level.h"

enum { LDTK_MAX_LAYERS = 1024 }; // of one level

typedef struct {
    Level level;
    Arena *arena;
    const JsonValue *definitions; // of the layers; a level's own file has none
    double cell_size;             // in pixels
    Table layers_of_values;       // for each value that an IntGrid has, the first such layer
} Ldtk;

bool ldtk_recognise(const JsonValue *document)
{
    return json_get(document, "layerInstances") ||
           ((json_get(document, "jsonVersion") || json_get(document, "defs") ||
             json_get(document, "__header__")) &&
            (json_get(document, "levels") || json_get(document, "worlds")));
}

// ---- Values ----

static const char *text_of(const JsonValue *object, const char *key)
{
    const char *text = json_get_text(object, key);
    return text ? text : "";
}

// Leaves the result as it is if `value` is NULL.
static bool read_number(const JsonValue *value, double *number, Error *error)
{
    if (!value)
        return true;
    if (!json_is(value, JSON_NUMBER) || !(fabs(value->valuedouble) <= LEVEL_MAX_COORDINATE))
        return json_fail(value, error, "this must be a number, within %.0f of zero",
                         LEVEL_MAX_COORDINATE);
    *number = value->valuedouble;
    return true;
}

static bool read_members(const JsonValue *object, const char *x, const char *y, Vec2 *pair,
                         Error *error)
{
    return read_number(json_given(object, x), &pair->x, error) &&
           read_number(json_given(object, y), &pair->y, error);
}

static bool read_pair(const JsonValue *list, Vec2 *pair, Error *error)
{
    if (list && json_count(list) != 2)
        return json_fail(list, error, "this must be a list of two numbers");
    return !list || (read_number(json_item(list, 0), &pair->x, error) &&
                     read_number(json_item(list, 1), &pair->y, error));
}

// The item of a list whose member `key` is this number, or NULL.
static const JsonValue *find_item(Ldtk *ldtk, const JsonValue *list, const char *key, double number)
{
    JSON_EACH (item, list) {
        const JsonValue *own = json_get(item, key);
        ldtk->level.property_count++;
        if (json_is(own, JSON_NUMBER) && own->valuedouble == number)
            return item;
    }
    return NULL;
}

// ---- Choosing a level ----

typedef struct {
    const JsonValue *found;
    uint32_t count;
    Offer offer;
} Choice;

static void consider(const JsonValue *level, Choice *choice)
{
    const char *wanted = choice->offer.suggestion.wanted, *name = text_of(level, "identifier");
    choice->count++;
    offer_name(&choice->offer, name);
    if (!choice->found &&
        (!*wanted || map_is_word(name, wanted) || !strcmp(text_of(level, "iid"), wanted)))
        choice->found = level;
}

static const JsonValue *choose_level(MapReading *reading, const JsonValue *project, Error *error)
{
    const char *wanted = reading->options->level;
    Choice choice = {.offer = {.suggestion = {.wanted = wanted ? wanted : ""}}};
    if (json_get(project, "layerInstances"))
        consider(project, &choice);
    JSON_EACH (level, json_get(project, "levels"))
        consider(level, &choice);
    JSON_EACH (world, json_get(project, "worlds")) {
        JSON_EACH (level, json_get(world, "levels"))
            consider(level, &choice);
    }
    if (!choice.found) {
        if (choice.count == 0)
            error_set(error, ERROR_INPUT, "%s: this LDtk project has no levels", reading->path);
        else
            error_set(error, ERROR_INPUT, "%s: there is no level '%s'%s", reading->path, wanted,
                      offer_text(&choice.offer));
        return NULL;
    }
    const char *name = text_of(choice.found, "identifier");
    reading->map->level = arena_text(reading->arena, name, strlen(name));
    bool fine =
        (reading->map->level || error_memory(error)) &&
        (wanted || choice.count == 1 ||
         map_warn(reading, error,
                  "the first of its %u levels is read, '%s'; choose with `level` or --level",
                  choice.count, name));
    return fine ? choice.found : NULL;
}

// The level itself, if the project only names its file.
static const JsonValue *open_level(MapReading *reading, const JsonValue *level, Error *error)
{
    const JsonValue *name = json_get(level, "externalRelPath");
    if (json_given(level, "layerInstances") || !json_is(name, JSON_TEXT))
        return level;
    Buffer path = {0}, text = {0};
    file_beside(reading->path, name->valuestring, &path);
    level = NULL;
    if (path.failed)
        error_memory(error);
    else if (map_read_part(reading, buffer_string(&path), &text, error))
        level =
            json_parse(text.bytes, text.length, JSON_LENIENT, path.bytes, &reading->scratch, error);
    else
        json_place_error(name, error);
    buffer_free(&path);
    buffer_free(&text);
    return level;
}

// ---- Layers ----

static bool is_int_grid(const JsonValue *layer)
{
    return strcmp(text_of(layer, "__type"), "IntGrid") == 0;
}

static bool add_name(Ldtk *ldtk, const char *layer, const char *name, const Property **list,
                     Error *error)
{
    char whole[LEVEL_MAX_NAME + 1];
    int length = snprintf(whole, sizeof whole, "%.*s%s%.*s", LEVEL_MAX_NAME, layer,
                          *layer ? ":" : "", LEVEL_MAX_NAME + 1, name);
    if (!*name || length > LEVEL_MAX_NAME)
        return true;
    Property property = {arena_text(ldtk->arena, whole, (size_t)length), "true"};
    return level_add_property(&ldtk->level, property, list, error);
}

static bool is_given(const MapOptions *options, const char *mark)
{
    for (uint32_t kind = 0; kind <= options->kind_count; kind++) {
        MapMarks marks = kind < options->kind_count ? options->kinds[kind].marks : options->walls;
        for (uint32_t i = 0; i < marks.count; i++) {
            if (strcmp(marks.items[i], mark) == 0)
                return true;
        }
    }
    return false;
}

// Each IntGrid counts from 1, so a number alone must not stand for the values of two.
static bool check_unshared(Ldtk *ldtk, const JsonValue *json, uint32_t value, const char *digits,
                           Error *error)
{
    const uint32_t *other = table_find(&ldtk->layers_of_values, value);
    if (!other)
        return table_set(&ldtk->layers_of_values, value, json_note(json)->index) ||
               error_memory(error);
    const char *first = text_of(json_item(json_parent(json), *other), "__identifier");
    return !is_given(ldtk->level.reading->options, digits) ||
           error_set(error, ERROR_INPUT,
                     "%s: two layers have the value %s; write '%s:%s' or '%s:%s'",
                     ldtk->level.reading->path, digits, first, digits,
                     text_of(json, "__identifier"), digits);
}

// The type of one value of an IntGrid. `definition` is the layer's, or NULL.
static bool find_type(Ldtk *ldtk, const JsonValue *json, const JsonValue *definition,
                      uint32_t value, uint32_t *index, Error *error)
{
    Level *level = &ldtk->level;
    uint32_t known = level->tile_types.count;
    if (!level_tile_type(level, (uint64_t)(level->layers.count + 1) << 32 | value, index, error))
        return false;
    if (*index < known)
        return true;
    char digits[16];
    snprintf(digits, sizeof digits, "%u", value);
    const JsonValue *own = find_item(ldtk, json_get(definition, "intGridValues"), "value", value);
    const JsonValue *uid = json_get(own, "groupUid");
    const JsonValue *group =
        uid ? find_item(ldtk, json_get(definition, "intGridValuesGroups"), "uid", uid->valuedouble)
            : NULL;
    const char *layer = text_of(json, "__identifier"), *name = text_of(own, "identifier");
    const Property **list = &level->tile_types.items[*index].properties;
    return add_name(ldtk, layer, name, list, error) && add_name(ldtk, layer, digits, list, error) &&
           add_name(ldtk, "", text_of(group, "identifier"), list, error) &&
           add_name(ldtk, "", name, list, error) && add_name(ldtk, "", digits, list, error) &&
           check_unshared(ldtk, json, value, digits, error);
}

static bool read_size(const JsonValue *json, int32_t *width, int32_t *height, Error *error)
{
    Vec2 size = {0, 0};
    if (!read_members(json, "__cWid", "__cHei", &size, error))
        return false;
    *width = (int32_t)size.x;
    *height = (int32_t)size.y;
    return map_check_size(*width, *height, error) || json_place_error(json, error);
}

static bool read_int_grid(Ldtk *ldtk, const JsonValue *json, Layer *layer, Error *error)
{
    const JsonValue *values = json_get(json, "intGridCsv"), *uid = json_get(json, "layerDefUid");
    const JsonValue *definition =
        uid ? find_item(ldtk, ldtk->definitions, "uid", uid->valuedouble) : NULL;
    TileBlock block = {0};
    if (!json_is(values, JSON_ARRAY))
        return json_fail(json, error, "there is no 'intGridCsv'; save it with LDtk 0.8 or later");
    if (!read_size(json, &block.width, &block.height, error))
        return false;
    if (json_count(values) != (uint32_t)(block.width * block.height)) {
        return json_fail(values, error, "layer '%s' has %u values for %d by %d cells", layer->name,
                         json_count(values), block.width, block.height);
    }
    block.tiles = ARENA_NEW(ldtk->arena, uint32_t, json_count(values));
    layer->blocks = arena_copy(ldtk->arena, &block, 1, sizeof block);
    layer->block_count = 1;
    if (!block.tiles || !layer->blocks)
        return error_memory(error);
    for (uint32_t i = 0; i < json_count(values); i++) {
        double value = 0;
        if (!read_number(json_item(values, i), &value, error))
            return false;
        if (value < 0 || value != floor(value))
            return json_fail(json_item(values, i), error, "this must be a whole number, from 0");
        if (value > 0 &&
            !find_type(ldtk, json, definition, (uint32_t)value, &block.tiles[i], error))
            return false;
    }
    return true;
}

// Tiles that were laid by hand or by rules. They have no properties, and so one type.
static bool read_tiles(Ldtk *ldtk, const JsonValue *json, double grid_size, Layer *layer,
                       Error *error)
{
    const JsonValue *tiles = json_get(json, "gridTiles");
    tiles = json_count(tiles) > 0 ? tiles : json_get(json, "autoLayerTiles");
    TileBlock *blocks = ARENA_NEW(ldtk->arena, TileBlock, json_count(tiles));
    uint32_t *type = ARENA_NEW(ldtk->arena, uint32_t, 1);
    if (!blocks || !type)
        return error_memory(error);
    layer->blocks = blocks;
    layer->block_count = json_count(tiles);
    JSON_EACH (tile, tiles) {
        Vec2 at = {0, 0};
        if (!read_pair(json_get(tile, "px"), &at, error))
            return false;
        Cell cell = {(int32_t)floor(at.x / grid_size + 0.5),
                     (int32_t)floor(at.y / grid_size + 0.5)};
        *blocks++ = (TileBlock){cell, 1, 1, type};
    }
    return level_tile_type(&ldtk->level, 1, type, error);
}

// An entity's identifier is its class. Its name is its field "name", if it has one.
static bool read_fields(Ldtk *ldtk, const JsonValue *json, LayerObject *object, Error *error)
{
    object->name = "";
    object->class_name = text_of(json, "__identifier");
    JSON_EACH (tag, json_get(json, "__tags")) {
        if (json_is(tag, JSON_TEXT) &&
            !add_name(ldtk, "", tag->valuestring, &object->properties, error))
            return false;
    }
    JSON_EACH (field, json_get(json, "fieldInstances")) {
        const JsonValue *value = json_get(field, "__value");
        Property property = {text_of(field, "__identifier"), level_value_text(&ldtk->level, value)};
        if (!level_add_property(&ldtk->level, property, &object->properties, error))
            return false;
        if (map_is_word(property.name, "name") && json_is(value, JSON_TEXT))
            object->name = value->valuestring;
    }
    return true;
}

static bool read_entity(Ldtk *ldtk, const JsonValue *json, Vec2 offset, double grid_size,
                        LayerObject *object, Error *error)
{
    Vec2 at = {0, 0}, pivot = {0, 0}, size = {grid_size, grid_size};
    if (!read_pair(json_get(json, "px"), &at, error) ||
        !read_pair(json_get(json, "__pivot"), &pivot, error) ||
        !read_members(json, "width", "height", &size, error) ||
        !read_fields(ldtk, json, object, error))
        return false;
    Vec2 low = {(at.x + offset.x - pivot.x * size.x) / ldtk->cell_size,
                (at.y + offset.y - pivot.y * size.y) / ldtk->cell_size};
    Vec2 high = {low.x + size.x / ldtk->cell_size, low.y + size.y / ldtk->cell_size};
    Vec2 centre = vec2_scale(vec2_add(low, high), 0.5);
    return level_add_box(&ldtk->level, low, high, &object->outline, error) &&
           level_add_place(&ldtk->level, object->class_name, &centre, 1, error) &&
           level_add_place(&ldtk->level, object->name, &centre, 1, error);
}

static bool read_grid_size(const JsonValue *json, double *size, Error *error)
{
    *size = 0;
    return read_number(json_get(json, "__gridSize"), size, error) &&
           (*size >= 1 || json_fail(json, error, "a layer's '__gridSize' must be at least 1"));
}

static bool read_layer(Ldtk *ldtk, const JsonValue *json, Error *error)
{
    const JsonValue *entities = json_get(json, "entityInstances");
    double grid_size;
    Vec2 offset = {0, 0};
    if (!read_grid_size(json, &grid_size, error) ||
        !read_members(json, "__pxTotalOffsetX", "__pxTotalOffsetY", &offset, error))
        return false;
    LayerObject *objects = ARENA_NEW(ldtk->arena, LayerObject, json_count(entities));
    if (!objects)
        return error_memory(error);
    Layer layer = {.name = text_of(json, "__identifier"),
                   .is_scenery = !is_int_grid(json),
                   .shift = {offset.x / ldtk->cell_size, offset.y / ldtk->cell_size},
                   .scale = {grid_size / ldtk->cell_size, grid_size / ldtk->cell_size},
                   .objects = objects,
                   .object_count = json_count(entities)};
    JSON_EACH (entity, entities) {
        if (!read_entity(ldtk, entity, offset, grid_size, objects++, error))
            return false;
    }
    return (is_int_grid(json) ? read_int_grid(ldtk, json, &layer, error)
                              : read_tiles(ldtk, json, grid_size, &layer, error)) &&
           (ARRAY_PUSH(&ldtk->level.layers, layer) || error_memory(error));
}

// The layer whose grid is the map's.
static const JsonValue *find_main_layer(const MapOptions *options, const JsonValue *layers)
{
    const JsonValue *best = NULL;
    int best_rank = -1;
    JSON_EACH (json, layers) {
        int rank = level_rank_layer(options, text_of(json, "__identifier"));
        rank = is_int_grid(json) ? 2 * rank + 1 : rank == LEVEL_RANK_GIVEN ? 2 * rank : 0;
        if (rank > best_rank) {
            best = json;
            best_rank = rank;
        }
    }
    return best;
}

static bool read_level(Ldtk *ldtk, const JsonValue *json, Error *error)
{
    Level *level = &ldtk->level;
    const JsonValue *layers = json_get(json, "layerInstances");
    if (json_count(layers) == 0)
        return json_fail(json, error, "this level has no layers");
    if (json_count(layers) > LDTK_MAX_LAYERS)
        return json_fail(layers, error, "the level is over the limit of %d layers",
                         LDTK_MAX_LAYERS);
    const JsonValue *main_layer = find_main_layer(level->reading->options, layers);
    if (!read_grid_size(main_layer, &ldtk->cell_size, error) ||
        !read_size(main_layer, &level->bounds.width, &level->bounds.height, error))
        return false;
    JSON_EACH (layer, layers) {
        if (!read_layer(ldtk, layer, error))
            return false;
    }
    return true;
}

bool ldtk_read(MapReading *reading, const JsonValue *document, Error *error)
{
    Ldtk ldtk = {.level = {reading, WALLS_IN_NAMED_LAYER},
                 .arena = &reading->scratch,
                 .definitions = json_get(json_get(document, "defs"), "layers")};
    const JsonValue *level = choose_level(reading, document, error);
    level = level ? open_level(reading, level, error) : NULL;
    bool fine = level && read_level(&ldtk, level, error) && level_finish(&ldtk.level, error);
    level_free(&ldtk.level);
    table_free(&ldtk.layers_of_values);
    return fine;
}
