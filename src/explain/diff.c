#include "explain/diff.h"

#include <string.h>

#include "record/compare.h"
#include "record/wording.h"
#include "json/write.h"

static const char *const input_queries[] = {
    "SELECT '', key, value FROM meta WHERE key IN ('seed', 'rules', 'version') ORDER BY 2",

    "SELECT '', 'command at tick ' || tick, command FROM commands"
    " WHERE source = 'client' ORDER BY 2, seq",
};

static const char *const outcome_queries[] = {
    "SELECT '', 'the last tick', max(tick) FROM ticks",

    "SELECT '', key, value FROM meta WHERE key IN ('status', 'stopped') ORDER BY 2",

    "SELECT '', 'metric ' || metric.key, metric.value FROM meta, json_each(meta.value) metric"
    " WHERE meta.key = 'metrics' ORDER BY 2",

    "SELECT '', 'the count of ' || kind || ' events', count(*) AS count FROM events"
    " GROUP BY kind ORDER BY 2",

    "SELECT agent, 'the tick of death', tick FROM events WHERE kind = 'death' ORDER BY 1, tick",

    "SELECT agent, '', hp AS 'hp at the end', state AS 'the state at the end',"
    " printf('(%.3f, %.3f, %.3f)', x, y, z) AS 'the position at the end'"
    " FROM agent_state WHERE tick = (SELECT max(tick) FROM ticks) ORDER BY 1",
};

static void write_side(Buffer *out, const char *key, const JsonValue *value)
{
    json_key(out, key);
    if (value)
        json_tree(out, value);
    else
        json_null(out);
}

static void write_change(Comparison *comparison, const JsonValue *a, const JsonValue *b)
{
    Buffer *out = comparison->out;
    comparison->found++;
    if (comparison->room == 0)
        return;
    comparison->room--;
    Buffer path = {0};
    json_path(a ? a : b, &path);
    out->failed |= path.failed;
    json_open(out, '{');
    json_text_field(out, "agent", NULL);
    json_text_field(out, "field", buffer_string(&path));
    write_side(out, "a", a);
    write_side(out, "b", b);
    json_close(out, '}');
    buffer_free(&path);
}

static bool same_leaf(const JsonValue *a, const JsonValue *b)
{
    return json_kind(a) == JSON_TEXT ? strcmp(a->valuestring, b->valuestring) == 0
           : json_kind(a) == JSON_NUMBER
               ? a->valuedouble == b->valuedouble
               : json_kind(a) == JSON_NULL || cJSON_IsTrue(a) == cJSON_IsTrue(b);
}

// One of the two may be NULL.
static void compare_json(Comparison *comparison, const JsonValue *a, const JsonValue *b)
{
    bool alike = a && b && json_kind(a) == json_kind(b);
    if (alike && json_kind(a) == JSON_ARRAY) {
        for (uint32_t i = 0; i < json_count(a) || i < json_count(b); i++)
            compare_json(comparison, i < json_count(a) ? json_item(a, i) : NULL,
                         i < json_count(b) ? json_item(b, i) : NULL);
    } else if (alike && json_kind(a) == JSON_OBJECT) {
        JSON_EACH (member, a)
            compare_json(comparison, member, json_get(b, member->string));
        JSON_EACH (member, b) {
            if (!json_get(a, member->string))
                write_change(comparison, NULL, member);
        }
    } else if (!alike || !same_leaf(a, b)) {
        write_change(comparison, a, b);
    }
}

static const JsonValue *parse_scenario(const char *text, const char *name, Arena *arena,
                                       Error *error)
{
    return json_parse(text ? text : "", text ? strlen(text) : 0, JSON_STRICT, name, arena, error);
}

static const JsonValue *scenario_of(Recording *recording, Arena *arena, Error *error)
{
    const char *text = NULL;
    return recording_meta(recording, "scenario", &text, error)
               ? parse_scenario(text, recording->path, arena, error)
               : NULL;
}

static bool compare_scenarios(Comparison *comparison, Arena *arena, Error *error)
{
    const JsonValue *a = scenario_of(comparison->a, arena, error);
    const JsonValue *b = a ? scenario_of(comparison->b, arena, error) : NULL;
    if (b)
        compare_json(comparison, a, b);
    return b != NULL;
}

static void begin_list(Comparison *comparison, const char *key)
{
    comparison->room = DIFF_MOST_LISTED;
    comparison->found = 0;
    json_key(comparison->out, key);
    json_open(comparison->out, '[');
}

static bool end_list(Comparison *comparison, const char *const *queries, size_t count,
                     const char *rest_key, Error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!compare_rows(comparison, queries[i], TICK_NEVER, error))
            return false;
    }
    json_close(comparison->out, ']');
    json_number_field(comparison->out, rest_key,
                      comparison->found - (DIFF_MOST_LISTED - comparison->room));
    return true;
}

