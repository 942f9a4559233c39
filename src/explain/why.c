#include "explain/why.h"

#include <inttypes.h>
#include <string.h>

#include "base/suggest.h"
#include "explain/inquiry.h"
#include "record/wording.h"

Rows inquiry_rows(const Inquiry *inquiry, const char *query)
{
    Rows rows = rows_start(inquiry->recording->database, query);
    rows_bind_text(&rows, 1, inquiry->question->agent);
    rows_bind_integer(&rows, 2, (int64_t)inquiry->question->tick);
    recording_bind_traits(&rows);
    return rows;
}

void inquiry_columns(Inquiry *inquiry, Rows *rows, int count)
{
    for (int column = 0; column < count; column++) {
        const char *name = sqlite3_column_name(rows->statement, column);
        inquiry->out->failed |= !name;
        json_key(inquiry->out, name);
        if (name && strcmp(name, "data") == 0)
            json_raw(inquiry->out, rows_text(rows, column));
        else
            query_json_value(inquiry->out, rows->statement, column);
    }
}

static bool unknown_agent(Inquiry *inquiry)
{
    const char *name = inquiry->question->agent;
    Suggestion suggestion = {.wanted = name};
    Buffer some = {0};
    Rows rows = rows_start(inquiry->recording->database, "SELECT agent FROM agents");
    for (int count = 0; rows_next(&rows); count++) {
        suggestion_offer(&suggestion, rows_text(&rows, 0));
        if (count <= 5)
            buffer_printf(&some, "%s%s", count == 0 ? "\nIts agents are " : ", ",
                          count < 5 ? rows_text(&rows, 0) : "...");
    }
    if (rows_end(&rows, inquiry->error))
        error_set(inquiry->error, ERROR_INPUT, "%s has no agent '%s'%s%s", inquiry->recording->path,
                  name, suggestion_text(&suggestion), buffer_string(&some));
    buffer_free(&some);
    return false;
}

static bool write_identity(Inquiry *inquiry)
{
    const WhyQuestion *question = inquiry->question;
    Rows rows = inquiry_rows(inquiry, "SELECT agent, type, team, spawn_tick, despawn_tick,"
                                      " ?2 BETWEEN spawn_tick AND ifnull(despawn_tick, ?2)"
                                      " FROM agents WHERE agent = ?1");
    if (!rows_next(&rows))
        return rows_end(&rows, inquiry->error) && unknown_agent(inquiry);
    inquiry_columns(inquiry, &rows, 3);
    inquiry->type = arena_text(&inquiry->arena, rows_text(&rows, 1), strlen(rows_text(&rows, 1)));
    int64_t first = rows_integer(&rows, 3);
    int64_t last = rows_null(&rows, 4) ? inquiry->recording->last_tick : rows_integer(&rows, 4);
    bool present = rows_integer(&rows, 5);
    if (!rows_end(&rows, inquiry->error))
        return false;
    if (!present)
        return error_set(inquiry->error, ERROR_INPUT,
                         "'%s' is not there at tick %" PRIu64 ": its life is ticks %" PRId64
                         " to %" PRId64,
                         question->agent, question->tick, first, last);
    json_number_field(inquiry->out, "tick", (double)question->tick);
    json_number_field(inquiry->out, "time", (double)question->tick / inquiry->recording->tick_rate);
    return inquiry->type || error_memory(inquiry->error);
}

// Ends `rows`.
static bool write_list(Inquiry *inquiry, const char *key, Rows *rows)
{
    json_key(inquiry->out, key);
    json_open(inquiry->out, '[');
    while (rows_next(rows)) {
        json_open(inquiry->out, '{');
        inquiry_columns(inquiry, rows, sqlite3_column_count(rows->statement));
        json_close(inquiry->out, '}');
    }
    json_close(inquiry->out, ']');
    return rows_end(rows, inquiry->error);
}

