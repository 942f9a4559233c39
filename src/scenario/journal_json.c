#include "scenario/journal_json.h"
#include "scenario/placements.h"

#include "maps/map.h"

const char *const agent_field_names[AGENT_FIELD_COUNT] = {
    "x",
    "y",
    "z",
    "heading",
    "hp",
    "mp",
    "state",
    "node",
    "pitch",
    "bank",
    "blackboard",
    "stats",
    "type",
    "team",
    "velocity",
    "desired_velocity",
    "desired_heading",
    "body",
};

const char *body_name(Body body)
{
    static const char *const names[] = {[BODY_WALKER] = "walker",
                                        [BODY_AIRCRAFT] = "aircraft",
                                        [BODY_FIXED] = "fixed",
                                        [BODY_NONE] = "none",
                                        [BODY_MISSILE] = "missile"};
    return names[body];
}

void json_agent_name(Buffer *out, const World *world, Slot slot)
{
    char name[AGENT_NAME_SIZE];
    json_text(out, slot == NO_SLOT ? NULL : world_agent_name(world, slot, name));
}

const char *value_text(const World *world, ValueType type, Value value, char name[AGENT_NAME_SIZE])
{
    if (!value_is_set(value))
        return NULL;
    if (type == TYPE_TEXT)
        return world_text(world, (TextId)value.scalar);
    return type == TYPE_AGENT ? world_agent_name(world, slot_of_handle(value.scalar), name) : NULL;
}

void json_value(Buffer *out, const World *world, ValueType type, Value value)
{
    char name[AGENT_NAME_SIZE];
    if (type == TYPE_NUMBER && isinf(value.scalar))
        json_raw(out, value.scalar > 0 ? "1e999" : "-1e999"); // as SQLite writes it
    else if (type == TYPE_NUMBER)
        json_number(out, value.scalar);
    else if (type == TYPE_POINT)
        json_point(out, value.point);
    else if (type == TYPE_BOOL && value_is_set(value))
        json_bool(out, value.scalar != 0);
    else
        json_text(out, value_text(world, type, value, name));
}

void json_inputs(Buffer *out, const World *world, const Explanation *explanation)
{
    if (!explanation) {
        json_null(out);
        return;
    }
    json_open(out, '{');
    for (uint32_t i = 0; i < explanation->count; i++) {
        const Input *input = &explanation->inputs[i];
        json_text_part(out, input->expr->source, input->expr->source_length);
        buffer_char(out, ':');
        json_value(out, world, input->expr->type, input->value);
    }
    json_close(out, '}');
}

static void write_pair(Buffer *out, Vec2 pair)
{
    json_open(out, '[');
    json_number(out, pair.x);
    json_number(out, pair.y);
    json_close(out, ']');
}

static void write_field(Buffer *out, const World *world, const RecordField *field)
{
    json_key(out, field->name);
    switch (field->type) {
    case RECORD_FIELD_NUMBER:
        json_number(out, field->as_NUMBER);
        break;
    case RECORD_FIELD_TEXT:
        json_text(out, field->as_TEXT);
        break;
    case RECORD_FIELD_AGENT:
        json_agent_name(out, world, field->as_AGENT);
        break;
    case RECORD_FIELD_VALUE:
        json_value(out, world, field->as_VALUE.type, field->as_VALUE.value);
        break;
    case RECORD_FIELD_PAIR:
        write_pair(out, field->as_PAIR);
        break;
    case RECORD_FIELD_CORNERS:
        json_open(out, '[');
        for (uint32_t i = 0; i < field->as_CORNERS->corner_count; i++)
            write_pair(out, field->as_CORNERS->corners[i]);
        json_close(out, ']');
        break;
    case RECORD_FIELD_ROWS:
        json_open(out, '[');
        for (int32_t row = 0; row < field->as_ROWS->height; row++) {
            json_raw(out, "\"");
            map_write_row(field->as_ROWS, row, out);
            buffer_char(out, '"');
        }
        json_close(out, ']');
        break;
    case RECORD_FIELD_INPUTS:
        json_inputs(out, world, field->as_INPUTS);
        break;
    case RECORD_FIELD_WEAPON:
        json_text(out, field->as_WEAPON->name);
        break;
    case RECORD_FIELD_COMMAND:
        json_command(out, field->as_COMMAND);
        break;
    }
}

static void write_fields(Buffer *out, const World *world, const RecordField *fields, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        write_field(out, world, &fields[i]);
}

void json_event_data(Buffer *out, const World *world, const Record *record)
{
    RecordField fields[RECORD_FIELD_ROOM];
    json_open(out, '{');
    write_fields(out, world, fields, record_fields(record, fields));
    json_close(out, '}');
}

