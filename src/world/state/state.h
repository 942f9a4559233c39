// The inside of a world, for the files of this folder alone.
//
// The think and move phases run on many threads, each over a lane: a range of slots with its own
// output. There, code may write only to its own agent and lane, and must read of other agents only
// what that phase leaves alone. Lanes are joined in order, so the result is that of one thread.
#pragma once

#include "nav/neighbours.h"
#include "nav/path.h"
#include "world/actions/host.h"
#include "world/state/heap.h"

enum { CACHE_LINE = 64 };

// What changes every tick, kept apart so that moving everybody reads little memory.
typedef struct {
    Motion motion;
    Heading heading;
    Tick steer_at; // until then the motion is held
} Pose;

typedef enum { WALK_IDLE, WALK_UNDER_WAY, WALK_ARRIVED, WALK_NO_WAY, WALK_HEMMED_IN } WalkStatus;

typedef struct {
    // Other walkers read these as they steer.
    double radius;
    Vec2 goal;
    Vec2 way; // the direction in which its path led at its last stride
    WalkStatus status;
    bool solid;
    bool settled;  // it stands as near to `goal` as a crowd there lets it
    bool hopeless; // it has got nowhere for so long that others do not wait for it

    // The rest is its own. No bool comes first: compilers read those above as one word.
    uint32_t order;       // numbers the walk, so that an action can tell if it is still its own
    bool queued;          // it has a place in the queue for searches
    bool wants_path;      // and still has a use for it
    bool has_path;        // the rest is meaningful only then
    bool astray;          // it left its path, and the line to `corner` is unchecked
    Tick turned_at;       // by `turn_to`, away from where it is going
    Slot following;       // or NO_SLOT
    Tick aimed_at;        // when the velocity was aimed along this leg; TICK_NEVER if it is not
    double pace;          // units a tick
    double within;        // how near to the goal is near enough
    Vec2 from, corner;    // the leg that it is on
    Block path;           // corners
    uint32_t next, count; // the corner after `corner`, and how many there are
    double nearest;       // that it has been to `corner`, for telling if it gets anywhere
    uint32_t jam;         // strides without progress, less those with
    uint32_t barred;      // strides since any progress, among others who are going nowhere
} Walker;

typedef struct {
    double speed;
    int32_t pitch, bank;
    Tick ordered_at; // orders last for one tick
    Vec3 course;
    double ordered_speed;
} Aircraft;

typedef struct {
    const Weapon *weapon;
    Vec3 nose;
    double speed;
    int32_t pitch;
    Slot shooter;
    Slot target;         // NO_SLOT once it is unlocked
    Slot previous, next; // in the target's locked list
    Tick expires_at;
    bool warned;
} Missile;

typedef union {
    Walker walker;
    Aircraft aircraft;
    Missile missile;
} BodyState;

typedef struct {
    double ready_at; // in ticks; a gun's rate of fire keeps the fraction
    double fired;
} WeaponState;

typedef struct {
    const AgentType *type;
    double handle;
    Random random;
    // Its cells, the cells as others see them, its weapons, the host's state, and its brain's.
    Block memory;
    uint32_t brain_offset; // in words
    Presence presence;
    bool alive;
    bool acting;     // `order` is running, and the brain is suspended
    bool remembered; // some key has held it
    double radius;   // as others see it
    TextId team;
    const Node *leaf;
    const State *state, *public_state;
    Name name;
    const Command *order; // its latest `act`
    Block order_memory;
    double last_attacker;
    Random evasion; // apart from `random`, so that a warning does not change its next waypoint
    Tick spawn_tick, hit_at, evaded_at;
    Slot killer;        // whoever took the last of its hp
    Slot first_missile; // of its locked list
    uint32_t holds;     // missiles of its own, for which the slot must keep its name
} Agent;

typedef enum {
    INTENT_NONE,
    INTENT_BLOW,
    INTENT_ROUND,
    INTENT_SIGNAL,
    INTENT_LAUNCH,
    INTENT_SPAWN,
    INTENT_DESPAWN,
} IntentKind;

// What an agent wants done to others, in the resolve phase of this tick.
typedef struct {
    IntentKind kind;
    Slot agent;
    union {
        struct {
            double target, damage, range, arc;
            const Action *source; // by which an abort finds it
        } blow;
        struct {
            double target;
            const Weapon *weapon;
        } shot; // a round or a launch
        struct {
            const Member *key;
            Value value;
            double radius;
            TextId team;
            const char *writer;
        } signal;
        struct {
            const AgentType *type;
            Vec3 at;
            uint32_t count;
            TextId team;
        } spawn;
    };
} Intent;

// A body's decision in the first half of the move phase, carried out in the second.
typedef struct {
    Slot agent;
    Tick steer_at;
    Motion motion;
    int32_t facing, turn_rate; // a `turn_rate` of 0 leaves the heading be
    int32_t pitch, bank;
    WalkStatus status;
    bool settled, hopeless;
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
    ARRAY(Turn) turns;
    ARRAY(Stride) strides;
    ARRAY(Slot) due;          // scratch: the slots that have work in this phase
    ARRAY(Slot) nearby;       // scratch, for agents_near
    ARRAY(Vec2) corners;      // scratch, for a path
    Search *search;           // made on first use
    double fastest;           // the longest step among `strides`
    char padding[CACHE_LINE]; // keeps threads off each other's cache lines
} Lane;

