// The text of --help, made from the subcommands' tables.
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

static void add_examples(const char *examples, Buffer *out)
{
    buffer_text(out, "\nExamples:\n");
    while (*examples) {
        size_t length = strcspn(examples, "\n");
        buffer_printf(out, "  %.*s\n", (int)length, examples);
        examples += length + (examples[length] == '\n');
    }
}

void help_overview(Buffer *out)
{
    buffer_text(out, "tickfray: a headless, deterministic simulation server for game AI\n\n"
                     "Usage: tickfray COMMAND [OPTIONS]\n\nCommands:\n");
    for (const Subcommand *const *subcommand = subcommands; *subcommand; subcommand++)
        buffer_printf(out, "  %-8s %s\n", (*subcommand)->name, (*subcommand)->summary);
    add_examples("tickfray new guard.json\n"
                 "tickfray run guard.json -o run.db\n"
                 "tickfray sql run.db \"select * from agent_state where tick = 100\"\n"
                 "tickfray why run.db guard 100\n",
                 out);
    buffer_text(out,
                "\n'tickfray COMMAND --help' explains a command; --version gives the version.\n"
                "Exit status: 0 fine, 1 a failed expectation or a difference, 2 bad input or\n"
                "usage, 3 a fault of the machine.\n");
}

static void add_option(const Option *option, Buffer *out)
{
    char letter[] = {'-', option->letter, ',', ' ', '\0'}, usage[64];
    snprintf(usage, sizeof usage, "%s%s %s", option->letter ? letter : "", option->name,
             option->value ? option->value : "");
    buffer_printf(out, "  %-22s %s\n", usage, option->help);
}

void help_subcommand(const Subcommand *subcommand, Buffer *out)
{
    buffer_printf(out, "Usage: tickfray %s%s%s%s\n\n%s.\n", subcommand->name,
                  *subcommand->operands ? " " : "", subcommand->operands,
                  subcommand->options ? " [OPTIONS]" : "", subcommand->summary);
    if (subcommand->details)
        buffer_printf(out, "\n%s", subcommand->details);
    if (subcommand->options)
        buffer_text(out, "\nOptions:\n");
    for (const Option *option = subcommand->options; option && option->name; option++)
        add_option(option, out);
    add_examples(subcommand->examples, out);
}
