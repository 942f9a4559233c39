// tickfray hunt: plays the player, to break a scenario's expectations.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/shell.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "cli/progress.h"
#include "hunt/hunt.h"
#include "platform/thread_pool.h"
#include "json/write.h"

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

// Appends nothing if the run needs commands and they were not written.
static void add_reproduction(const Hunt *hunt, const Arguments *arguments, Buffer *out)
{
    const char *output = option_text(arguments, "--output");
    if (!output && hunt->script.moves.count > 0)
        return;
    buffer_text(out, "tickfray run");
    shell_path(out, arguments->operands[0]);
    buffer_printf(out, " --seed %" PRIu64, hunt->script.seed);
    for (int i = 0; option_nth(arguments, "--set", i); i++) {
        buffer_text(out, " --set");
        shell_word(out, option_nth(arguments, "--set", i));
    }
    if (output) {
        buffer_text(out, " --commands");
        shell_path(out, output);
    }
}

// How many moves, from `first` on, are the same one in successive steps.
static uint32_t count_repeats(const Hunt *hunt, uint32_t first)
{
    const Move *moves = hunt->script.moves.items + first;
    uint32_t count = 1;
    while (first + count < hunt->script.moves.count && moves[count].learner == moves->learner &&
           moves[count].action == moves->action && moves[count].step == moves->step + count &&
           (hunt->scenario->environment->control_count == 0 ||
            moves[count].controls == moves->controls))
        count++;
    return count;
}

static void add_moves(const Hunt *hunt, Buffer *out)
{
    const Environment *environment = hunt->scenario->environment;
    for (uint32_t i = 0, repeats; i < hunt->script.moves.count; i += repeats) {
        Move move = hunt->script.moves.items[i];
        repeats = count_repeats(hunt, i);
        buffer_printf(out, "  tick %" PRIu32 ": %s", move_tick(environment, move),
                      environment->learners[move.learner].name);
        if (environment->action_count > 0)
            buffer_printf(out, " chooses %s", environment->actions[move.action]);
        for (uint32_t j = 0; j < environment->control_count; j++) {
            const char *verb = environment->action_count > 0 ? " with" : " sets";
            buffer_printf(out, "%s %s = ", j > 0 ? "," : verb, environment->controls[j].name);
            buffer_number(out, move_control(environment, move, j));
        }
        if (repeats > 1)
            buffer_printf(out, ", %" PRIu32 " times", repeats);
        buffer_char(out, '\n');
    }
}

// The file that -o names, if it is there although this hunt has nothing to put in it; or NULL.
static const char *stale_output(const Hunt *hunt, const Arguments *arguments)
{
    const char *path = option_text(arguments, "--output");
    struct stat facts;
    bool there = path && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    return there && hunt->broken == NO_EXPECTATION ? path : NULL;
}

static void report_text(const Hunt *hunt, const Buffer *command, Buffer *out)
{
    const Scenario *scenario = hunt->scenario;
    bool found = hunt->broken != NO_EXPECTATION;
    buffer_printf(out, "%s in %" PRIu64 " step%s and %" PRIu64 " seed%s%s.\n",
                  found ? "Broke an expectation" : "Broke nothing", hunt->steps,
                  plural(hunt->steps), hunt->seeds, plural(hunt->seeds),
                  hunt_is_interrupted(hunt) ? ", and was interrupted" : "");
    if (!found) {
        if (scenario->expectation_count == 0)
            buffer_text(out, "The scenario has no `expect`, so there was nothing to break.\n");
        for (uint32_t i = 0; i < scenario->expectation_count; i++) {
            const char *excuse = hunt_excuse(scenario, &scenario->expectations[i]);
            if (!excuse)
                continue;
            buffer_printf(out, "Not hunted, since %s: ", excuse);
            expectation_describe(&scenario->expectations[i], out);
            buffer_char(out, '\n');
        }
        coverage_describe(&hunt->coverage, out);
        return;
    }
    buffer_text(out, "  ");
    expectation_describe(&scenario->expectations[hunt->broken], out);
    buffer_text(out, "\n  ");
    verdict_describe(&hunt->verdict, hunt->script.seed, out);
    uint32_t count = hunt->script.moves.count;
    if (count > 0)
        buffer_printf(out, "\nIt takes %" PRIu32 " command%s:\n", count, plural(count));
    else
        buffer_text(out, "\nIt takes no commands.\n");
    add_moves(hunt, out);
    if (command->length > 0)
        buffer_printf(out, "reproduce: %s\n", command->bytes);
    else
        buffer_text(out, "To write them as a file for `run --commands`, add -o FILE.\n");
}

static void write_find(const Hunt *hunt, const Buffer *command, Buffer *out)
{
    json_open_field(out, "expectation", '{');
    expectation_write_fields(&hunt->scenario->expectations[hunt->broken], out);
    json_close(out, '}');
    verdict_write_fields(&hunt->verdict, hunt->script.seed, out);
    json_key(out, "commands");
    json_raw(out, hunt->commands.bytes);
    json_text_field(out, "reproduce", command->bytes);
}

