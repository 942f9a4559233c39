// Which cells connect. The grid is cut into tiles, each labelled alone, and the labels are then
// joined across the tiles' edges. So an edit costs the tiles that it touches, and never allocates.
#pragma once

#include "nav/bits.h"

enum { TILE_SIDE = 64 };

typedef struct Tile Tile;

typedef struct {
    Tile *tiles;
    uint32_t *roots; // for each part that reaches its tile's edge, the first part that it joins
    int32_t across, down;
} Regions;

// A box of tiles, with both ends included.
typedef struct {
    int32_t left, top, right, bottom;
} TileBox;

// For a grid that is all wall. False when memory runs out; free it even then.
bool regions_init(Regions *regions, int32_t width, int32_t height);
void regions_free(Regions *regions);
size_t regions_bytes(const Regions *regions);
// Both must be of one size.
void regions_copy(Regions *regions, const Regions *source);

// Takes account of whatever changed in those tiles.
void regions_update(Regions *regions, const Bits *rows, const Bits *columns, TileBox changed);
// The region of a walkable cell, never 0.
uint32_t regions_find(const Regions *regions, const Bits *rows, int32_t x, int32_t y);
