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

// All that the subcommand owns.
typedef struct {
    Recording *source; // the file of --from
    Scenario *scenario;
    CommandList commands;
    Buffer stem, output;
    const char *row_hash; // that of the sweep's row, if it has one
    ThreadPool *pool;
    PlayOptions options;
    Play play;
    Mishaps mishaps;
} RunJob;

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

static bool take_scenario(RunJob *job, const Arguments *arguments, Error *error)
{
    job->scenario = operand_scenario(arguments, error);
    if (!job->scenario)
        return false;
    job->options.seed = job->scenario->seed;
    job->options.judged = JUDGE_PLAIN;
    path_stem(arguments->operands[0], &job->stem);
    return option_whole(arguments, "--seed", 0, UINT64_MAX, &job->options.seed, error);
}

// A fork ends where its origin was meant to.
static bool inherit_last_tick(RunJob *job, Error *error)
{
    const char *planned;
    if (!recording_meta(job->source, "planned_ticks", &planned, error))
        return false;
    uint64_t last = job->scenario->duration;
    if (planned && !parse_whole(planned, "meta.planned_ticks", 0, MAX_TICKS, &last, error))
        return false;
    job->options.last_tick = last > job->source->last_tick ? (Tick)last : job->source->last_tick;
    return true;
}

static bool take_fork(RunJob *job, const Arguments *arguments, Error *error)
{
    uint64_t tick = 0;
    if (!option_whole(arguments, "--at", 0, MAX_TICKS, &tick, error))
        return false;
    if (job->options.last_tick < tick)
        return error_set(error, ERROR_INPUT,
                         "--ticks counts from tick 0, so it cannot be below --at");
    job->source = recording_open(option_text(arguments, "--from"), FILE_RECORDING, error);
    if (!job->source || !recording_check_tick(job->source, tick, error))
        return false;
    job->scenario = recording_scenario(job->source, NULL, error);
    job->options.origin = job->source;
    job->options.fork_tick = (Tick)tick;
    job->options.judged = JUDGE_PLAIN;
    path_stem(job->source->path, &job->stem);
    buffer_text(&job->stem, "-fork");
    return job->scenario && (job->options.last_tick != TICK_NEVER || inherit_last_tick(job, error));
}

static bool take_sweep_row(RunJob *job, const Arguments *arguments, Error *error)
{
    SweepPlan plan = {0};
    uint64_t row = 0;
    job->source = recording_open(option_text(arguments, "--from"), FILE_SWEEP, error);
    if (job->source && sweep_read_plan(job->source, &plan, error) &&
        option_whole(arguments, "--run", 1, sweep_run_count(&plan), &row, error) &&
        sweep_read_hash(job->source, (uint32_t)row, &job->row_hash, error)) {
        job->scenario =
            sweep_setting_scenario(&plan, sweep_run_setting(&plan, (uint32_t)row), error);
        job->options.seed = sweep_run_seed(&plan, (uint32_t)row);
        job->options.last_tick = plan.ticks;
        path_stem(job->source->path, &job->stem);
        buffer_printf(&job->stem, "-run-%" PRIu64, row);
    }
    sweep_plan_free(&plan);
    return job->scenario != NULL;
}

// The commands may name agents that a client spawned, whose types only the world at the fork knows.
// They are read before anything is written, so that a mistake in them costs no file.
static bool take_commands(RunJob *job, const char *path, Error *error)
{
    Tick first = job->options.fork_tick + 1;
    Run past = {0};
    bool read = true;
    if (job->options.origin) {
        Replay *replay = replay_start_near(&past, job->source, job->scenario,
                                           job->options.fork_tick, NULL, error);
        read = replay && replay_advance(replay, job->options.fork_tick, error);
    }
    read = read && commands_load(job->scenario, path, past.world, &job->commands, error);
    run_free(&past);
    job->options.commands = &job->commands;
    if (read && job->commands.count > 0 && job->commands.ticks[0] < first)
        return error_set(error, ERROR_INPUT,
                         "%s: a command has tick %" PRIu32 ", but the first tick that is still to "
                         "come is %" PRIu32,
                         path, job->commands.ticks[0], first);
    return read;
}

