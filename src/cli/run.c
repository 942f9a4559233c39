// tickfray run: plays one run, of a scenario, a fork of a recording, or a row of a sweep.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "batch/paths.h"
#include "batch/sweep_file.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/run_report.h"
#include "platform/thread_pool.h"

// All that a run owns.
typedef struct {
    Recording *source; // the file of --from
    Scenario *scenario;
    CommandList commands;
    Buffer stem, output;
    const char *row_hash; // that of the sweep's row, if it has one
    ThreadPool *pool;
    PlayOptions options;
    Play play;
} Run;

static bool check_usage(const Arguments *arguments, Error *error)
{
    bool from = option_given(arguments, "--from");
    bool placed = option_given(arguments, "--at") || option_given(arguments, "--run");
    if (from == (arguments->operand_count > 0))
        return error_set(error, ERROR_INPUT, "run needs either a SCENARIO or --from FILE\n%s",
                         "Try 'tickfray run --help'.");
    if (from != placed)
        return error_set(error, ERROR_INPUT, "%s",
                         from ? "--from needs --at TICK for a recording, or --run N for a sweep"
                              : "--at and --run need --from FILE");
    return option_excludes(arguments, "--no-record", (const char *[]){"--output", NULL}, error) &&
           option_excludes(arguments, "--from", (const char *[]){"--seed", "--set", NULL}, error) &&
           option_excludes(arguments, "--run",
                           (const char *[]){"--at", "--ticks", "--commands", NULL}, error);
}

static bool take_scenario(Run *run, const Arguments *arguments, Error *error)
{
    run->scenario = operand_scenario(arguments, error);
    if (!run->scenario)
        return false;
    run->options.seed = run->scenario->seed;
    run->options.judged = JUDGE_PLAIN;
    path_stem(arguments->operands[0], &run->stem);
    return option_whole(arguments, "--seed", 0, UINT64_MAX, &run->options.seed, error);
}

// A fork ends where its origin was meant to.
static bool inherit_last_tick(Run *run, Error *error)
{
    const char *planned;
    if (!recording_meta(run->source, "planned_ticks", &planned, error))
        return false;
    uint64_t last = run->scenario->duration;
    if (planned && !parse_whole(planned, "meta.planned_ticks", 0, MAX_TICKS, &last, error))
        return false;
    run->options.last_tick = last > run->source->last_tick ? (Tick)last : run->source->last_tick;
    return true;
}

static bool take_fork(Run *run, const Arguments *arguments, Error *error)
{
    uint64_t tick = 0;
    if (!option_whole(arguments, "--at", 0, MAX_TICKS, &tick, error))
        return false;
    if (run->options.last_tick < tick)
        return error_set(error, ERROR_INPUT,
                         "--ticks counts from tick 0, so it cannot be below --at");
    run->source = recording_open(option_text(arguments, "--from"), FILE_RECORDING, error);
    if (!run->source || !recording_check_tick(run->source, tick, error))
        return false;
    run->scenario = recording_scenario(run->source, NULL, error);
    run->options.origin = run->source;
    run->options.fork_tick = (Tick)tick;
    run->options.judged = JUDGE_PLAIN;
    path_stem(run->source->path, &run->stem);
    buffer_text(&run->stem, "-fork");
    return run->scenario && (run->options.last_tick != TICK_NEVER || inherit_last_tick(run, error));
}

static bool take_sweep_row(Run *run, const Arguments *arguments, Error *error)
{
    SweepPlan plan = {0};
    uint64_t row = 0;
    run->source = recording_open(option_text(arguments, "--from"), FILE_SWEEP, error);
    if (run->source && sweep_read_plan(run->source, &plan, error) &&
        option_whole(arguments, "--run", 1, sweep_run_count(&plan), &row, error) &&
        sweep_read_hash(run->source, (uint32_t)row, &run->row_hash, error)) {
        run->scenario =
            sweep_setting_scenario(&plan, sweep_run_setting(&plan, (uint32_t)row), error);
        run->options.seed = sweep_run_seed(&plan, (uint32_t)row);
        run->options.last_tick = plan.ticks;
        path_stem(run->source->path, &run->stem);
        buffer_printf(&run->stem, "-run-%" PRIu64, row);
    }
    sweep_plan_free(&plan);
    return run->scenario != NULL;
}

