#include "scenario/journal_json.h"

#include "maps/map.h"

const char *const agent_field_names[AGENT_FIELD_COUNT] = {
    "x",    "y",     "z",    "heading",    "hp",    "mp",   "state",
    "node", "pitch", "bank", "blackboard", "stats", "type", "team",
};

// The kinds of record that are not events, whose names the world gives.
typedef enum {
    NAME_SPAWN,
    NAME_DESPAWN,
    NAME_MAP,
    NAME_MOTION,
    NAME_HEADING,
    NAME_ATTITUDE,
    NAME_KEY,
    NAME_STAT,
    NAME_VITAL,
    NAME_NODE,
    NAME_TRANSITION,
    NAME_ACTIVITY,
    NAME_COMMAND,
    NAME_COUNT,
} KindName;

static const char *const kind_names[NAME_COUNT] = {
    "spawn", "despawn", "map_changed", "motion",     "heading",  "attitude", "key",
    "stat",  "vital",   "node",        "transition", "activity", "command",
};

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
    json_open(out, '{');
    for (uint32_t i = 0; i < explanation->count; i++) {
        const Input *input = &explanation->inputs[i];
        json_text_part(out, input->expr->source, input->expr->source_length);
        buffer_char(out, ':');
        json_value(out, world, input->expr->type, input->value);
    }
    json_close(out, '}');
}

uint32_t record_kind_index(const Record *record)
{
    static const KindName plain[] = {
        [RECORD_SPAWN] = NAME_SPAWN,       [RECORD_DESPAWN] = NAME_DESPAWN,
        [RECORD_MOTION] = NAME_MOTION,     [RECORD_HEADING] = NAME_HEADING,
        [RECORD_ATTITUDE] = NAME_ATTITUDE, [RECORD_MAP] = NAME_MAP,
        [RECORD_ACTIVITY] = NAME_ACTIVITY, [RECORD_COMMAND] = NAME_COMMAND,
    };
    static const KindName variables[] = {
        [VARIABLE_KEY] = NAME_KEY, [VARIABLE_STAT] = NAME_STAT, [VARIABLE_VITAL] = NAME_VITAL};
    switch (record->kind) {
    case RECORD_EVENT:
        return NAME_COUNT + record->event->kind;
    case RECORD_VARIABLE:
        return variables[record->change.variable->kind];
    case RECORD_BRAIN:
        return record->brain.node ? NAME_NODE : NAME_TRANSITION;
    default:
        return plain[record->kind];
    }
}

const char *record_kind_name(const Record *record)
{
    return record_kind_nth(record_kind_index(record));
}

const char *record_kind_nth(uint32_t nth)
{
    if (nth < NAME_COUNT)
        return kind_names[nth];
    return nth - NAME_COUNT <= EVENT_REFUSED ? event_name(nth - NAME_COUNT) : NULL;
}

const char *brain_event_name(BrainEventKind kind)
{
    static const char *const names[] = {
        [BRAIN_ENTER] = "enter",
        [BRAIN_SUCCESS] = "success",
        [BRAIN_FAILURE] = "failure",
        [BRAIN_ABORT] = "abort",
        [BRAIN_TRANSITION] = "transition",
        [BRAIN_BLOCKED] = "blocked",
        [BRAIN_PASSED_OVER] = "passed_over",
    };
    return names[kind];
}

const char *command_source_name(CommandSource source)
{
    return source == SOURCE_CLIENT ? "client" : "timeline";
}

static void write_pair(Buffer *out, double x, double y)
{
    json_open(out, '[');
    json_number(out, x);
    json_number(out, y);
    json_close(out, ']');
}

static void write_patch(Buffer *out, const Patch *patch)
{
    json_key(out, "at");
    write_pair(out, patch->origin.x, patch->origin.y);
    json_key(out, "size");
    write_pair(out, patch->width, patch->height);
    if (!patch->walkable) {
        json_bool_field(out, "walkable", patch->fill);
        return;
    }
    json_key(out, "rows");
    json_open(out, '[');
    for (int32_t row = 0; row < patch->height; row++) {
        json_raw(out, "\"");
        map_write_row(patch, row, out);
        buffer_char(out, '"');
    }
    json_close(out, ']');
}

// What each kind of event calls the parts of an Event that it has.
typedef struct {
    const char *number, *limit, *text, *value;
} EventKeys;

static const EventKeys event_keys[EVENT_REFUSED + 1] = {
    [EVENT_HIT] = {.number = "damage"},
    [EVENT_MISS] = {.number = "damage", .text = "reason"},
    [EVENT_UNLOCK] = {.text = "reason"},
    [EVENT_MISSILE_WARNING] = {.number = "distance", .limit = "warning_distance"},
    [EVENT_EVADE] = {.number = "roll", .limit = "evasion_rate"},
    [EVENT_EVADE_SKIPPED] = {.number = "roll", .limit = "evasion_rate"},
    [EVENT_WAYPOINT] = {.value = "point"},
    [EVENT_LOG] = {.value = "text"},
    [EVENT_TASK] = {.text = "task", .value = "argument"},
    [EVENT_TASK_ABORTED] = {.text = "task"},
    [EVENT_REFUSED] = {.text = "reason"},
};

