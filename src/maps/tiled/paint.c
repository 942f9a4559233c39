#include "maps/tiled/paint.h"

#include <stdlib.h>

typedef ARRAY(double) Crossings;

static void paint_cell(Canvas *canvas, int32_t x, int32_t y)
{
    const Patch *bounds = &canvas->map->bounds;
    x -= bounds->origin.x;
    y -= bounds->origin.y;
    if (x >= 0 && x < bounds->width && y >= 0 && y < bounds->height) {
        canvas->walkable[y * bounds->width + x] = false;
        canvas->painted++;
    }
}

void tiled_paint_tiles(Canvas *canvas, const TiledLayer *layer, const Table *only)
{
    for (uint32_t i = 0; i < layer->block_count; i++) {
        const TileBlock *block = &layer->blocks[i];
        const uint32_t *tile = block->tiles;
        for (int32_t y = 0; y < block->height; y++) {
            for (int32_t x = 0; x < block->width; x++, tile++) {
                if (*tile != 0 && (!only || table_find(only, *tile)))
                    paint_cell(canvas, block->at.x + x, block->at.y + y);
            }
        }
    }
}

// The first of `count` cells from `origin` whose centre is past `edge`, or the one after them all.
static int32_t cell_past(double edge, int32_t origin, int32_t count)
{
    return (int32_t)clamp(floor(edge + 0.5), origin, origin + count);
}

static int compare_crossings(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// Finds where the outline crosses the middle of a row, and paints between each pair of crossings.
static void paint_row(Canvas *canvas, const Corners *outline, int32_t row, double *crossings)
{
    const Patch *bounds = &canvas->map->bounds;
    double y = row + 0.5;
    size_t count = 0;
    for (uint32_t i = 0; i < outline->count; i++) {
        Vec2 a = outline->items[i], b = outline->items[(i + 1) % outline->count];
        if ((a.y < y) != (b.y < y))
            crossings[count++] = a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
    }
    qsort(crossings, count, sizeof *crossings, compare_crossings);
    for (size_t i = 0; i + 1 < count; i += 2) {
        int32_t end = cell_past(crossings[i + 1], bounds->origin.x, bounds->width);
        for (int32_t x = cell_past(crossings[i], bounds->origin.x, bounds->width); x < end; x++) {
            paint_cell(canvas, x, row);
            canvas->work++;
        }
    }
    canvas->work += outline->count;
}

static bool paint_outline(Canvas *canvas, const Corners *outline, Crossings *crossings,
                          Error *error)
{
    if (!ARRAY_RESERVE(crossings, outline->count))
        return error_memory(error);
    const Patch *bounds = &canvas->map->bounds;
    double top = INFINITY, bottom = -INFINITY;
    for (uint32_t i = 0; i < outline->count; i++) {
        top = lesser(top, outline->items[i].y);
        bottom = greater(bottom, outline->items[i].y);
    }
    canvas->work += outline->count;
    int32_t row = cell_past(top, bounds->origin.y, bounds->height);
    int32_t end = cell_past(bottom, bounds->origin.y, bounds->height);
    for (; row < end && canvas->work <= TILED_MAX_PAINTING; row++)
        paint_row(canvas, outline, row, crossings->items);
    return canvas->work <= TILED_MAX_PAINTING ||
           error_set(error, ERROR_INPUT,
                     "the objects that are walls cover over the limit of %d cells together",
                     TILED_MAX_PAINTING);
}

bool tiled_paint_objects(Canvas *canvas, const TiledLayer *layer, Error *error)
{
    Corners outline = {0};
    Crossings crossings = {0};
    bool fine = true;
    JSON_EACH (object, json_get(layer->json, "objects")) {
        fine = fine && tiled_outline(canvas->map, layer, object, &outline, error) &&
               paint_outline(canvas, &outline, &crossings, error);
    }
    free(outline.items);
    free(crossings.items);
    return fine;
}
