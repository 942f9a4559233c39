// Where walkers are going, and by which corners.
//
// A walker that can slide straight to its goal sets out at once. Any other joins a queue, which the
// plan phase serves oldest first until the tick's budget of search steps is spent. Until its turn
// comes it keeps to its old path, if it has one.
#include <string.h>

#include "nav/sight.h"
#include "world/motion/footing.h"
#include "world/motion/walking.h"
#include "world/sense/ground.h"
#include "world/state/pose.h"

// Steps of search in one tick. A search that has begun is finished, so every tick serves at least
// one. The figure is part of the rules.
enum { SEARCH_BUDGET = 100000, LEAST_SEARCH_COST = 10 };

// Even a walker of no size keeps this far from walls, in cells, so that rounding cannot put it in.
#define LEAST_RADIUS 0.02

static double radius_in_cells(const World *world, double radius)
{
    return greater(radius / world->model->cell_size, LEAST_RADIUS);
}

bool walker_fits(const World *world, Slot slot, Vec2 from, Vec2 to, double radius)
{
    return !world->grid || sight_fits(footing_in(world, slot).grid, in_cells(world, from),
                                      in_cells(world, to), radius_in_cells(world, radius));
}

bool walker_may_cut(const World *world, Slot slot, Vec2 from, Vec2 next)
{
    Footing footing = footing_in(world, slot);
    return !ground_has_terrain(world) ||
           path_may_cut(footing.grid, footing.going, in_cells(world, from),
                        in_cells(world, walker_in(world, slot)->corner), in_cells(world, next));
}

static PathQuery query_of(const World *world, Footing footing, Vec2 from, Vec2 to, double radius)
{
    return (PathQuery){in_cells(world, from), in_cells(world, to), radius_in_cells(world, radius),
                       footing.going};
}

// One who is on a link, and whose new path takes it too, does not start across again.
static void make_for_link(const World *world, Walker *walker, const Link *link)
{
    uint32_t number = link ? (uint32_t)(link - world->grid->terrain->links) + 1 : 0;
    if (number != walker->link)
        walker->crosses_at = 0;
    walker->link = number;
}

// A path of more than one corner must be in the walker's block already.
static void take_path(Lane *lane, Slot slot, const Vec2 *corners, uint32_t count)
{
    Walker *walker = walker_in(lane->world, slot);
    assert(count == 1 || count * sizeof *corners <= walker->path.words * sizeof(double));
    walker->has_path = true;
    walker->wants_path = walker->astray = false;
    walker->from = vec3_flat(position_in(lane->world, slot));
    walker->corner = corners[0];
    walker->next = 1;
    walker->count = count;
    walker->aimed_at = TICK_NEVER;
    walker->nearest = vec2_distance(walker->from, walker->corner);
    steer_now(lane->world, slot);
    if (lane->world->options.diagnostics) {
        Event event = event_with(EVENT_PATH, NO_SLOT);
        event.corners = lane_keep(lane, corners, count * sizeof *corners);
        event.corner_count = count;
        lane_event(lane, slot, event);
    }
}

void walker_ask_for_path(Lane *lane, Slot slot)
{
    Walker *walker = walker_in(lane->world, slot);
    if (!walker->queued)
        LANE_PUSH(lane, &lane->searches, slot);
    walker->queued = walker->wants_path = true;
}

bool walker_go(Lane *lane, Slot slot, Vec2 goal, Slot following)
{
    World *world = lane->world;
    Walker *walker = walker_in(world, slot);
    Stance *stance = stance_in(world, slot);
    Vec2 position = vec3_flat(position_in(world, slot));
    goal = (Vec2){snap(goal.x), snap(goal.y)};
    Footing footing = footing_in(world, slot);
    // One that can no longer walk its own cell steps out before its search.
    Vec3 start = position_in(world, slot);
    if (ground_has_terrain(world))
        start = ground_nearest(world, footing.grid, start);
    if (!ground_connects(world, footing.grid, vec3_flat(start), goal))
        return false;
    stance->settled &= vec2_equal(goal, stance->goal);
    stance->goal = goal;
    walker->following = following;
    stance->status = WALK_UNDER_WAY;
    PathQuery query = query_of(world, footing, position, goal, radius_in(world, slot));
    if (!footing.grid || path_is_straight(footing.grid, &query)) {
        make_for_link(world, walker, NULL);
        take_path(lane, slot, &goal, 1);
    } else {
        walker_ask_for_path(lane, slot);
    }
    return true;
}