// Without -o: STEM.db, or if that is taken STEM-2.db, and so on.
static bool choose_output(RunJob *job, const Arguments *arguments, Error *error)
{
    if (option_given(arguments, "--no-record"))
        return true;
    PlayOptions *options = &job->options;
    options->record = RECORD_TO_PATH;
    options->overwrite = option_given(arguments, "--force");
    options->path = option_text(arguments, "--output");
    if (!options->path) {
        const char *stem = buffer_string(&job->stem);
        struct stat facts;
        buffer_printf(&job->output, "%s.db", stem);
        for (unsigned copy = 2;
             !options->overwrite && !job->output.failed && lstat(job->output.bytes, &facts) == 0;
             copy++) {
            buffer_clear(&job->output);
            buffer_printf(&job->output, "%s-%u.db", stem, copy);
        }
        if (job->stem.failed || job->output.failed)
            return error_memory(error);
        options->path = job->output.bytes;
    }
    const char *input = job->source ? job->source->path : arguments->operands[0];
    return output_is_apart(options->path, input, error) &&
           output_is_apart(options->path, option_text(arguments, "--commands"), error);
}

static bool prepare(RunJob *job, const Arguments *arguments, Error *error)
{
    uint64_t threads = 1;
    if (!check_usage(arguments, error) ||
        !option_ticks(arguments, &job->options.last_tick, error) ||
        !option_whole(arguments, "--threads", 1, THREAD_POOL_MAX_THREADS, &threads, error))
        return false;
    bool taken = option_given(arguments, "--at")    ? take_fork(job, arguments, error)
                 : option_given(arguments, "--run") ? take_sweep_row(job, arguments, error)
                                                    : take_scenario(job, arguments, error);
    const char *commands = option_text(arguments, "--commands");
    if (!taken || (commands && !take_commands(job, commands, error)) ||
        !choose_output(job, arguments, error))
        return false;
    if (threads > 1) {
        // Threads beyond the cores could only take turns, so one spare is all that is started.
        uint32_t most = cores_available() + 1;
        job->pool = thread_pool_new(threads < most ? (uint32_t)threads : most, error);
        if (!job->pool)
            return false;
        job->options.parallel = *thread_pool_parallel(job->pool);
    }
    job->options.interrupt = interrupt_watch();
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

static bool play_with_progress(RunJob *job, Progress *progress, Error *error)
{
    Play *play = &job->play;
    job->mishaps.since = job->options.origin ? job->options.fork_tick : 0;
    if (!play_start(play, job->scenario, &job->options, error) ||
        !mishaps_attach(&job->mishaps, &play->run, error))
        return false;
    while (play->ending == ENDING_NONE) {
        uint32_t given = play->next_command;
        if (!play_step(play, error))
            return false;
        if (play->next_command != given)
            warn_of_refusals(play->run.world, progress);
        progress_update(progress, world_tick(play->run.world), play->options.last_tick);
    }
    return play_to_end(play, error);
}

static bool matches_row(const RunJob *job)
{
    char hash[HASH_TEXT_SIZE];
    hash_format(world_hash(job->play.run.world), hash);
    if (!job->row_hash || job->play.ending == ENDING_INTERRUPTED ||
        strcmp(hash, job->row_hash) == 0)
        return true;
    fprintf(stderr, "tickfray: the row's hash is %s; was the sweep made by another version?\n",
            job->row_hash);
    return false;
}

static ExitStatus report(const RunJob *job, bool json, double seconds)
{
    uint32_t unused = job->commands.count - job->play.next_command;
    if (unused > 0)
        fprintf(stderr, "tickfray: warning: the run ended before %" PRIu32 " of the commands\n",
                unused);
    Buffer text = {0};
    if (json)
        run_report_json(&job->play, &job->mishaps, seconds, &text);
    else
        run_report_text(&job->play, &job->mishaps, &text);
    ExitStatus status = cli_print(&text);
    if (status == EXIT_FINE && (!matches_row(job) || run_has_failures(&job->play)))
        status = EXIT_DIFFERENT;
    return interrupt_status(status);
}

static ExitStatus run_one(const Arguments *arguments)
{
    RunJob job = {0};
    Error error;
    bool played = prepare(&job, arguments, &error);
    Progress progress = progress_start("ticks", 0);
    played = played && play_with_progress(&job, &progress, &error);
    progress_clear(&progress);
    ExitStatus status =
        played ? report(&job, option_given(arguments, "--json"), progress_seconds(&progress))
               : cli_fail(&error);
    play_free(&job.play);
    mishaps_free(&job.mishaps);
    thread_pool_free(job.pool);
    command_store_release(job.commands.store);
    scenario_free(job.scenario);
    recording_close(job.source);
    buffer_free(&job.stem);
    buffer_free(&job.output);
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
