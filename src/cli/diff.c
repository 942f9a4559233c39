// tickfray diff: where two runs part, or what a change did to many.
#include "explain/diff.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/shell.h"
#include "base/version.h"
#include "batch/paths.h"
#include "batch/sweep.h"
#include "batch/sweep_diff.h"
#include "cli/diff_text.h"
#include "cli/options.h"
#include "cli/progress.h"

// A sweep that kept no verdicts is played again for them, up to this size.
enum { DIFF_MAX_REPLAYS = 10000 };

// One of the two things that are compared. A scenario is taken as a sweep of one setting.
typedef struct {
    const char *path;
    Recording *file; // NULL for a scenario
    SweepPlan plan;
    // What is played here.
    SweepPlan judged; // a shallow copy of `plan`
    SweepWriter writer;
    Scenario *scenario;
    Play play;
    Recording *played;
} Operand;

typedef struct {
    const Arguments *arguments;
    Operand operands[2];
    bool json, same;
    Buffer text;
} DiffJob;

static void operand_free(Operand *operand)
{
    recording_close(operand->played);
    play_free(&operand->play);
    scenario_free(operand->scenario);
    sweep_writer_free(&operand->writer);
    sweep_plan_free(&operand->plan);
    recording_close(operand->file);
}

static const char *kind_of(const Operand *operand)
{
    return !operand->file                      ? "a scenario"
           : operand->file->kind == FILE_SWEEP ? "a sweep's file"
                                               : "a recording";
}

// What is no SQLite file is taken for a scenario if its name or an option says so.
static bool open_operand(const Arguments *arguments, Operand *operand, Error *error)
{
    operand->file = recording_open(operand->path, FILE_RECORDING | FILE_SWEEP, error);
    if (operand->file)
        return operand->file->kind != FILE_SWEEP ||
               sweep_read_plan(operand->file, &operand->plan, error);
    if (!path_is_json(operand->path) && !option_given(arguments, "--seeds") &&
        !option_given(arguments, "--seed"))
        return false;
    operand->scenario = named_scenario(arguments, operand->path, error);
    return operand->scenario != NULL;
}

static bool check_usage(const DiffJob *job, Error *error)
{
    static const char *const of_scenarios[] = {"--seeds", "--seed", "--set", "--ticks"};
    const Operand *a = &job->operands[0], *b = &job->operands[1];
    if (strcmp(kind_of(a), kind_of(b)) != 0)
        return error_set(error, ERROR_INPUT, "%s is %s and %s is %s; diff needs two of one kind",
                         a->path, kind_of(a), b->path, kind_of(b));
    for (size_t i = 0; a->file && i < COUNT_OF(of_scenarios); i++) {
        if (option_given(job->arguments, of_scenarios[i]))
            return error_set(error, ERROR_INPUT, "%s is for scenarios, and %s is %s",
                             of_scenarios[i], a->path, kind_of(a));
    }
    return !option_given(job->arguments, "--run") || (a->file && a->file->kind == FILE_SWEEP) ||
           error_set(error, ERROR_INPUT, "--run is for sweeps, and %s is %s", a->path, kind_of(a));
}

static bool record_run(Operand *operand, uint64_t seed, Tick last_tick, Error *error)
{
    PlayOptions options = {.seed = seed, .last_tick = last_tick, .record = RECORD_TEMPORARILY};
    if (play_start(&operand->play, operand->scenario, &options, error) &&
        play_to_end(&operand->play, error))
        operand->played = recorder_read(operand->play.recorder, error);
    if (!operand->played)
        return error_prefix(error, "%s, seed %" PRIu64, operand->path, seed);
    operand->played->path = operand->path;
    return true;
}

