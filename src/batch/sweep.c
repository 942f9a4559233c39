// Runs are numbered so that those of one setting follow each other, and a shard is every nth of
// them. Each thread claims the next number that the file lacks, plays it with no lock held, and
// adds its row. A row depends only on its number, so neither the order of finishing nor a restart
// changes one.
#include "batch/sweep.h"

#include <stdlib.h>

#include "batch/play.h"
#include "scenario/journal_json.h"

typedef struct {
    Batch batch;
    SweepWriter *writer;
    bool resumed;
    uint64_t next_run;
} SweepRunner;

// One thread's own. It keeps a setting's scenario for as long as its runs are of that setting.
typedef struct {
    const SweepPlan *plan;
    const atomic_bool *interrupt;
    Scenario *scenario;
    uint32_t setting;
    RunValue *values; // by metric
    Arena texts;      // of the values
    Play play;        // of the latest run, whose kept views are still to be stored
    Error why;        // of a failed run
} SweepJob;

// 0 when there is nothing more to do.
static uint32_t claim_run(SweepRunner *sweep)
{
    const SweepPlan *plan = sweep->writer->plan;
    while (sweep->next_run <= sweep_run_count(plan) && !batch_should_stop(&sweep->batch)) {
        uint32_t run = (uint32_t)sweep->next_run;
        sweep->next_run += plan->shards;
        bool has = false;
        Error error;
        if (sweep->resumed && !sweep_writer_has(sweep->writer, run, &has, &error))
            batch_fail(&sweep->batch, &error);
        else if (!has)
            return run;
    }
    return 0;
}

// Spelled as the views of a recording spell it.
static const char *spell_value(const World *world, ValueType type, Value value, Arena *texts)
{
    char name[AGENT_NAME_SIZE];
    Buffer text = {0};
    if (type == TYPE_POINT)
        json_point(&text, value.point);
    else if (type == TYPE_AGENT)
        buffer_text(&text, world_agent_name(world, slot_of_handle(value.scalar), name));
    else if (world_text(world, (TextId)value.scalar))
        buffer_text(&text, world_text(world, (TextId)value.scalar));
    const char *copy = text.failed ? NULL : arena_text(texts, buffer_string(&text), text.length);
    buffer_free(&text);
    return copy;
}

static bool take_metrics(SweepJob *job, const Play *play)
{
    arena_reset(&job->texts);
    for (uint32_t i = 0; i < job->plan->metric_count; i++) {
        const Metric *metric = &play->run.scenario->metrics[i];
        ValueType type = metric_type(metric);
        Value value = metric_value(&play->run, i);
        job->values[i] = (RunValue){value.scalar};
        if (type == TYPE_BOOL || type == TYPE_NUMBER || !value_is_set(value))
            continue;
        job->values[i].text = spell_value(play->run.world, type, value, &job->texts);
        if (!job->values[i].text)
            return error_memory(&job->why);
    }
    return true;
}

static bool load_setting(SweepJob *job, uint32_t setting)
{
    if (job->scenario && job->setting == setting)
        return true;
    scenario_free(job->scenario);
    job->setting = setting;
    job->scenario = sweep_setting_scenario(job->plan, setting, &job->why);
    return job->scenario &&
           (job->scenario->metric_count == job->plan->metric_count ||
            error_set(&job->why, ERROR_INPUT, "the scenario lacks the sweep's metrics"));
}

// The status is NULL if the run was interrupted.
static RunResult play_run(SweepJob *job, uint32_t run)
{
    KeptViews kept = job->plan->kept;
    PlayOptions options = {
        .seed = sweep_run_seed(job->plan, run),
        .last_tick = job->plan->ticks,
        .judged = kept & KEPT_VERDICTS ? JUDGE_PLAIN | JUDGE_RATES : 0,
        .record = kept & ~(KeptViews)KEPT_VERDICTS ? RECORD_TEMPORARILY : RECORD_FOR_QUERIES,
        .interrupt = job->interrupt,
    };
    RunResult result = {run, uv_hrtime(), job->why.message};
    Play *play = &job->play;
    play_free(play);
    job->why.kind = ERROR_NONE;
    if (load_setting(job, sweep_run_setting(job->plan, run)) &&
        play_start(play, job->scenario, &options, &job->why) && play_to_end(play, &job->why) &&
        take_metrics(job, play)) {
        result.status = play->ending == ENDING_INTERRUPTED ? NULL : RUN_OK;
        result.ticks = world_tick(play->run.world);
        result.hash = world_hash(play->run.world);
        result.metrics = job->values;
        result.play = play;
    }
    return result;
}

static void store_result(SweepRunner *sweep, const RunResult *result, const Error *why)
{
    Error error;
    if (why->kind != ERROR_NONE && why->kind != ERROR_INPUT)
        batch_fail(&sweep->batch, why);
    else if (!result->status || sweep->batch.failure.kind != ERROR_NONE)
        return;
    else if (sweep_writer_add(sweep->writer, result, &error))
        batch_count_run(&sweep->batch);
    else
        batch_fail(&sweep->batch, &error);
}

static void work(void *data, uint32_t index)
{
    (void)index;
    SweepRunner *sweep = data;
    Batch *batch = &sweep->batch;
    SweepJob job = {sweep->writer->plan, batch->options.interrupt};
    job.values = calloc(job.plan->metric_count + 1, sizeof *job.values);
    uv_mutex_lock(&batch->lock);
    if (!job.values) {
        error_memory(&job.why);
        batch_fail(batch, &job.why);
    }
    for (uint32_t run; job.values && (run = claim_run(sweep)) != 0;) {
        uv_mutex_unlock(&batch->lock);
        RunResult result = play_run(&job, run);
        uv_mutex_lock(&batch->lock);
        store_result(sweep, &result, &job.why);
    }
    uv_mutex_unlock(&batch->lock);
    play_free(&job.play);
    scenario_free(job.scenario);
    arena_free(&job.texts);
    free(job.values);
}

bool sweep_play(SweepWriter *writer, const BatchOptions *options, Error *error)
{
    SweepRunner sweep = {
        .batch = {*options, .done = writer->rows, .total = sweep_shard_size(writer->plan)},
        .writer = writer,
        .resumed = writer->rows > 0,
        .next_run = writer->plan->shard,
    };
    return batch_run(&sweep.batch, work, &sweep, error);
}