bool diff_write_inputs(const char *a, const char *b, Buffer *out, Error *error)
{
    Arena arena = {0};
    Comparison comparison = {.out = out};
    const JsonValue *ours = parse_scenario(a, "the scenario of A", &arena, error);
    const JsonValue *theirs = ours ? parse_scenario(b, "the scenario of B", &arena, error) : NULL;
    begin_list(&comparison, "inputs");
    if (theirs)
        compare_json(&comparison, ours, theirs);
    arena_free(&arena);
    return theirs && end_list(&comparison, NULL, 0, "more_inputs", error);
}

// TICK_NEVER if the hashes agree for as long as both runs go on.
static bool find_parting(const Recording *a, const Recording *b, Tick *parting, Error *error)
{
    const char *query = "SELECT tick, hash FROM ticks ORDER BY tick";
    Rows ours = rows_start(a->database, query);
    Rows theirs = rows_start(b->database, query);
    bool whole = true;
    *parting = TICK_NEVER;
    for (Tick tick = 0; whole && *parting == TICK_NEVER && rows_next(&ours) && rows_next(&theirs);
         tick++) {
        if (rows_integer(&ours, 0) != tick || rows_integer(&theirs, 0) != tick)
            whole = recording_lacks_tick(rows_integer(&ours, 0) != tick ? a : b, tick, error);
        else if (strcmp(rows_text(&ours, 1), rows_text(&theirs, 1)) != 0)
            *parting = tick;
    }
    bool fine = rows_end(&ours, error);
    return rows_end(&theirs, error) && fine && whole;
}

static bool write_report(Comparison *comparison, Arena *arena, bool *same, Error *error)
{
    Recording *a = comparison->a;
    Recording *b = comparison->b;
    Buffer *out = comparison->out;
    Tick parting = TICK_NEVER;
    if (!find_parting(a, b, &parting, error))
        return false;
    *same = parting == TICK_NEVER && a->last_tick == b->last_tick;
    json_open(out, '{');
    json_bool_field(out, "same", *same);
    begin_list(comparison, "inputs");
    if (!compare_scenarios(comparison, arena, error) ||
        !end_list(comparison, input_queries, COUNT_OF(input_queries), "more_inputs", error))
        return false;
    json_key(out, "first");
    if (parting == TICK_NEVER)
        json_null(out);
    else if (!compare_tick(a, b, parting, out, error))
        return false;
    begin_list(comparison, "outcomes");
    if (!end_list(comparison, outcome_queries, COUNT_OF(outcome_queries), "more_outcomes", error))
        return false;
    json_close(out, '}');
    return !out->failed || error_memory(error);
}

static void say_list(const JsonValue *list, const JsonValue *rest, const char *a, const char *b,
                     Buffer *out)
{
    if (json_count(list) == 0)
        buffer_text(out, "  the same\n");
    JSON_EACH (difference, list) {
        buffer_text(out, "  ");
        compare_say(out, difference, a, b);
    }
    if (rest->valuedouble > 0)
        buffer_printf(out, "  and %.0f more\n", rest->valuedouble);
}

void diff_say_inputs(const JsonValue *report, const char *a, const char *b, Buffer *out)
{
    buffer_text(out, "Inputs\n");
    say_list(json_get(report, "inputs"), json_get(report, "more_inputs"), a, b, out);
}

static void say_report(const Comparison *comparison, const JsonValue *report, Buffer *out)
{
    const Recording *a = comparison->a;
    const Recording *b = comparison->b;
    diff_say_inputs(report, a->path, b->path, out);
    const JsonValue *first = json_get(report, "first");
    if (json_kind(first) != JSON_NULL) {
        wording_fill(out, first, "\nThe runs part at tick {tick}\n  ");
        compare_say(out, first, a->path, b->path);
    } else if (a->last_tick == b->last_tick) {
        buffer_printf(out, "\nThe runs are the same at every tick, 0 to %u\n", a->last_tick);
    } else {
        const Recording *shorter = a->last_tick < b->last_tick ? a : b;
        buffer_printf(out, "\nThe runs are the same up to tick %u, where %s ends\n",
                      shorter->last_tick, shorter->path);
    }
    buffer_text(out, "\nOutcomes\n");
    say_list(json_get(report, "outcomes"), json_get(report, "more_outcomes"), a->path, b->path,
             out);
}

bool diff_report(Recording *a, Recording *b, bool json, Buffer *out, bool *same, Error *error)
{
    Buffer text = {0};
    Arena arena = {0};
    Comparison comparison = {.a = a, .b = b, .out = &text};
    bool fine = write_report(&comparison, &arena, same, error);
    if (fine && json) {
        json_raw(out, text.bytes);
    } else if (fine) {
        const JsonValue *report = wording_parse(text.bytes, &arena, error);
        if (report)
            say_report(&comparison, report, out);
        fine = report != NULL;
    }
    buffer_free(&text);
    arena_free(&arena);
    return fine && (!out->failed || error_memory(error));
}
