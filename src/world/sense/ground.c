#include "world/sense/ground.h"

#include "nav/sight.h"
#include "world/state/lanes.h"

static double read_or(const Expr *expr, Scope *scope, double otherwise)
{
    double value = !expr                    ? UNSET
                   : expr_is_constant(expr) ? expr->constant.scalar
                   : scope                  ? expr_scalar(expr, scope)
                                            : UNSET;
    return isnan(value) ? otherwise : value;
}

KindSet work_out_going(const Terrain *terrain, const AgentType *type, Scope *scope, Going *going)
{
    KindSet walks = terrain->walks;
    for (uint32_t kind = 0; kind < terrain->kind_count; kind++) {
        const TerrainOverride *own = &type->terrain.overrides[kind];
        const Going *usual = &terrain->going[kind];
        double speed = read_or(own->speed, scope, usual->speed);
        bool walk = scope && own->walk ? expr_holds(own->walk, scope)
                                       : read_or(own->walk, NULL, kinds_have(walks, kind)) > 0;
        walks = walk ? walks | kind_bit(kind) : walks & ~kind_bit(kind);
        speed = clamp(speed, TERRAIN_LEAST_SPEED, TERRAIN_MOST_SPEED);
        double cost = kinds_have(terrain->priced, kind) ? usual->cost : 1 / speed;
        cost = clamp(read_or(own->cost, scope, cost), TERRAIN_LEAST_COST, TERRAIN_MOST_COST);
        going[kind] = (Going){speed, cost};
    }
    return walks;
}

static Footing footing_with(const World *world, KindSet walks, const Going *going)
{
    const Grid *view = grid_view(world->grid, walks);
    if (!view)
        lane_fail(main_lane(world));
    return (Footing){view ? view : world->grid, going};
}

Footing footing_of_type(const World *world, const AgentType *type)
{
    if (type && type->terrain.overrides)
        return footing_with(world, type->terrain.walks, type->terrain.going);
    return (Footing){world->grid, world->grid ? world->grid->terrain->going : NULL};
}

Footing footing_as_read(const World *world, Slot slot)
{
    const AgentType *type = type_in(world, slot);
    const TerrainReading *reading = type->terrain.varies ? terrain_reading_in(world, slot) : NULL;
    if (!reading || !reading_is_taken(reading))
        return footing_of_type(world, type);
    return footing_with(world, reading->walks, reading->going);
}

Footing footing_now(Actor *actor, Going scratch[TERRAIN_MAX_KINDS])
{
    const World *world = actor->world;
    if (!actor->agent || !actor->type->terrain.varies)
        return footing_of_type(world, actor->agent ? actor->type : NULL);
    KindSet walks = work_out_going(world->grid->terrain, actor->type, &actor->mind.scope, scratch);
    return footing_with(world, walks, scratch);
}

void footing_read(Actor *actor)
{
    if (!actor->type->terrain.varies)
        return;
    TerrainReading *reading = terrain_reading_in(actor->world, actor->slot);
    reading->walks = work_out_going(actor->world->grid->terrain, actor->type, &actor->mind.scope,
                                    reading->going);
}

bool ground_walkable(const World *world, const Grid *grid, Vec2 point)
{
    return !grid || grid_walkable(grid, cell_under(world, point));
}

bool ground_connects(const World *world, const Grid *grid, Vec2 from, Vec2 to)
{
    return !grid || grid_leads(grid, cell_under(world, from), cell_under(world, to));
}

Vec3 ground_nearest(const World *world, const Grid *grid, Vec3 point)
{
    Cell cell;
    if (ground_walkable(world, grid, vec3_flat(point)) ||
        !grid_nearest_walkable(grid, in_cells(world, vec3_flat(point)), &cell))
        return point;
    Vec2 centre = centre_of(world, cell);
    return (Vec3){centre.x, centre.y, point.z};
}

static Vec3 over_cells(const World *world, Vec3 point)
{
    Vec2 flat = in_cells(world, vec3_flat(point));
    return (Vec3){flat.x, flat.y, point.z};
}

bool ground_in_sight(const World *world, Vec3 from, Vec3 to)
{
    return !world->grid || sight_over(world->grid, over_cells(world, from), over_cells(world, to));
}

double ground_impact(const World *world, Slot slot)
{
    if (!ground_stops_flight(world))
        return INFINITY;
    const Motion *motion = motion_in(world, slot);
    Vec3 from = vec3_sub(motion->position, motion->velocity);
    return sight_impact(world->grid, over_cells(world, from), over_cells(world, motion->position));
}
