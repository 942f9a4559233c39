// Paints a level's tiles and outlines onto its grid, for rules.c.
#pragma once

#include "maps/layers/level.h"

typedef struct {
    Patch bounds;
    uint8_t *kinds;
    uint8_t kind;   // that is being painted
    bool is_trial;  // nothing changes, and only cells of floor count as painted
    size_t painted; // counts a cell each time
    size_t work;    // against LEVEL_MAX_PAINTING
    ARRAY(double) crossings;
} Canvas;

// Fails once the work is over the limit.
bool canvas_check_work(const Canvas *canvas, Error *error);
// Paints a list of outlines, moved by `shift`.
bool canvas_paint_outlines(Canvas *canvas, const Outline *outlines, Vec2 shift, Error *error);
// `outlines` are the tile's own, or NULL if it fills its place in the layer.
bool canvas_paint_tile(Canvas *canvas, const Layer *layer, Cell tile, const Outline *outlines,
                       Error *error);
