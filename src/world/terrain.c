// Terrain's part in a tick: edits of the map, reading what each kind is to a walker, and crashes.
#include "world/combat/effects.h"
#include "world/motion/footing.h"
#include "world/motion/walking.h"
#include "world/phases.h"
#include "world/placement.h"
#include "world/sense/ground.h"
#include "world/sense/search.h"
#include "world/state/pose.h"

void edit_map(World *world, const Patch *patch, bool grow)
{
    Error error;
    if (!grid_stamp(&world->grid, patch, grow, &error)) {
        lane_fail(main_lane(world));
        return;
    }
    lane_record(main_lane(world), RECORD_MAP, NO_SLOT)->patch = patch;
    placement_end(world);
    walkers_meet_edit(world, patch);
}

static bool changes_anything(const Grid *grid, const Patch *patch)
{
    Patch bounds = grid_bounds(grid);
    for (Cell at = patch->origin; patch_holds(patch, at) && patch_holds(&bounds, at); at.y++) {
        for (Cell cell = at; patch_holds(patch, cell) && patch_holds(&bounds, cell); cell.x++) {
            if (grid_kind(grid, cell) != patch->fill)
                return true;
        }
    }
    return false;
}

void deliver_edit(World *world, const Intent *intent)
{
    Patch patch = {intent->edit.at, intent->edit.size.x, intent->edit.size.y,
                   .fill = intent->edit.kind, .terrain = world->grid->terrain};
    const Patch *kept = changes_anything(world->grid, &patch)
                            ? lane_keep(main_lane(world), &patch, sizeof patch)
                            : NULL;
    if (kept)
        edit_map(world, kept, false);
}

void ready_searches(World *world)
{
    queue_searches(world);
    for (uint32_t i = 0; ground_has_terrain(world) && i < world->searches.count; i++) {
        Slot slot = slot_here(world, world->searches.items[i]);
        if (slot == NO_SLOT || !walker_in(world, slot)->wants_path)
            continue;
        if (type_in(world, slot)->terrain.varies)
            footing_read_of(world, slot);
        walker_step_out(world, slot);
    }
}

void meet_terrain(World *world)
{
    cross_links(world);
    if (!ground_stops_flight(world) || world->aircraft.count == 0)
        return;
    Lane *lane = main_lane(world);
    uint32_t first = lane->nearby.count;
    for (Row row = 0; row < world->aircraft.count; row++) {
        Slot slot = world->aircraft_slots.items[row];
        if (agent_in(world, slot)->alive && ground_impact(world, slot) <= 1)
            LANE_PUSH(lane, &lane->nearby, slot);
    }
    search_sort(lane, first);
    for (uint32_t i = first; i < lane->nearby.count; i++) {
        Slot slot = (Slot)lane->nearby.items[i];
        effect_land(world, &(Effect){.sender = NO_SLOT,
                                     .receiver = slot,
                                     .operation = OPERATION_SET,
                                     .variable = &type_in(world, slot)->variables[CELL_HP],
                                     .writer = "terrain"});
    }
    lane->nearby.count = first;
}
