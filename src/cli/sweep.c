// tickfray sweep: runs a grid of params by seeds.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/version.h"
#include "batch/sweep.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/sweep_report.h"

static bool check_usage(const Arguments *arguments, Error *error)
{
    static const char *const planned[] = {"--vary",  "--seeds", "--seed", "--set",
                                          "--ticks", "--keep",  NULL};
    const char *from = option_text(arguments, "--from"),
               *output = option_text(arguments, "--output");
    if ((from != NULL) == (arguments->operand_count > 0))
        return error_set(error, ERROR_INPUT, "sweep needs either a SCENARIO or --from FILE\n%s",
                         "Try 'tickfray sweep --help'.");
    if (!output)
        return error_set(error, ERROR_INPUT, "sweep needs -o FILE");
    // A sweep may go on in the very file that its plan comes from, but not replace it.
    const char *kept = !from                                ? arguments->operands[0]
                       : option_given(arguments, "--force") ? from
                                                            : NULL;
    return option_excludes(arguments, "--from", planned, error) &&
           output_is_apart(output, kept, error);
}

static bool check_not_set(const Arguments *arguments, const char *varied, Error *error)
{
    size_t length = strcspn(varied, "=");
    const char *set;
    for (int i = 0; (set = option_nth(arguments, "--set", i)); i++) {
        if (strncmp(set, varied, length) == 0 && set[length] == '=')
            return error_set(error, ERROR_INPUT, "that param is also given to --set");
    }
    return true;
}

static bool plan_from_scenario(const Arguments *arguments, SweepPlan *plan, Error *error)
{
    Scenario *scenario = operand_scenario(arguments, error);
    if (!scenario)
        return false;
    uint64_t seed = scenario->seed, seeds = 1;
    bool fine = option_whole(arguments, "--seed", 0, UINT64_MAX, &seed, error) &&
                option_whole(arguments, "--seeds", 1, MAX_SWEEP_RUNS, &seeds, error) &&
                sweep_plan_start(plan, scenario, seed, (uint32_t)seeds, error) &&
                option_ticks(arguments, &plan->ticks, error);
    const char *varied;
    for (int i = 0; fine && (varied = option_nth(arguments, "--vary", i)); i++) {
        fine = (check_not_set(arguments, varied, error) &&
                sweep_plan_vary(plan, scenario, varied, error)) ||
               error_prefix(error, "--vary %.60s", varied);
    }
    const char *views;
    for (int i = 0; fine && (views = option_nth(arguments, "--keep", i)); i++)
        fine = kept_parse(views, &plan->kept, error) || error_prefix(error, "--keep");
    scenario_free(scenario);
    return fine;
}

static bool plan_from_file(const char *path, SweepPlan *plan, Error *error)
{
    Recording *file = recording_open(path, FILE_SWEEP, error);
    bool read = file && sweep_read_plan(file, plan, error);
    recording_close(file);
    if (read && plan->rules != TICKFRAY_RULES)
        return error_set(error, ERROR_INPUT,
                         "%s was begun under rules %d and this tickfray has rules %d, so their "
                         "runs cannot be mixed",
                         path, plan->rules, TICKFRAY_RULES);
    return read;
}

// Job arrays count from 0 or from 1, so shard 0 is another name for the last.
static bool take_shard(const char *text, SweepPlan *plan, Error *error)
{
    const char *slash = strchr(text, '/');
    char index[24];
    uint64_t shard, shards;
    if (!slash || (size_t)(slash - text) >= sizeof index)
        return error_set(error, ERROR_INPUT, "--shard takes I/N, as in 3/8, not '%s'", text);
    snprintf(index, sizeof index, "%.*s", (int)(slash - text), text);
    if (!parse_whole(slash + 1, "the N of --shard", 1, MAX_SHARDS, &shards, error) ||
        !parse_whole(index, "the I of --shard", 0, shards, &shard, error))
        return false;
    plan->shard = (uint32_t)(shard == 0 ? shards : shard);
    plan->shards = (uint32_t)shards;
    return true;
}

