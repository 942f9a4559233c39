// What an edit of the map does to walkers: those under a new wall step out, those whose path it may
// spoil ask for another, and those whose way it may shorten ask whether it does.
//
// All of that happens inside an ellipse, whose foci are the walker and its goal, and whose length
// is the cost of its way. An edit looks at whoever stands on it, and at those whose discs round
// such ellipses it touches. The first few edits of a phase glance at each walker that is marked in
// `wayfaring`, and unmark those who have come to rest. For any more, the discs are indexed, in
// classes of size.
#include <stdlib.h>
#include <string.h>

#include "world/motion/footing.h"
#include "world/motion/walking.h"
#include "world/sense/proximity.h"
#include "world/sense/search.h"

// In cells, the least that a way which opens has to save.
#define WORTH_TURNING_FOR 0.5
// In cells, the radius of the discs of the first class, which is this many times less than the
// next.
#define SMALLEST_CLASS 8.0
#define CLASS_RATIO 4.0
// A leg is taken for its box, whose corners may lie this many radii from a disc's centre.
#define BOX_OVERHANG 1.42

enum { EDITS_WITH_NO_INDEX = 3 };
// Then it turns for no more, or a gate that opens and shuts would keep it going to and fro.
enum { MOST_SHORTCUTS_LOST = 3 };

typedef struct {
    Vec2 low, high;
} Box;

static bool leg_nears(Box box, Vec2 a, Vec2 b, double margin)
{
    return greater(a.x, b.x) + margin >= box.low.x && lesser(a.x, b.x) - margin <= box.high.x &&
           greater(a.y, b.y) + margin >= box.low.y && lesser(a.y, b.y) - margin <= box.high.y;
}

// A wall beside a leg can narrow it too, so any leg that comes near the edit counts.
static bool corners_near(const World *world, Slot slot, const Vec2 *corners, uint32_t count,
                         Box box)
{
    Vec2 from = vec3_flat(position_in(world, slot));
    // It may be holding a stride off the path.
    double margin = 2 * radius_in(world, slot) + walker_in(world, slot)->pace;
    for (uint32_t i = 0; i < count; from = corners[i++]) {
        if (leg_nears(box, from, corners[i], margin))
            return true;
    }
    return false;
}

static Box box_of_cells(const World *world, Cell low, Cell high)
{
    double size = world->model->cell_size;
    return (Box){{low.x * size, low.y * size}, {high.x * size, high.y * size}};
}

static Cell end_of_patch(const Patch *patch)
{
    return (Cell){patch->origin.x + patch->width, patch->origin.y + patch->height};
}

static Box box_of_patch(const World *world, const Patch *patch)
{
    return box_of_cells(world, patch->origin, end_of_patch(patch));
}

static double distance_to_box(Box box, Vec2 point)
{
    Vec2 nearest = {clamp(point.x, box.low.x, box.high.x), clamp(point.y, box.low.y, box.high.y)};
    return vec2_distance(point, nearest);
}

// As a length of the cheapest ground, with a straight line from the last corner to the goal.
static double cost_by(const World *world, Slot slot, const Vec2 *corners, uint32_t count)
{
    Footing footing = footing_in(world, slot);
    Vec2 from = vec3_flat(position_in(world, slot));
    double cells = 0;
    for (uint32_t i = 0; i < count; from = corners[i++])
        cells += path_line_cost(footing.grid, footing.going, in_cells(world, from),
                                in_cells(world, corners[i]));
    return cells * world->model->cell_size + vec2_distance(from, stance_in(world, slot)->goal);
}

static double cost_to_beat(const World *world, Slot slot)
{
    const Walker *walker = walker_in(world, slot);
    return cost_by(world, slot, walker_corners_left(world, walker), walker_count_left(walker)) -
           WORTH_TURNING_FOR * world->model->cell_size;
}

