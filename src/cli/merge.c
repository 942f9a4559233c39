// tickfray merge: joins the shards of a sweep.
#include "batch/sweep_merge.h"
#include "cli/options.h"
#include "cli/sweep_report.h"

static ExitStatus run(const Arguments *arguments)
{
    Error error;
    const char *output = option_text(arguments, "--output");
    bool fine = output || error_set(&error, ERROR_INPUT, "merge needs -o FILE");
    for (int i = 0; fine && i < arguments->operand_count; i++)
        fine = output_is_apart(output, arguments->operands[i], &error);
    if (!fine || !sweep_merge(arguments->operands, (uint32_t)arguments->operand_count, output,
                              option_given(arguments, "--force"), &error))
        return cli_fail(&error);
    return sweep_report(output, option_given(arguments, "--json"));
}

static const Option options[] = {
    {"--output", "FILE", "the whole sweep's file (required)", 'o'},
    {"--force", NULL, "replace that file if it exists"},
    {"--json", NULL, "print the summary as JSON"},
    {0},
};

const Subcommand subcommand_merge = {
    .name = "merge",
    .operands = "SHARD...",
    .summary = "Join the shards of a sweep into one file",
    .details =
        "A shard that is missing, unfinished, given twice or of another sweep is named, and\n"
        "nothing is written.\n",
    .examples = "tickfray merge shard-*.db -o sweep.db\n",
    .options = options,
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