void walker_set_speed(World *world, Slot slot, double speed)
{
    Walker *walker = walker_in(world, slot);
    double pace = speed > 0 ? lesser(speed, MAX_SPEED) / world->model->tick_rate : 0;
    if (pace == walker->full_pace)
        return;
    walker->pace = walker->full_pace = pace;
    walker->aimed_at = TICK_NEVER;
    steer_now(world, slot);
}

void walker_look_away(World *world, Slot slot)
{
    Walker *walker = walker_in(world, slot);
    walker->turned_at = world->tick;
    if (walker->has_path)
        steer_now(world, slot);
}

void walker_stop(World *world, Slot slot)
{
    Walker *walker = walker_in(world, slot);
    Stance *stance = stance_in(world, slot);
    walker->walk++;
    stance->status = WALK_IDLE;
    walker->has_path = walker->wants_path = false;
    walker->following = NO_SLOT;
    walker->jam = walker->barred = 0;
    make_for_link(world, walker, NULL);
    steer_now(world, slot);
}

void walker_lose_path(World *world, Slot slot)
{
    Walker *walker = walker_in(world, slot);
    Stance *stance = stance_in(world, slot);
    walker->has_path = stance->settled = false;
    make_for_link(world, walker, NULL);
    steer_now(world, slot);
    if (stance->status == WALK_ARRIVED) // its action has not yet seen that, and it is no longer so
        stance->status = WALK_UNDER_WAY;
    if (stance->status == WALK_UNDER_WAY)
        walker_ask_for_path(main_lane(world), slot);
}

typedef struct {
    Vec2 low, high;
} Box;

static bool leg_nears(Box box, Vec2 a, Vec2 b, double margin)
{
    return greater(a.x, b.x) + margin >= box.low.x && lesser(a.x, b.x) - margin <= box.high.x &&
           greater(a.y, b.y) + margin >= box.low.y && lesser(a.y, b.y) - margin <= box.high.y;
}

// A wall beside a leg can narrow it too, so any leg that comes near the edit counts.
static bool path_nears(const World *world, Slot slot, Box box)
{
    const Walker *walker = walker_in(world, slot);
    Vec2 position = vec3_flat(position_in(world, slot));
    double margin =
        2 * radius_in(world, slot) + walker->pace; // it may be holding a stride off the path
    if (leg_nears(box, position, walker->corner, margin))
        return true;
    for (uint32_t i = walker->next; i < walker->count; i++) {
        const Vec2 *corners = walker_corners(world, walker);
        if (leg_nears(box, corners[i - 1], corners[i], margin))
            return true;
    }
    return false;
}

bool walker_step_out(World *world, Slot slot)
{
    const Grid *grid = footing_in(world, slot).grid;
    Vec3 position = position_in(world, slot);
    if (ground_walkable(world, grid, vec3_flat(position)))
        return false;
    pose_place(world, slot, ground_nearest(world, grid, position));
    walker_lose_path(world, slot);
    return true;
}

// Whether the patch is all of a kind that is as good as any to this walker, and so spoils no path.
static bool is_no_worse(const World *world, Slot slot, const Patch *patch)
{
    Footing footing = footing_in(world, slot);
    if (patch->kinds || !kinds_have(footing.grid->walks, patch->fill))
        return false;
    for (uint32_t kind = 0; footing.going && kind < world->grid->terrain->kind_count; kind++) {
        if (kinds_have(footing.grid->walks, kind) &&
            footing.going[kind].cost < footing.going[patch->fill].cost)
            return false;
    }
    return true;
}

