// A world's values, journal and agents as JSON, spelled as the SQL views spell them. All of these
// read the world as it stands after the step that produced the record.
#pragma once

#include "world/journal/manifest.h"
#include "world/world.h"
#include "json/write.h"

// A text or an agent spelled out, perhaps into `name`. NULL if it is unset, or of another type.
const char *value_text(const World *world, ValueType type, Value value, char name[AGENT_NAME_SIZE]);

// Unset is null, text a string, an agent its name and a point [x,y,z].
void json_value(Buffer *out, const World *world, ValueType type, Value value);
// An agent's name, or null for NO_SLOT.
void json_agent_name(Buffer *out, const World *world, Slot slot);

// What a condition read, by its text: {"Target":"hero","distance(Target)":3.5}. Null for NULL.
void json_inputs(Buffer *out, const World *world, const Explanation *explanation);

// The fields that every record has, whatever its topic: tick, seq, kind, agent, and for a row of
// `events`, other. Returns how many.
uint32_t record_envelope(const World *world, uint32_t seq, RecordField fields[RECORD_FIELD_ROOM]);
// The `data` of a spawn, a despawn, an edit of the map or an event: always an object.
void json_event_data(Buffer *out, const World *world, const Record *record);
// Record `seq` of the journal: {"tick":…,"seq":…,"kind":…,"agent":…} and the other columns of its
// view.
void json_record(Buffer *out, const World *world, uint32_t seq);

// The parts of an agent, as bits 1 << field: the columns of `agent_state`, then the rest.
typedef enum {
    AGENT_X,
    AGENT_Y,
    AGENT_Z,
    AGENT_HEADING,
    AGENT_HP,
    AGENT_MP,
    AGENT_STATE,
    AGENT_NODE,
    AGENT_PITCH,
    AGENT_BANK,
    AGENT_BLACKBOARD, // an object: every key
    AGENT_STATS,      // likewise
    AGENT_TYPE,
    AGENT_TEAM,
    AGENT_VELOCITY,
    AGENT_DESIRED_VELOCITY,
    AGENT_DESIRED_HEADING,
    AGENT_BODY,
    AGENT_FIELD_COUNT,
} AgentField;

enum {
    AGENT_USUAL_FIELDS = (1 << AGENT_STATS) - 1,
    AGENT_RECORDED_FIELDS = (1 << AGENT_VELOCITY) - 1,
};

extern const char *const agent_field_names[AGENT_FIELD_COUNT];

const char *body_name(Body body);

// An object of the chosen fields.
void json_agent(Buffer *out, const World *world, Slot slot, unsigned fields);
// The value of one field.
void json_agent_field(Buffer *out, const World *world, const AgentView *agent, AgentField field);