// The members of the answer that are one row, or null. Those with a subject look back for it.
static const struct {
    const char *key;
    uint64_t subject;
    const char *query;
} facts[] = {
    {"body", 0,
     "SELECT iif(placed, x, NULL) AS x, iif(placed, y, NULL) AS y, iif(placed, z, NULL) AS z,"
     " iif(placed, heading, NULL) AS heading, hp, mp, node FROM agent_state,"
     " (SELECT body IS NOT 'none' AS placed FROM track_bodies WHERE agent = ?1)"
     " WHERE agent = ?1 AND tick = ?2"},
    {"death", SUBJECT_TOPIC + TOPIC_DEATH,
     "SELECT tick, other AS killer FROM events WHERE kind = 'death' AND agent = ?1"
     " AND (SELECT hp FROM agent_state WHERE agent = ?1 AND tick = ?2) = 0"
     " AND tick BETWEEN ?3 AND ?4 ORDER BY tick DESC LIMIT 1"},
    {"crash", SUBJECT_TOPIC + TOPIC_DEATH,
     "SELECT tick FROM vital_changes WHERE agent = ?1 AND writer = 'terrain' AND tick = ("
     "SELECT max(tick) FROM events WHERE kind = 'death' AND agent = ?1 AND tick BETWEEN ?3 AND ?4)"
     " AND (SELECT hp FROM agent_state WHERE agent = ?1 AND tick = ?2) = 0 LIMIT 1"},
    {"launch", 0,
     "SELECT tick, agent AS shooter FROM events WHERE kind = 'launch' AND other = ?1"
     " AND tick = (SELECT spawn_tick FROM agents WHERE agent = ?1 AND spawn_tick <= ?2)"},
    {"state", SUBJECT_SPAN,
     "SELECT state AS name, from_tick AS since FROM state_spans"
     " WHERE agent = ?1 AND to_tick >= ?2 AND from_tick BETWEEN ?3 AND ?4 LIMIT 1"},
};

static Lookback look_back(Inquiry *inquiry, const char *query, uint64_t subject)
{
    const WhyQuestion *question = inquiry->question;
    return subject ? lookback_start(inquiry, query, question->agent, (Tick)question->tick, subject)
                   : (Lookback){inquiry_rows(inquiry, query), TICK_NEVER};
}

static bool write_facts(Inquiry *inquiry)
{
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        Lookback latest = look_back(inquiry, facts[i].query, facts[i].subject);
        json_key(inquiry->out, facts[i].key);
        if (lookback_next(&latest)) {
            json_open(inquiry->out, '{');
            inquiry_columns(inquiry, &latest.rows, sqlite3_column_count(latest.rows.statement));
            json_close(inquiry->out, '}');
        } else {
            json_null(inquiry->out);
        }
        if (!rows_end(&latest.rows, inquiry->error))
            return false;
    }
    return true;
}

static bool write_events(Inquiry *inquiry)
{
    Rows rows = inquiry_rows(inquiry, "SELECT tick, kind, agent, other, data FROM events"
                                      " WHERE ?1 IN (agent, other) AND tick = ?2"
                                      " AND kind NOT IN (SELECT value FROM json_each(:lock))"
                                      " ORDER BY seq");
    return write_list(inquiry, "events", &rows);
}

// All the missiles that are still locked, and the few that were last to let go.
static bool write_missiles(Inquiry *inquiry)
{
    Past past = inquiry_past(inquiry, inquiry->question->agent, (Tick)inquiry->question->tick);
    Buffer places = {0};
    json_open(&places, '[');
    for (uint32_t i = 0; i < past.landmarks.count; i++) {
        const Landmark *landmark = &past.landmarks.items[i];
        if (SUBJECT_SORT(landmark->subject) == SUBJECT_LOCK)
            buffer_printf(&places, "%s[%u,%u]", places.length > 1 ? "," : "", landmark->tick,
                          (uint32_t)landmark->place);
    }
    json_close(&places, ']');
    Rows rows = inquiry_rows(
        inquiry,
        "WITH news AS (SELECT events.* FROM json_each(?5) place CROSS JOIN events"
        "   ON tick = json_extract(place.value, '$[0]') AND seq = json_extract(place.value, '$[1]')"
        "  UNION ALL SELECT * FROM events WHERE tick BETWEEN ?3 AND ?2 AND ?1 IN (agent, other)"
        "   AND kind IN (SELECT value FROM json_each(:lock))),"
        " ended AS (SELECT other, tick, seq FROM news WHERE kind = 'unlock')"
        " SELECT tick, kind, agent AS target, other AS missile, data FROM news WHERE other NOT IN"
        "  (SELECT other FROM ended ORDER BY tick DESC, seq LIMIT -1 OFFSET ?4)"
        " ORDER BY tick, seq");
    rows_bind_integer(&rows, 3, past.since);
    rows_bind_integer(&rows, 4, LOCKS_REMEMBERED);
    rows_bind_buffer(&rows, 5, &places);
    return write_list(inquiry, "missiles", &rows);
}