static bool record_row(Operand *operand, uint32_t run, Error *error)
{
    const SweepPlan *plan = &operand->plan;
    const char *wanted = NULL;
    if (!sweep_read_hash(operand->file, run, &wanted, error))
        return false;
    operand->scenario = sweep_setting_scenario(plan, sweep_run_setting(plan, run), error);
    if (!operand->scenario)
        return error_prefix(error, "%s", operand->path);
    if (!record_run(operand, sweep_run_seed(plan, run), plan->ticks, error))
        return false;
    char hash[HASH_TEXT_SIZE];
    hash_format(world_hash(operand->play.run.world), hash);
    return !wanted || strcmp(hash, wanted) == 0 ||
           error_set(error, ERROR_INPUT,
                     "run %" PRIu32 " of %s, made under rules %d, comes out otherwise in this "
                     "tickfray, which has rules %d; record it with the tickfray that made it",
                     run, operand->path, plan->rules, TICKFRAY_RULES);
}

// Records the two runs that --run or --seed names.
static bool record_pair(DiffJob *job, Error *error)
{
    Operand *a = &job->operands[0], *b = &job->operands[1];
    if (!a->file) {
        uint64_t seed = a->scenario->seed;
        Tick ticks;
        return option_whole(job->arguments, "--seed", 0, UINT64_MAX, &seed, error) &&
               option_ticks(job->arguments, &ticks, error) && record_run(a, seed, ticks, error) &&
               record_run(b, seed, ticks, error);
    }
    uint64_t run = 0;
    uint32_t pair = 0;
    return option_whole(job->arguments, "--run", 1, sweep_run_count(&a->plan), &run, error) &&
           sweep_find_pair(&(DiffSide){a->path, &a->plan}, &(DiffSide){b->path, &b->plan},
                           (uint32_t)run, &pair, error) &&
           record_row(a, (uint32_t)run, error) && record_row(b, pair, error);
}

// Both get the first one's seeds.
static bool plan_scenarios(DiffJob *job, Error *error)
{
    uint64_t seed = job->operands[0].scenario->seed, seeds = 1;
    bool fine = option_whole(job->arguments, "--seed", 0, UINT64_MAX, &seed, error) &&
                option_whole(job->arguments, "--seeds", 1, MAX_SWEEP_RUNS, &seeds, error);
    for (Operand *operand = job->operands; fine && operand < job->operands + 2; operand++)
        fine = sweep_plan_start(&operand->plan, operand->scenario, seed, (uint32_t)seeds, error) &&
               option_ticks(job->arguments, &operand->plan.ticks, error);
    return fine;
}

// Plays the plan into a temporary sweep that keeps its verdicts.
static bool play_sweep(const Arguments *arguments, Operand *operand, Error *error)
{
    operand->judged = operand->plan;
    operand->judged.kept = KEPT_VERDICTS;
    Progress progress = progress_start("runs", 0);
    BatchOptions options = {.progress = progress_update, .progress_data = &progress};
    bool played = option_jobs(arguments, &options.jobs, error) &&
                  sweep_writer_create(&operand->writer, NULL, &operand->judged, false, error) &&
                  sweep_play(&operand->writer, &options, error);
    progress_clear(&progress);
    return played;
}

static bool has_expectations(const SweepPlan *plan)
{
    Error unheard; // then its runs will say why
    Scenario *scenario = sweep_setting_scenario(plan, 0, &unheard);
    bool has = !scenario || scenario->expectation_count > 0;
    scenario_free(scenario);
    return has;
}

static bool take_side(const Arguments *arguments, Operand *operand, DiffSide *side, Error *error)
{
    const SweepPlan *plan = &operand->plan;
    *side = (DiffSide){operand->path, plan, operand->file ? operand->file->database : NULL};
    if (operand->file && (plan->kept & KEPT_VERDICTS || !has_expectations(plan))) {
        side->judged = true;
        side->verdicts = plan->kept & KEPT_VERDICTS ? side->rows : NULL;
        return true;
    }
    if (operand->file && sweep_shard_size(plan) > DIFF_MAX_REPLAYS)
        return true;
    if (!play_sweep(arguments, operand, error))
        return false;
    side->verdicts = operand->writer.database;
    side->rows = operand->file ? side->rows : side->verdicts;
    return sweep_hashes_agree(side->rows, side->verdicts, &side->judged, error);
}

