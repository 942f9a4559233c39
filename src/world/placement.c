// A place is drawn from the walkable cells until one is free. On a map that is nearly full that
// could take for ever, so after RANDOM_TRIES it takes the next free cell in order instead.
#include "world/placement.h"

#include "world/sense/ground.h"

enum { RANDOM_TRIES = 64 };

// Never 0, which a Table keeps for itself.
static uint64_t key_of(Cell cell)
{
    return ((uint64_t)(uint32_t)cell.x << 32 | (uint32_t)cell.y) ^ UINT64_C(0x8000000080000001);
}

static void take_cell(World *world, Vec3 position)
{
    Cell cell = cell_under(world, vec3_flat(position));
    if (grid_holds(world->grid, cell) && !table_set(&world->taken_cells, key_of(cell), 1))
        lane_fail(main_lane(world));
}

void note_place_taken(World *world, Vec3 position)
{
    if (world->placing)
        take_cell(world, position);
}

static void placement_begin(World *world)
{
    world->placing = true;
    world->free_cell = 0;
    for (Slot slot = 0; slot < world->agents.count; slot++) {
        if (agent_in(world, slot)->alive)
            take_cell(world, place_in(world, slot));
    }
}

static bool is_taken(const World *world, Cell cell)
{
    return table_find(&world->taken_cells, key_of(cell)) != NULL;
}

static Cell free_cell(World *world, Random *random, uint32_t count)
{
    Cell cell = {0};
    for (int try = 0; try < RANDOM_TRIES; try++) {
        cell = grid_walkable_cell(world->placing_on, random_below(random, count));
        if (!is_taken(world, cell) || world->free_cell == count)
            return cell;
    }
    for (; world->free_cell < count; world->free_cell++) {
        Cell next = grid_walkable_cell(world->placing_on, world->free_cell);
        if (!is_taken(world, next))
            return next;
    }
    return cell;
}

Vec3 random_free_place(World *world, const AgentType *type, Random *random)
{
    const Grid *grid = footing_of_type(world, type).grid;
    uint32_t count = grid ? grid_walkable_count(grid) : 0;
    if (count == 0)
        return (Vec3){0};
    if (!world->placing)
        placement_begin(world);
    if (grid != world->placing_on)
        world->free_cell = 0;
    world->placing_on = grid;
    Vec2 centre = centre_of(world, free_cell(world, random, count));
    return (Vec3){centre.x, centre.y, 0};
}

void placement_end(World *world)
{
    if (world->placing)
        table_free(&world->taken_cells);
    world->placing = false;
}
