// A world: all the mutable state of one run. Commands go in, a step runs, a journal comes out. One
// thread uses a world at a time; different worlds need no locks.
#pragma once

#include "base/parallel.h"
#include "world/journal/journal.h"
#include "world/state/command.h"

typedef struct World World;

// None of these changes a result.
typedef struct {
    bool diagnostics;    // produce reasons, inputs, blocked nodes, paths and logs
    const char *watched; // an agent whose passed-over conditions are journalled too; or NULL
    bool restless;       // think every agent in every tick, even one with nothing to do
    Parallel parallel;   // zeroed: one thread
} WorldOptions;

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

const Model *world_model(const World *world);
uint64_t world_seed(const World *world);
Tick world_tick(const World *world);
uint64_t world_hash(const World *world);
const Journal *world_journal(const World *world);
const Grid *world_grid(const World *world); // NULL on open ground
size_t world_bytes(const World *world);     // the memory that it holds alone

// Spells out a text value or a team. NULL if the world never met it.
const char *world_text(const World *world, TextId id);

typedef enum {
    PRESENCE_NONE,    // the slot is free, or only keeps a name for missiles still in flight
    PRESENCE_LEAVING, // despawned in this tick, the last of its life
    PRESENCE_HERE,
} Presence;

// An agent as it stands after the latest tick. Its pointers are good until the next step.
typedef struct {
    Presence presence;
    uint32_t serial;
    double handle;
    const AgentType *type;
    TextId team;
    Tick spawn_tick;
    Motion motion;
    Heading heading;
    int32_t pitch, bank;
    const double *cells; // for variable_read; hp is cells[CELL_HP]
    const Node *leaf;
    const State *state;
} AgentView;

enum { AGENT_NAME_SIZE = MAX_NAME_LENGTH + 16 };

// Every agent is in a slot below this.
Slot world_slot_count(const World *world);
AgentView world_agent(const World *world, Slot slot);
// Returns `name`. This and world_agent's serial and type work for every slot in the journal.
const char *world_agent_name(const World *world, Slot slot, char name[AGENT_NAME_SIZE]);
// NO_SLOT unless an agent of that name is here.
Slot world_find_agent(const World *world, const char *name);

// Evaluates as the agent in `slot` would, whose type the expression was compiled for, or with
// NO_SLOT as no agent. It changes nothing and draws from no stream. `explanation` may be NULL.
Value world_evaluate(World *world, const Expr *expr, Slot slot, Explanation *explanation);

// The way that a walker of `radius` would take, as corners ending in the goal, good until the world
// is next used. `*count` is 0 if there is none. False only when memory runs out.
bool world_find_path(World *world, Vec2 from, Vec2 to, double radius, const Vec2 **corners,
                     uint32_t *count);