static bool make_plan(const Arguments *arguments, SweepPlan *plan, Error *error)
{
    const char *from = option_text(arguments, "--from"), *shard = option_text(arguments, "--shard");
    return (from ? plan_from_file(from, plan, error)
                 : plan_from_scenario(arguments, plan, error)) &&
           (!shard || take_shard(shard, plan, error));
}

static bool play_missing(SweepWriter *writer, const BatchOptions *work, Error *error)
{
    uint32_t wanted = sweep_shard_size(writer->plan);
    if (writer->rows > 0)
        fprintf(stderr, "Going on: %" PRIu32 " of %" PRIu32 " runs are there already.\n",
                writer->rows, wanted);
    Progress progress = progress_start("runs", writer->rows);
    BatchOptions options = {work->jobs, work->interrupt, progress_update, &progress};
    bool played = sweep_play(writer, &options, error);
    progress_clear(&progress);
    if (played && writer->rows < wanted)
        fputs("Interrupted. The same command goes on from here.\n", stderr);
    return played;
}

static bool write_file(const Arguments *arguments, const SweepPlan *plan, Error *error)
{
    BatchOptions work = {.interrupt = interrupt_watch()};
    if (!option_jobs(arguments, &work.jobs, error))
        return false;
    const char *path = option_text(arguments, "--output");
    bool force = option_given(arguments, "--force");
    SweepWriter writer;
    bool fine = !force && access(path, F_OK) == 0
                    ? sweep_writer_resume(&writer, path, plan, error)
                    : sweep_writer_create(&writer, path, plan, force, error);
    fine = fine && (option_given(arguments, "--plan") || play_missing(&writer, &work, error)) &&
           sweep_writer_finish(&writer, error);
    sweep_writer_free(&writer);
    return fine;
}

static ExitStatus run(const Arguments *arguments)
{
    SweepPlan plan = {0};
    Error error;
    bool fine = check_usage(arguments, &error) && make_plan(arguments, &plan, &error) &&
                write_file(arguments, &plan, &error);
    sweep_plan_free(&plan);
    if (!fine)
        return cli_fail(&error);
    return interrupt_status(
        sweep_report(option_text(arguments, "--output"), option_given(arguments, "--json")));
}

static const Option options[] = {
    {"--vary", "NAME=VALUES", "a,b,c or from:to:step; may be repeated", .repeats = true},
    {"--seeds", "N", "run each setting with N seeds (default: 1)"},
    {"--seed", "N", "the first seed (default: the scenario's)"},
    {"--output", "FILE", "the sweep's file (required)", 'o'},
    {"--force", NULL, "start that file again, instead of going on with it"},
    {"--set", "NAME=VALUE", "change a param in every run; may be repeated", .repeats = true},
    {"--ticks", "N", "end each run at tick N instead of at its duration"},
    {"--keep", "VIEWS", "also keep these of each run, as in events,transitions", .repeats = true},
    {"--jobs", "N", "runs at a time (default: one for each core)", 'j'},
    {"--shard", "I/N", "do only part I of N; 'tickfray merge' joins the parts"},
    {"--plan", NULL, "write the file with no runs in it yet"},
    {"--from", "FILE", "take the scenario, values and seeds from a sweep's file"},
    {"--json", NULL, "print the summary as JSON"},
    {0},
};

const Subcommand subcommand_sweep = {
    .name = "sweep",
    .operands = "[SCENARIO]",
    .summary = "Run a grid of params over many seeds, and compare the settings",
    .details = "Each run is one row of the view 'runs', with a column for each varied param and\n"
               "each of the scenario's metrics. Every setting gets the same seeds. If the sweep\n"
               "is stopped or killed, the same command goes on where it was.\n",
    .examples = "tickfray sweep guard.json --vary guard_speed=2,3,5 --seeds 100 -o sweep.db\n"
                "tickfray sweep guard.json --vary sight=1:9:2 --seeds 1000 --plan -o plan.db\n"
                "tickfray sweep --from plan.db --shard 3/8 -o shard-3.db\n",
    .options = options,
    .most_operands = 1,
    .run = run,
};
