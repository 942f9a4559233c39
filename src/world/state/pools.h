// What a world keeps for each agent: the rows of its pools.
//
// Every agent has a slot, which is its row in the pool of agents for as long as it is present. What
// only some agents need is in dense pools of their own: a body's state, a running `act`, a history
// of being attacked. An agent links to its rows there, and each row back to its slot.
//
// All of it is plain data, linked by index, so that copying the bytes copies the world. Padding is
// spelled out, since stray bytes in it would make equal worlds save differently.
#pragma once

#include "world/state/heap.h"
#include "world/state/view.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"

typedef uint8_t Flag; // a bool, but for which any byte that a checkpoint may hold is a value

typedef uint32_t Row;
#define NO_ROW UINT32_MAX

// Set in `leaf` if the number is that of a leaf of the agent's `act`.
#define LEAF_OF_ACT 0x80000000U

// What thinking reads of an agent, in one cache line.
typedef struct {
    // Its cells, the cells as others see them, its weapons, the host's state, its reading of the
    // terrain, and its brain's.
    Block memory;
    uint32_t cell_count, brain_offset; // in words
    Random random;
    TextId team;
    uint32_t type;
    uint32_t leaf, state, public_state; // as its brain numbers them
    Row body_row, act_row, target_row;
    uint8_t presence; // a Presence
    uint8_t body;     // its type's Body
    Flag alive;
    Flag remembered; // some key has held it
} Agent;

// What is seldom read.
typedef struct {
    Name name;
    Tick spawn_tick;
    uint32_t holds; // missiles of its own, for which the slot must keep its name and type
} Origin;

// The agents of a team or of a type; see sense/groups.h.
typedef struct {
    TextId name;
    Slot first, last;
    uint32_t members, living;
} Group;

typedef struct {
    Slot previous, next;
} GroupLinks;

typedef struct {
    GroupLinks links[2]; // in the group of its type, and in that of its team
} Membership;

typedef struct {
    double ready_at; // in ticks; a gun's rate of fire keeps the fraction
    double fired;
} WeaponState;

// An `act` command, which runs while the brain is suspended.
typedef struct {
    Block memory;
    uint32_t running; // it is 0 only during the think phase in which it ended
} Act;

// One agent's hold on something, or its place in the queue for that; see combat/claims.h.
typedef struct {
    uint64_t subject; // 0 in a row that is free
    Vec3 of;          // a Value of `type`
    TextId label;
    Slot agent;
    uint32_t ticket; // where in the heap its node keeps that
    uint32_t previous, next;
    uint32_t limit;
    uint8_t type;
    Flag waits, granted;
    Flag fresh; // it was made in this tick, and has yet to be looked at
} Claim;

// One timed effect on one stat; see modifiers.h.
typedef struct {
    TextId label;
    double sender;
    double amount, own;
    uint32_t cell;
    Tick until; // it ends with the blows of this tick
    Flag multiplies;
    Flag ended; // only during the resolve phase
    uint8_t unused[6];
} Modifier;

// An agent has one from when it is first hit, locked on or given a timed effect.
typedef struct {
    double last_attacker;
    Random evasion; // apart from `random`, so that a warning does not change its next waypoint
    Tick hit_at, evaded_at;
    Slot killer;        // whoever took the last of its hp
    Slot first_missile; // of its locked list
    Block modifiers;
    uint32_t modifier_count;
    Tick next_ending; // no modifier ends before this
} Target;

typedef enum {
    WALK_IDLE,
    WALK_UNDER_WAY,
    WALK_ARRIVED,
    WALK_NO_WAY,
    WALK_BLOCKED,    // by those who stand
    WALK_FELL_SHORT, // it is at the end of a partial path
} WalkStatus;

// What other walkers read of a walker as they steer.
typedef struct {
    Vec2 goal;
    Vec2 way;       // the direction in which its path led at its last stride
    Slot following; // or NO_SLOT
    uint8_t status; // a WalkStatus
    Flag settled;   // it stands as near to `goal` as a crowd there lets it
    Flag halted;    // it has somewhere to go, and no speed
    Flag shuffles;  // its walk is too short to take it out of anybody's way
} Stance;

enum { MOST_EFFORT = 3 }; // see motion/detours.c

