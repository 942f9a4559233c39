// A tick, from top to bottom.
#include "world/motion/bodies.h"
#include "world/motion/walking.h"
#include "world/phases.h"
#include "world/roster.h"

static bool end_tick(World *world, Error *error)
{
    queue_searches(world);
    bool whole = lane_ask(main_lane(world));
    world->stepping = false;
    if (!whole)
        return error_memory(error);
    if (world->failure.kind != ERROR_NONE) {
        *error = world->failure;
        return false;
    }
    world->hash =
        journal_hash(world_journal(world), world->tick, world->hash, world->handles.items);
#ifdef TICKFRAY_VALIDATE
    if (!world_validate(world, error)) {
        error->kind = ERROR_SYSTEM; // nothing that a user wrote is at fault
        return error_prefix(error, "tick %u", world->tick);
    }
#endif
    return true;
}

bool run_tick_zero(World *world, Error *error)
{
    world->stepping = true;
    spawn_first_agents(world);
    apply_commands(world, NULL, 0);
    return end_tick(world, error);
}

bool world_step(World *world, const Command *const *commands, uint32_t count, Error *error)
{
    if (world->tick == MAX_TICKS)
        return error_set(error, ERROR_INPUT, "a run lasts at most %u ticks", MAX_TICKS);
    if (!lanes_begin(world))
        return error_memory(error);
    release_held_stores(world);
    roster_release(world);
    world->tick++;
    world->stepping = true;

    apply_commands(world, commands, count);
    think(world);
    ready_searches(world);
    plan_paths(world);
    move_bodies(world);
    meet_terrain(world);
    resolve(world);
    return end_tick(world, error);
}