static void spell_command(const DiffJob *job, Buffer *out)
{
    static const char *const passed_on[] = {"--set", "--ticks"};
    buffer_text(out, "tickfray diff");
    shell_path(out, job->operands[0].path);
    shell_path(out, job->operands[1].path);
    for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
        const char *value;
        for (int nth = 0; (value = option_nth(job->arguments, passed_on[i], nth)); nth++) {
            shell_word(out, passed_on[i]);
            shell_word(out, value);
        }
    }
}

static bool compare_sweeps(DiffJob *job, Error *error)
{
    Operand *a = &job->operands[0], *b = &job->operands[1];
    Buffer command = {0}, report = {0};
    spell_command(job, &command);
    SweepDiff diff = {.command = command.bytes,
                      .by_run = a->file != NULL,
                      .most_settings = job->json ? 0 : DIFF_SETTINGS_SHOWN};
    bool fine = (!command.failed || error_memory(error)) &&
                (a->file || plan_scenarios(job, error)) &&
                take_side(job->arguments, a, &diff.sides[0], error) &&
                take_side(job->arguments, b, &diff.sides[1], error) &&
                sweep_diff_write(&diff, job->json ? &job->text : &report, &job->same, error) &&
                (job->json || diff_text_write(report.bytes, &job->text, error));
    buffer_free(&command);
    buffer_free(&report);
    return fine;
}

static bool compare(DiffJob *job, Error *error)
{
    Operand *a = &job->operands[0], *b = &job->operands[1];
    if (a->file && a->file->kind == FILE_RECORDING)
        return diff_report(a->file, b->file, job->json, &job->text, &job->same, error);
    if (a->file ? !option_given(job->arguments, "--run") : option_given(job->arguments, "--seeds"))
        return compare_sweeps(job, error);
    return record_pair(job, error) &&
           diff_report(a->played, b->played, job->json, &job->text, &job->same, error);
}

static ExitStatus run(const Arguments *arguments)
{
    Error error;
    DiffJob job = {arguments,
                   {{arguments->operands[0]}, {arguments->operands[1]}},
                   option_given(arguments, "--json")};
    bool compared = open_operand(arguments, &job.operands[0], &error) &&
                    open_operand(arguments, &job.operands[1], &error) &&
                    check_usage(&job, &error) && compare(&job, &error);
    operand_free(&job.operands[0]);
    operand_free(&job.operands[1]);
    if (!compared) {
        buffer_free(&job.text);
        return cli_fail(&error);
    }
    ExitStatus status = cli_print(&job.text);
    return status == EXIT_FINE && !job.same ? EXIT_DIFFERENT : status;
}

static const Option options[] = {
    {"--seeds", "N", "of scenarios: compare them over N seeds"},
    {"--seed", "N", "of scenarios: the first seed, or the only one (default: A's)"},
    {"--set", "NAME=VALUE", "of scenarios: change a param in both; may be repeated",
     .repeats = true},
    {"--ticks", "N", "of scenarios: end each run at tick N"},
    {"--run", "N", "of sweeps: compare only run N of A with its pair"},
    {"--jobs", "N", "runs at a time (default: one for each core)", 'j'},
    {"--json", NULL, "print the report as one JSON object"},
    {0},
};

const Subcommand subcommand_diff = {
    .name = "diff",
    .operands = "A B",
    .summary = "Find where two runs part, or what a change did over many seeds",
    .details = "A and B are two recordings, two sweeps or two scenarios.\n"
               "\n"
               "For one pair of runs, it lists what differs in the scenario, the seed and the\n"
               "commands; then the first tick, agent and field that differ; then the outcomes.\n"
               "\n"
               "For two sweeps, or two scenarios with --seeds, it pairs the runs by seed. It\n"
               "tells how many differ, each metric's difference with its interval, the\n"
               "expectations that changed, and the seeds that moved most.\n"
               "\n"
               "It exits with 0 if the runs are the same, whatever their inputs, and otherwise\n"
               "with 1.",
    .examples = "tickfray diff before.db after.db\n"
                "tickfray diff old/guard.json guard.json --seeds 200\n",
    .options = options,
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
