// The journal: one tick's changes as small typed records, in an order that does not depend on
// threads. It is the world's only output stream. A record, whatever it points at, and the slots in
// it are good until the world's next step; a record's index is its `seq`.
#pragma once

#include "base/array.h"
#include "base/hash.h"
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

static inline double fine_degrees(int32_t angle)
{
    return (double)angle / FINE_STEPS;
}

// These three are listed in manifest.def. A record's kind tells how it is held, and its topic what
// users call it. An event's kind has the number of its topic.
typedef enum {
#define RECORD(KIND, id, ...) RECORD_##KIND = (id),
#include "world/journal/manifest.def"
} RecordKind;

typedef enum {
#define TOPIC(NAME, id, ...) TOPIC_##NAME = (id),
#include "world/journal/manifest.def"
} Topic;

typedef enum {
#define EVENT(NAME, id, ...) EVENT_##NAME = (id),
#include "world/journal/manifest.def"
} EventKind;

enum {
    TOPIC_COUNT = 0
#define TOPIC(...) +1 // NOLINT(bugprone-macro-parentheses)
#include "world/journal/manifest.def"
};

// The manifest says what each kind of event keeps in these.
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
    uint32_t mark;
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

// The same in a record, where there is room only for one that stays at height 0. See record_motion.
typedef struct {
    Vec2 position; // unset, if it is `aloft`
    union {
        Vec2 velocity;
        const Motion *aloft;
    };
} PackedMotion;

// Likewise the heading is `angle`, plus `turn` limited to `rate` * ticks since, modulo FULL_TURN.
typedef struct {
    int32_t angle; // 0 to FULL_TURN
    int32_t turn;  // still to go, either way
    int32_t rate;  // a tick, never negative
} Heading;

// Nose up, and turning toward higher headings, are positive.
typedef struct {
    int32_t pitch, bank;
} Attitude;

typedef struct {
    Vec3 before, after;
} PointChange;

// See record_before, record_after and record_sender.
typedef struct {
    const Variable *variable;
    const char *writer;
    union {
        double before;
        const PointChange *points; // for a point
    };
    double after; // of a point, only x
} VariableChange;

// The `node` and `state` of agent_state from now on; NULL for none.
typedef struct {
    const Node *leaf;
    const State *state;
} Activity;

typedef enum { SOURCE_TIMELINE, SOURCE_CLIENT } CommandSource;

static inline const char *command_source_name(CommandSource source)
{
    return source == SOURCE_CLIENT ? "client" : "timeline";
}

typedef struct {
    const Command *applied;
    CommandSource source;
} AppliedCommand;

// A journal has room for its busiest tick, which is much of what an agent costs. So a record holds
// only what is common, and points at the rest. Of a brain event's explanation, only the first
// `count` inputs are there to read.
typedef struct {
    RecordKind kind : 8;
    bool plain : 1;        // it is known to be of a key that now holds a bool, a number or a text
    unsigned sent_by : 23; // a slot plus 1, or 0
    Slot agent;            // NO_SLOT for the map and for commands
    union {
#define RECORD(KIND, id, Type, member, hashing) Type member;
#include "world/journal/manifest.def"
    };
} Record;

_Static_assert(sizeof(Record) <= 40 && MAX_SLOTS < 1 << 23, "records stay small");

static inline Motion record_motion(const Record *record)
{
    const PackedMotion *packed = &record->motion;
    if (isnan(packed->position.x))
        return *packed->aloft;
    return (Motion){{packed->position.x, packed->position.y, 0},
                    {packed->velocity.x, packed->velocity.y, 0}};
}

static inline Value record_before(const Record *record)
{
    const VariableChange *change = &record->change;
    return change->variable->type == TYPE_POINT ? (Value){.point = change->points->before}
                                                : (Value){.scalar = change->before};
}

static inline Value record_after(const Record *record)
{
    const VariableChange *change = &record->change;
    return change->variable->type == TYPE_POINT ? (Value){.point = change->points->after}
                                                : (Value){.scalar = change->after};
}

// NO_SLOT unless an agent has changed this one's variable.
static inline Slot record_sender(const Record *record)
{
    return (Slot)record->sent_by - 1;
}

typedef struct {
    ARRAY(Record) records;
    Arena details;    // what records point at
    bool has_failure; // of a node, so that those who look for one can pass over most ticks
    bool has_event;   // likewise
    bool failed;      // memory ran out, and records were lost
} Journal;

uint64_t hash_records(const Journal *journal, Tick tick, uint64_t previous, const double *handles);

// Chains the state-changing records of a tick onto the hash of the tick before. `handles` has
// each agent's, by slot.
static inline uint64_t journal_hash(const Journal *journal, Tick tick, uint64_t previous,
                                    const double *handles)
{
    return journal->records.count > 0 ? hash_records(journal, tick, previous, handles)
                                      : hash_word(tick, previous);
}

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
