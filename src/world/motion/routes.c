// Where walkers are going, and by which corners.
//
// A walker that can slide straight to its goal sets out at once. Any other joins a queue, which the
// plan phase serves oldest first until the tick's budget of search steps is spent. Until its turn
// comes it keeps to its old path, if it has one.
#include <string.h>

#include "nav/goal.h"
#include "nav/sight.h"
#include "world/motion/blockers.h"
#include "world/motion/footing.h"
#include "world/motion/walking.h"
#include "world/sense/ground.h"
#include "world/sense/proximity.h"
#include "world/state/pose.h"

// Steps of search in one tick. A search that has begun is finished, so every tick serves at least
// one. The figure is part of the rules.
enum { SEARCH_BUDGET = 100000, LEAST_SEARCH_COST = 10 };

// In radii: one whose whole walk is shorter than this stays in the way of others.
#define SHUFFLE 3.0
// By which a path ends inside its reach, so that rounding cannot leave it outside.
#define REACH_MARGIN (2.0 / FINE_STEPS)

static double radius_in_cells(const World *world, double radius)
{
    return greater(radius / world->model->cell_size, LEAST_CLEARANCE);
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

// Open ground has no cells, and is searched by some that just hold the walker.
double search_unit(const World *world, Slot slot)
{
    return world->grid ? world->model->cell_size
                       : 2 * greater(radius_in(world, slot), LEAST_CLEARANCE);
}

static Vec2 corner_at(Vec2 in_units, double unit)
{
    return (Vec2){snap(in_units.x * unit), snap(in_units.y * unit)};
}

static bool sees_goal(const void *data, Vec2 end)
{
    const Planner *planner = data;
    const World *world = planner->lane->world;
    Vec2 from = corner_at(end, world->model->cell_size), to = stance_in(world, planner->slot)->goal;
    return ground_in_sight(world, (Vec3){from.x, from.y, position_in(world, planner->slot).z},
                           (Vec3){to.x, to.y, walker_in(world, planner->slot)->goal_height});
}

static PathQuery query_for(const Planner *planner, Vec2 from)
{
    const World *world = planner->lane->world;
    const Walker *walker = walker_in(world, planner->slot);
    double unit = search_unit(world, planner->slot);
    Vec2 to = stance_in(world, planner->slot)->goal;
    return (PathQuery){
        .from = {from.x / unit, from.y / unit},
        .to = {to.x / unit, to.y / unit},
        .radius = greater(radius_in(world, planner->slot) / unit, LEAST_CLEARANCE),
        .going = footing_in(world, planner->slot).going,
        .reach = clamp(walker->within - REACH_MARGIN, 0, 4 * MAX_COORDINATE) / unit,
        .accepts = walker->needs_sight && world->grid ? sees_goal : NULL,
        .data = planner,
    };
}

void walker_reconsider(World *world, Slot slot)
{
    steer_now(world, slot);
    proximity_restate(world, slot);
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
    walker->from = vec3_flat(position_in(lane->world, slot));
    Vec2 end_before = walker_end(walker);
    double left_before = walker_way_left(walker, walker->from);
    walker->corner = corners[0];
    walker->beyond = 0;
    for (uint32_t i = 1; i < count; i++)
        walker->beyond += vec2_distance(corners[i - 1], corners[i]);
    // Another path to the same place gives it no ground to win again.
    double left = walker_way_left(walker, walker->from);
    double added = lesser(left - left_before, vec2_distance(end_before, corners[count - 1]));
    walker->nearest = walker->has_path ? walker->nearest + added : left;
    if (count > 1)
        walker->end = corners[count - 1];
    walker->has_path = true;
    note_wayfarer(lane->world, slot);
    walker->wants_path = walker->astray = walker->falls_short = walker->detouring = false;
    walker->makes_room = false;
    walker->next = 1;
    walker->count = count;
    walker->aimed_at = TICK_NEVER;
    walker_reconsider(lane->world, slot);
    if (lane->world->options.diagnostics) {
        Event event = event_with(EVENT_PATH, NO_SLOT);
        event.corners = lane_keep(lane, corners, count * sizeof *corners);
        event.corner_count = count;
        lane_event(lane, slot, event);
    }
}

static Walker *join_queue(Lane *lane, Slot slot)
{
    Walker *walker = walker_in(lane->world, slot);
    if (!walker->queued)
        LANE_PUSH(lane, &lane->searches, slot);
    walker->queued = true;
    return walker;
}

void walker_ask_for_path(Lane *lane, Slot slot)
{
    join_queue(lane, slot)->wants_path = true;
}

void walker_ask_for_shortcut(Lane *lane, Slot slot)
{
    join_queue(lane, slot)->wants_shortcut = true;
}

void walker_ask_for_review(Lane *lane, Slot slot, bool jostled)
{
    Walker *walker = join_queue(lane, slot);
    walker->wants_review = true;
    walker->jostled = jostled;
    walker->reviewed = walker->stalled;
}

// Whether its region has the goal, or floor within reach of it.
static bool could_get_there(Lane *lane, Slot slot)
{
    const World *world = lane->world;
    const Grid *grid = footing_in(world, slot).grid;
    // One that cannot walk its own cell steps out before its search.
    Vec2 start = vec3_flat(ground_nearest(world, grid, position_in(world, slot)));
    if (ground_connects(world, grid, start, stance_in(world, slot)->goal))
        return true;
    Planner planner = {lane, slot};
    PathQuery query = query_for(&planner, start);
    Goal goal;
    return query.reach > 0 && goal_prepare(&goal, grid, &query);
}

bool walker_go(Lane *lane, Slot slot, Vec2 goal, Slot following)
{
    World *world = lane->world;
    Walker *walker = walker_in(world, slot);
    Stance *stance = stance_in(world, slot);
    Vec2 position = vec3_flat(position_in(world, slot));
    goal = (Vec2){snap(goal.x), snap(goal.y)};
    Footing footing = footing_in(world, slot);
    stance->settled &= vec2_equal(goal, stance->goal);
    stance->goal = goal;
    PathQuery query = query_of(world, footing, position, goal, radius_in(world, slot));
    bool straight = !footing.grid || path_is_straight(footing.grid, &query);
    if (!straight && !walker->partial && !could_get_there(lane, slot)) {
        proximity_restate(world, slot);
        return false;
    }
    stance->following = following;
    stance->shuffles =
        following == NO_SLOT && vec2_distance(position, goal) < SHUFFLE * radius_in(world, slot);
    walker->was_blocked = false;
    stance->status = WALK_UNDER_WAY;
    if (straight && !walker->wary) {
        make_for_link(world, walker, NULL);
        take_path(lane, slot, &goal, 1);
    } else {
        walker_ask_for_path(lane, slot);
        proximity_restate(world, slot);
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
    walker_reconsider(world, slot);
}

void walker_look_away(World *world, Slot slot)
{
    Walker *walker = walker_in(world, slot);
    walker->turned_at = world->tick;
    if (walker->has_path)
        walker_reconsider(world, slot);
}

void walker_stop(World *world, Slot slot)
{
    Walker *walker = walker_in(world, slot);
    Stance *stance = stance_in(world, slot);
    walker->walk++;
    stance->status = WALK_IDLE;
    walker->has_path = walker->wants_path = false;
    stance->following = NO_SLOT;
    walker->impatience = walker->stalled = walker->reviewed = walker->setbacks = 0;
    walker->effort = walker->shortcuts_lost = 0;
    walker->makes_room = walker->on_shortcut = false;
    walker->wary = walker->crowded_out = walker->wants_review = walker->wants_shortcut = false;
    make_for_link(world, walker, NULL);
    walker_reconsider(world, slot);
}

void walker_fail(World *world, Slot slot, WalkStatus status)
{
    make_for_link(world, walker_in(world, slot), NULL);
    stance_in(world, slot)->status = status;
    walker_reconsider(world, slot);
    rouse(world, slot);
}

void walker_lose_path(World *world, Slot slot)
{
    Walker *walker = walker_in(world, slot);
    Stance *stance = stance_in(world, slot);
    walker->has_path = false;
    stance->settled = false;
    make_for_link(world, walker, NULL);
    if (stance->status == WALK_ARRIVED) // its action has not yet seen that, and it is no longer so
        stance->status = WALK_UNDER_WAY;
    walker_reconsider(world, slot);
    if (stance->status == WALK_UNDER_WAY)
        walker_ask_for_path(main_lane(world), slot);
}

bool walker_step_out(World *world, Slot slot)
{
    const Grid *grid = footing_in(world, slot).grid;
    Vec3 position = position_in(world, slot);
    if (type_in(world, slot)->hosted || ground_walkable(world, grid, vec3_flat(position)))
        return false;
    pose_place(world, slot, ground_nearest(world, grid, position));
    walker_lose_path(world, slot);
    return true;
}

// `to` is the query's, in the world's units.
static bool search(Lane *lane, const Grid *grid, const PathQuery *query, Vec2 to, double unit,
                   Path *path)
{
    *path = (Path){.corners = &query->to, .count = 1, .on_foot = 1};
    if ((grid || query->disc_count > 0) &&
        !(lane_search(lane) && path_find(lane->search, grid, query, path)))
        return false;
    lane->corners.count = 0;
    if (!ARRAY_APPEND(&lane->corners, path->corners, path->count))
        return false;
    for (uint32_t i = 0; i < path->count; i++) {
        bool at_goal = i + 1 == path->count && vec2_equal(path->corners[i], query->to);
        lane->corners.items[i] = at_goal ? corner_at(to, 1) : corner_at(path->corners[i], unit);
    }
    path->corners = lane->corners.items;
    return true;
}

bool find_path(Lane *lane, Footing footing, Vec2 from, Vec2 to, double radius, Path *path)
{
    PathQuery query = query_of(lane->world, footing, from, to, radius);
    return search(lane, footing.grid, &query, to, lane->world->model->cell_size, path);
}

void planner_keep_way(Planner *planner, const Vec2 *corners, uint32_t count)
{
    Lane *lane = planner->lane;
    double unit = search_unit(lane->world, planner->slot);
    lane->onward.count = 0;
    for (uint32_t i = 0; i < count; i++)
        LANE_PUSH(lane, &lane->onward, (Vec2){corners[i].x / unit, corners[i].y / unit});
}

bool planner_find(Planner *planner, Latitude latitude)
{
    Lane *lane = planner->lane;
    const World *world = lane->world;
    double unit = search_unit(world, planner->slot);
    PathQuery query = query_for(planner, vec3_flat(position_in(world, planner->slot)));
    query.partial = latitude.partial;
    if (latitude.brushes_walls)
        query.radius = (query.radius + (block_side(query.radius) - 1) / 2.0) / 2;
    query.longest = latitude.longest / unit;
    query.most_nodes = latitude.most_nodes;
    Vec2 to = stance_in(world, planner->slot)->goal;
    if (latitude.place) {
        to = *latitude.place;
        query.to = (Vec2){to.x / unit, to.y / unit};
        query.reach = 0;
    }
    if (latitude.close) {
        query.onward = lane->onward.items;
        query.onward_count = lane->onward.count;
    }
    query.discs = lane->discs.items;
    query.disc_count = latitude.wary ? lane->discs.count : 0;
    for (Disc *disc = lane->discs.items; disc && disc < query.discs + query.disc_count; disc++)
        *disc = (Disc){{disc->centre.x / unit, disc->centre.y / unit}, disc->radius / unit};
    planner->detours = latitude.wary;
    if (!search(lane, footing_in(world, planner->slot).grid, &query, to, unit, &planner->path)) {
        lane_fail(lane);
        planner->path = (Path){.work = SEARCH_BUDGET};
    }
    planner->work += LEAST_SEARCH_COST + planner->path.work;
    return planner->path.count > 0;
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

void planner_adopt(Planner *planner)
{
    World *world = planner->lane->world;
    Walker *walker = walker_in(world, planner->slot);
    const Path *path = &planner->path;
    if (!store_corners(world, walker, path)) {
        lane_fail(planner->lane);
        return;
    }
    make_for_link(world, walker, path->link);
    take_path(planner->lane, planner->slot, path->corners, path->on_foot);
    walker->falls_short = path->falls_short && !path->link;
    walker->detouring = planner->detours;
}

// One who has had to go round somebody does so again, for as long as anybody is in the way.
static bool find_way(Planner *planner)
{
    World *world = planner->lane->world;
    Walker *walker = walker_in(world, planner->slot);
    Latitude latitude = {.partial = walker->partial};
    if (!planner_find(planner, latitude))
        return false;
    if (!walker->wary || !proximity_refresh(world))
        return true;
    uint64_t work = planner->work;
    walker->wary = keep_to_detour(planner);
    return walker->wary || planner->work == work || planner_find(planner, latitude);
}

// One that a host has put in a wall makes for the nearest floor, and asks again until it is there.
static bool walk_out_of_wall(Lane *lane, Slot slot)
{
    World *world = lane->world;
    Vec3 out = ground_nearest(world, footing_in(world, slot).grid, position_in(world, slot));
    if (vec3_equal(out, position_in(world, slot)))
        return false;
    make_for_link(world, walker_in(world, slot), NULL);
    take_path(lane, slot, &(Vec2){snap(out.x), snap(out.y)}, 1);
    walker_ask_for_path(lane, slot);
    return true;
}

// Returns the work done.
static uint64_t serve(World *world, Slot slot)
{
    Planner planner = {main_lane(world), slot};
    Walker *walker = walker_in(world, slot);
    bool path = walker->wants_path, shortcut = walker->wants_shortcut,
         review = walker->wants_review;
    walker->queued = walker->wants_path = walker->wants_shortcut = walker->wants_review = false;
    if (stance_in(world, slot)->status != WALK_UNDER_WAY)
        return 0;
    if (path && walk_out_of_wall(planner.lane, slot))
        return LEAST_SEARCH_COST;
    if (path || (shortcut && walker->has_path)) {
        bool found = find_way(&planner);
        if (found && (path || is_shortcut(&planner))) {
            planner_adopt(&planner);
            walker->on_shortcut |= !path;
        } else if (path) {
            walker_fail(world, slot, WALK_NO_WAY);
        }
    }
    if (review && stance_in(world, slot)->status == WALK_UNDER_WAY)
        review_way(&planner);
    return planner.work;
}

void queue_searches(World *world)
{
    Lane *lane = main_lane(world);
    for (uint32_t i = 0; i < lane->searches.count; i++)
        LANE_PUSH(lane, &world->searches, handle_in(world, lane->searches.items[i]));
    lane->searches.count = 0;
}

// Those who only want a better way than they have spend a budget of their own, so that they never
// keep anybody standing.
void plan_paths(World *world)
{
    queue_searches(world);
    double *queue = world->searches.items;
    uint64_t needed = 0, wanted = 0;
    uint32_t seen = 0, kept = 0, count = world->searches.count;
    for (; seen < count && needed < SEARCH_BUDGET; seen++) {
        Slot slot = slot_here(world, queue[seen]);
        if (slot == NO_SLOT)
            continue;
        if (walker_in(world, slot)->wants_path)
            needed += serve(world, slot);
        else if (wanted < SEARCH_BUDGET)
            wanted += serve(world, slot);
        else
            queue[kept++] = queue[seen];
    }
    if (kept == seen)
        return;
    memmove(queue + kept, queue + seen, (count - seen) * sizeof *queue);
    world->searches.count = kept + count - seen;
}