// A way through new floor is no shorter than two straight lines, to there and on to the goal. Only
// one whom those would serve better searches, and it walks on meanwhile.
static void look_for_shortcut(World *world, Slot slot, const Patch *patch)
{
    Walker *walker = walker_in(world, slot);
    Box box = box_of_patch(world, patch);
    double least = distance_to_box(box, vec3_flat(position_in(world, slot))) +
                   distance_to_box(box, stance_in(world, slot)->goal);
    if (!walker->falls_short && (walker->shortcuts_lost >= MOST_SHORTCUTS_LOST ||
                                 (!walker->link && least >= cost_to_beat(world, slot))))
        return;
    Cell low = patch->origin, high = end_of_patch(patch);
    if (walker->wants_shortcut) {
        low = (Cell){(int32_t)lesser(low.x, walker->opened_low.x),
                     (int32_t)lesser(low.y, walker->opened_low.y)};
        high = (Cell){(int32_t)greater(high.x, walker->opened_high.x),
                      (int32_t)greater(high.y, walker->opened_high.y)};
    }
    walker->opened_low = low;
    walker->opened_high = high;
    walker_ask_for_shortcut(main_lane(world), slot);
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

// A path that is shorter only for having been straightened from another start is not taken.
bool is_shortcut(const Planner *planner)
{
    const World *world = planner->lane->world;
    Slot slot = planner->slot;
    const Walker *walker = walker_in(world, slot);
    const Path *path = &planner->path;
    return walker->falls_short || walker->link || path->link ||
           (cost_by(world, slot, path->corners, path->count) < cost_to_beat(world, slot) &&
            corners_near(world, slot, path->corners, path->count,
                         box_of_cells(world, walker->opened_low, walker->opened_high)));
}

static void meet_edit(World *world, Slot slot, const Patch *patch)
{
    Walker *walker = walker_in(world, slot);
    bool covered = patch_holds(patch, cell_under(world, vec3_flat(position_in(world, slot))));
    if (covered && ground_has_terrain(world) && agent_in(world, slot)->alive &&
        type_in(world, slot)->terrain.varies)
        footing_read_of(world, slot); // for whether it may stay there
    if (covered) // if it finds no floor, the mark brings the next edit back to it
        note_wayfarer(world, slot);
    if (((covered || !ground_has_terrain(world)) && walker_step_out(world, slot)) ||
        !walker->has_path)
        return;
    if (corners_near(world, slot, walker_corners_left(world, walker), walker_count_left(walker),
                     box_of_patch(world, patch))) {
        if (!is_no_worse(world, slot, patch)) {
            walker->shortcuts_lost +=
                walker->on_shortcut && walker->shortcuts_lost < MOST_SHORTCUTS_LOST;
            walker->on_shortcut = false;
            walker_lose_path(world, slot);
            return;
        }
        if (ground_has_terrain(world) && footing_has_speeds(world, slot))
            walker_reconsider(world, slot);
    }
    if (patch->kinds || kinds_have(footing_in(world, slot).grid->walks, patch->fill))
        look_for_shortcut(world, slot, patch);
}

typedef struct {
    Vec2 middle;
    double reach;
} WayDisc;

// For a walker that has a path.
static inline WayDisc disc_of_way(const World *world, Slot slot)
{
    const Walker *walker = walker_in(world, slot);
    Vec2 position = vec3_flat(position_in(world, slot)), goal = stance_in(world, slot)->goal;
    Vec2 middle = vec2_scale(vec2_add(position, goal), 0.5);
    if (walker->falls_short || walker->link)
        return (WayDisc){middle, INFINITY};
    double cost =
        ground_has_terrain(world)
            ? cost_by(world, slot, walker_corners_left(world, walker), walker_count_left(walker))
            : walker_way_left(walker, position) + vec2_distance(walker_end(walker), goal);
    return (WayDisc){middle, BOX_OVERHANG * (cost / 2 + 2 * radius_in(world, slot) + walker->pace)};
}

static bool is_walker(const World *world, Slot slot)
{
    return agent_in(world, slot)->presence == PRESENCE_HERE &&
           agent_in(world, slot)->body == BODY_WALKER;
}

// The first marked slot from `first` on, or NO_SLOT.
static inline Slot next_wayfarer(const World *world, Slot first)
{
    uint64_t wanted = UINT64_MAX << first % 64;
    for (uint32_t word = first / 64; word < world->wayfaring.count; word++, wanted = UINT64_MAX) {
        if (world->wayfaring.items[word] & wanted)
            return word * 64 + (uint32_t)__builtin_ctzll(world->wayfaring.items[word] & wanted);
    }
    return NO_SLOT;
}

static bool index_ways(World *world)
{
    WayIndex *index = &world->ways;
    if (!ARRAY_RESERVE(&index->things, 2 * (size_t)world->walkers.count))
        return false;
    Neighbour *all = index->things.items, *some = all + world->walkers.count;
    uint32_t count = 0;
    memset(index->reaches, 0, sizeof index->reaches);
    for (Slot slot = next_wayfarer(world, 0); slot != NO_SLOT;
         slot = next_wayfarer(world, slot + 1)) {
        if (!is_walker(world, slot) || !walker_in(world, slot)->has_path)
            continue;
        WayDisc disc = disc_of_way(world, slot);
        double most = SMALLEST_CLASS * world->model->cell_size;
        uint32_t rank = 0;
        for (; rank + 1 < WAY_CLASSES && disc.reach > most; rank++)
            most *= CLASS_RATIO;
        index->reaches[rank] = greater(index->reaches[rank], disc.reach);
        all[count++] = (Neighbour){disc.middle, slot, rank};
    }
    for (uint32_t rank = 0; rank < WAY_CLASSES; rank++) {
        uint32_t members = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (all[i].tag == rank)
                some[members++] = all[i];
        }
        if (!neighbours_build(&index->classes[rank], some, members, index->reaches[rank]))
            return false;
    }
    return true;
}

