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

bool ground_walkable(const World *world, Vec2 point);
bool ground_connects(const World *world, Vec2 from, Vec2 to);
// `point` if it can be walked on, or else the centre of the nearest cell that can.
Vec3 ground_nearest(const World *world, Vec3 point);
// Walls hide only what is on the ground from what is on the ground.
bool ground_in_sight(const World *world, Vec3 from, Vec3 to);
