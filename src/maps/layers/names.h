// What the name of a layer, a property or an object says about walls, for rules.c.
#pragma once

#include <stdbool.h>

// "collision" or "collisions", and "wall" or "walls", in any case.
bool name_is_collision(const char *name);
bool name_is_wall(const char *name);
// It holds "collide" or "solid", and does not deny it as "noCollide" does.
bool name_says_solid(const char *name);
// It holds any word that people use for walls, and does not deny it.
bool name_suggests_walls(const char *name);
