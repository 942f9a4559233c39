#include "export/excerpt.h"

#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"

// What is known while the request's words are matched. `wanted` holds the TextIds of names.
typedef struct {
    Excerpt *excerpt;
    Table wanted;
    Error *error;
} Choice;

static void sql_chosen(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const Excerpt *excerpt = sqlite3_user_data(context);
    const char *name = (const char *)sqlite3_value_text(arguments[0]);
    const uint32_t *index = name ? table_find(&excerpt->indexes, text_id(name)) : NULL;
    if (index)
        sqlite3_result_int64(context, *index);
}

Rows excerpt_rows(const Excerpt *excerpt, const char *query)
{
    Rows rows = rows_start(excerpt->recording->database, query);
    int parameters = sqlite3_bind_parameter_count(rows.statement);
    if (parameters >= 1)
        rows_bind_integer(&rows, 1, excerpt->first);
    if (parameters >= 2)
        rows_bind_integer(&rows, 2, excerpt->last);
    if (parameters >= 3)
        rows_bind_integer(&rows, 3, !excerpt->sequel);
    recording_bind_traits(&rows);
    return rows;
}

static bool want_matches(Choice *choice, const char *word, bool *found)
{
    Rows rows = rows_start(choice->excerpt->recording->database,
                           "SELECT agent FROM agents WHERE ?1 IN (agent, type, team)"
                           " OR agent GLOB replace(?1, '[', '[[]')");
    rows_bind_text(&rows, 1, word);
    bool stored = true;
    while (stored && rows_next(&rows)) {
        stored = table_set(&choice->wanted, text_id(rows_text(&rows, 0)), 0);
        *found = true;
    }
    return rows_end(&rows, choice->error) && (stored || error_memory(choice->error));
}

static bool refuse_word(const Choice *choice, const char *word)
{
    const Recording *recording = choice->excerpt->recording;
    Suggestion suggestion = {.wanted = word};
    Rows rows = rows_start(recording->database, "SELECT agent, type, team FROM agents");
    while (rows_next(&rows)) {
        for (int column = 0; column < 3; column++)
            suggestion_offer(&suggestion, rows_text(&rows, column));
    }
    return rows_end(&rows, choice->error) &&
           error_set(choice->error, ERROR_INPUT, "%s has no agent, type or team '%s'%s",
                     recording->path, word, suggestion_text(&suggestion));
}

// A name may hold a comma, so the text is split only if it matches nothing as it is.
static bool want_list(Choice *choice, const char *list)
{
    bool whole = false;
    if (!want_matches(choice, list, &whole))
        return false;
    for (const char *rest = whole ? NULL : list; rest;) {
        rest += strspn(rest, " ");
        size_t length = strcspn(rest, ",");
        const char *word = arena_text(&choice->excerpt->arena, rest, length);
        bool found = false;
        if (!word)
            return error_memory(choice->error);
        if (!want_matches(choice, word, &found))
            return false;
        if (!found)
            return refuse_word(choice, word);
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    return true;
}

static bool want_missiles(Choice *choice)
{
    Rows rows = excerpt_rows(choice->excerpt, "SELECT agent, other FROM events"
                                              " WHERE tick <= ?2 AND kind IN ('launch', 'lock')");
    bool stored = true;
    while (stored && rows_next(&rows)) {
        if (table_find(&choice->wanted, text_id(rows_text(&rows, 0))))
            stored = table_set(&choice->wanted, text_id(rows_text(&rows, 1)), 0);
    }
    return rows_end(&rows, choice->error) && (stored || error_memory(choice->error));
}

static bool add_agent(Excerpt *excerpt, Rows *rows)
{
    const char *texts[4];
    for (int column = 0; column < 4; column++) {
        const char *text = rows_text(rows, column);
        if (!(texts[column] = arena_text(&excerpt->arena, text, strlen(text))))
            return false;
    }
    ExcerptAgent agent = {
        .name = texts[0],
        .type = texts[1],
        .body = texts[2],
        .team = rows_null(rows, 3) ? NULL : texts[3],
        .spawn = (Tick)rows_integer(rows, 4),
        .despawn = rows_null(rows, 5) ? TICK_NEVER : (Tick)rows_integer(rows, 5),
    };
    return table_set(&excerpt->indexes, text_id(agent.name), excerpt->agents.count) &&
           ARRAY_PUSH(&excerpt->agents, agent);
}

static bool read_agents(Choice *choice)
{
    Excerpt *excerpt = choice->excerpt;
    Rows rows = excerpt_rows(excerpt, "SELECT agent, type, body, team, spawn_tick, despawn_tick"
                                      " FROM agents CROSS JOIN track_bodies USING (agent)"
                                      " WHERE spawn_tick <= ?2 AND ifnull(despawn_tick, ?1) >= ?1");
    bool stored = true;
    while (stored && rows_next(&rows)) {
        if (excerpt->everyone || table_find(&choice->wanted, text_id(rows_text(&rows, 0))))
            stored = add_agent(excerpt, &rows);
    }
    if (!rows_end(&rows, choice->error) || !(stored || error_memory(choice->error)))
        return false;
    return excerpt->everyone || excerpt->agents.count > 0 ||
           error_set(choice->error, ERROR_INPUT, "none of those agents is there in ticks %u to %u",
                     excerpt->first, excerpt->last);
}

bool excerpt_open(Excerpt *excerpt, Recording *recording, const ExcerptRequest *request,
                  Error *error)
{
    *excerpt = (Excerpt){
        .recording = recording,
        .first = request->first,
        .last = request->last < recording->last_tick ? request->last : recording->last_tick,
        .everyone = request->agent_count == 0,
    };
    Choice choice = {.excerpt = excerpt, .error = error};
    bool fine = recording_check_tick(recording, request->first, error);
    for (uint32_t i = 0; fine && i < request->agent_count; i++)
        fine = want_list(&choice, request->agents[i]);
    fine = fine && (excerpt->everyone || want_missiles(&choice)) && read_agents(&choice);
    table_free(&choice.wanted);
    if (!fine)
        return false;
    int status = sqlite3_create_function(recording->database, "chosen", 1,
                                         SQLITE_UTF8 | SQLITE_DETERMINISTIC, excerpt, sql_chosen,
                                         NULL, NULL);
    return status == SQLITE_OK || database_fail(recording->database, error);
}

void excerpt_close(Excerpt *excerpt)
{
    if (excerpt->recording)
        sqlite3_create_function(excerpt->recording->database, "chosen", 1, SQLITE_UTF8, NULL, NULL,
                                NULL, NULL);
    free(excerpt->agents.items);
    table_free(&excerpt->indexes);
    arena_free(&excerpt->arena);
}
