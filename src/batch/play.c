#include "batch/play.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "batch/expect_sql.h"
#include "platform/huge_pages.h"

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
static bool open_verdicts(Play *play, const Scenario *scenario, bool *queries)
{
    const PlayOptions *options = &play->options;
    if (!options->judged || scenario->expectation_count == 0)
        return true;
    play->verdicts = calloc(scenario->expectation_count, sizeof *play->verdicts);
    if (!play->verdicts)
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

static bool supply_commands(void *data, Run *run, Tick tick, Error *error)
{
    Play *play = data;
    const CommandList *list = play->options.commands;
    uint32_t first = play->next_command;
    while (play->next_command < list->count && list->ticks[play->next_command] <= tick)
        play->next_command++;
    return play->next_command == first ||
           run_queue(run, list->commands + first, play->next_command - first, error);
}

// After each tick. Nothing ends a replay. At the fork, which is tick 0 if there is no origin, the
// play's own commands take over.
static inline void decide_next(Play *play, Tick tick)
{
    Run *run = &play->run;
    if (tick < play->options.fork_tick)
        return;
    if (tick == play->options.fork_tick) {
        run_detach(run, play->replay);
        play->replay = NULL;
        if (play->options.commands)
            run->source = (CommandSupply){supply_commands, play};
    }
    if (run_is_stopped(run))
        play->ending = ENDING_STOP_WHEN;
    else if (tick >= play->options.last_tick)
        play->ending = tick == run->scenario->duration ? ENDING_DURATION : ENDING_TICKS;
}

static bool start_recording(Play *play, Error *error)
{
    const PlayOptions *options = &play->options;
    const char *path = options->record == RECORD_TO_PATH ? options->path : NULL;
    play->recorder = recorder_attach(&play->run, path, options->overwrite, error);
    if (!play->recorder ||
        !recorder_note_tick(play->recorder, "planned_ticks", options->last_tick, error))
        return false;
    return !options->origin ||
           (recorder_note(play->recorder, "forked_from", options->origin->path, error) &&
            recorder_note_tick(play->recorder, "forked_at", options->fork_tick, error));
}

static bool is_recorded(const PlayOptions *options)
{
    return options->record == RECORD_TEMPORARILY || options->record == RECORD_TO_PATH;
}

// A recording, the coverage and every metric but one of the end take in each tick from 0.
static bool needs_every_tick(const Scenario *scenario, const PlayOptions *options)
{
    bool needs = is_recorded(options) || options->coverage;
    for (uint32_t i = 0; i < scenario->metric_count; i++)
        needs |= scenario->metrics[i].kind != METRIC_END;
    return needs;
}

bool play_start(Play *play, const Scenario *scenario, const PlayOptions *options, Error *error)
{
    assert(options->fork_tick <= (options->origin ? options->origin->last_tick : 0));
    *play = (Play){.options = *options};
    if (options->last_tick == TICK_NEVER)
        play->options.last_tick = scenario->duration;
    bool queries = false;
    if (!open_verdicts(play, scenario, &queries))
        return error_memory(error);

    bool recorded = is_recorded(options) || queries;
    WorldOptions world_options = {
        .diagnostics = recorded || metrics_need_diagnostics(scenario),
        .parallel = options->parallel,
    };
    Run *run = &play->run;
    if (options->origin)
        play->replay = needs_every_tick(scenario, options)
                           ? replay_start(run, options->origin, scenario, &world_options, error)
                           : replay_start_near(run, options->origin, scenario, options->fork_tick,
                                               &world_options, error);
    if (!(options->origin ? play->replay != NULL
                          : run_start(run, scenario, options->seed, &world_options, error)) ||
        (recorded && !start_recording(play, error)) || !metrics_attach(run, error) ||
        (options->coverage && !coverage_attach(run, options->coverage, error)) ||
        (play->verdicts && !expectations_attach(run, play->verdicts, error)))
        return false;
    decide_next(play, 0);
    return true;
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

// An array that grows may move, which it does less and less often as a run goes on.
static inline void keep_in_huge_pages(const World *world, Tick tick)
{
    enum { FIRST_TICK = 8, LEAST_SLOTS = 4096 };
    if ((tick & (tick - 1)) == 0 && tick >= FIRST_TICK && world_slot_count(world) >= LEAST_SLOTS)
        world_visit_arrays(world, use_huge_pages);
}

static inline bool step(Play *play, Error *error)
{
    assert(play->ending == ENDING_NONE);
    if (is_interrupted(play)) {
        play->ending = ENDING_INTERRUPTED;
        return true;
    }
    Tick tick = world_tick(play->run.world) + 1;
    if (!(play->replay ? replay_advance(play->replay, tick, error) : run_step(&play->run, error)))
        return play->run.broken && fail_tick(play, tick, error);
    keep_in_huge_pages(play->run.world, tick);
    decide_next(play, tick);
    return true;
}

bool play_step(Play *play, Error *error)
{
    return step(play, error);
}

static bool finish_recording(Play *play, Error *error)
{
    return recorder_note_metrics(play->recorder, &play->run, error) &&
           recorder_note(play->recorder, "stopped", ending_name(play->ending), error) &&
           recorder_finish(play->recorder, play->ending == ENDING_INTERRUPTED, error);
}

// Why a verdict that is still open cannot be settled, or NULL if the run was the scenario's own.
static const char *why_unsettled(const Play *play)
{
    if (play->ending == ENDING_INTERRUPTED)
        return "the run was interrupted";
    if (world_tick(play->run.world) > play->run.scenario->duration)
        return "the run went past the scenario's duration";
    return play->ending == ENDING_TICKS ? "the run was cut short" : NULL;
}

static bool settle_verdicts(Play *play, Error *error)
{
    QueryLimits limits = {.seconds = EXPECT_SQL_SECONDS, .cancelled = is_interrupted, .data = play};
    Recording *recording = NULL;
    bool settled = true;
    for (uint32_t i = 0; settled && i < play->run.scenario->expectation_count; i++) {
        Verdict *verdict = &play->verdicts[i];
        if (verdict->kind != VERDICT_OPEN)
            continue;
        if (!why_unsettled(play)) { // then only queries are open
            recording = recording ? recording : recorder_read(play->recorder, error);
            settled = recording && expect_sql(&play->run.scenario->expectations[i], recording,
                                              &limits, verdict, error);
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
        if (!step(play, error))
            return false;
    }
    return (!play->recorder || finish_recording(play, error)) &&
           (!play->verdicts || settle_verdicts(play, error));
}

void play_free(Play *play)
{
    for (uint32_t i = 0; play->verdicts && i < play->run.scenario->expectation_count; i++)
        verdict_free(&play->verdicts[i]);
    run_free(&play->run);
    free(play->verdicts);
    *play = (Play){0};
}