void walkers_meet_edit(World *world, const Patch *patch)
{
    if (!ground_has_terrain(world) && !patch->kinds && patch->fill == TERRAIN_FLOOR)
        return;
    double size = world->model->cell_size;
    Vec2 low = {patch->origin.x * size, patch->origin.y * size};
    Box box = {low, vec2_add(low, (Vec2){patch->width * size, patch->height * size})};
    for (Slot slot = 0; slot < world->agents.count; slot++) {
        const Agent *agent = agent_in(world, slot);
        if (agent->presence != PRESENCE_HERE || agent->body != BODY_WALKER)
            continue;
        bool covered = patch_holds(patch, cell_under(world, vec3_flat(position_in(world, slot))));
        if (((covered || !ground_has_terrain(world)) && walker_step_out(world, slot)) ||
            !walker_in(world, slot)->has_path || !path_nears(world, slot, box))
            continue;
        if (!is_no_worse(world, slot, patch))
            walker_lose_path(world, slot);
        else if (footing_has_speeds(world, slot))
            steer_now(world, slot);
    }
}

bool find_path(Lane *lane, Footing footing, Vec2 from, Vec2 to, double radius, Path *path)
{
    const World *world = lane->world;
    *path = (Path){.corners = &to, .count = 1, .on_foot = 1};
    PathQuery query = query_of(world, footing, from, to, radius);
    if (footing.grid && !(lane_search(lane) && path_find(lane->search, footing.grid, &query, path)))
        return false;
    lane->corners.count = 0;
    if (!ARRAY_APPEND(&lane->corners, path->corners, path->count))
        return false;
    for (uint32_t i = 0; i < path->count; i++) {
        Vec2 corner =
            i + 1 < path->count ? vec2_scale(path->corners[i], world->model->cell_size) : to;
        lane->corners.items[i] = (Vec2){snap(corner.x), snap(corner.y)};
    }
    path->corners = lane->corners.items;
    return true;
}

// Blocks come in a few sizes, so that one that is given back is soon wanted again.
static bool store_corners(World *world, Walker *walker, const Path *path)
{
    size_t bytes = path->count * sizeof(Vec2), size = 4 * sizeof(Vec2);
    if (walker->path.words * sizeof(double) < bytes) {
        while (size < bytes)
            size *= 2;
        heap_give_back(&world->heap, &walker->path);
        if (!heap_take(&world->heap, size, &walker->path))
            return false;
    }
    memcpy(heap_at(&world->heap, walker->path), path->corners, bytes);
    return true;
}

// Returns the work done.
static uint32_t serve(World *world, Slot slot)
{
    Lane *lane = main_lane(world);
    Walker *walker = walker_in(world, slot);
    Stance *stance = stance_in(world, slot);
    bool wanted = walker->wants_path && stance->status == WALK_UNDER_WAY;
    walker->queued = walker->wants_path = false;
    if (!wanted)
        return 0;
    Path path;
    if (!find_path(lane, footing_in(world, slot), vec3_flat(position_in(world, slot)), stance->goal,
                   radius_in(world, slot), &path) ||
        (path.count > 0 && !store_corners(world, walker, &path))) {
        lane_fail(lane);
        return SEARCH_BUDGET;
    }
    if (path.count > 0) {
        make_for_link(world, walker, path.link);
        take_path(lane, slot, path.corners, path.on_foot);
    } else {
        make_for_link(world, walker, NULL);
        stance->status = WALK_NO_WAY;
        steer_now(world, slot);
        rouse(world, slot);
    }
    return LEAST_SEARCH_COST + path.work;
}

void queue_searches(World *world)
{
    Lane *lane = main_lane(world);
    for (uint32_t i = 0; i < lane->searches.count; i++)
        LANE_PUSH(lane, &world->searches, handle_in(world, lane->searches.items[i]));
    lane->searches.count = 0;
}

void plan_paths(World *world)
{
    queue_searches(world);
    uint32_t served = 0;
    for (uint64_t work = 0; served < world->searches.count && work < SEARCH_BUDGET; served++) {
        Slot slot = slot_here(world, world->searches.items[served]);
        if (slot != NO_SLOT)
            work += serve(world, slot);
    }
    if (served == 0)
        return;
    world->searches.count -= served;
    memmove(world->searches.items, world->searches.items + served,
            world->searches.count * sizeof *world->searches.items);
}