// Who is near whom. It holds positions as they were when it was built, and queries allow for how
// far anybody can have gone since, so its age never shows in a result.
typedef struct {
    Neighbours index;
    ARRAY(Neighbour) things;
    bool built;
    double spacing;
    double drift;   // the most that anybody has moved
    double fastest; // the longest step in a tick
    double widest;  // the largest radius of a solid walker
} Proximity;

// The state proper: a fork copies these arrays as they are.
#define WORLD_ARRAYS(X)                                                                            \
    X(Agent, agents)                                                                               \
    X(Pose, poses)                                                                                 \
    X(BodyState, bodies)                                                                           \
    X(Tick, think_at) /* until then, thinking would change nothing */                              \
    X(Slot, free_slots)                                                                            \
    X(Slot, leaving)    /* despawned in this tick */                                               \
    X(Slot, missiles)   /* in the order of launch */                                               \
    X(double, searches) /* the handles of walkers that wait for a path, oldest first */            \
    X(Tick, triggered)  /* when each trigger fired, or TICK_NEVER */

#define WORLD_TABLES(X)                                                                            \
    X(slots_by_name) /* NO_SLOT for an author's name whose agent has gone */                       \
    X(made_names)    /* by stem, how many */                                                       \
    X(living)        /* by team and by type, how many */

struct World {
    const Model *model;
    uint64_t seed, hash;
    Tick tick;
    Random random; // for triggers
    uint32_t serials, present;
    uint32_t timeline_next;
    // An agent that watches a distance rests for as long as steps of this length cannot change its
    // mind. When somebody outdoes it, or jumps, all must think again.
    double longest_step;
    bool all_roused;
    Grid *grid;
    Heap heap;
    Texts texts;
#define DECLARE(Type, name) ARRAY(Type) name;
    WORLD_ARRAYS(DECLARE)
#undef DECLARE
#define DECLARE(name) Table name;
    WORLD_TABLES(DECLARE)
#undef DECLARE

    // From here on, nothing outlasts a step or affects a result, and a fork starts without it.
    WorldOptions options;
    TextId watched;
    ARRAY(Lane) lanes;          // the first also serves the phases that run on one thread
    uint32_t published;         // how much of the journal has been made visible
    uint32_t forgotten;         // how many of `leaving` no key names any more
    ARRAY(Slot) fates;          // agents whose hp has left or reached 0
    ARRAY(CommandStore *) held; // stores that the journal points into
    bool placing;               // agents are being placed at random
    Table taken_cells;
    uint32_t free_cell; // where to look on from, once random picks keep failing
    Proximity proximity;
    bool overcrowded;           // a spawn would have passed MAX_AGENTS
    bool flooded;               // signals took the journal past MAX_TICK_CHANGES
    const AgentType *too_heavy; // or MAX_AGENT_BYTES, being of this type
};

// An agent at work, or with no agent the world itself.
struct Actor {
    Mind mind;
    World *world;
    Lane *lane;
    Slot slot;
    Agent *agent;
    bool stirred; // a node or state was entered or left
};

static inline Lane *main_lane(const World *world)
{
    return &world->lanes.items[0];
}

// Memory ran out. The step goes on harmlessly, and fails at its end.
static inline void lane_fail(Lane *lane)
{
    lane->journal.failed = true;
}

// Adds to an array, or fails the lane.
#define LANE_PUSH(lane, array, ...)                                                                \
    do {                                                                                           \
        if (!ARRAY_PUSH(array, __VA_ARGS__))                                                       \
            lane_fail(lane);                                                                       \
    } while (0)

static inline Agent *agent_in(const World *world, Slot slot)
{
    return &world->agents.items[slot];
}

static inline Pose *pose_in(const World *world, Slot slot)
{
    return &world->poses.items[slot];
}

static inline Vec3 position_in(const World *world, Slot slot)
{
    return pose_in(world, slot)->motion.position;
}

// NO_SLOT if the handle is unset or its agent has gone.
static inline Slot slot_here(const World *world, double handle)
{
    if (isnan(handle))
        return NO_SLOT;
    const Agent *agent = agent_in(world, slot_of_handle(handle));
    return agent->handle == handle && agent->presence == PRESENCE_HERE ? slot_of_handle(handle)
                                                                       : NO_SLOT;
}

static inline double *agent_cells(const World *world, const Agent *agent)
{
    return heap_at(&world->heap, agent->memory);
}

static inline double *agent_public_cells(const World *world, const Agent *agent)
{
    return agent_cells(world, agent) + agent->type->cell_count;
}

static inline WeaponState *agent_weapons(const World *world, const Agent *agent)
{
    return (WeaponState *)(agent_public_cells(world, agent) + agent->type->cell_count);
}

static inline void *agent_brain_memory(const World *world, const Agent *agent)
{
    return agent_cells(world, agent) + agent->brain_offset;
}

// Has the agent think in the next think phase, however idle it was.
static inline void rouse(World *world, Slot slot)
{
    world->think_at.items[slot] = 0;
}
