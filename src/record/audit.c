// Rows are read through the views, so the two files need not lay their tables out alike, and in
// whatever order is quickest. Each tick has a balance: the hash of every recorded row is added to
// it, and that of every simulated row is taken away. Only the first tick that is left with a
// balance has its rows sorted and compared, to name the difference.
#include "record/audit.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/version.h"
#include "record/compare.h"

// One sort of row. Its source has the columns `tick` and `agent`; ?1 is the last tick of interest.
typedef struct {
    const char *source;
    const char *field;  // as compare_rows has it
    const char *hashed; // the columns of hashed state, or NULL if it has none
    const char *rest;
} Sort;

#define TRACK(view) "(SELECT * FROM " view " WHERE since <= ?1)"
// For the two tracks that have no view. Columns go by place, as the first release named them
// otherwise.
#define RAW_TRACK(table, start, keys)                                                              \
    "(WITH r (epoch, id, extent) AS (SELECT * FROM temp.layered_roster),"                          \
    " k (type, key, extent, holds) AS (SELECT * FROM raw_keys)"                                    \
    " SELECT a.name AS agent, (epoch << 7) + t.id - " start " AS tick, *"                          \
    " FROM r CROSS JOIN raw_agents a ON a.id = r.id" keys " CROSS JOIN " table " t"                \
    " ON t.id BETWEEN " start " AND " start " + 127 WHERE epoch <= ?1 >> 7)"

// A client's commands are the replay's input. It leaves out some that were refused, which moves the
// `seq` of the records after them.
static const Sort sorts[] = {
    {"(SELECT *, spawn_tick AS tick FROM agents JOIN track_bodies USING (agent))", "''",
     "type, team, body"},
    {"(SELECT agent, despawn_tick AS tick FROM agents)", "''", "tick AS despawn_tick"},
    {TRACK("track_motions"), "''",
     "x / 65536.0 AS x, y / 65536.0 AS y, vx / 65536.0 AS x_step, vy / 65536.0 AS y_step"},
    {TRACK("track_climbs"), "''", "z / 65536.0 AS z, vz / 65536.0 AS z_step"},
    {TRACK("track_headings"), "''",
     "angle / 65536.0 AS heading, turn / 65536.0 AS turn_to_go, rate / 65536.0 AS turn_step"},
    {TRACK("track_attitudes"), "''", "pitch / 65536.0 AS pitch, bank / 65536.0 AS bank"},
    {RAW_TRACK("raw_vitals", "r.extent", ""), "''", "hp, mp"},
    {"stat_changes", "stat", "new", "*"},
    {"vital_changes", "vital", "new", "*"},
    {"blackboard_changes", "key", "new", "*"},
    {RAW_TRACK("raw_values", "(r.extent + k.extent)", " CROSS JOIN k USING (type)"), "key",
     "(SELECT value FROM raw_writes w WHERE w.id = write)"},
    {"transitions", "'transition'", "to_state", "*"},
    {TRACK("track_activities"), "''", NULL, "state, node"},
    {"(SELECT *, from_tick AS tick FROM state_spans)", "'state begun'", NULL, "state"},
    {"(SELECT *, to_tick + 1 AS tick FROM state_spans JOIN agents USING (agent)"
     " WHERE to_tick IS NOT despawn_tick)",
     "'state left'", NULL, "state"},
    {"node_events", "'node_event'", NULL, "event, *"},
    {"(SELECT * FROM events WHERE kind <> 'refused')", "'event'", NULL, "kind, *"},
    {"(SELECT *, NULL AS agent FROM commands WHERE source <> 'client')", "'command'", NULL,
     "command, source"},
    {"(SELECT *, NULL AS agent FROM ticks)", "''", NULL, "time"},
    {"(SELECT *, 0 AS tick, NULL AS agent FROM nodes)", "'node'", NULL, "node, *"},
};

typedef struct {
    Recording *files[2];
    bool whole; // or only what is hashed
    Tick last;
    uint64_t *balances; // by tick
    Buffer query;
} Audit;

static const char *spell(Audit *audit, const Sort *sort, const char *first, const char *ending)
{
    const char *rest = audit->whole ? sort->rest : NULL;
    buffer_clear(&audit->query);
    buffer_printf(&audit->query, "SELECT %sifnull(agent, ''), %s, %s%s%s FROM %s WHERE tick %s",
                  first, sort->field, sort->hashed ? sort->hashed : "",
                  sort->hashed && rest ? ", " : "", rest ? rest : "", sort->source, ending);
    return buffer_string(&audit->query);
}

