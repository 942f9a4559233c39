#include "batch/play.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "batch/expect_sql.h"

const char *ending_name(Ending ending)
{
    static const char *const names[] = {NULL, "duration", "ticks", "stop_when", "interrupted"};
    return names[ending];
}

static bool is_interrupted(void *data)
{
    const Play *play = data;
    return play->options.interrupt &&
           atomic_load_explicit(play->options.interrupt, memory_order_relaxed);
}

static void excuse(Verdict *verdict, const char *why)
{
    verdict_free(verdict);
    *verdict = (Verdict){.kind = VERDICT_UNJUDGED, .excuse = why};
}

// Opens a verdict for each expectation that can be judged, and tells whether any is a query.
static bool open_verdicts(Play *play, bool *queries)
{
    const Scenario *scenario = play->scenario;
    const PlayOptions *options = &play->options;
    if (!options->judged || scenario->expectation_count == 0)
        return true;
    play->verdicts = calloc(scenario->expectation_count, sizeof *play->verdicts);
    play->achievers = calloc(scenario->expectation_count, sizeof *play->achievers);
    if (!play->verdicts || !play->achievers)
        return false;
    for (uint32_t i = 0; i < scenario->expectation_count; i++) {
        const Expectation *expectation = &scenario->expectations[i];
        bool query = expectation->kind == EXPECT_SQL;
        if (options->origin)
            excuse(&play->verdicts[i], "the run is a fork");
        else if (expectation->has_rate && !(options->judged & JUDGE_RATES))
            excuse(&play->verdicts[i], "a rate needs many seeds");
        else if (!expectation->has_rate && !(options->judged & JUDGE_PLAIN))
            excuse(&play->verdicts[i], "this seed is only for rates");
        else if (query && options->record == RECORD_NOTHING)
            excuse(&play->verdicts[i], "a query needs a recording");
        else
            *queries |= query;
    }
    return true;
}

static Ending find_ending(const Play *play, Tick tick)
{
    const Expr *stop_when = play->scenario->stop_when;
    if (play->replay)
        return ENDING_NONE;
    if (stop_when && tick > 0 && world_evaluate(play->world, stop_when, NO_SLOT, NULL).scalar == 1)
        return ENDING_STOP_WHEN;
    if (tick < play->options.last_tick)
        return ENDING_NONE;
    return tick == play->scenario->duration ? ENDING_DURATION : ENDING_TICKS;
}

// Expectations speak of the scenario's own run, so they are settled where that ends, even if this
// one goes on.
static bool judge_tick(Play *play, Tick tick)
{
    const Scenario *scenario = play->scenario;
    bool last = tick == scenario->duration || play->ending == ENDING_STOP_WHEN;
    for (uint32_t i = 0; i < scenario->expectation_count; i++) {
        const Expectation *expectation = &scenario->expectations[i];
        if (play->verdicts[i].kind == VERDICT_OPEN && expectation->kind != EXPECT_SQL &&
            !expect_condition(expectation, play->world, last, &play->achievers[i],
                              &play->verdicts[i]))
            return false;
    }
    return true;
}

static bool observe(Play *play, Error *error)
{
    Tick tick = world_tick(play->world);
    if (play->replay && tick == play->options.fork_tick) {
        play->world = replay_take_world(play->replay);
        replay_free(play->replay);
        play->replay = NULL;
    }
    play->ending = find_ending(play, tick);
    if (play->tallying)
        metrics_observe(play->scenario, play->tallies, play->world);
    if (play->options.coverage)
        coverage_observe(play->options.coverage, play->world);
    return !play->verdicts || judge_tick(play, tick) || error_memory(error);
}

static bool note_tick(Recorder *recorder, const char *key, Tick tick, Error *error)
{
    char text[16];
    snprintf(text, sizeof text, "%" PRIu32, tick);
    return recorder_note(recorder, key, text, error);
}

static bool start_recording(Play *play, Error *error)
{
    const PlayOptions *options = &play->options;
    const char *path = options->record == RECORD_TO_PATH ? options->path : NULL;
    play->recorder = recorder_open(path, options->overwrite, play->scenario, play->world, error);
    if (!play->recorder || !note_tick(play->recorder, "planned_ticks", options->last_tick, error))
        return false;
    return !options->origin ||
           (recorder_note(play->recorder, "forked_from", options->origin->path, error) &&
            note_tick(play->recorder, "forked_at", options->fork_tick, error));
}

