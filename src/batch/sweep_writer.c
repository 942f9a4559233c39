#include "batch/sweep_writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

#include "base/hash.h"
#include "base/number.h"
#include "base/version.h"
#include "platform/sql.h"

extern const unsigned char src_batch_sweep_sql[];

// A kill loses only rows of runs shorter than this, which ended within this time after a commit.
enum { COMMIT_NANOSECONDS = 200000000, SEED_TEXT_SIZE = 24 };

// Steps a statement that gives no rows, and readies it for its next use.
static bool execute(sqlite3 *database, sqlite3_stmt *statement, int bound, Error *error)
{
    if (bound != SQLITE_OK)
        return error_memory(error);
    bool done = sqlite3_step(statement) == SQLITE_DONE || database_fail(database, error);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return done;
}

static bool prepare(sqlite3 *database, const char *sql, sqlite3_stmt **statement, Error *error)
{
    return sqlite3_prepare_v2(database, sql, -1, statement, NULL) == SQLITE_OK ||
           database_fail(database, error);
}

static uint32_t column_count(const SweepPlan *plan)
{
    return plan->param_count + plan->metric_count;
}

static const SweepColumn *column_at(const SweepPlan *plan, uint32_t position)
{
    return position < plan->param_count ? &plan->params[position]
                                        : &plan->metrics[position - plan->param_count];
}

static bool write_meta(sqlite3 *database, const SweepPlan *plan, Error *error)
{
    Buffer sql = {0};
    buffer_printf(&sql,
                  "INSERT INTO meta VALUES ('name', ?1), ('scenario', ?2), ('version', '%s'),"
                  " ('rules', %d), ('first_seed', '%" PRIu64 "'), ('seeds', %" PRIu32 "),"
                  " ('shard', %" PRIu32 "), ('shards', %" PRIu32 "), ('status', 'incomplete')",
                  TICKFRAY_VERSION, plan->rules, plan->first_seed, plan->seeds, plan->shard,
                  plan->shards);
    if (plan->ticks != TICK_NEVER)
        buffer_printf(&sql, ", ('ticks', %" PRIu32 ")", plan->ticks);
    if (plan->kept) {
        buffer_text(&sql, ", ('keep', '");
        kept_spell(plan->kept, &sql);
        buffer_text(&sql, "')");
    }
    Rows rows = rows_start_built(database, &sql);
    rows_bind_text(&rows, 1, plan->name);
    rows_bind_text(&rows, 2, plan->resolved);
    rows_next(&rows);
    return rows_end(&rows, error);
}

static bool write_grid(sqlite3 *database, const SweepPlan *plan, Error *error)
{
    sqlite3_stmt *insert = NULL;
    bool fine = prepare(database, "INSERT INTO grid VALUES (?1, ?2, ?3)", &insert, error);
    for (uint32_t position = 0; fine && position < plan->param_count; position++) {
        const SweepColumn *param = &plan->params[position];
        for (uint32_t step = 0; fine && step < param->value_count; step++) {
            int bound = sqlite3_bind_int64(insert, 1, position) |
                        sqlite3_bind_int64(insert, 2, step) |
                        sqlite3_bind_text(insert, 3, param->values[step], -1, SQLITE_STATIC);
            fine = execute(database, insert, bound, error);
        }
    }
    sqlite3_finalize(insert);
    return fine;
}

static bool write_columns(sqlite3 *database, const SweepPlan *plan, Error *error)
{
    Buffer sql = {0};
    // A seed too large for an integer is text, which that affinity would round.
    bool small_seeds = plan->first_seed <= (uint64_t)INT64_MAX - (plan->seeds - 1);
    buffer_printf(&sql,
                  "CREATE TABLE results (run INTEGER PRIMARY KEY, seed%s, ticks INTEGER,"
                  " hash TEXT, status TEXT NOT NULL",
                  small_seeds ? " INTEGER" : "");
    for (uint32_t i = 0; i < column_count(plan); i++) {
        const SweepColumn *column = column_at(plan, i);
        buffer_text(&sql, ", ");
        sql_name(&sql, column->name);
        buffer_text(&sql, column->type == TYPE_BOOL     ? " INTEGER"
                          : column->type == TYPE_NUMBER ? " REAL"
                                                        : " TEXT");
    }
    buffer_text(&sql, "); CREATE VIEW runs AS SELECT * FROM results;");
    for (uint32_t i = 0; i < column_count(plan); i++) {
        buffer_printf(&sql, "INSERT INTO columns VALUES (%" PRIu32 ", ", i);
        sql_text(&sql, column_at(plan, i)->name);
        buffer_printf(&sql, ", '%s', '%s');", i < plan->param_count ? "param" : "metric",
                      type_name(column_at(plan, i)->type));
    }
    // A program that knows only format 1 would go on with the file, or merge it, without its views.
    buffer_printf(&sql, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                  SWEEP_APPLICATION_ID, plan->kept ? SWEEP_FORMAT : 1);
    return database_run_built(database, &sql, error);
}

