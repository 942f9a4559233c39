// A tick, from top to bottom.
#include "world/step.h"
#include "world/commands.h"
#include "world/pose.h"
#include "world/resolve.h"
#include "world/roster.h"
#include "world/think.h"
#include "world/walking.h"

void release_held_stores(World *world)
{
    while (world->held.count > 0)
        command_store_release(world->held.items[--world->held.count]);
}

static bool end_tick(World *world, Error *error)
{
    queue_searches(world);
    if (main_lane(world)->journal.failed)
        return error_memory(error);
    if (world->overcrowded)
        return error_set(error, ERROR_INPUT, "a spawn would pass the limit of %d agents in a world",
                         MAX_AGENTS);
    if (world->too_heavy)
        return error_set(error, ERROR_INPUT,
                         "with %u agents, one more of type '%s' would pass the limit of %d MiB for "
                         "all agents' stats, keys and brains",
                         world->present, world->too_heavy->name, MAX_AGENT_BYTES >> 20);
    if (world->flooded)
        return error_set(error, ERROR_INPUT,
                         "signals would pass the limit of %d changes in a tick; give them a radius",
                         MAX_TICK_CHANGES);
    Handles handles = {world->agents.count > 0 ? &agent_in(world, 0)->handle : NULL,
                       sizeof(Agent) / sizeof(double)};
    world->hash = journal_hash(world_journal(world), world->tick, world->hash, handles);
    return true;
}

bool run_tick_zero(World *world, Error *error)
{
    spawn_cast(world);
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

    apply_commands(world, commands, count);
    think(world);
    plan_paths(world);
    move_bodies(world);
    resolve(world);
    return end_tick(world, error);
}
