// A walker's pace in a tick is the way that it would cover toward its corner, at each cell's own
// speed, so a walk takes the same time at any tick rate. It holds a velocity only for the whole
// ticks that it will spend on ground of one speed.
//
// A walker's corners end at the first link of its path. It waits there for the link's seconds, is
// put at the other end, and asks for a path again. So it is never over a wall, and one that is
// called off stays where it was.
#include "world/motion/footing.h"

#include "nav/line.h"
#include "world/motion/walking.h"
#include "world/sense/ground.h"
#include "world/state/actor.h"
#include "world/state/pose.h"

// In radii: how near to a link is near enough, for one whom others keep from its very start.
#define CROWDED_REACH 3.0

static double speed_in(const Footing *footing, Cell cell)
{
    return footing->going[grid_kind(footing->grid, cell)].speed;
}

bool footing_has_speeds(const World *world, Slot slot)
{
    Footing footing = footing_in(world, slot);
    for (uint32_t kind = 0; kind < footing.grid->terrain->kind_count; kind++) {
        if (kinds_have(footing.grid->walks, kind) && footing.going[kind].speed != 1)
            return true;
    }
    return false;
}

// The share of the way from `from` to `to` for which the ground has this speed.
static double share_at_speed(const Footing *footing, Vec2 from, Vec2 to, double speed)
{
    Line line;
    for (bool more = line_begin(&line, footing->grid, from, to); more; more = line_next(&line)) {
        Cell cell = line_cell(&line);
        if (speed_in(footing, cell) != speed && grid_walkable(footing->grid, cell))
            return line.entered;
    }
    return 1;
}

bool footing_set_pace(World *world, Slot slot)
{
    Walker *walker = walker_in(world, slot);
    Footing footing = footing_in(world, slot);
    Vec2 position = vec3_flat(position_in(world, slot));
    double length = walker->has_path ? vec2_distance(position, walker->corner) : 0;
    double pace = walker->full_pace * speed_in(&footing, cell_under(world, position));
    double first = pace, covered = 0, time_left = 1;
    Line line;
    for (bool more = length > 0 && pace > 0 &&
                     line_begin(&line, footing.grid, in_cells(world, position),
                                in_cells(world, walker->corner));
         more; more = line_next(&line)) {
        double here = walker->full_pace * speed_in(&footing, line_cell(&line));
        if (here != pace && grid_walkable(footing.grid, line_cell(&line))) {
            time_left -= (length * line.entered - covered) / pace;
            covered = length * line.entered;
            pace = here;
        }
        if (length * line.left - covered >= pace * time_left)
            break;
    }
    bool steady = pace == first && covered == 0;
    pace = covered + pace * time_left;
    if (pace != walker->pace)
        walker->aimed_at = TICK_NEVER;
    walker->pace = pace;
    return steady;
}

static const Link *link_of(const World *world, const Walker *walker)
{
    return &world->grid->terrain->links[walker->link - 1];
}

static void stop_at_link(const World *world, Walker *walker, Stride *stride)
{
    Vec2 position = vec3_flat(stride->motion.position);
    Vec2 start = vec2_scale(link_of(world, walker)->from, world->model->cell_size);
    double reach = CROWDED_REACH * radius_in(world, stride->agent) + 1.0 / FINE_STEPS;
    bool near = walker->next == walker->count && vec2_distance(position, start) <= reach;
    if (stride->status == WALK_ARRIVED && !near) { // it has settled as if this were its goal
        stride->status = WALK_UNDER_WAY;
        stride->steer_at = world->tick + 1;
        walker->has_path = true;
    }
    if (!near || (walker->has_path && !walker->astray))
        return;
    stride->status = WALK_UNDER_WAY;
    stride->motion.velocity = (Vec3){0};
    stride->steer_at = TICK_NEVER;
    walker->has_path = false;
    if (walker->crosses_at == 0) {
        Tick ticks = ticks_of(link_of(world, walker)->seconds, world->model->tick_rate);
        walker->crosses_at = world->tick + (ticks < MAX_TICKS ? ticks : MAX_TICKS);
    }
}

void footing_limit_stride(World *world, Stride *stride, bool steady)
{
    Walker *walker = walker_in(world, stride->agent);
    if (walker->link && stance_in(world, stride->agent)->status == WALK_UNDER_WAY)
        stop_at_link(world, walker, stride);
    // Only those who are due are looked at for a crossing.
    if (walker->crosses_at > world->tick && walker->crosses_at < stride->steer_at)
        stride->steer_at = walker->crosses_at;
    if (stride->steer_at == TICK_NEVER || stride->steer_at <= world->tick + 1)
        return;
    Footing footing = footing_in(world, stride->agent);
    double speed =
        speed_in(&footing, cell_under(world, vec3_flat(position_in(world, stride->agent))));
    double ticks = stride->steer_at - world->tick - 1;
    Vec2 from = vec3_flat(stride->motion.position);
    Vec2 to = vec2_add(from, vec2_scale(vec3_flat(stride->motion.velocity), ticks));
    double share =
        steady ? share_at_speed(&footing, in_cells(world, from), in_cells(world, to), speed) : 0;
    stride->steer_at = world->tick + 1 + (Tick)(share * ticks);
}

static void cross(World *world, Slot slot, const Link *link)
{
    Vec3 from = position_in(world, slot);
    Vec2 end = vec2_scale(link->to, world->model->cell_size);
    if (grid_walkable(footing_in(world, slot).grid, cell_at(link->to))) {
        pose_place(world, slot, (Vec3){end.x, end.y, from.z});
        Event event = event_with(EVENT_LINK, NO_SLOT);
        const Vec2 ends[] = {vec2_scale(link->from, world->model->cell_size), end};
        event.corners = lane_keep(main_lane(world), ends, sizeof ends);
        event.number = link->seconds;
        if (event.corners)
            lane_event(main_lane(world), slot, event);
    }
    walker_lose_path(world, slot);
}

void cross_links(World *world)
{
    if (!world->grid || world->grid->terrain->link_count == 0)
        return;
    for (uint32_t i = 0; i < world->due.count; i++) {
        Slot slot = world->due.items[i];
        if (!agent_in(world, slot)->alive || agent_in(world, slot)->body != BODY_WALKER)
            continue;
        const Walker *walker = walker_in(world, slot);
        if (walker->crosses_at != 0 && walker->crosses_at <= world->tick)
            cross(world, slot, link_of(world, walker));
    }
}

void footing_read_of(World *world, Slot slot)
{
    Actor actor;
    actor_begin(&actor, main_lane(world), slot);
    footing_read(&actor);
}