// A killed sweep still has its log, which could not be started afresh while anyone reads the file.
static bool ensure_log(sqlite3 *database, Error *error)
{
    Rows rows = rows_start(database, "PRAGMA journal_mode");
    bool logged = rows_next(&rows) && strcmp(rows_text(&rows, 0), "wal") == 0;
    return rows_end(&rows, error) &&
           (logged ? database_run(database, "PRAGMA synchronous = NORMAL", error)
                   : database_start_log(database, error));
}

static bool start_writing(SweepWriter *writer, Error *error)
{
    Buffer sql = {0};
    // Two programs that go on with one file at once make the same rows.
    buffer_text(&sql, "INSERT OR REPLACE INTO results VALUES (?");
    for (uint32_t i = 1; i < RUNS_FIXED_COLUMNS + column_count(writer->plan); i++)
        buffer_text(&sql, ", ?");
    buffer_char(&sql, ')');
    sqlite3 *database = writer->database;
    bool started =
        (!sql.failed || error_memory(error)) &&
        (writer->temporary || ensure_log(database, error)) &&
        prepare(database, sql.bytes, &writer->insert, error) &&
        prepare(database, "SELECT 1 FROM results WHERE run = ?1", &writer->find, error) &&
        database_run(database, SWEEP_CACHE_PRAGMA "; BEGIN IMMEDIATE", error);
    buffer_free(&sql);
    return started;
}

bool sweep_writer_create(SweepWriter *writer, const char *path, const SweepPlan *plan,
                         bool overwrite, Error *error)
{
    *writer = (SweepWriter){plan, .temporary = !path};
    sqlite3 *draft = path ? database_open_memory(error) : database_open_temporary(error);
    if (draft && database_run(draft, "BEGIN", error) &&
        database_run(draft, (const char *)src_batch_sweep_sql, error) &&
        write_meta(draft, plan, error) && write_grid(draft, plan, error) &&
        write_columns(draft, plan, error) && kept_create(draft, plan->kept, error) &&
        database_run(draft, "COMMIT", error))
        writer->database = path ? database_create_from(draft, path, overwrite, error) : draft;
    if (draft != writer->database)
        sqlite3_close(draft);
    return writer->database && start_writing(writer, error);
}

static bool check_same_sweep(Recording *file, const SweepPlan *plan, Error *error)
{
    SweepPlan found = {0};
    bool same = sweep_read_plan(file, &found, error);
    const char *difference = same ? sweep_plan_difference(&found, plan) : NULL;
    if (same && !difference && (found.shard != plan->shard || found.shards != plan->shards))
        difference = "another --shard";
    sweep_plan_free(&found);
    if (difference)
        return error_set(error, ERROR_INPUT,
                         "%s was begun with %s, so this sweep cannot go on in it; choose another "
                         "name, or start again with --force",
                         file->path, difference);
    return same;
}

bool sweep_writer_resume(SweepWriter *writer, const char *path, const SweepPlan *plan, Error *error)
{
    *writer = (SweepWriter){plan};
    Recording *file = recording_open(path, FILE_SWEEP, error);
    if (!file && error->kind == ERROR_INPUT)
        return error_set(error, ERROR_INPUT, "%s; choose another name, or replace it with --force",
                         error->message);
    const char *status = NULL;
    bool fine = file && check_same_sweep(file, plan, error) &&
                sweep_count_rows(file->database, &writer->rows, error) &&
                recording_meta(file, "status", &status, error);
    bool complete = fine && status && strcmp(status, "complete") == 0 &&
                    writer->rows == sweep_shard_size(plan) && database_log_size(path) < 0;
    recording_close(file);
    if (!fine || complete)
        return fine;
    writer->database = database_open(path, SQLITE_OPEN_READWRITE, error);
    return writer->database && start_writing(writer, error);
}

bool sweep_writer_has(SweepWriter *writer, uint32_t run, bool *has, Error *error)
{
    sqlite3_bind_int64(writer->find, 1, run);
    int status = sqlite3_step(writer->find);
    *has = status == SQLITE_ROW;
    bool asked = *has || status == SQLITE_DONE || database_fail(writer->database, error);
    sqlite3_reset(writer->find);
    return asked;
}

