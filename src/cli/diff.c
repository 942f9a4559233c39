// tickfray diff: where two runs part.
#include "explain/diff.h"

#include "cli/cli.h"

static ExitStatus run(const Arguments *arguments)
{
    Error error;
    Buffer text = {0};
    bool same = false;
    Recording *a = recording_open(arguments->operands[0], FILE_RECORDING, &error);
    Recording *b = a ? recording_open(arguments->operands[1], FILE_RECORDING, &error) : NULL;
    bool compared = b && diff_report(a, b, option_given(arguments, "--json"), &text, &same, &error);
    recording_close(a);
    recording_close(b);
    if (!compared) {
        buffer_free(&text);
        return cli_fail(&error);
    }
    ExitStatus status = cli_print(&text);
    return status == EXIT_FINE && !same ? EXIT_DIFFERENT : status;
}

static const Option options[] = {
    {"--json", NULL, "print the report as one JSON object"},
    {0},
};

const Subcommand subcommand_diff = {
    .name = "diff",
    .operands = "A B",
    .summary = "Find where two recorded runs part",
    .details = "Lists what differs in the scenario, the seed and the commands; then the first\n"
               "tick, agent and field that differ; then the outcomes. Exits with 0 if the runs\n"
               "are the same at every tick, whatever their inputs, and otherwise with 1.",
    .examples = "tickfray diff before.db after.db\n",
    .options = options,
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
