// The grid as seen in the world's units. Where there is none, the ground is open.
#pragma once

#include "world/state/state.h"

// A point on the ground, measured in cells as `nav` measures.
static inline Vec2 in_cells(const World *world, Vec2 point)
{
    double size = world->model->cell_size;
    return size == 1 ? point : (Vec2){point.x / size, point.y / size};
}

static inline Cell cell_under(const World *world, Vec2 point)
{
    return cell_at(in_cells(world, point));
}

static inline Vec2 centre_of(const World *world, Cell cell)
{
    return vec2_scale((Vec2){cell.x + 0.5, cell.y + 0.5}, world->model->cell_size);
}

// Whether there is more to the map than wall and floor, the same for all.
static inline bool ground_has_terrain(const World *world)
{
    return world->grid && !world->grid->terrain->plain;
}

static inline bool ground_stops_flight(const World *world)
{
    return world->grid && world->grid->terrain->solid;
}

// The map as it is to one agent.
typedef struct {
    const Grid *grid;   // whose walls are all that it cannot walk; NULL if there is no map
    const Going *going; // by kind; may be NULL if the map is plain
} Footing;

// By those of the type's overrides that are constant. With no type, by the kinds' own values.
Footing footing_of_type(const World *world, const AgentType *type);
Footing footing_as_read(const World *world, Slot slot);
// As the agent's expressions stand now. The actor may be nobody.
Footing footing_now(Actor *actor, Going scratch[TERRAIN_MAX_KINDS]);
// Reads them, for footing_in to give until they are next read.
void footing_read(Actor *actor);

static inline Footing footing_in(const World *world, Slot slot)
{
    return ground_has_terrain(world) ? footing_as_read(world, slot) : (Footing){world->grid};
}

// Fills in `going` for a type with overrides, and returns what it walks. With no scope, only the
// constant ones count.
KindSet work_out_going(const Terrain *terrain, const AgentType *type, Scope *scope, Going *going);

// These three take the grid of a footing.
bool ground_walkable(const World *world, const Grid *grid, Vec2 point);
bool ground_connects(const World *world, const Grid *grid, Vec2 from, Vec2 to);
// `point` if it can be walked on, or else the centre of the nearest cell that can.
Vec3 ground_nearest(const World *world, const Grid *grid, Vec3 point);

bool ground_in_sight(const World *world, Vec3 from, Vec3 to);
// The share of the step just flown at which it struck the terrain, or INFINITY.
double ground_impact(const World *world, Slot slot);
