// Making, copying and freeing worlds.
#include "world/world.h"

#include <stdlib.h>

#include "world/motion/walking.h"
#include "world/phases.h"
#include "world/sense/groups.h"
#include "world/sense/populations.h"
#include "world/state/fields.h"

World *world_empty(const Model *model, Grid *grid, Error *error)
{
    World *world = calloc(1, sizeof *world);
    if (world) {
        world->model = model;
        world->grid = grid_retain(grid);
        if (lanes_begin(world))
            return world;
    }
    world_free(world);
    error_memory(error);
    return NULL;
}

World *world_create(const Model *model, uint64_t seed, const WorldOptions *options, Error *error)
{
    World *world = world_empty(model, model->grid, error);
    if (!world)
        return NULL;
    world->first_seed = world->seed = seed;
    world->random = random_stream(seed, 0);
    if (options)
        world_set_options(world, options);
    for (uint32_t i = 0; i < model->trigger_count; i++)
        LANE_PUSH(main_lane(world), &world->triggered, TICK_NEVER);
    if (main_lane(world)->journal.failed ? error_memory(error) : run_tick_zero(world, error))
        return world;
    world_free(world);
    return NULL;
}

World *world_fork(const World *world, Error *error)
{
    World *copy = world_empty(world->model, world->grid, error);
    if (!copy)
        return NULL;
    bool copied = fields_copy(copy, world);
    for (Row row = 0; row < copy->act_commands.count; row++)
        command_store_retain(copy->act_commands.items[row]->store);
    if (copied)
        return copy;
    world_free(copy);
    error_memory(error);
    return NULL;
}

void world_free(World *world)
{
    if (!world)
        return;
    for (Row row = 0; row < world->act_commands.count; row++) {
        if (world->act_commands.items[row]) // not if restoring it has failed
            command_store_release(world->act_commands.items[row]->store);
    }
    release_held_stores(world);
    fields_free(world);
    grid_release(world->grid);
    lanes_free(world);
    table_free(&world->taken_cells);
    proximity_free(&world->proximity);
    populations_free(&world->populations);
    way_index_free(&world->ways);
    free(world);
}

void world_each_of_type(const World *world, const AgentType *type,
                        void (*visit)(Slot slot, void *data), void *data)
{
    const Group *group = type->body != BODY_MISSILE ? group_named(world, type->id) : NULL;
    for (Slot slot = group ? group->first : NO_SLOT; slot != NO_SLOT;
         slot = group_next(world, group, slot)) {
        if (type_in(world, slot) == type)
            visit(slot, data);
    }
    for (Row row = 0; type->body == BODY_MISSILE && row < world->missiles.count; row++) {
        Slot slot = world->missile_slots.items[row];
        if (type_in(world, slot) == type && agent_in(world, slot)->presence == PRESENCE_HERE)
            visit(slot, data);
    }
    for (uint32_t i = 0; i < world->leaving.count; i++) {
        if (type_in(world, world->leaving.items[i]) == type)
            visit(world->leaving.items[i], data);
    }
}

size_t world_bytes(const World *world)
{
    return sizeof *world + fields_bytes(world) + lanes_bytes(world) +
           proximity_bytes(&world->proximity) + populations_bytes(&world->populations) +
           way_index_bytes(&world->ways) +
           (world->grid != world->model->grid ? grid_bytes(world->grid) : 0);
}

void world_visit_arrays(const World *world, MemoryVisitor *visit)
{
    const Tier *usual = &world->proximity.tiers[TIER_USUAL];
    visit(usual->traces.items, usual->index.sorted.count * sizeof(Trace));
    fields_visit_arrays(world, visit);
}

void world_set_options(World *world, const WorldOptions *options)
{
    world->options = *options;
    world->options.watched = NULL; // the caller's text need not outlive this call
    world->watched = options->watched ? text_id(options->watched) : 0;
}

bool world_find_path(World *world, Vec2 from, Vec2 to, double radius, const Vec2 **corners,
                     uint32_t *count)
{
    Path path;
    if (!find_path(main_lane(world), footing_of_type(world, NULL), from, to, radius, &path))
        return false;
    *corners = path.corners;
    *count = path.count;
    return true;
}