// The commands may name agents that a client spawned, whose types only the world at the fork knows.
// They are read before anything is written, so that a slip in them costs no file.
static bool take_commands(Run *run, const char *path, Error *error)
{
    Tick first = run->options.fork_tick + 1;
    Replay *replay = NULL;
    bool read = true;
    if (run->options.origin) {
        replay = replay_open(run->source, run->scenario, NULL, error);
        read = replay && replay_advance(replay, run->options.fork_tick, NULL, error);
    }
    read = read && commands_load(run->scenario, path, replay ? replay_world(replay) : NULL,
                                 &run->commands, error);
    replay_free(replay);
    run->options.commands = &run->commands;
    if (read && run->commands.count > 0 && run->commands.ticks[0] < first)
        return error_set(error, ERROR_INPUT,
                         "%s: a command has tick %" PRIu32 ", but the first tick that is still to "
                         "come is %" PRIu32,
                         path, run->commands.ticks[0], first);
    return read;
}

// Without -o: STEM.db, or if that is taken STEM-2.db, and so on.
static bool choose_output(Run *run, const Arguments *arguments, Error *error)
{
    if (option_given(arguments, "--no-record"))
        return true;
    PlayOptions *options = &run->options;
    options->record = RECORD_TO_PATH;
    options->overwrite = option_given(arguments, "--force");
    options->path = option_text(arguments, "--output");
    if (!options->path) {
        const char *stem = buffer_string(&run->stem);
        struct stat facts;
        buffer_printf(&run->output, "%s.db", stem);
        for (unsigned copy = 2;
             !options->overwrite && !run->output.failed && lstat(run->output.bytes, &facts) == 0;
             copy++) {
            buffer_clear(&run->output);
            buffer_printf(&run->output, "%s-%u.db", stem, copy);
        }
        if (run->stem.failed || run->output.failed)
            return error_memory(error);
        options->path = run->output.bytes;
    }
    const char *input = run->source ? run->source->path : arguments->operands[0];
    return output_is_apart(options->path, input, error) &&
           output_is_apart(options->path, option_text(arguments, "--commands"), error);
}

static bool prepare(Run *run, const Arguments *arguments, Error *error)
{
    uint64_t threads = 1;
    if (!check_usage(arguments, error) ||
        !option_ticks(arguments, &run->options.last_tick, error) ||
        !option_whole(arguments, "--threads", 1, THREAD_POOL_MAX_THREADS, &threads, error))
        return false;
    bool taken = option_given(arguments, "--at")    ? take_fork(run, arguments, error)
                 : option_given(arguments, "--run") ? take_sweep_row(run, arguments, error)
                                                    : take_scenario(run, arguments, error);
    const char *commands = option_text(arguments, "--commands");
    if (!taken || (commands && !take_commands(run, commands, error)) ||
        !choose_output(run, arguments, error))
        return false;
    if (threads > 1) {
        run->pool = thread_pool_new((uint32_t)threads, error);
        if (!run->pool)
            return false;
        run->options.parallel = *thread_pool_parallel(run->pool);
    }
    run->options.interrupt = interrupt_watch();
    return true;
}

static void warn_of_refusals(const World *world, Progress *progress)
{
    const Journal *journal = world_journal(world);
    for (uint32_t i = 0; i < journal->records.count; i++) {
        const Record *record = &journal->records.items[i];
        if (record->kind != RECORD_EVENT || record->event->kind != EVENT_REFUSED)
            continue;
        progress_clear(progress);
        fprintf(stderr, "tickfray: warning: tick %" PRIu32 ": a command was refused: %s\n",
                world_tick(world), record->event->text);
    }
}