static inline void list_neighbour(const Neighbour *neighbour, void *data)
{
    Lane *lane = data;
    LANE_PUSH(lane, &lane->nearby, neighbour->id);
}

// Lists it if an edit within `half` of `centre` may concern it. False if it is to be unmarked.
static inline bool glance_at(World *world, Slot slot, Vec2 centre, double half)
{
    if (!is_walker(world, slot))
        return false;
    const Motion *motion = motion_in(world, slot);
    if (grid_walkable(world->grid, cell_under(world, vec3_flat(motion->position)))) {
        if (!walker_in(world, slot)->has_path)
            return !vec3_equal(motion->velocity, (Vec3){0});
        WayDisc disc = disc_of_way(world, slot);
        if (vec2_distance(disc.middle, centre) > half + disc.reach)
            return true;
    }
    LANE_PUSH(main_lane(world), &main_lane(world)->nearby, slot);
    return true;
}

static void glance_at_wayfarers(World *world, Vec2 centre, double half)
{
    for (Slot slot = next_wayfarer(world, 0); slot != NO_SLOT;
         slot = next_wayfarer(world, slot + 1)) {
        if (!glance_at(world, slot, centre, half))
            world->wayfaring.items[slot / 64] ^= UINT64_C(1) << slot % 64;
    }
}

typedef struct {
    World *world;
    const Patch *patch;
} Covering;

static inline void list_if_covered(const Neighbour *neighbour, void *data)
{
    const Covering *covering = data;
    const World *world = covering->world;
    if (patch_holds(covering->patch,
                    cell_under(world, vec3_flat(position_in(world, neighbour->id)))))
        list_neighbour(neighbour, main_lane(world));
}

// Adds to `lane->nearby`, in no order, and some of them twice.
static bool list_concerned(World *world, const Patch *patch)
{
    WayIndex *index = &world->ways;
    if (index->edits <= EDITS_WITH_NO_INDEX && index->edits++ == EDITS_WITH_NO_INDEX &&
        !index_ways(world))
        return false;
    Box box = box_of_patch(world, patch);
    Vec2 centre = vec2_scale(vec2_add(box.low, box.high), 0.5);
    double half = vec2_distance(box.low, box.high) / 2;
    if (index->edits <= EDITS_WITH_NO_INDEX) {
        glance_at_wayfarers(world, centre, half);
    } else {
        for (uint32_t rank = 0; rank < WAY_CLASSES; rank++)
            neighbours_visit(&index->classes[rank], centre, half + index->reaches[rank],
                             list_neighbour, main_lane(world));
    }
    if (!proximity_refresh(world))
        return false;
    proximity_visit(world, centre, half, list_if_covered, &(Covering){world, patch});
    return true;
}

void walkers_meet_edit(World *world, const Patch *patch)
{
    Lane *lane = main_lane(world);
    uint32_t first = lane->nearby.count;
    if (world->walkers.count > 0 && !list_concerned(world, patch))
        lane_fail(lane);
    search_sort(lane, first);
    for (uint32_t i = first; i < lane->nearby.count; i++) {
        Slot slot = (Slot)lane->nearby.items[i];
        if ((i == first || slot != lane->nearby.items[i - 1]) && is_walker(world, slot))
            meet_edit(world, slot, patch);
    }
    lane->nearby.count = first;
}

void way_index_free(WayIndex *index)
{
    for (uint32_t rank = 0; rank < WAY_CLASSES; rank++)
        neighbours_free(&index->classes[rank]);
    free(index->things.items);
}

size_t way_index_bytes(const WayIndex *index)
{
    size_t bytes = ARRAY_BYTES(&index->things);
    for (uint32_t rank = 0; rank < WAY_CLASSES; rank++)
        bytes += neighbours_bytes(&index->classes[rank]);
    return bytes;
}
