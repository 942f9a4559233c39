#include "server/worlds/conditions.h"

#include <string.h>

#include "scenario/journal_json.h"
#include "server/base/limits.h"
#include "server/worlds/filter.h"
#include "server/worlds/observation.h"
#include "server/worlds/where.h"
#include "json/fields.h"

struct StopCondition {
    const Expr *when;  // NULL for a pattern
    const char *agent; // whose expression it is, with `type`; or NULL
    const AgentType *type;
    bool held;
    RecordFilter filter;
    const char *other;      // may be NULL
    const JsonValue *where; // may be NULL
};

static const Field expression_fields[] = {
    {"when", NULL, IS_TEXT, .required = true},
    {"agent", NULL, IS_TEXT},
    {0},
};

static const Field pattern_fields[] = {
    {"event", NULL, IS_TEXT | IS_LIST, .required = true},
    {"agent", NULL, IS_TEXT | IS_LIST},
    {"other", NULL, IS_TEXT},
    {"where", NULL, IS_OBJECT},
    {0},
};

typedef struct {
    const Scenario *scenario;
    const World *world;
    Arena *arena;
    Error *error;
} Reading;

static bool keep_text(const Reading *reading, const JsonValue *value, const char **kept)
{
    *kept =
        value ? arena_text(reading->arena, value->valuestring, strlen(value->valuestring)) : NULL;
    return !value || *kept || error_memory(reading->error);
}

static bool read_expression(const Reading *reading, const JsonValue *source, const JsonValue *agent,
                            StopCondition *condition)
{
    Slot slot;
    if (agent && !observation_find_agent(reading->world, agent, &slot, reading->error))
        return false;
    condition->type = agent ? world_agent(reading->world, slot).type : NULL;
    Texts literals = {0}; // a condition compares them, and never spells them
    condition->when = scenario_compile(reading->scenario, source->valuestring, TYPES_BOOL,
                                       condition->type, reading->arena, &literals, reading->error);
    texts_free(&literals);
    if (!condition->when)
        return json_place_error(source, reading->error);
    return keep_text(reading, agent, &condition->agent);
}

static bool read_pattern(const Reading *reading, const JsonValue *json, StopCondition *condition)
{
    const JsonValue *where = json_given(json, "where");
    if (where && !(condition->where = json_copy(where, reading->arena)))
        return error_memory(reading->error);
    return keep_text(reading, json_given(json, "other"), &condition->other) &&
           filter_read(&condition->filter, json_given(json, "event"), json_given(json, "agent"),
                       reading->arena, reading->error);
}

static bool read_condition(const Reading *reading, const JsonValue *json, StopCondition *condition)
{
    if (json_kind(json) == JSON_TEXT)
        return read_expression(reading, json, NULL, condition);
    if (json_get(json, "event"))
        return fields_check(pattern_fields, json, reading->error) &&
               read_pattern(reading, json, condition);
    if (json_get(json, "when"))
        return fields_check(expression_fields, json, reading->error) &&
               read_expression(reading, json_get(json, "when"), json_given(json, "agent"),
                               condition);
    return json_fail(json, reading->error,
                     "a condition is an expression, or an object with `when` or with `event`");
}

bool conditions_read(Conditions *conditions, const JsonValue *json, const Scenario *scenario,
                     const World *world, Error *error)
{
    const Reading reading = {scenario, world, &conditions->arena, error};
    bool listed = json_kind(json) == JSON_ARRAY;
    uint32_t count = listed ? json_count(json) : 1;
    if (count > SERVER_MAX_CONDITIONS)
        return json_fail(json, error, "the limit is %d conditions", SERVER_MAX_CONDITIONS);
    conditions->items = ARENA_NEW(&conditions->arena, StopCondition, count);
    if (!conditions->items)
        return error_memory(error);
    for (uint32_t i = 0; i < count; i++) {
        if (!read_condition(&reading, listed ? json_item(json, i) : json, &conditions->items[i]))
            return false;
        conditions->reads_journal |= !conditions->items[i].when;
    }
    conditions->count = count;
    return true;
}

bool breakpoints_read(Conditions *breakpoints, const JsonValue *json, const Scenario *scenario,
                      const World *world, Error *error)
{
    breakpoints->on_change = true;
    if (!conditions_read(breakpoints, json, scenario, world, error))
        return false;
    breakpoints->given = json_copy(json, &breakpoints->arena);
    return breakpoints->given || error_memory(error);
}

// The expression of an agent that has gone is false.
static bool expression_holds(const StopCondition *condition, World *world)
{
    Slot slot = condition->agent ? world_find_agent(world, condition->agent) : NO_SLOT;
    if (condition->agent && (slot == NO_SLOT || world_agent(world, slot).type != condition->type))
        return false;
    return world_evaluate(world, condition->when, slot, NULL).scalar == 1;
}

static bool other_matches(const StopCondition *condition, const World *world, const Record *record)
{
    char name[AGENT_NAME_SIZE];
    Slot other = record_other(record);
    return !condition->other || (other != NO_SLOT && strcmp(world_agent_name(world, other, name),
                                                            condition->other) == 0);
}

// The first record from `seq` on that fits the pattern, or the journal's count.
static uint32_t next_match(const StopCondition *condition, const World *world, uint32_t seq,
                           bool *failed)
{
    const Journal *journal = world_journal(world);
    for (; seq < journal->records.count; seq++) {
        const Record *record = &journal->records.items[seq];
        if (filter_passes(&condition->filter, world, record) &&
            other_matches(condition, world, record) &&
            (!condition->where || where_matches(condition->where, world, seq, failed)))
            break;
    }
    return seq;
}

static bool is_met(StopCondition *condition, bool on_change, World *world, bool *failed)
{
    if (!condition->when)
        return next_match(condition, world, 0, failed) < world_journal(world)->records.count;
    bool held_before = condition->held;
    condition->held = expression_holds(condition, world);
    return condition->held && !(on_change && held_before);
}

static void write_matches(const StopCondition *condition, const World *world, Buffer *out)
{
    uint32_t count = condition->when ? 0 : world_journal(world)->records.count;
    json_open(out, '[');
    for (uint32_t seq = 0; seq < count; seq++) {
        seq = next_match(condition, world, seq, &out->failed);
        if (seq < count)
            json_record(out, world, seq);
    }
    json_close(out, ']');
}

void conditions_test(Conditions *conditions, World *world, const char *reason, Buffer *stopped)
{
    for (uint32_t i = 0; i < conditions->count; i++) {
        StopCondition *condition = &conditions->items[i];
        if (!is_met(condition, conditions->on_change, world, &stopped->failed) ||
            stopped->length > 0)
            continue;
        json_open(stopped, '{');
        json_text_field(stopped, "reason", reason);
        json_number_field(stopped, "index", i);
        json_key(stopped, "records");
        write_matches(condition, world, stopped);
        json_close(stopped, '}');
    }
}

void conditions_rearm(Conditions *conditions)
{
    for (uint32_t i = 0; i < conditions->count; i++)
        conditions->items[i].held = false;
}

void conditions_free(Conditions *conditions)
{
    arena_free(&conditions->arena);
    *conditions = (Conditions){0};
}
