// Each type of field is compared with JSON as journal_json.c would write it.
#include "server/worlds/where.h"

#include <string.h>

#include "maps/map.h"
#include "scenario/journal_json.h"
#include "json/fields.h"

typedef struct {
    const World *world;
    bool failed;
} Match;

static bool is_text(const JsonValue *json, const char *text)
{
    return text ? json_kind(json) == JSON_TEXT && strcmp(json->valuestring, text) == 0
                : json_kind(json) == JSON_NULL;
}

static bool is_number(const JsonValue *json, double number)
{
    return json_kind(json) == JSON_NUMBER && json->valuedouble == number;
}

static bool is_list(const JsonValue *json, uint32_t count)
{
    return json_kind(json) == JSON_ARRAY && json_count(json) == count;
}

static bool is_pair(const JsonValue *json, Vec2 pair)
{
    return is_list(json, 2) && is_number(json_item(json, 0), pair.x) &&
           is_number(json_item(json, 1), pair.y);
}

static bool is_value(const Match *match, const JsonValue *json, ValueType type, Value value)
{
    char name[AGENT_NAME_SIZE];
    if (!value_is_set(value) || type == TYPE_NONE)
        return json_kind(json) == JSON_NULL;
    if (type == TYPE_NUMBER)
        return is_number(json, value.scalar);
    if (type == TYPE_BOOL)
        return json_kind(json) == JSON_BOOL && cJSON_IsTrue(json) == (value.scalar != 0);
    if (type == TYPE_POINT)
        return is_list(json, 3) && is_number(json_item(json, 0), value.point.x) &&
               is_number(json_item(json, 1), value.point.y) &&
               is_number(json_item(json, 2), value.point.z);
    return is_text(json, value_text(match->world, type, value, name));
}

static bool is_input(const Match *match, const JsonValue *json, const Explanation *explanation)
{
    for (uint32_t i = 0; i < explanation->count; i++) {
        const Expr *expr = explanation->inputs[i].expr;
        if (strlen(json->string) == expr->source_length &&
            memcmp(json->string, expr->source, expr->source_length) == 0)
            return is_value(match, json, expr->type, explanation->inputs[i].value);
    }
    return false;
}

static bool is_inputs(const Match *match, const JsonValue *json, const Explanation *explanation)
{
    if (!explanation)
        return json_kind(json) == JSON_NULL;
    bool same = json_kind(json) == JSON_OBJECT && json_count(json) == explanation->count;
    for (uint32_t i = 0; same && i < json_count(json); i++)
        same = is_input(match, json_item(json, i), explanation);
    return same;
}

static bool is_corners(const JsonValue *json, const Event *path)
{
    bool same = is_list(json, path->corner_count);
    for (uint32_t i = 0; same && i < json_count(json); i++)
        same = is_pair(json_item(json, i), path->corners[i]);
    return same;
}

static bool is_rows(Match *match, const JsonValue *json, const Patch *patch)
{
    Buffer row = {0};
    bool same = is_list(json, (uint32_t)patch->height);
    for (uint32_t i = 0; same && i < json_count(json); i++) {
        buffer_clear(&row);
        map_write_row(patch, (int32_t)i, &row);
        match->failed |= row.failed;
        same = is_text(json_item(json, i), buffer_string(&row));
    }
    buffer_free(&row);
    return same;
}

// A command is held as its JSON, and was read from that.
static bool is_command(Match *match, const JsonValue *json, const Command *command)
{
    Arena arena = {0};
    Error error;
    const JsonValue *own =
        json_parse(command->json, strlen(command->json), JSON_STRICT, NULL, &arena, &error);
    match->failed |= !own && error.kind == ERROR_MEMORY;
    bool same = json_equal(own, json);
    arena_free(&arena);
    return same;
}

static bool is_field(Match *match, const JsonValue *json, const RecordField *field)
{
    char name[AGENT_NAME_SIZE];
    switch (field->type) {
    case RECORD_FIELD_NUMBER:
        return isfinite(field->as_NUMBER) ? is_number(json, field->as_NUMBER) : is_text(json, NULL);
    case RECORD_FIELD_TEXT:
        return is_text(json, field->as_TEXT);
    case RECORD_FIELD_AGENT:
        return is_text(json, field->as_AGENT == NO_SLOT
                                 ? NULL
                                 : world_agent_name(match->world, field->as_AGENT, name));
    case RECORD_FIELD_VALUE:
        return is_value(match, json, field->as_VALUE.type, field->as_VALUE.value);
    case RECORD_FIELD_PAIR:
        return is_pair(json, field->as_PAIR);
    case RECORD_FIELD_CORNERS:
        return is_corners(json, field->as_CORNERS);
    case RECORD_FIELD_ROWS:
        return is_rows(match, json, field->as_ROWS);
    case RECORD_FIELD_INPUTS:
        return is_inputs(match, json, field->as_INPUTS);
    case RECORD_FIELD_WEAPON:
        return is_text(json, field->as_WEAPON->name);
    case RECORD_FIELD_COMMAND:
        return is_command(match, json, field->as_COMMAND);
    }
    __builtin_unreachable();
}

// Whether the first field of the member's name has its value.
static bool is_among(Match *match, const JsonValue *member, const RecordField *fields,
                     uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(fields[i].name, member->string) == 0)
            return is_field(match, member, &fields[i]);
    }
    return false;
}

static bool is_data(Match *match, const JsonValue *json, const RecordField *fields, uint32_t count)
{
    bool same = json_kind(json) == JSON_OBJECT && json_count(json) == count;
    for (uint32_t i = 0; same && i < count; i++)
        same = is_among(match, json_item(json, i), fields, count);
    return same;
}

bool where_matches(const JsonValue *where, const World *world, uint32_t seq, bool *failed)
{
    const Record *record = &world_journal(world)->records.items[seq];
    RecordField fields[2 * RECORD_FIELD_ROOM];
    uint32_t common = record_envelope(world, seq, fields);
    uint32_t own = record_fields(record, fields + common);
    Match match = {.world = world};
    bool same = true;
    for (const JsonValue *member = json_first(where); same && member; member = member->next) {
        bool whole_data =
            topics[record_topic(record)].sentence && strcmp(member->string, "data") == 0;
        same = whole_data ? is_data(&match, member, fields + common, own)
                          : is_among(&match, member, fields, common + own);
    }
    *failed |= match.failed;
    return same;
}
