#include "world/sense/ground.h"

#include "nav/sight.h"

bool ground_walkable(const World *world, Vec2 point)
{
    return !world->grid || grid_walkable(world->grid, cell_under(world, point));
}

bool ground_connects(const World *world, Vec2 from, Vec2 to)
{
    if (!world->grid)
        return true;
    uint32_t region = grid_region(world->grid, cell_under(world, from));
    return region != 0 && region == grid_region(world->grid, cell_under(world, to));
}

Vec3 ground_nearest(const World *world, Vec3 point)
{
    Cell cell;
    if (ground_walkable(world, vec3_flat(point)) ||
        !grid_nearest_walkable(world->grid, in_cells(world, vec3_flat(point)), &cell))
        return point;
    Vec2 centre = centre_of(world, cell);
    return (Vec3){centre.x, centre.y, point.z};
}

bool ground_in_sight(const World *world, Vec3 from, Vec3 to)
{
    return !world->grid || from.z > 0 || to.z > 0 ||
           sight_clear(world->grid, in_cells(world, vec3_flat(from)),
                       in_cells(world, vec3_flat(to)));
}
