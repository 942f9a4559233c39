#include "batch/sweep.h"

#include <stdlib.h>

#include "batch/play.h"
#include "scenario/journal_json.h"

typedef struct {
    Workers workers;
    SweepWriter *writer;
    bool resumed;
    uint64_t next_run;
} Sweep;

// One thread's own. It keeps a setting's scenario for as long as its runs are of that setting.
typedef struct {
    const SweepPlan *plan;
    const atomic_bool *interrupt;
    Scenario *scenario;
    uint32_t setting;
    RunValue *values; // by metric
    Arena texts;      // of the values
    Error why;        // of a failed run
} Player;

// 0 when there is nothing more to do.
static uint32_t claim_run(Sweep *sweep)
{
    const SweepPlan *plan = sweep->writer->plan;
    while (sweep->next_run <= sweep_run_count(plan) && !workers_should_stop(&sweep->workers)) {
        uint32_t run = (uint32_t)sweep->next_run;
        sweep->next_run += plan->shards;
        bool has = false;
        Error error;
        if (sweep->resumed && !sweep_writer_has(sweep->writer, run, &has, &error))
            workers_fail(&sweep->workers, &error);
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

static bool take_metrics(Player *player, const Play *play)
{
    arena_reset(&player->texts);
    for (uint32_t i = 0; i < player->plan->metric_count; i++) {
        const Metric *metric = &play->run.scenario->metrics[i];
        ValueType type = metric_type(metric);
        Value value = metric_value(metric, &play->tallies[i], play->run.world);
        player->values[i] = (RunValue){value.scalar};
        if (type == TYPE_BOOL || type == TYPE_NUMBER || !value_is_set(value))
            continue;
        player->values[i].text = spell_value(play->run.world, type, value, &player->texts);
        if (!player->values[i].text)
            return error_memory(&player->why);
    }
    return true;
}

static bool load_setting(Player *player, uint32_t setting)
{
    if (player->scenario && player->setting == setting)
        return true;
    scenario_free(player->scenario);
    player->setting = setting;
    player->scenario = sweep_setting_scenario(player->plan, setting, &player->why);
    return player->scenario &&
           (player->scenario->metric_count == player->plan->metric_count ||
            error_set(&player->why, ERROR_INPUT, "the scenario lacks the sweep's metrics"));
}

// The status is NULL if the run was interrupted.
static RunResult play_run(Player *player, uint32_t run)
{
    PlayOptions options = {
        .seed = sweep_run_seed(player->plan, run),
        .last_tick = player->plan->ticks,
        .interrupt = player->interrupt,
    };
    RunResult result = {run, uv_hrtime(), player->why.message};
    Play play = {0};
    player->why.kind = ERROR_NONE;
    if (load_setting(player, sweep_run_setting(player->plan, run)) &&
        play_start(&play, player->scenario, &options, &player->why) &&
        play_to_end(&play, &player->why) && take_metrics(player, &play)) {
        result.status = play.ending == ENDING_INTERRUPTED ? NULL : RUN_OK;
        result.ticks = world_tick(play.run.world);
        result.hash = world_hash(play.run.world);
        result.metrics = player->values;
    }
    play_free(&play);
    return result;
}

static void store_result(Sweep *sweep, const RunResult *result, const Error *why)
{
    Error error;
    if (why->kind != ERROR_NONE && why->kind != ERROR_INPUT)
        workers_fail(&sweep->workers, why);
    else if (!result->status || sweep->workers.failure.kind != ERROR_NONE)
        return;
    else if (sweep_writer_add(sweep->writer, result, &error))
        workers_count_run(&sweep->workers);
    else
        workers_fail(&sweep->workers, &error);
}

static void work(void *data)
{
    Sweep *sweep = data;
    Workers *workers = &sweep->workers;
    Player player = {sweep->writer->plan, workers->options.interrupt};
    player.values = calloc(player.plan->metric_count + 1, sizeof *player.values);
    uv_mutex_lock(&workers->lock);
    if (!player.values) {
        error_memory(&player.why);
        workers_fail(workers, &player.why);
    }
    for (uint32_t run; player.values && (run = claim_run(sweep)) != 0;) {
        uv_mutex_unlock(&workers->lock);
        RunResult result = play_run(&player, run);
        uv_mutex_lock(&workers->lock);
        store_result(sweep, &result, &player.why);
    }
    uv_mutex_unlock(&workers->lock);
    scenario_free(player.scenario);
    arena_free(&player.texts);
    free(player.values);
}

bool sweep_play(SweepWriter *writer, const WorkOptions *options, Error *error)
{
    Sweep sweep = {
        .workers = {*options, .done = writer->rows, .total = sweep_shard_size(writer->plan)},
        .writer = writer,
        .resumed = writer->rows > 0,
        .next_run = writer->plan->shard,
    };
    return sweep.workers.done >= sweep.workers.total ||
           workers_run(&sweep.workers, work, &sweep, error);
}
