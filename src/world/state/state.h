// The inside of a world, for the files under world/ alone.
//
// The think and move phases run on many threads, each over a lane: a range of slots with its own
// output. There, code may write only to its own agent and lane, and must read of other agents only
// what that phase leaves alone. Lanes are joined in order, so the result is that of one thread.
#pragma once

#include <assert.h>

#include "nav/path.h"
#include "world/state/intent.h"
#include "world/state/pools.h"
#include "world/state/schedule.h"
#include "world/state/sensing.h"
#include "world/state/tiers.h"

// The damage of an agent's hits, and of those on it.
typedef struct {
    double dealt, taken;
} Damage;

// A `choose` starts the total again from the beginning of its tick, and so keeps what the commands
// before it in that tick have done.
typedef struct {
    Damage total, in_tick;
    uint64_t tick; // of the latest hit; widened so that there is no padding
} DamageCount;

// A set of agents, which may seem to have others in it too, since many share each bit.
typedef uint32_t AgentBits;
#define WATCHES_ITSELF 0x80000000U

static inline AgentBits agent_bit(Slot slot)
{
    return 1U << slot % 31;
}

// Every field of a world, once. This list declares them, and fields.c reads it to grow, fork, save,
// restore, weigh and free them.
//
//     VALUE     one item
//     COLUMN    an item for each row of a pool
//     POINTERS  the same, of constant things that a checkpoint has to spell out
//     LIST      an array with a length of its own
//     TABLE     a hash table
//     STORE     a structure that is a list and a table
//     SCRATCH   a list that is only for the step under way, and is neither forked nor saved
#define WORLD_FIELDS(X)                                                                            \
    X(VALUE, uint64_t, first_seed)                                                                 \
    X(VALUE, uint64_t, seed) /* of the streams; a `reseed` changes it */                           \
    X(VALUE, uint64_t, hash)                                                                       \
    X(VALUE, Tick, tick)                                                                           \
    X(VALUE, Random, random) /* for triggers */                                                    \
    X(VALUE, uint32_t, serials)                                                                    \
    X(VALUE, uint32_t, present)                                                                    \
    X(VALUE, uint32_t, timeline_next)                                                              \
    X(VALUE, AgentBits, jumped) /* since the latest think phase; see pace.c */                     \
    X(COLUMN, Agent, agents, POOL_AGENTS)                                                          \
    X(COLUMN, Origin, origins, POOL_AGENTS)                                                        \
    X(COLUMN, Membership, memberships, POOL_AGENTS)                                                \
    X(COLUMN, double, handles, POOL_AGENTS)                                                        \
    X(COLUMN, Motion, motions, POOL_AGENTS)                                                        \
    X(COLUMN, Heading, headings, POOL_AGENTS)                                                      \
    X(COLUMN, Attitude, attitudes, POOL_AGENTS)                                                    \
    X(COLUMN, double, radii, POOL_AGENTS)  /* as others see them */                                \
    X(COLUMN, Flag, solid, POOL_AGENTS)    /* a living body that walkers steer round */            \
    X(COLUMN, Tick, think_at, POOL_AGENTS) /* until then, thinking would change nothing */         \
    X(COLUMN, Tick, steer_at, POOL_AGENTS) /* until then the motion is held */                     \
    X(COLUMN, float, paces, POOL_AGENTS)   /* these two are explained in pace.c */                 \
    X(COLUMN, AgentBits, watching, POOL_AGENTS)                                                    \
    X(COLUMN, AgentBits, naming, POOL_AGENTS) /* at least those that its keys name */              \
    X(COLUMN, Slot, walker_slots, POOL_WALKERS)                                                    \
    X(COLUMN, Stance, stances, POOL_WALKERS)                                                       \
    X(COLUMN, Walker, walkers, POOL_WALKERS)                                                       \
    X(COLUMN, Slot, aircraft_slots, POOL_AIRCRAFT)                                                 \
    X(COLUMN, Aircraft, aircraft, POOL_AIRCRAFT)                                                   \
    X(COLUMN, Slot, missile_slots, POOL_MISSILES)                                                  \
    X(COLUMN, Missile, missiles, POOL_MISSILES)                                                    \
    X(COLUMN, Slot, act_slots, POOL_ACTS)                                                          \
    X(COLUMN, Act, acts, POOL_ACTS)                                                                \
    X(POINTERS, const Command *, act_commands, POOL_ACTS) /* each holds its store */               \
    X(COLUMN, Slot, target_slots, POOL_TARGETS)                                                    \
    X(COLUMN, Target, targets, POOL_TARGETS)                                                       \
    X(COLUMN, DamageCount, damage, POOL_TARGETS)                                                   \
    X(LIST, Group, groups)                                                                         \
    X(LIST, uint64_t, moving)    /* a bit for each slot whose body may hold a velocity */          \
    X(LIST, uint64_t, turning)   /* and a turn */                                                  \
    X(LIST, uint64_t, wayfaring) /* and a path, or may be in a wall; see motion/rerouting.c */     \
    X(LIST, Slot, free_slots)                                                                      \
    X(LIST, Slot, leaving)    /* despawned in this tick */                                         \
    X(LIST, Slot, in_flight)  /* missiles, in the order of launch */                               \
    X(LIST, double, searches) /* the handles of walkers that wait for a path, oldest first */      \
    X(LIST, double, modified) /* the handles of agents on whom timed effects hold */               \
    X(LIST, Claim, claims)                                                                         \
    X(LIST, uint32_t, free_claims)                                                                 \
    X(LIST, double, hosted)        /* the handles of hosted agents, and of some that have gone */  \
    X(LIST, Tick, triggered)       /* when each trigger fired, or TICK_NEVER */                    \
    X(TABLE, Table, slots_by_name) /* NO_SLOT for an author's name whose agent has gone */         \
    X(TABLE, Table, made_names)    /* by stem, how many */                                         \
    X(TABLE, Table, groups_by_name)                                                                \
    X(TABLE, Table, first_claims)  /* by subject */                                                \
    X(TABLE, Table, claim_holders) /* by subject, how many */                                      \
    X(TABLE, Table, claim_limits)  /* by subject, the highest since its queue began */             \
    X(TABLE, Table, claims_by_ticket)                                                              \
    X(STORE, Heap, heap, words, free_lists)                                                        \
    X(STORE, Texts, texts, bytes, offsets)                                                         \
    X(SCRATCH, uint64_t, agenda)     /* the intents of one round of the resolve phase, in order */ \
    X(SCRATCH, uint64_t, contested)  /* the subjects whose claims have changed */                  \
    X(SCRATCH, Placed, placed)       /* by the commands of this tick */                            \
    X(SCRATCH, Slot, fates)          /* agents whose hp has left or reached 0 */                   \
    X(SCRATCH, CommandStore *, held) /* stores that the journal points into */

