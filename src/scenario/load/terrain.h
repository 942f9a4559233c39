// A map's kinds of terrain and its links, and what types make of them.
#pragma once

#include "maps/map.h"
#include "scenario/load/object.h"

// Fills in the symbols' `terrain` and `marks`. `map` is NULL if the scenario has none.
void read_terrain(Loader *loader, const Object *map);
// Once there is a grid and its places are known. Whether there are any.
bool read_links(Loader *loader, const Object *map);

// A mark, or a list of them, as texts.
MapMarks read_marks(Loader *loader, const JsonValue *json);
// The kind of this name, which `json` gives. False after a fault, or if the map has had one.
bool read_terrain_kind(Loader *loader, const JsonValue *json, const char *name, uint32_t *kind);

// Compiles a type's overrides, for the loader's context.
void read_type_terrain(Loader *loader, uint32_t index);