static void report_json(const Hunt *hunt, const Buffer *command, Buffer *out)
{
    json_open(out, '{');
    json_bool_field(out, "found", hunt->broken != NO_EXPECTATION);
    if (hunt->broken != NO_EXPECTATION) {
        write_find(hunt, command, out);
    } else {
        json_text_field(out, "seed", NULL);
        json_open_field(out, "commands", '[');
        json_close(out, ']');
    }
    json_number_field(out, "steps", (double)hunt->steps);
    json_number_field(out, "seeds", (double)hunt->seeds);
    json_bool_field(out, "interrupted", hunt_is_interrupted(hunt));
    json_open_field(out, "not_hunted", '[');
    for (uint32_t i = 0; i < hunt->scenario->expectation_count; i++) {
        const Expectation *expectation = &hunt->scenario->expectations[i];
        if (!hunt_excuse(hunt->scenario, expectation))
            continue;
        json_open(out, '{');
        expectation_write_fields(expectation, out);
        json_text_field(out, "reason", hunt_excuse(hunt->scenario, expectation));
        json_close(out, '}');
    }
    json_close(out, ']');
    coverage_write_field(&hunt->coverage, out);
    json_close(out, '}');
}

static ExitStatus report(const Hunt *hunt, const Arguments *arguments)
{
    Buffer command = {0}, out = {0};
    bool found = hunt->broken != NO_EXPECTATION;
    if (found)
        add_reproduction(hunt, arguments, &command);
    if (option_given(arguments, "--json"))
        report_json(hunt, &command, &out);
    else
        report_text(hunt, &command, &out);
    out.failed |= command.failed;
    buffer_free(&command);
    ExitStatus status = cli_print(&out);
    const char *stale = stale_output(hunt, arguments);
    if (stale)
        fprintf(stderr, "warning: %s is left as it was, and is not from this hunt\n", stale);
    return status == EXIT_FINE && found ? EXIT_DIFFERENT : status;
}

static bool search(Hunt *hunt, const Arguments *arguments, Error *error)
{
    HuntOptions *options = &hunt->options;
    *options = (HuntOptions){arguments->operands[0], hunt->scenario->seed, HUNT_DEFAULT_STEPS};
    uint32_t jobs;
    if (!option_whole(arguments, "--seed", 0, UINT64_MAX, &options->seed, error) ||
        !option_whole(arguments, "--steps", 1, HUNT_MAX_STEPS, &options->steps, error) ||
        !option_jobs(arguments, &jobs, error))
        return false;
    ThreadPool *pool = thread_pool_new(jobs, error);
    if (!pool)
        return false;
    Progress progress = progress_start("steps", 0);
    options->parallel = *thread_pool_parallel(pool);
    options->interrupt = interrupt_watch();
    options->progress = progress_update;
    options->progress_data = &progress;
    bool fine = hunt_run(hunt, error);
    options->progress_data = NULL;
    progress_clear(&progress);
    thread_pool_free(pool);
    return fine;
}

// The find is told first, so that it is not lost with a file that cannot be written.
static ExitStatus hunt_scenario(Hunt *hunt, const Arguments *arguments)
{
    const char *path = option_text(arguments, "--output");
    OutputFile output;
    Error error;
    if (path && strcmp(path, "-") == 0) {
        error_set(&error, ERROR_INPUT, "-o needs the name of a file; --json prints the commands");
        return cli_fail(&error);
    }
    if (!output_file_open(&output, path, arguments->operands[0], &error))
        return cli_fail(&error);
    ExitStatus status =
        search(hunt, arguments, &error) ? report(hunt, arguments) : cli_fail(&error);
    bool wanted = path && status == EXIT_DIFFERENT;
    if (wanted)
        buffer_printf(&output.outlet.text, "%s\n", hunt->commands.bytes);
    if (!output_file_close(&output, wanted && outlet_flush(&output.outlet, &error), &error) &&
        wanted)
        status = cli_fail(&error);
    return interrupt_status(status);
}

static ExitStatus run_hunt(const Arguments *arguments)
{
    Error error;
    Scenario *scenario = operand_scenario(arguments, &error);
    if (!scenario)
        return cli_fail(&error);
    Hunt hunt = {scenario};
    ExitStatus status = hunt_scenario(&hunt, arguments);
    hunt_free(&hunt);
    scenario_free(scenario);
    return status;
}

static const Option options[] = {
    {"--output", "FILE", "write the commands of a find here, for run --commands", 'o'},
    {"--steps", "N", "search for at most N steps (default: a million)"},
    {"--seed", "N", "begin with this seed instead of the scenario's"},
    {"--set", "NAME=VALUE", "change a param; may be repeated", .repeats = true},
    {"--jobs", "N", "threads (default: one for each core)", 'j'},
    {"--json", NULL, "print the result as JSON"},
    {0},
};

const Subcommand subcommand_hunt = {
    .name = "hunt",
    .operands = "SCENARIO",
    .summary = "Play the player, to break a scenario's expectations",
    .details = "It chooses among the actions of the scenario's environment, and among seeds, and\n"
               "goes on from each world that reaches something new. With no environment it tries\n"
               "seeds alone, and a step is a tick. A find is shrunk to few commands, and makes\n"
               "the exit status 1. Otherwise it tells what it reached and never reached.\n",
    .examples = "tickfray hunt level.json -o found.json\n"
                "tickfray hunt level.json --steps 50000 --seed 7 --json\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run_hunt,
};