// A body's decision in the first half of the move phase, carried out in the second.
typedef struct {
    Slot agent;
    Tick steer_at;
    Motion motion;
    double step_squared;       // the longer of its step now and those to come
    int32_t faced;             // its heading as the tick began
    int32_t facing, turn_rate; // a `turn_rate` of 0 leaves the heading be
    Attitude attitude;
    WalkStatus status;
    bool settled, halted;
    Vec2 way;
} Stride;

typedef struct {
    Slot agent;
    int32_t angle;
} Turn;

typedef struct {
    World *world;
    Slot first, end;
    Journal journal;
    Record lost; // takes the records for which there is no memory
    ARRAY(Intent) intents;
    ARRAY(Slot) searches; // walkers that ask for a path
    ARRAY(Slot) strays;   // bodies that have outrun the proximity index
    ARRAY(Turn) turns;
    ARRAY(Stride) strides;
    struct {
        const Slot *items;
        uint32_t count;
    } due;                    // its share of the world's
    ARRAY(uint64_t) nearby;   // scratch: a stack of the lists that agents_near makes
    ARRAY(Vec2) corners;      // scratch, for a path
    ARRAY(Vec2) onward;       // scratch, for the one that it is to rejoin
    ARRAY(Disc) discs;        // scratch, for those who stand in its way
    ARRAY(Ranking) rankings;  // scratch: a stack of the heaps of searches
    ARRAY(Answer) answers;    // a hash table, made on first use
    Search *search;           // made on first use
    int32_t patience;         // the work left until the supervisor is next asked
    char padding[CACHE_LINE]; // keeps threads off each other's cache lines
} Lane;

enum { WAY_CLASSES = 4 };

// Where walkers are going; see motion/rerouting.c.
typedef struct {
    Neighbours classes[WAY_CLASSES];
    double reaches[WAY_CLASSES];
    ARRAY(Neighbour) things; // scratch
    uint32_t edits;          // in this phase, until there are enough to index them
} WayIndex;

#define DECLARE_VALUE(Type, name) Type name;
#define DECLARE_COLUMN(Type, name, pool) ARRAY(Type) name;
#define DECLARE_POINTERS DECLARE_COLUMN
#define DECLARE_LIST(Type, name) ARRAY(Type) name;
#define DECLARE_TABLE DECLARE_VALUE
#define DECLARE_STORE(Type, name, list, table) Type name;
#define DECLARE_SCRATCH DECLARE_LIST
#define DECLARE_FIELD(kind, ...) DECLARE_##kind(__VA_ARGS__)