uint32_t record_envelope(const World *world, uint32_t seq, RecordField fields[RECORD_FIELD_ROOM])
{
    const Record *record = &world_journal(world)->records.items[seq];
    const TopicInfo *topic = &topics[record_topic(record)];
    fields[0] = (RecordField){"tick", RECORD_FIELD_NUMBER, .as_NUMBER = world_tick(world)};
    fields[1] = (RecordField){"seq", RECORD_FIELD_NUMBER, .as_NUMBER = seq};
    fields[2] = (RecordField){"kind", RECORD_FIELD_TEXT, .as_TEXT = topic->name};
    fields[3] = (RecordField){"agent", RECORD_FIELD_AGENT, .as_AGENT = record->agent};
    fields[4] = (RecordField){"other", RECORD_FIELD_AGENT, .as_AGENT = record_other(record)};
    return topic->sentence ? 5 : 4;
}

void json_record(Buffer *out, const World *world, uint32_t seq)
{
    const Record *record = &world_journal(world)->records.items[seq];
    RecordField fields[RECORD_FIELD_ROOM];
    json_open(out, '{');
    write_fields(out, world, fields, record_envelope(world, seq, fields));
    if (topics[record_topic(record)].sentence) {
        json_key(out, "data");
        json_event_data(out, world, record);
    } else {
        write_fields(out, world, fields, record_fields(record, fields));
    }
    json_close(out, '}');
}

static void write_variables(Buffer *out, const World *world, const AgentView *agent,
                            VariableKind kind)
{
    json_open(out, '{');
    for (uint32_t i = 0; i < agent->type->variable_count; i++) {
        const Variable *variable = &agent->type->variables[i];
        if (variable->kind != kind)
            continue;
        json_key(out, variable->name);
        json_value(out, world, variable->type, variable_read(variable, agent->cells));
    }
    json_close(out, '}');
}

void json_agent_field(Buffer *out, const World *world, const AgentView *agent, AgentField field)
{
    const Vec3 *position = &agent->motion.position;
    const double numbers[AGENT_FIELD_COUNT] = {
        [AGENT_X] = position->x,
        [AGENT_Y] = position->y,
        [AGENT_Z] = position->z,
        [AGENT_HEADING] = fine_degrees(agent->heading.angle),
        [AGENT_HP] = agent->cells[CELL_HP],
        [AGENT_MP] = agent->cells[CELL_MP],
        [AGENT_PITCH] = fine_degrees(agent->pitch),
        [AGENT_BANK] = fine_degrees(agent->bank),
    };
    switch (field) {
    case AGENT_STATE:
        json_text(out, agent->state ? agent->state->name : NULL);
        break;
    case AGENT_NODE:
        json_text(out, agent->leaf ? agent->leaf->name : NULL);
        break;
    case AGENT_BLACKBOARD:
        write_variables(out, world, agent, VARIABLE_KEY);
        break;
    case AGENT_STATS:
        write_variables(out, world, agent, VARIABLE_STAT);
        break;
    case AGENT_TYPE:
        json_text(out, agent->type->name);
        break;
    case AGENT_TEAM:
        json_text(out, agent->team ? world_text(world, agent->team) : NULL);
        break;
    case AGENT_VELOCITY:
        json_point(out, vec3_scale(agent->motion.velocity, world_model(world)->tick_rate));
        break;
    case AGENT_DESIRED_VELOCITY:
        json_point(out, world_body(world, slot_of_handle(agent->handle)).desired_velocity);
        break;
    case AGENT_DESIRED_HEADING:
        json_number(out, world_body(world, slot_of_handle(agent->handle)).desired_heading);
        break;
    case AGENT_BODY:
        json_text(out, body_name(agent->type->body));
        break;
    case AGENT_X:
    case AGENT_Y:
    case AGENT_Z:
    case AGENT_HEADING:
    case AGENT_HP:
    case AGENT_MP:
    case AGENT_PITCH:
    case AGENT_BANK:
        json_number(out, numbers[field]);
        break;
    case AGENT_FIELD_COUNT:
        __builtin_unreachable();
    }
}

void json_agent(Buffer *out, const World *world, Slot slot, unsigned fields)
{
    AgentView agent = world_agent(world, slot);
    json_open(out, '{');
    for (int field = 0; field < AGENT_FIELD_COUNT; field++) {
        if (fields & 1U << field) {
            json_key(out, agent_field_names[field]);
            json_agent_field(out, world, &agent, field);
        }
    }
    json_close(out, '}');
}
