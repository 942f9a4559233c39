// Terrain: the kinds of cell that a map has, and the links between its places. It is constant, and
// outlives every grid that points at it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

enum {
    TERRAIN_WALL,
    TERRAIN_FLOOR,
    TERRAIN_BUILT_IN, // a scenario's own kinds start here
    TERRAIN_MAX_KINDS = 64,
    TERRAIN_MAX_LINKS = 4096, // as written: one that goes both ways is kept as two
};

#define TERRAIN_LEAST_SPEED 0.001
#define TERRAIN_MOST_SPEED 1000.0
#define TERRAIN_LEAST_COST 0.001
#define TERRAIN_MOST_COST 1e6
#define TERRAIN_USUAL_HEIGHT 3.0 // cells

typedef uint64_t KindSet; // a bit for each kind

static inline KindSet kind_bit(uint32_t kind)
{
    return UINT64_C(1) << kind;
}

static inline bool kinds_have(KindSet kinds, uint32_t kind)
{
    return kinds >> kind & 1;
}

typedef struct {
    const char *name;
    char symbol;   // stands for it in rows that we write
    double height; // in the units of z, which alone is not measured in cells
} TerrainKind;

// How a kind of cell is underfoot.
typedef struct {
    double speed; // multiplies a walker's
    double cost;  // of each cell of length
} Going;

// A ladder, a jump or a portal, one way.
typedef struct {
    Vec2 from, to;
    double cost; // like the ends, in cells
    double seconds;
} Link;

typedef struct {
    const TerrainKind *kinds;
    const Going *going; // by kind
    uint32_t kind_count;
    KindSet walks, see_through;
    KindSet priced; // whose cost was given, and so does not follow a type's own speed
    KindSet solid;  // whose height was given, and so stops what flies
    const Link *links;
    uint32_t link_count;
    bool plain; // only wall and floor, as built in, and the same for everybody
} Terrain;

// For cells of one unit.
extern const Terrain terrain_plain;
