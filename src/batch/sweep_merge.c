#include "batch/sweep_merge.h"

#include <inttypes.h>
#include <stdlib.h>

#include "batch/sweep_writer.h"

enum { MISSING_NAMED = 40 };

typedef struct {
    SweepPlan plan; // of the first file
    const char *first;
    const char **paths; // by shard, from 0; NULL until it is found
} Merge;

static bool place_shard(Merge *merge, const char *path, const SweepPlan *plan, uint32_t rows,
                        Error *error)
{
    const char *difference = sweep_plan_difference(&merge->plan, plan);
    if (!difference && plan->shards != merge->plan.shards)
        difference = "another number of shards";
    if (difference)
        return error_set(error, ERROR_INPUT,
                         "%s is not a shard of the same sweep as %s: it was made with %s", path,
                         merge->first, difference);
    const char **place = &merge->paths[plan->shard - 1];
    if (*place)
        return error_set(error, ERROR_INPUT, "%s and %s are both shard %" PRIu32 "/%" PRIu32,
                         *place, path, plan->shard, plan->shards);
    *place = path;
    if (rows != sweep_shard_size(plan))
        return error_set(error, ERROR_INPUT,
                         "%s, shard %" PRIu32 "/%" PRIu32 ", is incomplete: it has %" PRIu32
                         " of its %" PRIu32 " runs; give its sweep command again to finish it",
                         path, plan->shard, plan->shards, rows, sweep_shard_size(plan));
    return true;
}

static bool check_shard(Merge *merge, const char *path, Error *error)
{
    SweepPlan own = {0}, *plan = merge->first ? &own : &merge->plan;
    uint32_t rows = 0;
    Recording *file = recording_open(path, FILE_SWEEP, error);
    bool fine = file && sweep_read_plan(file, plan, error) &&
                sweep_count_rows(file->database, &rows, error);
    recording_close(file);
    if (fine && !merge->first) {
        merge->first = path;
        merge->paths = calloc(plan->shards, sizeof *merge->paths);
    }
    fine =
        fine && (merge->paths ? place_shard(merge, path, plan, rows, error) : error_memory(error));
    sweep_plan_free(&own);
    return fine;
}

static bool check_none_missing(const Merge *merge, Error *error)
{
    uint32_t shards = merge->plan.shards, missing = 0;
    Buffer list = {0};
    for (uint32_t shard = 1; shard <= shards; shard++) {
        if (merge->paths[shard - 1] || ++missing > MISSING_NAMED)
            continue;
        buffer_printf(&list, "%s%" PRIu32 "/%" PRIu32, missing > 1 ? ", " : "", shard, shards);
        if (shard == shards)
            buffer_printf(&list, " (also called 0/%" PRIu32 ")", shards);
    }
    if (missing > MISSING_NAMED)
        buffer_printf(&list, " and %" PRIu32 " more", missing - MISSING_NAMED);
    if (list.failed)
        error_memory(error);
    else if (missing > 0)
        error_set(error, ERROR_INPUT, "missing shard%s %s", missing > 1 ? "s" : "", list.bytes);
    buffer_free(&list);
    return missing == 0;
}

static bool write_merged(const Merge *merge, const char *output, bool overwrite, Error *error)
{
    SweepPlan whole = merge->plan;
    whole.shard = whole.shards = 1;
    SweepWriter writer;
    bool fine = sweep_writer_create(&writer, output, &whole, overwrite, error);
    for (uint32_t i = 0; fine && i < merge->plan.shards; i++) {
        Recording *file = recording_open(merge->paths[i], FILE_SWEEP, error);
        fine = file && sweep_writer_copy(&writer, file, error);
        recording_close(file);
    }
    fine = fine && sweep_writer_finish(&writer, error);
    sweep_writer_free(&writer);
    return fine;
}

bool sweep_merge(const char *const *shards, uint32_t count, const char *output, bool overwrite,
                 Error *error)
{
    Merge merge = {0};
    bool fine = count > 0 || error_set(error, ERROR_INPUT, "there are no shards to merge");
    for (uint32_t i = 0; fine && i < count; i++)
        fine = check_shard(&merge, shards[i], error);
    fine =
        fine && check_none_missing(&merge, error) && write_merged(&merge, output, overwrite, error);
    free(merge.paths);
    sweep_plan_free(&merge.plan);
    return fine;
}
