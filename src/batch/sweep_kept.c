// A kept view is a table, `kept_NAME`, in order of run. So the file has the same rows in the same
// order however its runs were shared among threads, shards and restarts.
#include "batch/sweep_kept.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "record/view_columns.h"

extern const unsigned char src_record_tables_sql[];
extern const unsigned char src_record_views_sql[];

static const struct {
    const char *name, *table;
    const char *key; // what tells one run's rows apart
} views[] = {
#define VIEW(name, key)                                                                            \
    {                                                                                              \
        name, "kept_" name, key                                                                    \
    }
    VIEW("verdicts", "number"),
    VIEW("agents", "agent"),
    VIEW("state_spans", "agent, from_tick"),
    VIEW("blackboard_changes", "tick, seq"),
    VIEW("stat_changes", "tick, seq"),
    VIEW("vital_changes", "tick, seq"),
    VIEW("transitions", "tick, seq"),
    VIEW("node_events", "tick, seq"),
    VIEW("events", "tick, seq"),
    VIEW("commands", "tick, seq"),
#undef VIEW
};

static const char verdict_columns[] =
    "number INTEGER, expectation TEXT, held INTEGER, tick INTEGER,"
    " agent TEXT, message TEXT, low_rate REAL, high_rate REAL";
enum { VERDICT_COLUMNS = 9 }; // with `run`

static bool keep_one(const char *name, KeptViews *kept, Error *error)
{
    Offer offer = {{.wanted = name}};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (strcmp(name, views[i].name) == 0) {
            *kept |= 1U << i;
            return true;
        }
        offer_name(&offer, views[i].name);
    }
    return error_set(error, ERROR_INPUT, "'%s' is not a view that a sweep can keep%s", name,
                     offer_text(&offer));
}

bool kept_parse(const char *list, KeptViews *kept, Error *error)
{
    for (;; list++) {
        list += strspn(list, " ");
        size_t length = strcspn(list, ",");
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        if (!keep_one(name, kept, error))
            return false;
        list += length;
        if (!*list)
            return true;
    }
}

void kept_spell(KeptViews kept, Buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (kept >> i & 1)
            buffer_printf(out, "%s%s", kept % (1U << i) ? "," : "", views[i].name);
    }
}

// `model` is an empty recording.
static bool create_one(sqlite3 *database, size_t index, sqlite3 *model, Error *error)
{
    ViewColumns columns = {0};
    bool made = view_columns_read(&columns, model, views[index].name, error);
    if (made) {
        Buffer sql = {0};
        buffer_printf(&sql, "CREATE TABLE %s (run INTEGER, %s", views[index].table,
                      1U << index == KEPT_VERDICTS ? verdict_columns : "");
        view_columns_declare(&columns, &sql);
        buffer_printf(&sql,
                      ", PRIMARY KEY (run, %s) ON CONFLICT REPLACE) WITHOUT ROWID;"
                      "CREATE VIEW %s AS SELECT * FROM %s",
                      views[index].key, views[index].name, views[index].table);
        made = database_run_built(database, &sql, error);
    }
    view_columns_free(&columns);
    return made;
}

bool kept_create(sqlite3 *database, KeptViews kept, Error *error)
{
    if (!kept)
        return true;
    sqlite3 *model = database_open_memory(error);
    bool made = model && database_run(model, (const char *)src_record_tables_sql, error) &&
                database_run(model, (const char *)src_record_views_sql, error);
    for (size_t i = 0; made && i < COUNT_OF(views); i++)
        made = !(kept >> i & 1) || create_one(database, i, model, error);
    sqlite3_close(model);
    return made;
}

static void bind_number(Rows *rows, int parameter, double number)
{
    if (rows->status == SQLITE_OK)
        rows->status = sqlite3_bind_double(rows->statement, parameter, number); // NaN is NULL
}

static void insert_verdict(Rows *insert, const Expectation *expectation, const Verdict *verdict)
{
    bool failed = verdict->kind == VERDICT_FAILED;
    Buffer label = {0};
    if (expectation->name)
        buffer_text(&label, expectation->name);
    else
        expectation_describe(expectation, &label);
    rows_bind_buffer(insert, 3, &label);
    bind_number(insert, 4, verdict->kind == VERDICT_UNJUDGED ? NAN : (double)!failed);
    bind_number(insert, 5, failed ? (double)verdict->tick : NAN);
    rows_bind_text(insert, 6, verdict->agent[0] ? verdict->agent : NULL);
    rows_bind_text(insert, 7, failed ? buffer_string(&verdict->message) : verdict->excuse);
    bind_number(insert, 8, expectation->has_rate ? expectation->low_rate : NAN);
    bind_number(insert, 9, expectation->has_rate ? expectation->high_rate : NAN);
    rows_insert_bound(insert);
}

static bool add_verdicts(sqlite3 *database, uint32_t run, const Play *play, Error *error)
{
    const Scenario *scenario = play->run.scenario;
    Rows insert = rows_start_insert(database, views[0].table, VERDICT_COLUMNS);
    rows_bind_integer(&insert, 1, run);
    for (uint32_t i = 0; i < scenario->expectation_count; i++) {
        rows_bind_integer(&insert, 2, i + 1);
        insert_verdict(&insert, &scenario->expectations[i], &play->verdicts[i]);
    }
    return rows_end(&insert, error);
}

// `prefix` is the columns to put before the source's own.
static bool copy_views(sqlite3 *database, KeptViews kept, Recording *source, const char *prefix,
                       Error *error)
{
    bool copied = true;
    for (size_t i = 0; copied && i < COUNT_OF(views); i++) {
        if (!(kept >> i & 1))
            continue;
        char query[96];
        snprintf(query, sizeof query, "SELECT %s * FROM %s", prefix, views[i].name);
        Rows rows = rows_start(source->database, query);
        copied = rows_copy(&rows, database, views[i].table, error);
        copied = rows_end(&rows, error) && copied;
    }
    return copied;
}

bool kept_add(sqlite3 *database, KeptViews kept, uint32_t run, const Play *play, Error *error)
{
    if (kept & KEPT_VERDICTS && !add_verdicts(database, run, play, error))
        return false;
    KeptViews recorded = kept & ~(KeptViews)KEPT_VERDICTS;
    if (!recorded)
        return true;
    char prefix[16];
    snprintf(prefix, sizeof prefix, "%" PRIu32 ",", run);
    Recording *recording = recorder_read(play->recorder, error);
    bool added = recording && copy_views(database, recorded, recording, prefix, error);
    recording_close(recording);
    return added;
}

bool kept_copy(sqlite3 *database, KeptViews kept, Recording *source, Error *error)
{
    return copy_views(database, kept, source, "", error);
}
