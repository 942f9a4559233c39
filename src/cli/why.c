// tickfray why: what an agent was doing at a tick, and why.
#include "explain/why.h"

#include "cli/cli.h"

static ExitStatus run(const Arguments *arguments)
{
    Error error;
    WhyQuestion question = {.agent = arguments->operands[1],
                            .json = option_given(arguments, "--json"),
                            .rows_only = option_given(arguments, "--quick")};
    if (!parse_whole(arguments->operands[2], "TICK", 0, MAX_TICKS, &question.tick, &error))
        return cli_fail(&error);
    Buffer text = {0};
    Recording *recording = recording_open(arguments->operands[0], FILE_RECORDING, &error);
    bool answered = recording && why_answer(recording, &question, &text, &error);
    recording_close(recording);
    if (answered)
        return cli_print(&text);
    buffer_free(&text);
    return cli_fail(&error);
}

static const Option options[] = {
    {"--quick", NULL, "read only the recorded rows, and leave out what was not taken"},
    {"--json", NULL, "print the answer as one JSON object"},
    {0},
};

const Subcommand subcommand_why = {
    .name = "why",
    .operands = "FILE AGENT TICK",
    .summary = "Explain what an agent was doing at a tick, and why",
    .details = "Tells what is running and since when, which condition aborted what, the values\n"
               "that it read and who wrote them, and of missile warnings and evasion rolls.\n"
               "For each branch or transition not taken it gives the part of the condition that\n"
               "was false; to find those, the run is simulated again from the checkpoint "
               "before TICK.",
    .examples = "tickfray why run.db guard 412\n"
                "tickfray why run.db guard 412 --json\n",
    .options = options,
    .least_operands = 3,
    .most_operands = 3,
    .run = run,
};
