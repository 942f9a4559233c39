#include "record/compare.h"

#include <string.h>

#include "record/query.h"
#include "record/wording.h"
#include "json/write.h"

enum { FIRST_VALUE = 2, LONGEST_PART = 60 };

// What the hash covers, with causes before their effects.
static const char *const aspects[] = {
    "SELECT agent, '', 1 AS present, type, team FROM agents"
    " WHERE spawn_tick <= ?1 AND ifnull(despawn_tick > ?1, 1) ORDER BY 1",

    "SELECT '', 'map', group_concat(data) FROM events WHERE tick = ?1 AND kind = 'map_changed'",

    "SELECT agent, stat, new FROM stat_changes WHERE tick = ?1 ORDER BY 1, 2, seq",

    "SELECT agent, key, value FROM blackboard WHERE tick = ?1 ORDER BY 1, 2",

    "SELECT agent, '', state, node, hp, mp, x, y, z, heading, pitch, bank FROM agent_state"
    " WHERE tick = ?1 ORDER BY 1",

    "SELECT agent, 'transition', machine || ': ' || to_state FROM transitions"
    " WHERE tick = ?1 ORDER BY 1, seq",

    "SELECT agent, 'node_event', event || ' ' || tree || '/' || node FROM node_events"
    " WHERE tick = ?1 AND event <> 'blocked' ORDER BY 1, seq",

    "SELECT agent, key, new FROM blackboard_changes WHERE tick = ?1 ORDER BY 1, 2, seq",

    "SELECT agent, vital, new FROM vital_changes WHERE tick = ?1 ORDER BY 1, 2, seq",

#define AT_TICK " WHERE ?1 BETWEEN since AND until AND tick = ?1"
    "SELECT agent, '', vx / 65536.0 AS x_step, vy / 65536.0 AS y_step FROM track_motions" AT_TICK
    " ORDER BY 1",

    "SELECT agent, 'z_step', vz / 65536.0 FROM track_climbs" AT_TICK " ORDER BY 1",

    "SELECT agent, '', turn / 65536.0 AS turn_to_go, rate / 65536.0 AS turn_step"
    " FROM track_headings" AT_TICK " ORDER BY 1",

    "SELECT '', '', hash FROM ticks WHERE tick = ?1",
};

// Either side may be NULL, for a row that is missing.
static bool same_value(Rows *a, Rows *b, int column)
{
    int type = a ? sqlite3_column_type(a->statement, column) : SQLITE_NULL;
    if (type != (b ? sqlite3_column_type(b->statement, column) : SQLITE_NULL))
        return false;
    if (type == SQLITE_NULL)
        return true;
    return type == SQLITE_TEXT ? strcmp(rows_text(a, column), rows_text(b, column)) == 0
                               : rows_number(a, column) == rows_number(b, column);
}

// A missing row reads as null, but as 0 in a column that counts.
static void write_side(Buffer *out, const char *key, Rows *rows, int column, const char *name)
{
    json_key(out, key);
    if (rows)
        query_json_value(out, rows->statement, column);
    else if (name && (strcmp(name, "count") == 0 || strcmp(name, "present") == 0))
        json_raw(out, "0");
    else
        json_null(out);
}

static void write_field(Buffer *out, const char *field, const char *column)
{
    Buffer name = {0};
    if (column)
        buffer_printf(&name, "%s%s%s", field, *field && *column ? "." : "", column);
    json_text_field(out, "field", buffer_string(&name));
    out->failed |= name.failed;
    buffer_free(&name);
}