static bool write_transition(Inquiry *inquiry)
{
    Lookback latest =
        look_back(inquiry,
                  "SELECT tick, machine, from_state, to_state, reason, inputs, seq,"
                  " (SELECT aliases FROM track_aliases WHERE tick = x.tick AND seq = x.seq)"
                  " FROM (SELECT * FROM transitions WHERE agent = ?1 AND tick BETWEEN ?3 AND ?4"
                  "  ORDER BY tick DESC, seq DESC LIMIT 1) x",
                  SUBJECT_TOPIC + TOPIC_TRANSITION);
    Rows *rows = &latest.rows;
    json_key(inquiry->out, "transition");
    bool fine = true;
    if (lookback_next(&latest)) {
        json_open(inquiry->out, '{');
        inquiry_columns(inquiry, rows, 5);
        json_key(inquiry->out, "inputs");
        Moment moment = {rows_integer(rows, 0), rows_integer(rows, 6)};
        fine = why_inputs(inquiry, rows_text(rows, 5), rows_text(rows, 7), moment);
        json_close(inquiry->out, '}');
    } else {
        json_null(inquiry->out);
    }
    return rows_end(rows, inquiry->error) && fine;
}

static bool write_blackboard(Inquiry *inquiry)
{
    Buffer values = {0};
    json_open(&values, '{');
    Rows rows =
        inquiry_rows(inquiry, "SELECT key, value, CASE WHEN value IS NOT NULL THEN holds END"
                              " FROM blackboard JOIN track_keys USING (key)"
                              " WHERE agent = ?1 AND tick = ?2 AND type = ?3 ORDER BY key");
    rows_bind_text(&rows, 3, inquiry->type);
    while (rows_next(&rows)) {
        json_key(&values, rows_text(&rows, 0));
        if (strcmp(rows_text(&rows, 2), type_name(TYPE_BOOL)) == 0)
            json_bool(&values, rows_integer(&rows, 1));
        else if (strcmp(rows_text(&rows, 2), type_name(TYPE_POINT)) == 0)
            json_raw(&values, rows_text(&rows, 1));
        else
            query_json_value(&values, rows.statement, 1);
    }
    json_close(&values, '}');
    json_key(inquiry->out, "blackboard");
    bool fine =
        rows_end(&rows, inquiry->error) && (!values.failed || error_memory(inquiry->error)) &&
        why_inputs(inquiry, values.bytes, NULL, END_OF_TICK((int64_t)inquiry->question->tick));
    buffer_free(&values);
    return fine;
}

static bool write_answer(Inquiry *inquiry)
{
    json_open(inquiry->out, '{');
    if (!write_identity(inquiry) || !write_facts(inquiry) || !write_events(inquiry) ||
        !write_missiles(inquiry) || !write_transition(inquiry) || !why_branch(inquiry) ||
        !write_blackboard(inquiry) || !why_choices(inquiry))
        return false;
    json_close(inquiry->out, '}');
    return !inquiry->out->failed || error_memory(inquiry->error);
}

bool why_answer(Recording *recording, const WhyQuestion *question, Buffer *out, Error *error)
{
    Buffer json = {0};
    Inquiry inquiry = {.recording = recording, .question = question, .out = &json, .error = error};
    bool fine = recording_check_tick(recording, question->tick, error) && write_answer(&inquiry);
    if (fine && question->json) {
        json_raw(out, json.bytes);
    } else if (fine) {
        const JsonValue *answer = wording_parse(json.bytes, &inquiry.arena, error);
        if (answer)
            why_text(answer, out);
        fine = answer != NULL;
    }
    buffer_free(&json);
    arena_free(&inquiry.arena);
    checkpoint_free(&inquiry.checkpoint);
    return fine && (!out->failed || error_memory(error));
}