static uint64_t hash_value(sqlite3_value *value, uint64_t hash)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
        const void *bytes = sqlite3_value_blob(value);
        return hash_bytes(bytes ? bytes : "", bytes ? (size_t)sqlite3_value_bytes(value) : 0,
                          hash + (uint64_t)type);
    }
    double number = sqlite3_value_double(value);
    return hash_bytes(&number, sizeof number, hash + (uint64_t)type);
}

static int column_named(sqlite3_stmt *statement, const char *name)
{
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        if (sqlite3_stricmp(sqlite3_column_name(statement, column), name) == 0)
            return column;
    }
    return -1;
}

static bool enter_rows(Audit *audit, int side, const char *query, Error *error)
{
    Rows rows = rows_start(audit->files[side]->database, query);
    rows_bind_integer(&rows, 1, audit->last);
    int columns = sqlite3_column_count(rows.statement), seq = column_named(rows.statement, "seq");
    while (rows_next(&rows)) {
        uint64_t hash = 0;
        for (int column = 1; column < columns; column++) {
            if (column != seq)
                hash = hash_value(sqlite3_column_value(rows.statement, column), hash);
        }
        uint64_t tick = (uint64_t)rows_integer(&rows, 0);
        audit->balances[tick <= audit->last ? tick : 0] += side == 0 ? hash : 0 - hash;
    }
    return rows_end(&rows, error);
}

static bool find_first(Audit *audit, const Sort *sort, Tick *first, Error *error)
{
    const char *query = spell(audit, sort, "tick, ", "<= ?1");
    if (audit->query.failed)
        return error_memory(error);
    if (!enter_rows(audit, 0, query, error) || !enter_rows(audit, 1, query, error))
        return false;
    *first = TICK_NEVER;
    for (Tick tick = audit->last + 1; tick-- > 0;) {
        *first = audit->balances[tick] != 0 ? tick : *first;
        audit->balances[tick] = 0;
    }
    return true;
}

static bool name_difference(Audit *audit, const Sort *sort, Tick tick, Buffer *out, Error *error)
{
    Comparison comparison = {audit->files[0], audit->files[1], out, .room = 1};
    const char *query = spell(audit, sort, "", "= ?1 ORDER BY 1, 2");
    if (audit->query.failed)
        return error_memory(error);
    if (!compare_rows(&comparison, query, tick, error))
        return false;
    return comparison.found > 0 ||
           error_set(error, ERROR_INPUT,
                     "%s is damaged: it has a row that no run gives, near tick %u",
                     audit->files[0]->path, tick);
}

// The first release has no layers.
static bool define_roster(const Recording *recording, Error *error)
{
#define ROSTER "CREATE TEMP VIEW IF NOT EXISTS layered_roster AS SELECT "
    Rows layers = rows_start(recording->database,
                             "SELECT 1 FROM main.sqlite_master WHERE name = 'raw_layers'");
    const char *view = rows_next(&layers) ? ROSTER
                           "epoch, agent, extent + shift FROM raw_roster CROSS JOIN raw_layers"
                           " ON first BETWEEN epoch << 7 AND (epoch << 7) + 127 AND extent < bound"
                                          : ROSTER "* FROM raw_roster";
    return rows_end(&layers, error) && database_run(recording->database, view, error);
}

bool audit_rows(Recording *recorded, Recording *simulated, Tick *first, Buffer *out, Error *error)
{
    const char *version = NULL;
    Audit audit = {{recorded, simulated}, .last = simulated->last_tick};
    audit.balances = calloc((size_t)audit.last + 1, sizeof *audit.balances);
    bool fine = (audit.balances || error_memory(error)) && define_roster(recorded, error) &&
                define_roster(simulated, error) &&
                recording_meta(recorded, "version", &version, error);
    // Some views are not among the sorts, and are right only if they are as they were written.
    if (fine && recorded->unknown_view && recorded->rules <= TICKFRAY_RULES &&
        (!version || strverscmp(version, TICKFRAY_VERSION) <= 0))
        fine = error_set(error, ERROR_INPUT, "%s is damaged: its definition of %s has been edited",
                         recorded->path, recorded->unknown_view);
    audit.whole =
        recorded->rules == TICKFRAY_RULES && version && strcmp(version, TICKFRAY_VERSION) == 0;
    const Sort *culprit = NULL;
    *first = TICK_NEVER;
    for (const Sort *sort = sorts; fine && sort < sorts + COUNT_OF(sorts); sort++) {
        Tick tick = TICK_NEVER;
        fine = !(audit.whole || sort->hashed) || find_first(&audit, sort, &tick, error);
        if (tick < *first) {
            *first = tick;
            culprit = sort;
        }
    }
    fine = fine && (!culprit || name_difference(&audit, culprit, *first, out, error));
    free(audit.balances);
    buffer_free(&audit.query);
    return fine;
}
