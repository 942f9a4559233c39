// The phases of a tick, and what they ask of each other. step.c has them in order.
#pragma once

#include "world/state/actor.h"
#include "world/world.h"

// world.c: one with no fields filled in.
World *world_empty(const Model *model, Grid *grid, Error *error);

// step.c
bool run_tick_zero(World *world, Error *error);

// commands.c

// Tick 0: the model's own agents.
void spawn_first_agents(World *world);
// The timeline's commands for this tick, those whose `when` has come true, and then a client's.
void apply_commands(World *world, const Command *const *commands, uint32_t count);

// think.c

void think(World *world);
// Runs an `act` from the next think phase, in place of any that is running.
void begin_act(World *world, Slot slot, const Command *command);
// Aborts the `act` that is running, if any.
void cancel_act(World *world, Slot slot, const char *reason);
// Aborts the brain.
void stop_brain(World *world, Slot slot, const char *reason);
// Keeps a store until the next step, since the journal points into it. Takes over one reference.
void hold_store(World *world, CommandStore *store);
void release_held_stores(World *world);

// terrain.c

// Stamps a patch that grid_check_stamp accepts, and which lasts as long as the journal.
void edit_map(World *world, const Patch *patch, bool grow);
void deliver_edit(World *world, const Intent *intent);
// Before searches are served: those who wait for one read their terrain, and get off any that they
// can no longer walk.
void ready_searches(World *world);
// Once all have moved: links are crossed, and aircraft crash.
void meet_terrain(World *world);

// resolve.c: what agents do to each other, once all have moved.
void resolve(World *world);

// validate.c: the two halves of world_validate. The first does not look at the commands of acts.
bool validate_fields(const World *world, Error *error);
bool validate_acts(const World *world, Error *error);
