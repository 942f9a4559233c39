// A tick, from top to bottom. In a small world most phases of most ticks have nothing to do, and to
// find that out here costs less than a call.
#include "world/motion/bodies.h"
#include "world/motion/walking.h"
#include "world/phases.h"
#include "world/roster.h"
#include "world/sense/populations.h"

static bool has_commands(const World *world)
{
    const Model *model = world->model;
    return model->trigger_count > 0 || (world->timeline_next < model->timeline_count &&
                                        model->timeline[world->timeline_next].tick <= world->tick);
}

static bool has_terrain_to_meet(const World *world)
{
    return world->aircraft.count > 0 || (world->grid && world->grid->terrain->link_count > 0);
}

static bool has_anything_to_resolve(const World *world)
{
    return (main_lane(world)->intents.count | world->in_flight.count | world->modified.count |
            world->fates.count | world->contested.count | world->leaving.count) > 0;
}

static inline bool end_tick(World *world, Error *error)
{
    Lane *lane = main_lane(world);
    if (lane->searches.count > 0)
        queue_searches(world);
    bool whole = world->options.supervisor.allows ? lane_ask(lane) : !lane->journal.failed;
    world->stepping = false;
    if (!whole)
        return error_memory(error);
    if (world->failure.kind != ERROR_NONE) {
        *error = world->failure;
        return false;
    }
    world->hash = journal_hash(&lane->journal, world->tick, world->hash, world->handles.items);
#ifdef TICKFRAY_VALIDATE
    if (!world_validate(world, error)) {
        error->kind = ERROR_SYSTEM; // nothing that a user wrote is at fault
        return error_prefix(error, "tick %u", world->tick);
    }
#endif
    still_begin(world);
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
    still_end(world);
    if (world->held.count > 0)
        release_held_stores(world);
    if (world->leaving.count > 0)
        roster_release(world);
    world->placed.count = 0;
    world->tick++;
    way_index_expire(world);
    world->stepping = true;

    if (count > 0 || has_commands(world))
        apply_commands(world, commands, count);
    think(world);
    if (main_lane(world)->searches.count > 0 || world->searches.count > 0) {
        ready_searches(world);
        plan_paths(world);
    }
    move_bodies(world);
    bool may_crash = has_terrain_to_meet(world); // which leaves a death to settle, and no intent
    if (may_crash)
        meet_terrain(world);
    if (may_crash || has_anything_to_resolve(world))
        resolve(world);
    return end_tick(world, error);
}
