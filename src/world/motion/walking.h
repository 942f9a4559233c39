// Walkers: their orders and paths (routes.c), their strides (walking.c), and what they do when
// those get them nowhere (detours.c) or the map changes (rerouting.c).
#pragma once

#include "world/motion/blockers.h"
#include "world/sense/ground.h"
#include "world/state/lanes.h"

static inline const Vec2 *walker_corners(const World *world, const Walker *walker)
{
    return heap_at(&world->heap, walker->path);
}

// Those that it has still to pass, `corner` first.
static inline const Vec2 *walker_corners_left(const World *world, const Walker *walker)
{
    return walker->count == 1 ? &walker->corner : walker_corners(world, walker) + walker->next - 1;
}

static inline uint32_t walker_count_left(const Walker *walker)
{
    return walker->count - walker->next + 1;
}

static inline Vec2 walker_end(const Walker *walker)
{
    return walker->count > 1 ? walker->end : walker->corner;
}

static inline double walker_way_left(const Walker *walker, Vec2 position)
{
    return vec2_distance(position, walker->corner) + walker->beyond;
}

// Whoever ended its latest walk, or NO_SLOT.
static inline Slot walker_was_blocked_by(const World *world, Slot slot)
{
    const Walker *walker = walker_in(world, slot);
    return walker->was_blocked ? slot_here(world, walker->blocker) : NO_SLOT;
}

// Its orders or its stance have changed: it decides in the next move phase, and others are shown.
void walker_reconsider(World *world, Slot slot);

// These four may be called while the walker itself is thinking.

// Sends it to `goal`, on the terms that its Walker holds. It keeps to its old path, if it has one,
// until a new one is found. False, at once, if no floor in its region would do.
bool walker_go(Lane *lane, Slot slot, Vec2 goal, Slot following);
void walker_set_speed(World *world, Slot slot, double speed);
// It was turned by something else, and will turn back to its way once that stops.
void walker_look_away(World *world, Slot slot);
// Ends the walk, and so gives the next one a new number.
void walker_stop(World *world, Slot slot);

// Queues a search from wherever the walker then is.
void walker_ask_for_path(Lane *lane, Slot slot);
void walker_ask_for_shortcut(Lane *lane, Slot slot);
void walker_ask_for_review(Lane *lane, Slot slot, bool jostled);
// Ends the walk from outside the think phase, for its action to see.
void walker_fail(World *world, Slot slot, WalkStatus status);
// It was moved, or its way was built over: it stands until it has a new path.
void walker_lose_path(World *world, Slot slot);
// After an edit, walkers under a new wall step out, and those whose path it crosses or may shorten
// ask again.
void walkers_meet_edit(World *world, const Patch *patch);
// Walkers have moved, or may have other paths, since the latest edit.
static inline void way_index_expire(World *world)
{
    world->ways.edits = 0;
}

void way_index_free(WayIndex *index);
size_t way_index_bytes(const WayIndex *index);
// Moves it off a cell that it cannot walk, to the nearest that it can. Whether it was on one.
bool walker_step_out(World *world, Slot slot);
// Whether a disc can slide from one point to the other, over what the walker can walk.
bool walker_fits(const World *world, Slot slot, Vec2 from, Vec2 to, double radius);

// Whether it may leave out its corner on the way to the next, as far as costs go.
bool walker_may_cut(const World *world, Slot slot, Vec2 from, Vec2 next);

// A path whose corners are in the world's units and on its lattice, good until the lane's next.
// False when memory runs out.
bool find_path(Lane *lane, Footing footing, Vec2 from, Vec2 to, double radius, Path *path);

// The searches that are made for one walker, in its turn in the plan phase.
typedef struct {
    Lane *lane;
    Slot slot;
    Path path;      // the latest, in the world's units
    bool detours;   // it goes round `lane->discs`
    uint8_t effort; // how hard a far search for one tries; at 0 there is none
    bool went_far;  // the latest detour was such a one
    Seeker seeker;  // set by those that look for a detour
    uint64_t work;
} Planner;

typedef struct {
    bool wary;  // of `lane->discs`, which the search uses up
    bool close; // it only goes round them close at hand, and back to the way that is kept
    bool partial;
    bool brushes_walls;  // though it takes no door that is too narrow for it
    const Vec2 *place;   // if not NULL, where to end, in place of anywhere within reach
    double longest;      // 0 for no limit
    uint32_t most_nodes; // likewise
} Latitude;

// The length in the world of a cell of the walker's searches.
double search_unit(const World *world, Slot slot);
void planner_keep_way(Planner *planner, const Vec2 *corners, uint32_t count);
// Whether it found a path to the walker's goal.
bool planner_find(Planner *planner, Latitude latitude);
// Whether that path is worth turning for, after an edit.
bool is_shortcut(const Planner *planner);
// Gives the walker that path.
void planner_adopt(Planner *planner);
// If anybody stands on the latest path, looks for one round them, and says whether it found one.
bool keep_to_detour(Planner *planner);
// Whether a walker has got nowhere for long enough to ask for this.
bool review_is_due(const World *world, Slot slot);
void review_way(Planner *planner);

// Moves the lanes' requests into the world's queue, which outlasts the tick.
void queue_searches(World *world);
// The plan phase: serves queued searches, oldest first, until the tick's budget is spent.
void plan_paths(World *world);