// What only the walker itself reads.
typedef struct {
    // The first cache line has all that thinking reads, and the second the rest of a stride's.
    double pace;            // units a tick
    double full_pace;       // the same, before terrain has its say
    double within;          // how near to the goal is near enough
    uint32_t walk;          // numbers the walk, so that an action can tell if it is still its own
    Tick turned_at;         // by `turn_to`, away from where it is going
    Tick aimed_at;          // when the velocity was aimed along this leg; TICK_NEVER if it is not
    uint32_t impatience;    // strides without progress, less those with
    Tick stalled, reviewed; // ticks since any progress; what that was at its latest review
    Tick crosses_at;        // when it comes out at the other end of `link`; 0 until it is on it
    uint32_t link;          // that its corners end at, from 1; 0 if they end at its goal
    uint32_t setbacks;      // reviews near `stalled_at`
    uint8_t effort;         // that of the latest far search which found this walk a way round
    bool queued : 1;        // it has a place in the queue for searches
    bool wants_path : 1;    // and still has a use for it
    bool wants_review : 1;
    bool wants_shortcut : 1; // through the cells from `opened_low` up to `opened_high`
    bool has_path : 1;       // the leg and the corners are meaningful only then
    bool astray : 1;         // it left its path, and the line to `corner` is unchecked
    bool partial : 1;        // its orders: to go as near as it can,
    bool needs_sight : 1;    // and to end where it sees the goal, at `goal_height`
    bool falls_short : 1;    // its path is a partial one
    bool detouring : 1;      // its path goes round those who stand
    bool wary : 1;           // and so will the next, if they are still in the way
    bool crowded_out : 1;    // its latest review found no place at the goal
    bool jostled : 1;        // as it asked for that review, somebody near it was moving
    bool makes_room : 1;     // for the rest of its pack, and so stops only at its path's end
    bool was_blocked : 1;    // by `blocker`, in its latest walk
    bool on_shortcut : 1;    // it has turned for a way that opened, and not lost that yet
    uint8_t shortcuts_lost;  // in this walk

    Vec2 from, corner;    // the leg that it is on
    double beyond;        // the length of its path after `corner`
    double nearest;       // the least that has been left of its way; to beat that is progress
    Block path;           // corners
    uint32_t next, count; // the corner after `corner`, and how many there are

    Vec2 stalled_at;
    Vec2 end; // its last corner, if it has more than one
    Cell opened_low, opened_high;
    double goal_height;
    double blocker; // a handle
} Walker;
_Static_assert(sizeof(Walker) == 3 * CACHE_LINE, "a walker is aligned");

typedef enum { STAGE_FIRST_PASS, STAGE_EXTENDING, STAGE_RETURNING } StrafingStage;

typedef struct {
    double speed;
    Vec3 course; // this and `ordered_speed` are its orders, which last for one tick
    double ordered_speed;
    Tick ordered_at;
    uint32_t stage; // a StrafingStage
} Aircraft;

typedef struct {
    Vec3 nose;
    Vec3 aim;        // where one with no guidance is going
    double intended; // and who was there, or unset
    double speed;
    Slot shooter;
    uint32_t weapon;     // among those of the shooter's type
    Slot target;         // NO_SLOT once it is unlocked
    Slot previous, next; // in the target's locked list
    Tick expires_at;
    Flag warned;
    Flag extending; // it flies on, to make room to turn
    Flag overshot;  // it has had to, and leads its target in full from then on
    Flag unsettled; // it has yet to hit or miss
    uint8_t unused[4];
} Missile;

// What a body that only a host moves would like to do; motion/placed.c explains. It is kept at the
// end of the agent's memory.
typedef struct {
    Vec3 step, velocity;       // in the latest tick, and in those after it
    Vec3 expected;             // where following those would have led by now
    int32_t facing, turn_rate; // a `turn_rate` of 0 is no wish to turn
    Tick placed_at;
    uint32_t unused;
} Hosted;

// One that was placed in this tick, and where it stands as the move phase begins.
typedef struct {
    Vec3 position;
    Slot agent;
    uint32_t unused;
} Placed;

#pragma GCC diagnostic pop

// Each pool but that of the agents: its column of slots, and the agent's link to its row.
#define WORLD_POOLS(X)                                                                             \
    X(POOL_WALKERS, walker_slots, body_row)                                                        \
    X(POOL_AIRCRAFT, aircraft_slots, body_row)                                                     \
    X(POOL_MISSILES, missile_slots, body_row)                                                      \
    X(POOL_ACTS, act_slots, act_row)                                                               \
    X(POOL_TARGETS, target_slots, target_row)

typedef enum {
    POOL_NONE,
    POOL_AGENTS,
#define NAME(pool, slots, link) pool,
    WORLD_POOLS(NAME)
#undef NAME
} Pool;
