// Cells as a scenario gives them, for its map and for the stages that commands add.
#pragma once

#include "maps/map.h"
#include "scenario/load/object.h"

// Reads the `rows` or the `file` of an object into `arena`.
bool read_cells(Loader *loader, const Object *object, Arena *arena, Map *map);
