// A Godot TileSet: the shape of its grid, and what it says of its tiles.
#pragma once

#include "maps/godot/document.h"
#include "maps/layers/level.h"

// Takes a point to `origin` + its x times `across` + its y times `down`.
typedef struct {
    Vec2 across, down, origin;
} Transform;

typedef struct {
    uint32_t number;     // sets its tiles apart from those of others
    Transform to_pixels; // from cells
    bool is_isometric;
    const char *fault; // why it could not be read, and so is not known
} TileSet;

// Which tile a cell has.
typedef struct {
    uint16_t source, x, y, alternative;
} TileAddress;

// Reads the one that a section of the scene is or names, or with NULL gives Godot's default. Its
// tiles become types of the level. Fails if its cells are no square grid.
bool tile_set_read(Level *level, const GodotDocument *scene, const GodotSection *section,
                   TileSet *set, Error *error);
// The index of the level's type for one of its tiles.
bool tile_set_type(Level *level, const TileSet *set, TileAddress tile, uint32_t *index,
                   Error *error);
