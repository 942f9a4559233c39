// Walkers: their orders and paths (routes.c), and their strides (walking.c).
#pragma once

#include "world/sense/ground.h"
#include "world/state/lanes.h"

static inline const Vec2 *walker_corners(const World *world, const Walker *walker)
{
    return heap_at(&world->heap, walker->path);
}

// These four may be called while the walker itself is thinking.

// Sends it to `goal`. It keeps to its old path, if it has one, until a new one is found. False, at
// once, if the goal is in another region.
bool walker_go(Lane *lane, Slot slot, Vec2 goal, Slot following);
void walker_set_speed(World *world, Slot slot, double speed);
// It was turned by something else, and will turn back to its way once that stops.
void walker_look_away(World *world, Slot slot);
// Ends the walk, and so gives the next one a new number.
void walker_stop(World *world, Slot slot);

// Queues a search from wherever the walker then is.
void walker_ask_for_path(Lane *lane, Slot slot);
// It was moved, or its way was built over: it stands until it has a new path.
void walker_lose_path(World *world, Slot slot);
// After an edit, walkers under a new wall step out, and those whose path it crosses ask again.
void walkers_meet_edit(World *world, const Patch *patch);
// Moves it off a cell that it cannot walk, to the nearest that it can. Whether it was on one.
bool walker_step_out(World *world, Slot slot);
// Whether a disc can slide from one point to the other, over what the walker can walk.
bool walker_fits(const World *world, Slot slot, Vec2 from, Vec2 to, double radius);

// Whether it may leave out its corner on the way to the next, as far as costs go.
bool walker_may_cut(const World *world, Slot slot, Vec2 from, Vec2 next);

// A path whose corners are in the world's units and on its lattice, good until the lane's next.
// False when memory runs out.
bool find_path(Lane *lane, Footing footing, Vec2 from, Vec2 to, double radius, Path *path);

// Moves the lanes' requests into the world's queue, which outlasts the tick.
void queue_searches(World *world);
// The plan phase: serves queued searches, oldest first, until the tick's budget is spent.
void plan_paths(World *world);
