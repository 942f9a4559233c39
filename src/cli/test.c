// tickfray test: checks the expectations of files and folders of scenarios.
#include <stdio.h>

#include "batch/suite_report.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "cli/progress.h"

static bool take_options(const Arguments *arguments, Arena *arena, SuiteOptions *options,
                         Error *error)
{
    LoadOptions load = {0};
    uint64_t seeds = 0;
    if (!option_overrides(arguments, arena, &load, error) ||
        !option_whole(arguments, "--seeds", 1, MAX_TEST_SEEDS, &seeds, error) ||
        !option_whole(arguments, "--seed", 0, UINT64_MAX, &options->first_seed, error) ||
        !option_jobs(arguments, &options->work.jobs, error))
        return false;
    options->overrides = load.overrides;
    options->override_count = load.override_count;
    options->seeds = (uint32_t)seeds;
    options->has_first_seed = option_given(arguments, "--seed");
    options->coverage = option_given(arguments, "--coverage");
    const char *keep = option_text(arguments, "--keep");
    options->keep = keep ? keep : "tickfray-failures";
    return true;
}

static bool write_junit(const Suite *suite, const char *path, Error *error)
{
    OutputFile file;
    if (!output_file_open(&file, path, NULL, error))
        return false;
    suite_write_junit(suite, &file.outlet.text);
    return output_file_close(&file, outlet_flush(&file.outlet, error), error);
}

static ExitStatus worse(ExitStatus a, ExitStatus b)
{
    return a > b ? a : b;
}

// The findings are printed even if a recording or the XML cannot be written.
static ExitStatus report(Suite *suite, const Arguments *arguments)
{
    ExitStatus status = suite_count(suite, CASE_ERROR) > 0    ? EXIT_BAD_INPUT
                        : suite_count(suite, CASE_FAILED) > 0 ? EXIT_DIFFERENT
                                                              : EXIT_FINE;
    Error error;
    if (!suite_keep_failures(suite, &error))
        status = worse(status, cli_fail(&error));
    const char *junit = option_text(arguments, "--junit");
    if (junit && !write_junit(suite, junit, &error))
        status = worse(status, cli_fail(&error));
    Buffer text = {0};
    (option_given(arguments, "--json") ? suite_write_json : suite_write_text)(suite, &text);
    return worse(status, cli_print(&text));
}

// `--junit *.json` must not cost a scenario.
static bool check_junit(const char *path, Error *error)
{
    return !path || !path_is_json(path) ||
           error_set(error, ERROR_INPUT, "--junit writes XML, and would replace %s", path);
}

static bool load_suite(Suite *suite, const Arguments *arguments, const SuiteOptions *options,
                       Error *error)
{
    if (!suite_load(suite, arguments->operands, (uint32_t)arguments->operand_count, options, error))
        return false;
    for (uint32_t i = 0; i < suite->case_count; i++) {
        if (suite->cases[i].scenario)
            warn_of_near_misses(&suite->cases[i].diagnostics);
    }
    return true;
}

static ExitStatus run(const Arguments *arguments)
{
    Arena arena = {0};
    Suite suite = {0};
    Error error;
    Progress progress = progress_start("runs", 0);
    SuiteOptions options = {.work = {0, interrupt_watch(), progress_update, &progress}};
    bool ran = take_options(arguments, &arena, &options, &error) &&
               check_junit(option_text(arguments, "--junit"), &error) &&
               load_suite(&suite, arguments, &options, &error) && suite_run(&suite, &error);
    progress_clear(&progress);
    ExitStatus status = EXIT_FINE;
    if (!ran)
        status = cli_fail(&error);
    else if (*options.work.interrupt)
        fputs("Interrupted.\n", stderr);
    else
        status = report(&suite, arguments);
    suite_free(&suite);
    arena_free(&arena);
    return interrupt_status(status);
}

static const Option options[] = {
    {"--seeds", "N", "check with N seeds (default: 1, and 100 for a rate)"},
    {"--seed", "N", "the first seed (default: each scenario's own)"},
    {"--set", "NAME=VALUE", "change a param wherever it exists; may be repeated", .repeats = true},
    {"--jobs", "N", "runs at a time (default: one for each core)", 'j'},
    {"--coverage", NULL, "list nodes, states and transitions that no run reached"},
    {"--junit", "FILE", "also write the results as JUnit XML"},
    {"--keep", "FOLDER", "for recordings of failures (default: tickfray-failures)"},
    {"--json", NULL, "print the results as JSON"},
    {0},
};

const Subcommand subcommand_test = {
    .name = "test",
    .operands = "PATH...",
    .summary = "Check the expectations of scenarios, over many seeds",
    .details = "A PATH is a scenario, or a folder to search for them. Each failure leaves a\n"
               "recording and prints the command that reproduces it. The exit status is 1 if an\n"
               "expectation failed, and 2 if a scenario could not be loaded or run.\n",
    .examples = "tickfray test scenarios\n"
                "tickfray test guard.json --seeds 500 --coverage\n"
                "tickfray test scenarios --junit results.xml\n",
    .options = options,
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
