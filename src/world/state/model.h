// The model: all that loading a scenario produces for the simulation. It never changes, and any
// number of worlds and threads share it. Its owner keeps it until the last of them is freed.
#pragma once

#include "base/text.h"
#include "brain/brain.h"
#include "nav/grid.h"

enum {
    MAX_AGENTS = 1000000,        // present at once, missiles included
    MAX_AGENT_BYTES = 768 << 20, // of all their stats, keys, brains and paths
    MAX_TICK_CHANGES = 12000000, // journalled in a tick, past which signals are refused
    MAX_TICK_INTENTS = 8000000,  // effects, blows, shots and signals that are formed in a tick
    MAX_TIMED_EFFECTS = 4096,    // that hold on one agent, counting one for each stat
    MAX_NAME_LENGTH = 200,       // bytes, of any name that an author gives
};
#define MAX_COORDINATE 1e9
#define MAX_SPEED 1e6 // units a second; a higher stat counts as this

typedef enum { BODY_WALKER, BODY_AIRCRAFT, BODY_FIXED, BODY_NONE, BODY_MISSILE } Body;

static inline bool body_flies(Body body)
{
    return body == BODY_AIRCRAFT || body == BODY_MISSILE;
}

// Every type's variables begin with these, so that variable i is in cell i.
enum {
    CELL_HP,
    CELL_MP,
    CELL_MAX_HP,
    CELL_MAX_MP,
    CELL_SPEED,
    CELL_TURN_RATE,
    CELL_RADIUS,
    CELL_WARNING_DISTANCE,
    CELL_EVASION_RATE,
    COMMON_CELLS,
    // An aircraft's go on with these, which are unset, for no limit, unless they are given.
    CELL_MIN_SPEED = COMMON_CELLS,
    CELL_MAX_SPEED,
    CELL_ACCELERATION,
    CELL_MIN_ALTITUDE,
    CELL_MAX_ALTITUDE,
    AIRCRAFT_CELLS,
};

typedef struct {
    const char *name;
    const char *help;
    VariableKind kind;
    double fallback;
    double low, high; // what a scenario or a command may give it
} BuiltinVariable;

extern const BuiltinVariable builtin_variables[AIRCRAFT_CELLS];

typedef enum { WEAPON_MISSILE, WEAPON_GUN } WeaponKind;
typedef enum { GUIDANCE_PURSUIT, GUIDANCE_LEAD, GUIDANCE_PROPORTIONAL, GUIDANCE_NONE } Guidance;

// A limit that is absent is INFINITY. Angles are degrees, times seconds.
typedef struct Weapon {
    const char *name;
    WeaponKind kind;
    double damage;
    double lock_range;
    double lock_cone; // the most that the target may be off the shooter's nose
    double reload;    // absent is 0; a gun's `rounds_per_minute` is another way to give it
    double ammo;
    bool line_of_sight;
    double spread; // a gun's round strays up to this far from its aim
    // The rest is a missile's.
    double speed, acceleration;
    double launch_speed; // added to the shooter's, when it has to accelerate
    double turn_rate, boresight, lifetime;
    double radius; // added to the target's, for a hit
    Guidance guidance;
    double lead;         // 0 to 1
    double gain;         // of proportional guidance
    uint32_t agent_type; // of its missiles: named as the weapon is, with BODY_MISSILE
} Weapon;

// A type's own expressions for one kind of terrain. Any may be NULL.
typedef struct {
    const Expr *walk, *speed, *cost;
} TerrainOverride;

typedef struct {
    KindSet may_hold;                 // where one may be put: all that it might walk
    const TerrainOverride *overrides; // by kind; NULL if there are none, nor any of the rest
    KindSet walks;                    // these two are by the overrides that are constant
    const Going *going;
    bool varies; // some are not, so each agent keeps a reading of them
} TypeTerrain;

struct AgentType {
    const char *name;
    TextId id; // of the name
    uint32_t index;
    Body body;
    TextId team; // may be 0
    bool solid;
    bool hosted;               // only a host moves and turns it
    const Variable *variables; // vitals, built-in stats, the author's stats, keys
    uint32_t variable_count, cell_count;
    const Variable *const *agent_keys; // those of them that hold an agent
    uint32_t agent_key_count;
    const double *cells; // what the stats start as; vitals and keys are unset here
    // For each variable, NULL or a key's `initial`. They are evaluated in order as an agent spawns.
    const Expr *const *initials;
    const Weapon *const *weapons;
    const Action *const *on_hits; // by weapon, as worked out by this type; NULL for none
    uint32_t weapon_count;
    const Node *tree; // at most one of these two, and `brain` if either
    const Machine *machine;
    const Brain *brain;
    TypeTerrain terrain;
    const Node *served;    // a node with nothing but the type's own services, or NULL
    const Brain *services; // and the same, ready to run
    const AgentType *base; // the type that it extends, or NULL
};

static inline bool type_is_kind_of(const AgentType *type, const AgentType *base)
{
    while (type && type != base)
        type = type->base;
    return type != NULL;
}

static inline bool type_may_stand(const AgentType *type, const Grid *grid, Cell cell)
{
    if (grid->terrain->plain)
        return grid_walkable(grid, cell);
    return grid_holds(grid, cell) && kinds_have(type->terrain.may_hold, grid_kind(grid, cell));
}

// A named point of the map, or a route. In units.
typedef struct {
    const char *name;
    const Vec3 *points;
    uint32_t count;
} Place;

typedef struct Command Command;

// A command that waits for a condition, and is applied once, in the first tick that begins with the
// condition true.
typedef struct {
    const Expr *when;
    const Command *command;
} Trigger;

typedef struct {
    Tick tick;
    const Command *command;
} Scheduled;

typedef struct {
    double tick_rate;
    const Place *places;
    const Table *places_by_name; // NULL if there are none
    double cell_size;
    Grid *grid; // NULL: the ground is open and unbounded
    const AgentType *types;
    uint32_t type_count;
    const Command *const *agents; // spawn commands, applied at tick 0
    uint32_t agent_count;
    const Scheduled *timeline; // by tick, and then as written; those of tick 0 follow `agents`
    uint32_t timeline_count;
    const Trigger *triggers;
    uint32_t trigger_count;
    size_t host_state_size; // bytes in each agent for a host's own actions and functions
    Texts texts;            // every TextId above can be spelled from here
} Model;
