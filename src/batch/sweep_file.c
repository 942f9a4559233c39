#include "batch/sweep_file.h"

#include <stdlib.h>
#include <string.h>

static bool damaged(const Recording *file, const char *part, Error *error)
{
    return error_set(error, ERROR_INPUT, "%s: the sweep's %s is missing or damaged", file->path,
                     part);
}

static bool read_text(Recording *file, const char *key, Arena *arena, const char **text,
                      Error *error)
{
    const char *value;
    if (!recording_meta(file, key, &value, error))
        return false;
    if (!value)
        return damaged(file, key, error);
    *text = arena_text(arena, value, strlen(value));
    return *text || error_memory(error);
}

// A row that is absent leaves `*whole` as it is.
static bool read_whole(Recording *file, const char *key, uint64_t *whole, Error *error)
{
    const char *value;
    if (!recording_meta(file, key, &value, error))
        return false;
    if (value)
        *whole = strtoull(value, NULL, 10);
    return true;
}

static bool read_numbers(Recording *file, SweepPlan *plan, Error *error)
{
    uint64_t rules = 0, seeds = 0, ticks = TICK_NEVER, shard = 0, shards = 0;
    if (!read_whole(file, "rules", &rules, error) || !read_whole(file, "seeds", &seeds, error) ||
        !read_whole(file, "first_seed", &plan->first_seed, error) ||
        !read_whole(file, "ticks", &ticks, error) || !read_whole(file, "shard", &shard, error) ||
        !read_whole(file, "shards", &shards, error))
        return false;
    if (rules > INT32_MAX || seeds < 1 || seeds > MAX_SWEEP_RUNS || shard < 1 || shard > shards ||
        shards > MAX_SHARDS || (ticks > MAX_TICKS && ticks != TICK_NEVER))
        return damaged(file, "meta", error);
    plan->rules = (int)rules;
    plan->seeds = (uint32_t)seeds;
    plan->ticks = (Tick)ticks;
    plan->shard = (uint32_t)shard;
    plan->shards = (uint32_t)shards;
    return true;
}

static const char *copy_column(Rows *rows, int column, Arena *arena)
{
    const char *text = rows_text(rows, column);
    const char *copy = arena_text(arena, text, strlen(text));
    if (!copy)
        rows->status = SQLITE_NOMEM;
    return copy;
}

static ValueType type_of_name(const char *name)
{
    for (ValueType type = TYPE_BOOL; type <= TYPE_AGENT; type++) {
        if (strcmp(type_name(type), name) == 0)
            return type;
    }
    return TYPE_NONE;
}

static bool read_columns(Recording *file, SweepPlan *plan, Error *error)
{
    plan->metrics = ARENA_NEW(&plan->arena, SweepColumn, MAX_SWEEP_METRICS);
    if (!plan->metrics)
        return error_memory(error);
    Rows rows = rows_start(file->database,
                           "SELECT name, type, role = 'param',"
                           " (SELECT count(*) FROM grid WHERE grid.position = columns.position)"
                           " FROM columns ORDER BY position");
    uint64_t runs = plan->seeds;
    bool sound = true;
    while (sound && rows_next(&rows)) {
        SweepColumn column = {copy_column(&rows, 0, &plan->arena),
                              type_of_name(rows_text(&rows, 1))};
        if (rows_integer(&rows, 2)) {
            column.value_count = (uint32_t)rows_integer(&rows, 3);
            runs *= column.value_count;
            sound = plan->param_count < MAX_VARIED_PARAMS && runs > 0 && runs <= MAX_SWEEP_RUNS;
            if (sound)
                plan->params[plan->param_count++] = column;
        } else if ((sound = plan->metric_count < MAX_SWEEP_METRICS)) {
            plan->metrics[plan->metric_count++] = column;
        }
    }
    return rows_end(&rows, error) && (sound || damaged(file, "grid", error));
}

static bool read_values(Recording *file, SweepPlan *plan, uint32_t position, Error *error)
{
    SweepColumn *param = &plan->params[position];
    param->values = ARENA_NEW(&plan->arena, const char *, param->value_count);
    if (!param->values)
        return error_memory(error);
    Rows rows =
        rows_start(file->database, "SELECT value FROM grid WHERE position = ?1 ORDER BY step");
    rows_bind_integer(&rows, 1, position);
    uint32_t count = 0;
    while (count < param->value_count && rows_next(&rows))
        param->values[count++] = copy_column(&rows, 0, &plan->arena);
    return rows_end(&rows, error) && (count == param->value_count || damaged(file, "grid", error));
}

static bool read_kept(Recording *file, SweepPlan *plan, Error *error)
{
    const char *list;
    return recording_meta(file, "keep", &list, error) &&
           (!list || kept_parse(list, &plan->kept, error) || damaged(file, "list of views", error));
}

bool sweep_read_plan(Recording *file, SweepPlan *plan, Error *error)
{
    bool read = database_run(file->database, SWEEP_CACHE_PRAGMA, error) &&
                read_text(file, "name", &plan->arena, &plan->name, error) &&
                read_text(file, "scenario", &plan->arena, &plan->resolved, error) &&
                read_numbers(file, plan, error) && read_kept(file, plan, error) &&
                read_columns(file, plan, error);
    for (uint32_t i = 0; read && i < plan->param_count; i++)
        read = read_values(file, plan, i, error);
    return read;
}

bool sweep_read_hash(Recording *file, uint32_t run, const char **hash, Error *error)
{
    Rows rows = rows_start(file->database, "SELECT hash FROM runs WHERE run = ?1 AND hash NOTNULL");
    rows_bind_integer(&rows, 1, run);
    *hash = rows_next(&rows) ? copy_column(&rows, 0, &file->arena) : NULL;
    return rows_end(&rows, error);
}

bool sweep_count_rows(sqlite3 *database, uint32_t *count, Error *error)
{
    Rows rows = rows_start(database, "SELECT count(*) FROM results");
    *count = rows_next(&rows) ? (uint32_t)rows_integer(&rows, 0) : 0;
    return rows_end(&rows, error);
}

bool sweep_hashes_agree(sqlite3 *part, sqlite3 *whole, bool *agree, Error *error)
{
    const char *query = "SELECT run, hash FROM results ORDER BY run";
    Rows ours = rows_start(part, query), theirs = rows_start(whole, query);
    *agree = true;
    while (*agree && rows_next(&ours)) {
        do
            *agree = rows_next(&theirs);
        while (*agree && rows_integer(&theirs, 0) < rows_integer(&ours, 0));
        *agree = *agree && strcmp(rows_text(&ours, 1), rows_text(&theirs, 1)) == 0;
    }
    bool read = rows_end(&ours, error);
    return rows_end(&theirs, error) && read;
}