static bool insert_bound(SweepWriter *writer, int bound, uint64_t started, Error *error)
{
    if (!execute(writer->database, writer->insert, bound, error))
        return false;
    writer->rows++;
    uint64_t since = started < writer->last_commit ? started : writer->last_commit;
    if (writer->temporary || uv_hrtime() - since < COMMIT_NANOSECONDS)
        return true;
    writer->last_commit = uv_hrtime();
    return database_check_intact(writer->database, error) &&
           database_run(writer->database, "COMMIT; BEGIN IMMEDIATE", error);
}

// SQLite stores NaN as NULL, and the column's affinity makes a bool an integer.
static int bind_value(sqlite3_stmt *insert, uint32_t column, RunValue value)
{
    return value.text ? sqlite3_bind_text(insert, (int)column + 1, value.text, -1, SQLITE_STATIC)
                      : sqlite3_bind_double(insert, (int)column + 1, value.number);
}

static RunValue param_value(ValueType type, const char *text)
{
    RunValue value = {strcmp(text, "true") == 0, type == TYPE_TEXT ? text : NULL};
    if (type == TYPE_NUMBER)
        number_parse(text, &value.number);
    return value;
}

bool sweep_writer_add(SweepWriter *writer, const RunResult *result, Error *error)
{
    const SweepPlan *plan = writer->plan;
    sqlite3_stmt *insert = writer->insert;
    char seed_text[SEED_TEXT_SIZE], hash[HASH_TEXT_SIZE];
    uint64_t seed = sweep_run_seed(plan, result->run);
    snprintf(seed_text, sizeof seed_text, "%" PRIu64, seed);
    int bound = sqlite3_bind_int64(insert, RUNS_RUN + 1, result->run);
    bound |= seed <= INT64_MAX ? sqlite3_bind_int64(insert, RUNS_SEED + 1, (int64_t)seed)
                               : bind_value(insert, RUNS_SEED, (RunValue){.text = seed_text});
    bound |= bind_value(insert, RUNS_STATUS, (RunValue){.text = result->status});

    ParamOverride params[MAX_VARIED_PARAMS];
    sweep_setting_values(plan, sweep_run_setting(plan, result->run), params);
    uint32_t column = RUNS_FIXED_COLUMNS;
    for (uint32_t i = 0; i < plan->param_count; i++)
        bound |= bind_value(insert, column++, param_value(plan->params[i].type, params[i].value));
    if (strcmp(result->status, RUN_OK) == 0) {
        hash_format(result->hash, hash);
        bound |= sqlite3_bind_int64(insert, RUNS_TICKS + 1, result->ticks);
        bound |= bind_value(insert, RUNS_HASH, (RunValue){.text = hash});
        for (uint32_t i = 0; i < plan->metric_count; i++)
            bound |= bind_value(insert, column++, result->metrics[i]);
        if (!kept_add(writer->database, plan->kept, result->run, result->play, error))
            return false;
    }
    return insert_bound(writer, bound, result->started, error);
}

bool sweep_writer_copy(SweepWriter *writer, Recording *source, Error *error)
{
    int columns = sqlite3_bind_parameter_count(writer->insert);
    // These come first, so that no run is ever committed without them.
    bool copied = kept_copy(writer->database, writer->plan->kept, source, error);
    Rows rows = rows_start(source->database, "SELECT * FROM runs");
    while (copied && rows_next(&rows)) {
        int bound = SQLITE_OK;
        for (int i = 0; i < columns; i++)
            bound |=
                sqlite3_bind_value(writer->insert, i + 1, sqlite3_column_value(rows.statement, i));
        copied = insert_bound(writer, bound, writer->last_commit, error);
    }
    return rows_end(&rows, error) && copied;
}

bool sweep_writer_finish(SweepWriter *writer, Error *error)
{
    sqlite3 *database = writer->database;
    if (!database)
        return true;
    const char *complete = "UPDATE meta SET value = 'complete' WHERE key = 'status'";
    return sweep_count_rows(database, &writer->rows, error) &&
           (writer->rows < sweep_shard_size(writer->plan) ||
            database_run(database, complete, error)) &&
           database_check_intact(database, error) && database_run(database, "COMMIT", error) &&
           database_fold_log(database, error);
}

void sweep_writer_free(SweepWriter *writer)
{
    sqlite3_finalize(writer->insert);
    sqlite3_finalize(writer->find);
    sqlite3_close(writer->database);
    *writer = (SweepWriter){0};
}
