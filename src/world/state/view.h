// What can be read of a world from outside, and the options under which it runs.
#pragma once

#include "base/parallel.h"
#include "world/journal/journal.h"
#include "world/state/command.h"

typedef struct World World;

// Watches over a step from within. It is asked after every so much work, soon after any array has
// grown, and at the end. If it refuses, the step soon fails as if memory had run out.
typedef struct {
    bool (*allows)(void *data, const World *world); // may call world_bytes, and nothing else
    void *data;
} Supervisor;

typedef void MemoryVisitor(void *start, size_t bytes);

typedef struct Look Look;

// Is shown each `detect` of the watched agent, in the middle of a step; see sense/looks.h.
typedef struct {
    void (*see)(void *data, const World *world, const Look *look);
    void *data;
    Tick from;
} Onlooker;

// None of these changes a result.
typedef struct {
    bool diagnostics;      // produce reasons, inputs, blocked nodes, paths and logs
    const char *watched;   // an agent whose passed-over conditions are journalled too; or NULL
    bool restless;         // think every agent in every tick, even one with nothing to do
    bool plain;            // every search goes through all in range, and no answer is shared
    Parallel parallel;     // zeroed: one thread
    uint32_t lane_slots;   // the fewest slots to hand to a thread; with 0, it goes by who is due
    Supervisor supervisor; // only for a world on one thread; zeroed for none
    Onlooker onlooker;     // zeroed for none
} WorldOptions;

const Model *world_model(const World *world);
uint64_t world_seed(const World *world); // that it was made with
Tick world_tick(const World *world);
uint64_t world_hash(const World *world);
const Journal *world_journal(const World *world);
const Grid *world_grid(const World *world); // NULL on open ground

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

// The little that a host reads of many agents in every tick, in degrees and units a second. What a
// hosted agent desires is what it would have done in the latest tick; any other, what it does.
typedef struct {
    Vec3 position, desired_velocity;
    double heading, desired_heading;
} BodyView;

BodyView world_body(const World *world, Slot slot);

enum { AGENT_NAME_SIZE = MAX_NAME_LENGTH + 16 };

// Every agent is in a slot below this.
Slot world_slot_count(const World *world);
AgentView world_agent(const World *world, Slot slot);
// Returns `name`. This and world_agent's serial and type work for every slot in the journal.
const char *world_agent_name(const World *world, Slot slot, char name[AGENT_NAME_SIZE]);
// NO_SLOT unless an agent of that name is here.
Slot world_find_agent(const World *world, const char *name);
// Whether the agent with this handle is here.
bool world_holds(const World *world, double handle);
// Whether an agent has had this name, which is an author's, at any tick so far.
bool world_has_had_agent(const World *world, const char *name);
