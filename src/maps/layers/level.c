#include "maps/layers/level.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"

bool level_tile_type(Level *level, uint64_t key, uint32_t *index, Error *error)
{
    const uint32_t *known = table_find(&level->tile_indexes, key);
    if (known) {
        *index = *known;
        return true;
    }
    if (level->tile_types.count > LEVEL_MAX_TILE_TYPES) {
        return error_set(error, ERROR_INPUT, "the level is over the limit of %d different tiles",
                         LEVEL_MAX_TILE_TYPES);
    }
    if (level->tile_types.count == 0 && !ARRAY_PUSH(&level->tile_types, (TileType){0})) // no tile
        return error_memory(error);
    *index = level->tile_types.count;
    return (ARRAY_PUSH(&level->tile_types, (TileType){0}) &&
            table_set(&level->tile_indexes, key, *index)) ||
           error_memory(error);
}

bool level_count_property(Level *level, Error *error)
{
    return ++level->property_count <= LEVEL_MAX_PROPERTIES ||
           error_set(error, ERROR_INPUT, "the level is over the limit of %d properties",
                     LEVEL_MAX_PROPERTIES);
}

bool level_add_property(Level *level, Property property, const Property **list, Error *error)
{
    if (!level_count_property(level, error))
        return false;
    property.next = *list;
    *list = property.name && property.value
                ? arena_copy(&level->reading->scratch, &property, 1, sizeof property)
                : NULL;
    return *list || error_memory(error);
}

const char *level_value_text(Level *level, const JsonValue *value)
{
    if (json_is(value, JSON_TEXT))
        return value->valuestring;
    if (json_is(value, JSON_BOOL))
        return cJSON_IsTrue(value) ? "true" : "false";
    if (!json_is(value, JSON_NUMBER) || !isfinite(value->valuedouble))
        return "";
    char digits[NUMBER_TEXT_SIZE];
    size_t length = number_format(value->valuedouble, digits);
    return arena_text(&level->reading->scratch, digits, length);
}

static bool count_corners(Level *level, uint32_t count, Error *error)
{
    level->corner_count += count;
    return level->corner_count <= LEVEL_MAX_CORNERS ||
           error_set(error, ERROR_INPUT, "the objects are together over the limit of %d corners",
                     LEVEL_MAX_CORNERS);
}

bool level_add_outline(Level *level, const Vec2 *corners, uint32_t count, bool is_line,
                       const Outline **list, Error *error)
{
    if (!count_corners(level, count, error))
        return false;
    Arena *scratch = &level->reading->scratch;
    Outline outline = {arena_copy(scratch, corners, count, sizeof *corners), count, is_line, *list};
    *list = outline.corners ? arena_copy(scratch, &outline, 1, sizeof outline) : NULL;
    return *list || error_memory(error);
}

bool level_add_box(Level *level, Vec2 a, Vec2 b, const Outline **list, Error *error)
{
    Vec2 centre = vec2_scale(vec2_add(a, b), 0.5);
    Vec2 half = {greater(fabs(b.x - a.x), 1) / 2, greater(fabs(b.y - a.y), 1) / 2};
    Vec2 low = vec2_sub(centre, half), high = vec2_add(centre, half);
    const Vec2 corners[] = {low, {high.x, low.y}, high, {low.x, high.y}};
    return level_add_outline(level, corners, COUNT_OF(corners), false, list, error);
}

bool level_add_place(Level *level, const char *name, const Vec2 *points, uint32_t count,
                     Error *error)
{
    size_t length = strnlen(name, LEVEL_MAX_NAME + 1);
    if (length == 0 || length > LEVEL_MAX_NAME)
        return true;
    if (!count_corners(level, count, error))
        return false;
    Arena *arena = level->reading->arena;
    MapObject place = {arena_text(arena, name, length), NULL, count};
    place.points = arena_copy(arena, points, count, sizeof *points);
    return (place.name && place.points && ARRAY_PUSH(&level->places, place)) || error_memory(error);
}

bool level_keep_fault(Level *level, const char **fault, Error *error)
{
    if (error->kind != ERROR_INPUT || level->corner_count > LEVEL_MAX_CORNERS ||
        level->property_count > LEVEL_MAX_PROPERTIES)
        return false;
    *fault = arena_text(&level->reading->scratch, error->message, strlen(error->message));
    return *fault || error_memory(error);
}

// Along one axis: the cells whose centres the tile covers, and at least one.
static void span_cells(double shift, double scale, int32_t tile, int32_t *low, int32_t *high)
{
    double centre = (scale == 1 ? trunc(shift) : shift) + (tile + 0.5) * scale;
    double half = greater(fabs(scale), 1) / 2, most = 4 * LEVEL_MAX_COORDINATE;
    *low = (int32_t)clamp(floor(centre - half + 0.5), -most, most);
    *high = (int32_t)clamp(floor(centre + half + 0.5), -most, most);
}

void layer_tile_cells(const Layer *layer, Cell tile, Cell *low, Cell *high)
{
    span_cells(layer->shift.x, layer->scale.x, tile.x, &low->x, &high->x);
    span_cells(layer->shift.y, layer->scale.y, tile.y, &low->y, &high->y);
}

static void enclose_block(const Layer *layer, const TileBlock *block, Cell *low, Cell *high)
{
    const uint32_t *tile = block->tiles;
    for (int32_t y = block->at.y; y < block->at.y + block->height; y++) {
        for (int32_t x = block->at.x; x < block->at.x + block->width; x++) {
            if (*tile++ == 0)
                continue;
            Cell from, to;
            layer_tile_cells(layer, (Cell){x, y}, &from, &to);
            *low = (Cell){from.x < low->x ? from.x : low->x, from.y < low->y ? from.y : low->y};
            *high = (Cell){to.x > high->x ? to.x : high->x, to.y > high->y ? to.y : high->y};
        }
    }
}

void level_enclose_tiles(Level *level)
{
    Cell low = {INT32_MAX, INT32_MAX}, high = {INT32_MIN, INT32_MIN};
    for (uint32_t i = 0; i < level->layers.count; i++) {
        const Layer *layer = &level->layers.items[i];
        for (uint32_t k = 0; k < layer->block_count; k++)
            enclose_block(layer, &layer->blocks[k], &low, &high);
    }
    if (low.x <= high.x)
        level->bounds = (Patch){low, high.x - low.x, high.y - low.y};
}

void level_free(Level *level)
{
    free(level->layers.items);
    free(level->tile_types.items);
    free(level->places.items);
    table_free(&level->tile_indexes);
}
