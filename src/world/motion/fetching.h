// A large world is far larger than the cache, so the move phase fetches each body ahead of its
// turn, in stages, each of which says where the next is. None of this changes a result.
#pragma once

#include "world/motion/crowd.h"
#include "world/motion/walking.h"
#include "world/sense/proximity.h"

FETCHING void fetch_by_slot(const World *world, Slot slot)
{
    __builtin_prefetch(agent_in(world, slot));
    __builtin_prefetch(motion_in(world, slot));
    __builtin_prefetch(&motion_in(world, slot)->velocity.z);
    __builtin_prefetch(heading_in(world, slot));
    __builtin_prefetch(&world->radii.items[slot]);
    __builtin_prefetch(&world->proximity.whereabouts.items[slot]);
}

FETCHING void fetch_walker(const World *world, Slot slot)
{
    const Agent *agent = agent_in(world, slot);
    if (agent->body != BODY_WALKER || agent->body_row == NO_ROW)
        return;
    __builtin_prefetch(stance_in(world, slot));
    __builtin_prefetch(&stance_in(world, slot)->status);
    __builtin_prefetch(walker_in(world, slot));
    __builtin_prefetch(&walker_in(world, slot)->from);
    __builtin_prefetch(agent_cells(world, agent) + CELL_TURN_RATE);
    __builtin_prefetch(origin_in(world, slot));
    __builtin_prefetch(&world->paces.items[slot]);
    __builtin_prefetch(&world->solid.items[slot]);
    if (world->grid)
        grid_fetch(world->grid, cell_under(world, vec3_flat(position_in(world, slot))));
    neighbours_fetch(&world->proximity.tiers[TIER_USUAL].index,
                     vec3_flat(position_in(world, slot)));
}

FETCHING void fetch_to_decide(const World *world, const Slot *due, uint32_t left)
{
    if (left <= 3 * FETCH_AHEAD)
        return;
    fetch_by_slot(world, due[3 * FETCH_AHEAD]);
    fetch_walker(world, due[2 * FETCH_AHEAD]);
    Slot slot = due[FETCH_AHEAD];
    const Agent *agent = agent_in(world, slot);
    if (agent->body != BODY_WALKER || agent->body_row == NO_ROW ||
        !walker_in(world, slot)->has_path)
        return;
    crowd_fetch(world, slot);
    if (walker_in(world, slot)->setbacks > 0)
        __builtin_prefetch(&walker_in(world, slot)->stalled_at);
    if (walker_in(world, slot)->count > 1)
        __builtin_prefetch(walker_corners_left(world, walker_in(world, slot)));
}

FETCHING void fetch_to_show(const World *world, Slot far, Slot near)
{
    fetch_by_slot(world, far);
    __builtin_prefetch(&world->solid.items[far]);
    __builtin_prefetch(&world->steer_at.items[far]);
    const Agent *agent = agent_in(world, near);
    if (agent->body == BODY_WALKER && agent->body_row != NO_ROW) {
        __builtin_prefetch(stance_in(world, near));
        __builtin_prefetch(&stance_in(world, near)->status);
    }
    __builtin_prefetch(proximity_trace(world, near), 1);
}