static bool play_with_progress(Run *run, Progress *progress, Error *error)
{
    Play *play = &run->play;
    if (!play_start(play, run->scenario, &run->options, error))
        return false;
    while (play->ending == ENDING_NONE) {
        uint32_t given = play->next_command;
        if (!play_step(play, error))
            return false;
        if (play->next_command != given)
            warn_of_refusals(play->world, progress);
        progress_update(progress, world_tick(play->world), play->options.last_tick);
    }
    return play_to_end(play, error);
}

static bool matches_row(const Run *run)
{
    char hash[HASH_TEXT_SIZE];
    hash_format(world_hash(run->play.world), hash);
    if (!run->row_hash || run->play.ending == ENDING_INTERRUPTED ||
        strcmp(hash, run->row_hash) == 0)
        return true;
    fprintf(stderr, "tickfray: the row's hash is %s; was the sweep made by another version?\n",
            run->row_hash);
    return false;
}

static ExitStatus report(const Run *run, bool json, double seconds)
{
    uint32_t unused = run->commands.count - run->play.next_command;
    if (unused > 0)
        fprintf(stderr, "tickfray: warning: the run ended before %" PRIu32 " of the commands\n",
                unused);
    Buffer text = {0};
    if (json)
        run_report_json(&run->play, seconds, &text);
    else
        run_report_text(&run->play, &text);
    ExitStatus status = cli_print(&text);
    if (status == EXIT_FINE && (!matches_row(run) || run_has_failures(&run->play)))
        status = EXIT_DIFFERENT;
    return interrupt_status(status);
}

static ExitStatus run_one(const Arguments *arguments)
{
    Run run = {0};
    Error error;
    bool played = prepare(&run, arguments, &error);
    Progress progress = progress_start("ticks", 0);
    played = played && play_with_progress(&run, &progress, &error);
    progress_clear(&progress);
    ExitStatus status =
        played ? report(&run, option_given(arguments, "--json"), progress_seconds(&progress))
               : cli_fail(&error);
    play_free(&run.play);
    thread_pool_free(run.pool);
    command_store_release(run.commands.store);
    scenario_free(run.scenario);
    recording_close(run.source);
    buffer_free(&run.stem);
    buffer_free(&run.output);
    return status;
}

static const Option options[] = {
    {"--output", "FILE", "record here (default: the scenario's name, with .db)", 'o'},
    {"--no-record", NULL, "record nothing"},
    {"--force", NULL, "replace the recording if it exists"},
    {"--seed", "N", "use this seed instead of the scenario's"},
    {"--ticks", "N", "end at tick N instead of at the scenario's duration"},
    {"--set", "NAME=VALUE", "change a param; may be repeated", .repeats = true},
    {"--threads", "N", "share each tick among N threads; the result is the same"},
    {"--commands", "FILE", "apply these too: a JSON list, written like a timeline"},
    {"--from", "FILE", "start from a recording or a sweep, not a scenario"},
    {"--at", "TICK", "with --from: go on from this tick of the recording"},
    {"--run", "N", "with --from: repeat this row of the sweep"},
    {"--json", NULL, "print the summary as JSON"},
    {0},
};

const Subcommand subcommand_run = {
    .name = "run",
    .operands = "[SCENARIO]",
    .summary = "Run a scenario, record it and check its expectations",
    .details = "The run lasts for the scenario's duration, or until its stop_when holds. A failed\n"
               "expectation makes the exit status 1. Ctrl-C ends the run after the current tick,\n"
               "and leaves a whole recording.\n",
    .examples = "tickfray run guard.json -o run.db\n"
                "tickfray run guard.json --seed 3 --set guard_speed=5 --no-record --json\n"
                "tickfray run --from run.db --at 600 --commands what-if.json -o fork.db\n"
                "tickfray run --from sweep.db --run 17\n",
    .options = options,
    .most_operands = 1,
    .run = run_one,
};
