// The kinds of record and their topics, from manifest.def; and any record as a list of typed
// fields, for readers that treat all alike.
#pragma once

#include "world/journal/journal.h"

enum {
    TRAIT_DIAGNOSTIC = 1 << 0, // it is produced only while something listens
    TRAIT_SUFFERED = 1 << 1,   // `other` acts on `agent`
    TRAIT_LOCK = 1 << 2,       // it belongs to the story of one missile's lock on its target
    TRAIT_PLAN = 1 << 3,       // it says where the agent means to go
};

typedef struct {
    Topic id;
    const char *name;
    // The rest is for rows of the `events` view, which are the topics that have a sentence.
    const char *sentence; // in which {data.damage} stands for that part of the row
    unsigned traits;
    const char *label;    // for the viewer's timeline, if the name is too long for it
    const char *bookmark; // what the agent is said to do, if a flight recording marks the moment
} TopicInfo;

extern const TopicInfo topics[TOPIC_COUNT];

// NULL if there is none of that name.
const TopicInfo *topic_named(const char *name);

static inline bool topic_is_event(Topic topic)
{
    static const bool events[TOPIC_COUNT] = {
#define EVENT(NAME, id, ...) [id] = true,
#include "world/journal/manifest.def"
    };
    return events[topic];
}

static inline Topic record_topic(const Record *record)
{
    static const Topic of_variable[] = {
        [VARIABLE_KEY] = TOPIC_KEY, [VARIABLE_STAT] = TOPIC_STAT, [VARIABLE_VITAL] = TOPIC_VITAL};
    // clang-format off
    switch (record->kind) {
    case RECORD_SPAWN: return TOPIC_SPAWN;
    case RECORD_DESPAWN: return TOPIC_DESPAWN;
    case RECORD_MAP: return TOPIC_MAP_CHANGED;
    case RECORD_MOTION: return TOPIC_MOTION;
    case RECORD_HEADING: return TOPIC_HEADING;
    case RECORD_ATTITUDE: return TOPIC_ATTITUDE;
    case RECORD_VARIABLE: return of_variable[record->change.variable->kind];
    case RECORD_BRAIN: return record->brain.of_machine ? TOPIC_TRANSITION : TOPIC_NODE;
    case RECORD_ACTIVITY: return TOPIC_ACTIVITY;
    case RECORD_COMMAND: return TOPIC_COMMAND;
    case RECORD_EVENT: return (Topic)record->event->kind;
    }
    // clang-format on
    __builtin_unreachable();
}

// An event's second party, or NO_SLOT.
static inline Slot record_other(const Record *record)
{
    return record->kind == RECORD_EVENT ? record->event->other : NO_SLOT;
}

typedef struct {
    ValueType type;
    Value value;
} TypedValue;

// X(TYPE, what C holds it as)
#define FIELD_TYPES(X)                                                                             \
    X(NUMBER, double)                                                                              \
    X(TEXT, const char *) /* may be NULL */                                                        \
    X(AGENT, Slot)                                                                                 \
    X(VALUE, TypedValue)                                                                           \
    X(PAIR, Vec2)                                                                                  \
    X(CORNERS, const Event *)                                                                      \
    X(ROWS, const Patch *)                                                                         \
    X(INPUTS, const Explanation *) /* may be NULL */                                               \
    X(WEAPON, const Weapon *)                                                                      \
    X(COMMAND, const Command *)

typedef enum {
#define ENUMERATE(TYPE, Held) RECORD_FIELD_##TYPE,
    FIELD_TYPES(ENUMERATE)
#undef ENUMERATE
} RecordFieldType;

typedef struct {
    const char *name;
    RecordFieldType type;
    union {
#define DECLARE(TYPE, Held) Held as_##TYPE;
        FIELD_TYPES(DECLARE)
#undef DECLARE
    };
} RecordField;

enum { RECORD_FIELD_ROOM = 8 };

// The names of the topic's fields that are always numbers, and then NULL.
void topic_number_fields(Topic topic, const char *names[RECORD_FIELD_ROOM + 1]);

// Fills in those that the record has, and returns how many.
uint32_t record_fields(const Record *record, RecordField fields[RECORD_FIELD_ROOM]);
