// Paints a Tiled map's tiles and objects as walls.
#pragma once

#include "maps/tiled/tiled.h"

typedef struct {
    TiledMap *map;
    uint8_t *walkable; // the cells of the map's bounds
    size_t painted;    // counts a cell each time that it is painted
    size_t work;       // against TILED_MAX_PAINTING
} Canvas;

// Paints the layer's tiles that are keys of `only`, or with NULL all of them.
void tiled_paint_tiles(Canvas *canvas, const TiledLayer *layer, const Table *only);
// Paints the cells whose centres the layer's objects cover.
bool tiled_paint_objects(Canvas *canvas, const TiledLayer *layer, Error *error);