struct World {
    const Model *model;
    Grid *grid; // the model's, until it is edited
    WORLD_FIELDS(DECLARE_FIELD)

    // From here on, nothing outlasts a step or affects a result, and a fork starts without it.
    WorldOptions options;
    TextId watched;
    bool stepping;
    ARRAY(Lane) lanes;           // the first also serves the phases that run on one thread
    uint32_t lanes_in_use;       // in this tick
    Schedule thinkers, steerers; // over `think_at` and `steer_at`
    SlotList due;                // those who have work in this phase
    uint32_t published;          // how much of the journal has been made visible
    uint32_t forgotten;          // how many of `leaving` no key names any more
    bool placing;                // agents are being placed at random
    Table taken_cells;
    const Grid *placing_on; // the view in which `free_cell` counts
    uint32_t free_cell;     // where to look on from, once random picks keep failing
    Proximity proximity;
    Populations populations;
    WayIndex ways;
    Error failure; // a limit that the step has met. It goes on harmlessly, and fails at its end.
};

// An agent at work, or with no agent the world itself.
struct Actor {
    Mind mind;
    World *world;
    Lane *lane;
    Slot slot;
    Agent *agent;
    const AgentType *type;
    bool stirred;  // a node or state was entered or left
    bool stranger; // it sees a group as one who is not in it would; see actions/questions.h
};

static inline Agent *agent_in(const World *world, Slot slot)
{
    return &world->agents.items[slot];
}

static inline const AgentType *type_in(const World *world, Slot slot)
{
    return &world->model->types[agent_in(world, slot)->type];
}

static inline Origin *origin_in(const World *world, Slot slot)
{
    return &world->origins.items[slot];
}

static inline double handle_in(const World *world, Slot slot)
{
    return world->handles.items[slot];
}

static inline double radius_in(const World *world, Slot slot)
{
    return world->radii.items[slot];
}

static inline Motion *motion_in(const World *world, Slot slot)
{
    return &world->motions.items[slot];
}

static inline Vec3 position_in(const World *world, Slot slot)
{
    return motion_in(world, slot)->position;
}

// The same, but unset for an agent with no body.
static inline Vec3 place_in(const World *world, Slot slot)
{
    return agent_in(world, slot)->body != BODY_NONE ? position_in(world, slot) : UNSET_POINT;
}

static inline Heading *heading_in(const World *world, Slot slot)
{
    return &world->headings.items[slot];
}

static inline Attitude *attitude_in(const World *world, Slot slot)
{
    return &world->attitudes.items[slot];
}

static inline Walker *walker_in(const World *world, Slot slot)
{
    return &world->walkers.items[agent_in(world, slot)->body_row];
}

static inline Stance *stance_in(const World *world, Slot slot)
{
    return &world->stances.items[agent_in(world, slot)->body_row];
}

static inline Aircraft *aircraft_in(const World *world, Slot slot)
{
    return &world->aircraft.items[agent_in(world, slot)->body_row];
}

static inline Missile *missile_in(const World *world, Slot slot)
{
    return &world->missiles.items[agent_in(world, slot)->body_row];
}

static inline const Weapon *missile_weapon(const World *world, const Missile *missile)
{
    return type_in(world, missile->shooter)->weapons[missile->weapon];
}

// An agent that has never been attacked has no row, and reads as a fresh one would.
static inline const Target *target_in(const World *world, Slot slot)
{
    static const Target untouched = {UNSET, {0}, TICK_NEVER, TICK_NEVER, NO_SLOT, NO_SLOT};
    Row row = agent_in(world, slot)->target_row;
    return row != NO_ROW ? &world->targets.items[row] : &untouched;
}

static inline Damage damage_in(const World *world, Slot slot)
{
    Row row = agent_in(world, slot)->target_row;
    return row != NO_ROW ? world->damage.items[row].total : (Damage){0};
}

// NO_SLOT if the handle is unset or its agent has gone.
static inline Slot slot_here(const World *world, double handle)
{
    if (isnan(handle))
        return NO_SLOT;
    Slot slot = slot_of_handle(handle);
    return slot < world->handles.count && handle_in(world, slot) == handle &&
                   agent_in(world, slot)->presence == PRESENCE_HERE
               ? slot
               : NO_SLOT;
}

// The same, and also for an agent with no body.
static inline Slot slot_placed(const World *world, double handle)
{
    Slot slot = slot_here(world, handle);
    return slot != NO_SLOT && agent_in(world, slot)->body != BODY_NONE ? slot : NO_SLOT;
}