bool play_start(Play *play, const Scenario *scenario, const PlayOptions *options, Error *error)
{
    *play = (Play){scenario, *options, .tallying = metrics_need_ticks(scenario)};
    if (options->last_tick == TICK_NEVER)
        play->options.last_tick = scenario->duration;
    bool queries = false;
    play->tallies = calloc(scenario->metric_count + 1, sizeof *play->tallies);
    if (!play->tallies || !open_verdicts(play, &queries))
        return error_memory(error);

    bool recorded = options->record == RECORD_TO_PATH || queries;
    WorldOptions world_options = {
        .diagnostics = recorded || metrics_need_diagnostics(scenario),
        .parallel = options->parallel,
    };
    if (options->origin) {
        play->replay = replay_open(options->origin, scenario, &world_options, error);
        play->world = play->replay ? replay_world(play->replay) : NULL;
    } else {
        play->world = world_create(&scenario->model, options->seed, &world_options, error);
    }
    return play->world && (!recorded || start_recording(play, error)) && observe(play, error);
}

// The recording ends with the tick before, and says why if it still can.
static bool fail_tick(Play *play, Tick tick, Error *error)
{
    error_prefix(error, "tick %" PRIu32, tick);
    Error unheard;
    if (play->recorder && recorder_note(play->recorder, "stopped", "error", &unheard))
        recorder_note(play->recorder, "error", error->message, &unheard);
    return false;
}

static bool step_world(Play *play, Tick tick, Error *error)
{
    const CommandList *list = play->options.commands;
    uint32_t first = play->next_command;
    while (list && play->next_command < list->count && list->ticks[play->next_command] <= tick)
        play->next_command++;
    uint32_t count = play->next_command - first;
    if (!world_step(play->world, count ? list->commands + first : NULL, count, error))
        return fail_tick(play, tick, error);
    return !play->recorder || recorder_take(play->recorder, play->world, error);
}

bool play_step(Play *play, Error *error)
{
    if (is_interrupted(play)) {
        play->ending = ENDING_INTERRUPTED;
        return true;
    }
    Tick tick = world_tick(play->world) + 1;
    bool stepped = play->replay ? replay_advance(play->replay, tick, play->recorder, error)
                                : step_world(play, tick, error);
    return stepped && observe(play, error);
}

static bool finish_recording(Play *play, Error *error)
{
    Buffer metrics = {0};
    metrics_write_json(play->scenario, play->tallies, play->world, &metrics);
    bool finished = (!metrics.failed || error_memory(error)) &&
                    recorder_note(play->recorder, "metrics", metrics.bytes, error) &&
                    recorder_note(play->recorder, "stopped", ending_name(play->ending), error) &&
                    recorder_finish(play->recorder, play->ending == ENDING_INTERRUPTED, error);
    buffer_free(&metrics);
    return finished;
}

// Why a verdict that is still open cannot be settled, or NULL if the run was the scenario's own.
static const char *why_unsettled(const Play *play)
{
    if (play->ending == ENDING_INTERRUPTED)
        return "the run was interrupted";
    if (world_tick(play->world) > play->scenario->duration)
        return "the run went past the scenario's duration";
    return play->ending == ENDING_TICKS ? "the run was cut short" : NULL;
}

static bool settle_verdicts(Play *play, Error *error)
{
    QueryLimits limits = {.seconds = EXPECT_SQL_SECONDS, .cancelled = is_interrupted, .data = play};
    Recording *recording = NULL;
    bool settled = true;
    for (uint32_t i = 0; settled && i < play->scenario->expectation_count; i++) {
        Verdict *verdict = &play->verdicts[i];
        if (verdict->kind != VERDICT_OPEN)
            continue;
        if (!why_unsettled(play)) { // then only queries are open
            recording = recording ? recording : recorder_read(play->recorder, error);
            settled = recording && expect_sql(&play->scenario->expectations[i], recording, &limits,
                                              verdict, error);
            if (is_interrupted(play))
                play->ending = ENDING_INTERRUPTED;
        }
        if (why_unsettled(play))
            excuse(verdict, why_unsettled(play));
    }
    recording_close(recording);
    return settled;
}

bool play_to_end(Play *play, Error *error)
{
    while (play->ending == ENDING_NONE) {
        if (!play_step(play, error))
            return false;
    }
    return (!play->recorder || finish_recording(play, error)) &&
           (!play->verdicts || settle_verdicts(play, error));
}

void play_free(Play *play)
{
    recorder_free(play->recorder);
    if (play->replay)
        replay_free(play->replay);
    else if (play->world)
        world_free(play->world);
    for (uint32_t i = 0; play->verdicts && play->achievers && i < play->scenario->expectation_count;
         i++) {
        verdict_free(&play->verdicts[i]);
        free(play->achievers[i].met.items);
    }
    free(play->verdicts);
    free(play->achievers);
    free(play->tallies);
    *play = (Play){0};
}
