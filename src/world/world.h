// A world: all the mutable state of one run. Commands go in, a step runs, a journal comes out. One
// thread uses a world at a time; different worlds need no locks.
#pragma once

#include "base/buffer.h"
#include "world/state/view.h"

// The world at tick 0, whose journal holds the spawns. `options` may be NULL.
World *world_create(const Model *model, uint64_t seed, const WorldOptions *options, Error *error);
// A copy that goes on as the original would. Its journal is empty and its options are zeroed.
World *world_fork(const World *world, Error *error);
void world_free(World *world);
// From the next step on.
void world_set_options(World *world, const WorldOptions *options);

// Whether these commands would all apply, in order, to the world as it stands. If not, `*refused`
// is the index of the first that would not.
bool world_check_commands(const World *world, const Command *const *commands, uint32_t count,
                          uint32_t *refused, Error *error);
// One tick: the timeline's commands, then these, then the agents. A command that cannot apply is
// skipped, with an EVENT_REFUSED. The world keeps the commands' stores while it needs them. After a
// failure (memory, or a limit) the world can only be freed.
bool world_step(World *world, const Command *const *commands, uint32_t count, Error *error);

// Visits the agents of just that type, those who left in the latest tick too, in no set order.
void world_each_of_type(const World *world, const AgentType *type,
                        void (*visit)(Slot slot, void *data), void *data);

size_t world_bytes(const World *world); // the memory that it holds alone
// Shows where the arrays lie that a step reads here and there.
void world_visit_arrays(const World *world, MemoryVisitor *visit);

// Evaluates as the agent in `slot` would, whose type the expression was compiled for, or with
// NO_SLOT as no agent. It changes nothing and draws from no stream. `explanation` may be NULL.
Value world_evaluate(World *world, const Expr *expr, Slot slot, Explanation *explanation);
// The same for many expressions of an agent, which are quicker after expr_share. NULL is unset.
void world_evaluate_together(World *world, const Expr *const *exprs, uint32_t count, Slot slot,
                             Value *values);

// The way that a walker of `radius` would take, as corners ending in the goal, good until the world
// is next used. `*count` is 0 if there is none. False only when memory runs out.
bool world_find_path(World *world, Vec2 from, Vec2 to, double radius, const Vec2 **corners,
                     uint32_t *count);

// Appends a checkpoint: the whole state between two steps, and a checksum. False when memory runs
// out.
bool world_save(const World *world, Buffer *out);
// Differs between builds that may lay out a checkpoint differently.
uint64_t world_build_id(void);
// A hash of all that world_save writes, or 0 when memory runs out. Unlike world_hash, it means
// nothing to another build of the program.
uint64_t world_digest(const World *world);

// Reads the recorded form of a running `act`, for `world`. The world takes over one reference to
// the command's store.
typedef struct {
    const Command *(*read)(const void *data, const World *world, const char *json, Error *error);
    const void *data;
} CommandReader;

// The world that was saved, as world_fork would have copied it. `model` is that of the same
// scenario. A checkpoint that is damaged, or was made by another build, is an input error.
World *world_restore(const Model *model, const void *bytes, size_t size, CommandReader reader,
                     Error *error);

// Checks every invariant of the state between two steps, and names the first that is broken. Builds
// with TICKFRAY_VALIDATE do this after each step.
bool world_validate(const World *world, Error *error);
