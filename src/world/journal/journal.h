// The journal: one tick's changes as small typed records, in an order that does not depend on
// threads. It is the world's only output stream. A record, whatever it points at, and the slots in
// it are good until the world's next step; a record's index is its `seq`.
#pragma once

#include "base/array.h"
#include "brain/brain.h"
#include "nav/grid.h"

// Records point at these, which the rooms above declare.
typedef struct Command Command;
typedef struct Weapon Weapon;

// An agent's place in the world's arrays. It is used again after the agent has gone.
typedef uint32_t Slot;
#define NO_SLOT UINT32_MAX
enum { MAX_SLOTS = 1 << 20 };

// Positions are whole multiples of 1/65536 of a unit, and angles of 1/65536 of a degree.
enum { FINE_STEPS = 65536, FULL_TURN = 360 * FINE_STEPS };

typedef enum {
    // State: these are hashed.
    RECORD_SPAWN, // followed by the agent's motion and heading; the values it starts with are in
                  // RECORD_VARIABLEs for its keys and overrides, and otherwise its type's
    RECORD_DESPAWN,
    RECORD_MOTION,   // `motion`
    RECORD_HEADING,  // `heading`
    RECORD_ATTITUDE, // `attitude`
    RECORD_VARIABLE, // `change`: a key, a stat, hp or mp; a spawn writes both vitals
    RECORD_BRAIN,    // `brain`; of its kinds, blocked and passed over are diagnostics
    RECORD_MAP,      // `patch`
    // Outcomes, always produced and not hashed.
    RECORD_ACTIVITY, // `activity`
    RECORD_COMMAND,  // `command`, before its effects
    RECORD_EVENT,    // `event`; paths and logs are diagnostics
} RecordKind;

// Rows of the `events` view, besides spawn, despawn and map_changed.
typedef enum {
    EVENT_DEATH,           // agent, killer
    EVENT_HIT,             // attacker, target; `number` is the damage, and `missile` or `weapon`
    EVENT_MISS,            // the same, with `text` for the reason
    EVENT_LAUNCH,          // shooter, missile; `weapon`
    EVENT_LOCK,            // target, missile
    EVENT_UNLOCK,          // target, missile; `text` is the reason
    EVENT_MISSILE_WARNING, // target, missile; `number` is the distance, `limit` warning_distance
    EVENT_EVADE,           // target, missile; `number` is the roll, `limit` evasion_rate
    EVENT_EVADE_SKIPPED,   // the same
    EVENT_WAYPOINT,        // `value` is the point
    EVENT_PATH,            // `corners`, the goal last
    EVENT_LOG,             // `value`, of `type`
    EVENT_TASK,            // a `remote` leaf starts: `text` is the task, `value` its argument
    EVENT_TASK_ABORTED,    // `text` is the task
    EVENT_REFUSED,         // the command just before could not apply; `text` says why
} EventKind;

typedef struct {
    EventKind kind;
    Slot other, missile; // NO_SLOT if there is none
    double number, limit;
    const char *text;
    const Weapon *weapon;
    ValueType type; // TYPE_NONE if there is no value
    Value value;
    const Vec2 *corners;
    uint32_t corner_count;
} Event;

// A name is its stem, or its stem, a mark and a number.
typedef struct {
    TextId stem;
    uint32_t number;
    char mark;
} Name;

// Who a new agent is.
typedef struct {
    Name name;
    TextId type, team;
} Identity;

// From this tick until the agent's next such record, it is at position + velocity * ticks since. Of
// several in one tick, the last counts.
typedef struct {
    Vec3 position, velocity;
} Motion;

// Likewise the heading is `angle`, plus `turn` limited to `rate` * ticks since, modulo FULL_TURN.
typedef struct {
    int32_t angle; // 0 to FULL_TURN
    int32_t turn;  // still to go, either way
    int32_t rate;  // a tick, never negative
} Heading;

typedef enum { SOURCE_TIMELINE, SOURCE_CLIENT } CommandSource;

// Nose up, and turning toward higher headings, are positive.
typedef struct {
    int32_t pitch, bank;
} Attitude;

typedef struct {
    const Variable *variable;
    const char *writer;
    Value before, after;
} VariableChange;

// The `node` and `state` of agent_state from now on; NULL for none.
typedef struct {
    const Node *leaf;
    const State *state;
} Activity;

typedef struct {
    const Command *applied;
    CommandSource source;
} AppliedCommand;

typedef struct {
    RecordKind kind;
    Slot agent; // NO_SLOT for the map and for commands
    union {
        Identity identity;
        Motion motion;
        Heading heading;
        Attitude attitude;
        VariableChange change;
        BrainEvent brain; // only the first `count` inputs of its explanation are there to read
        const Patch *patch;
        Activity activity;
        AppliedCommand command;
        const Event *event;
    };
} Record;

typedef struct {
    ARRAY(Record) records;
    Arena details; // what records point at
    bool failed;   // memory ran out, and records were lost
} Journal;

// Each agent's handle, by slot: one every `stride` doubles from `first`.
typedef struct {
    const double *first;
    size_t stride;
} Handles;

// Chains the state-changing records of a tick onto the hash of the tick before.
uint64_t journal_hash(const Journal *journal, Tick tick, uint64_t previous, Handles handles);

// As the `events` view spells it.
const char *event_name(EventKind kind);

// The agent in a value of type agent, which must be set. It is below 2^53, and a signed cast is
// one instruction where an unsigned one is six.
static inline Slot slot_of_handle(double handle)
{
    return (Slot)((uint64_t)(int64_t)handle % MAX_SLOTS);
}

// Its serial: 1 for the first agent of a run, and never used again.
static inline uint32_t serial_of_handle(double handle)
{
    return (uint32_t)((uint64_t)(int64_t)handle / MAX_SLOTS);
}