static inline double *agent_cells(const World *world, const Agent *agent)
{
    return heap_at(&world->heap, agent->memory);
}

static inline double *cells_in(const World *world, Slot slot)
{
    return agent_cells(world, agent_in(world, slot));
}

static inline double *agent_public_cells(const World *world, const Agent *agent)
{
    return agent_cells(world, agent) + agent->cell_count;
}

static inline WeaponState *agent_weapons(const World *world, const Agent *agent)
{
    return (WeaponState *)(agent_public_cells(world, agent) + agent->cell_count);
}

static inline void *agent_brain_memory(const World *world, const Agent *agent)
{
    return agent_cells(world, agent) + agent->brain_offset;
}

// What an agent's overrides of terrain came to when it last asked for a path; all zero until then.
typedef struct {
    KindSet walks;
    Going going[]; // by kind
} TerrainReading;

static inline bool reading_is_taken(const TerrainReading *reading)
{
    return reading->going[0].speed != 0;
}

static inline size_t reading_bytes_of(const Model *model, const AgentType *type)
{
    return type->terrain.varies
               ? sizeof(TerrainReading) + model->grid->terrain->kind_count * sizeof(Going)
               : 0;
}

static inline TerrainReading *terrain_reading_in(const World *world, Slot slot)
{
    char *brain = agent_brain_memory(world, agent_in(world, slot));
    return (TerrainReading *)(brain - reading_bytes_of(world->model, type_in(world, slot)));
}

// Where a type's brain begins in an agent's memory, in words. The type's services follow it.
static inline uint32_t brain_offset_of(const Model *model, const AgentType *type)
{
    size_t bytes = type->weapon_count * sizeof(WeaponState) + model->host_state_size +
                   reading_bytes_of(model, type);
    return 2 * type->cell_count + (uint32_t)((bytes + sizeof(double) - 1) / sizeof(double));
}

static inline size_t words_of_brain(const Brain *brain)
{
    return brain ? brain_memory_size(brain) / sizeof(double) : 0;
}

static inline size_t memory_words_of(const Model *model, const AgentType *type)
{
    return brain_offset_of(model, type) + words_of_brain(type->brain) +
           words_of_brain(type->services) + (type->hosted ? sizeof(Hosted) / sizeof(double) : 0);
}

// For an agent whose type is `hosted`.
static inline Hosted *hosted_in(const World *world, Slot slot)
{
    const Agent *agent = agent_in(world, slot);
    return (Hosted *)(agent_cells(world, agent) + agent->memory.words) - 1;
}

// These two are for an agent that has an `act_row`.
static inline const Brain *agent_act(const World *world, const Agent *agent)
{
    return world->act_commands.items[agent->act_row]->act;
}

static inline void *agent_act_memory(const World *world, const Agent *agent)
{
    return heap_at(&world->heap, world->acts.items[agent->act_row].memory);
}

// Has the agent think in the next think phase, however idle it was.
static inline void rouse(World *world, Slot slot)
{
    world->think_at.items[slot] = 0;
    schedule_hasten(&world->thinkers, slot);
}

// Has its body decide no later than that, however long it meant to hold its motion.
static inline void steer_by(World *world, Slot slot, Tick tick)
{
    if (tick < world->steer_at.items[slot]) {
        world->steer_at.items[slot] = tick;
        schedule_hasten(&world->steerers, slot);
    }
}

// The same for the next move phase.
static inline void steer_now(World *world, Slot slot)
{
    steer_by(world, slot, 0);
}

// For the phases that run on one thread: a body has come, gone or changed, other than by a stride.
static inline void proximity_note(World *world, Slot slot)
{
    Proximity *proximity = &world->proximity;
    proximity->ready = false;
    if (slot < proximity->whereabouts.count) {
        if (proximity->whereabouts.items[slot].noted)
            return;
        proximity->whereabouts.items[slot].noted = true;
    }
    proximity->assigned = proximity->assigned && proximity->changed.count <= world->agents.count &&
                          ARRAY_PUSH(&proximity->changed, slot);
}

// A walker may now have a path, or be in a wall. Threads may share a word.
static inline void note_wayfarer(World *world, Slot slot)
{
    uint64_t *word = &world->wayfaring.items[slot / 64], bit = UINT64_C(1) << slot % 64;
    if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit))
        __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
}

// view.c
const Node *leaf_in(const World *world, Slot slot);
void name_format(const World *world, Name name, char text[AGENT_NAME_SIZE]);
TextId name_id(const World *world, Name name);
