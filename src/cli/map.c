#include "cli/cli.h"

static ExitStatus run(const Arguments *arguments)
{
    Error error;
    error_set(&error, ERROR_INPUT, "%s is not built yet", arguments->subcommand->name);
    return cli_fail(&error);
}

const Subcommand subcommand_map = {.name = "map",
                                   .operands = "",
                                   .summary = "Not built yet",
                                   .examples = "",
                                   .most_operands = ANY_NUMBER,
                                   .run = run};