static void compare_row(Comparison *comparison, Rows *a, Rows *b, Tick tick)
{
    Rows *either = a ? a : b;
    Buffer *out = comparison->out;
    for (int column = FIRST_VALUE; column < sqlite3_column_count(either->statement); column++) {
        if (same_value(a, b, column))
            continue;
        comparison->found++;
        if (comparison->room == 0)
            return;
        comparison->room--;
        const char *agent = rows_text(either, 0);
        const char *field = rows_text(either, 1);
        const char *name = sqlite3_column_name(either->statement, column);
        out->failed |= !name;
        json_open(out, '{');
        if (tick != TICK_NEVER)
            json_number_field(out, "tick", tick);
        json_text_field(out, "agent", *agent ? agent : NULL);
        write_field(out, field, *field && column == FIRST_VALUE ? "" : name);
        write_side(out, "a", a, column, name);
        write_side(out, "b", b, column, name);
        json_close(out, '}');
    }
}

static Rows start(const Recording *recording, const char *query, Tick tick)
{
    Rows rows = rows_start(recording->database, query);
    if (tick != TICK_NEVER)
        rows_bind_integer(&rows, 1, tick);
    return rows;
}

static int order_of(Rows *a, Rows *b)
{
    int order = strcmp(rows_text(a, 0), rows_text(b, 0));
    return order != 0 ? order : strcmp(rows_text(a, 1), rows_text(b, 1));
}

bool compare_rows(Comparison *comparison, const char *query, Tick tick, Error *error)
{
    Rows a = start(comparison->a, query, tick);
    Rows b = start(comparison->b, query, tick);
    bool more_a = rows_next(&a);
    bool more_b = rows_next(&b);
    while (more_a || more_b) {
        int order = !more_b ? -1 : !more_a ? 1 : order_of(&a, &b);
        compare_row(comparison, order <= 0 ? &a : NULL, order >= 0 ? &b : NULL, tick);
        more_a = order <= 0 ? rows_next(&a) : more_a;
        more_b = order >= 0 ? rows_next(&b) : more_b;
    }
    bool fine = rows_end(&a, error);
    return rows_end(&b, error) && fine;
}

bool compare_tick(Recording *a, Recording *b, Tick tick, Buffer *out, Error *error)
{
    Comparison comparison = {.a = a, .b = b, .out = out, .room = 1};
    for (size_t i = 0; i < COUNT_OF(aspects) && comparison.found == 0; i++) {
        if (!compare_rows(&comparison, aspects[i], tick, error))
            return false;
    }
    if (comparison.found == 0)
        json_null(out);
    return true;
}

// A whole part of a scenario is shown by the start of its JSON.
static void say_part(Buffer *out, const JsonValue *part)
{
    Buffer json = {0};
    json_tree(&json, part);
    size_t length = json.length < LONGEST_PART ? json.length : LONGEST_PART;
    while (length < json.length && (json.bytes[length] & 0xC0) == 0x80)
        length++;
    buffer_printf(out, "%.*s%s", (int)length, buffer_string(&json),
                  length < json.length ? "..." : "");
    out->failed |= json.failed;
    buffer_free(&json);
}

void compare_say(Buffer *out, const JsonValue *difference, const char *a, const char *b)
{
    if (json_get_text(difference, "agent"))
        wording_fill(out, difference, "{agent}: ");
    wording_fill(out, difference, "{field} is ");
    const JsonValue *values[] = {json_get(difference, "a"), json_get(difference, "b")};
    // Rounded, two numbers that barely differ would look the same.
    bool close =
        json_is(values[0], JSON_NUMBER) && json_is(values[1], JSON_NUMBER) &&
        fabs(values[0]->valuedouble - values[1]->valuedouble) < 1e-5 * fabs(values[0]->valuedouble);
    for (int i = 0; i < 2; i++) {
        if (close)
            buffer_number(out, values[i]->valuedouble);
        else if (json_is(values[i], JSON_NULL) && !json_get(difference, "tick"))
            buffer_text(out, "none");
        else if (json_is(values[i], JSON_OBJECT) || json_is(values[i], JSON_ARRAY))
            say_part(out, values[i]);
        else
            wording_value(out, values[i]);
        buffer_printf(out, " in %s%s", i == 0 ? a : b, i == 0 ? " and " : "\n");
    }
}
