#include <string.h>

#include "explain/inquiry.h"
#include "record/wording.h"

typedef struct {
    const char *agent, *name;
} Source;

// Whose variable an input is: `Rage` is the agent's own, and `Target.hp` and `agent('boss').hp`
// are another's. The agent is NULL for anything else.
static Source source_of(Inquiry *inquiry, const JsonValue *input)
{
    const char *text = input->string;
    const char *dot = strrchr(text, '.');
    if (strchr(dot ? dot : text, ')'))
        return (Source){0};
    if (!dot || strncmp(text, "self.", (size_t)(dot - text) + 1) == 0)
        return (Source){inquiry->question->agent, dot ? dot + 1 : text};
    size_t length = (size_t)(dot - text);
    size_t opening = strlen("agent('");
    bool named = length > opening + 2 && strncmp(text, "agent(", opening - 1) == 0 &&
                 strchr("'\"", text[opening - 1]);
    const char *owner = named ? arena_text(&inquiry->arena, text + opening, length - opening - 2)
                              : arena_text(&inquiry->arena, text, length);
    inquiry->out->failed |= !owner;
    return (Source){named || !owner ? owner : json_get_text(json_parent(input), owner), dot + 1};
}

static bool is_value(Rows *rows, int column, const JsonValue *value)
{
    switch (json_kind(value)) {
    case JSON_NULL:
        return rows_null(rows, column);
    case JSON_BOOL:
        return rows_number(rows, column) == cJSON_IsTrue(value);
    case JSON_NUMBER:
        return rows_number(rows, column) == value->valuedouble;
    case JSON_TEXT:
        return strcmp(rows_text(rows, column), value->valuestring) == 0;
    case JSON_ARRAY:
    case JSON_OBJECT:
        break;
    }
    return rows_text(rows, column)[0] == '['; // a point
}

// The last column is `sender`, but for a file from before there was one.
#define WRITES(view, column)                                                                       \
    "SELECT tick, writer, new, * FROM " view " WHERE agent = ?1 AND " column " = ?5"               \
    " AND tick BETWEEN ?3 AND ?4 AND (tick < ?2 OR seq < ?6) ORDER BY tick DESC, seq DESC"

// Writes `written` if the query finds it. The moment may be a little after the value was read, as
// when a state's `exit` has run, so other values written in that same tick are passed over.
static bool find_write(Inquiry *inquiry, const char *query, Source source, const JsonValue *value,
                       Moment moment, bool *found)
{
    Lookback latest = lookback_start(inquiry, query, source.agent, (Tick)moment.tick,
                                     SUBJECT_VARIABLE + text_id(source.name));
    Rows *rows = &latest.rows;
    rows_bind_text(rows, 5, source.name);
    rows_bind_integer(rows, 6, moment.seq);
    while (lookback_next(&latest)) {
        *found = is_value(rows, 2, value);
        if (*found || rows_integer(rows, 0) < moment.tick)
            break;
    }
    if (*found) {
        json_open(inquiry->out, '{');
        inquiry_columns(inquiry, rows, 2);
        int last = sqlite3_column_count(rows->statement) - 1;
        const char *name = sqlite3_column_name(rows->statement, last);
        if (name && strcmp(name, "sender") == 0 && !rows_null(rows, last))
            json_text_field(inquiry->out, "sender", rows_text(rows, last));
        json_close(inquiry->out, '}');
    }
    return rows_end(rows, inquiry->error);
}

static bool write_input(Inquiry *inquiry, const JsonValue *input, const char *stands_for,
                        Moment moment)
{
    static const char *const queries[] = {WRITES("blackboard_changes", "key"),
                                          WRITES("vital_changes", "vital"),
                                          WRITES("stat_changes", "stat")};
    Buffer *out = inquiry->out;
    json_open(out, '{');
    json_text_field(out, "name", input->string);
    json_text_field(out, "stands_for", stands_for);
    json_key(out, "value");
    json_tree(out, input);
    json_key(out, "written");
    Source source =
        stands_for ? (Source){inquiry->question->agent, stands_for} : source_of(inquiry, input);
    bool found = false;
    for (size_t i = 0; source.agent && !found && i < COUNT_OF(queries); i++) {
        if (!find_write(inquiry, queries[i], source, input, moment, &found))
            return false;
    }
    if (!found)
        json_null(out);
    json_close(out, '}');
    return true;
}

static const JsonValue *parse_object(Inquiry *inquiry, const char *json)
{
    return wording_parse(json && *json ? json : "{}", &inquiry->arena, inquiry->error);
}

bool why_inputs(Inquiry *inquiry, const char *inputs, const char *aliases, Moment moment)
{
    const JsonValue *values = parse_object(inquiry, inputs);
    const JsonValue *names = values ? parse_object(inquiry, aliases) : NULL;
    if (!names)
        return false;
    json_open(inquiry->out, '[');
    JSON_EACH (input, values) {
        if (input->string &&
            !write_input(inquiry, input, json_get_text(names, input->string), moment))
            return false;
    }
    json_close(inquiry->out, ']');
    return true;
}