static void write_event(Buffer *out, const World *world, const Event *event)
{
    const EventKeys *keys = &event_keys[event->kind];
    if (keys->number)
        json_number_field(out, keys->number, event->number);
    if (keys->limit)
        json_number_field(out, keys->limit, event->limit);
    if (keys->text)
        json_text_field(out, keys->text, event->text);
    if (keys->value) {
        json_key(out, keys->value);
        json_value(out, world, event->type, event->value);
    }
    if (event->missile != NO_SLOT) {
        json_key(out, "missile");
        json_agent_name(out, world, event->missile);
    }
    if (event->weapon)
        json_text_field(out, "weapon", event->weapon->name);
    if (event->kind == EVENT_PATH) {
        json_key(out, "corners");
        json_open(out, '[');
        for (uint32_t i = 0; i < event->corner_count; i++)
            write_pair(out, event->corners[i].x, event->corners[i].y);
        json_close(out, ']');
    }
}

void json_event_data(Buffer *out, const World *world, const Record *record)
{
    json_open(out, '{');
    if (record->kind == RECORD_EVENT)
        write_event(out, world, record->event);
    else if (record->kind == RECORD_MAP)
        write_patch(out, record->patch);
    else if (record->kind == RECORD_SPAWN)
        json_text_field(out, "type", world_agent(world, record->agent).type->name);
    json_close(out, '}');
}

static double degrees(int32_t angle)
{
    return (double)angle / FINE_STEPS;
}

static const char *state_name(const State *state)
{
    return state ? state->name : NULL;
}

static void write_brain(Buffer *out, const World *world, const BrainEvent *event)
{
    if (event->node) {
        json_text_field(out, "tree", event->node->tree);
        json_text_field(out, "node", event->node->name);
        json_text_field(out, "event", brain_event_name(event->kind));
    } else {
        json_text_field(out, "machine", event->machine->name);
        json_text_field(out, "from_state", state_name(event->from));
        json_text_field(out, "to_state", state_name(event->to));
    }
    json_text_field(out, "reason", event->reason);
    json_key(out, "inputs");
    if (event->explanation)
        json_inputs(out, world, event->explanation);
    else
        json_null(out);
}

static void write_change(Buffer *out, const World *world, const Record *record)
{
    const Variable *variable = record->change.variable;
    json_text_field(out, record_kind_name(record), variable->name);
    json_key(out, "old");
    json_value(out, world, variable->type, record->change.before);
    json_key(out, "new");
    json_value(out, world, variable->type, record->change.after);
    json_text_field(out, "writer", record->change.writer);
}

static void write_columns(Buffer *out, const World *world, const Record *record)
{
    switch (record->kind) {
    case RECORD_MOTION:
        json_key(out, "position");
        json_point(out, record->motion.position);
        json_key(out, "step");
        json_point(out, record->motion.velocity);
        break;
    case RECORD_HEADING:
        json_number_field(out, "heading", degrees(record->heading.angle));
        json_number_field(out, "turn", degrees(record->heading.turn));
        json_number_field(out, "step", degrees(record->heading.rate));
        break;
    case RECORD_ATTITUDE:
        json_number_field(out, "pitch", degrees(record->attitude.pitch));
        json_number_field(out, "bank", degrees(record->attitude.bank));
        break;
    case RECORD_VARIABLE:
        write_change(out, world, record);
        break;
    case RECORD_BRAIN:
        write_brain(out, world, &record->brain);
        break;
    case RECORD_ACTIVITY:
        json_text_field(out, "state", state_name(record->activity.state));
        json_text_field(out, "node", record->activity.leaf ? record->activity.leaf->name : NULL);
        break;
    case RECORD_COMMAND:
        json_text_field(out, "source", command_source_name(record->command.source));
        json_key(out, "command");
        json_raw(out, record->command.applied->json);
        break;
    default:
        json_key(out, "other");
        json_agent_name(out, world, record->kind == RECORD_EVENT ? record->event->other : NO_SLOT);
        json_key(out, "data");
        json_event_data(out, world, record);
    }
}

void json_record(Buffer *out, const World *world, uint32_t seq)
{
    const Record *record = &world_journal(world)->records.items[seq];
    json_open(out, '{');
    json_number_field(out, "tick", world_tick(world));
    json_number_field(out, "seq", seq);
    json_text_field(out, "kind", record_kind_name(record));
    json_key(out, "agent");
    json_agent_name(out, world, record->agent);
    write_columns(out, world, record);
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
        [AGENT_HEADING] = degrees(agent->heading.angle),
        [AGENT_HP] = agent->cells[CELL_HP],
        [AGENT_MP] = agent->cells[CELL_MP],
        [AGENT_PITCH] = degrees(agent->pitch),
        [AGENT_BANK] = degrees(agent->bank),
    };
    switch (field) {
    case AGENT_STATE:
        json_text(out, state_name(agent->state));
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
    default:
        json_number(out, numbers[field]);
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
