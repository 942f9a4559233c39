// Finds the subcommand and runs it.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "base/version.h"
#include "cli/cli.h"

static bool asks_for_help(char **words, int count)
{
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++) {
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0)
            return true;
    }
    return false;
}

static const Subcommand *find_subcommand(const char *name, Error *error)
{
    Suggestion suggestion = {.wanted = name};
    for (const Subcommand *const *subcommand = subcommands; *subcommand; subcommand++) {
        if (strcmp((*subcommand)->name, name) == 0)
            return *subcommand;
        suggestion_offer(&suggestion, (*subcommand)->name);
    }
    error_set(error, ERROR_INPUT, "unknown command '%s'%s\nTry 'tickfray --help'.", name,
              suggestion_text(&suggestion));
    return NULL;
}

static ExitStatus run_subcommand(const Subcommand *subcommand, char **words, int count)
{
    Arguments arguments;
    Error error;
    ExitStatus status;
    if (arguments_parse(subcommand, words, count, &arguments, &error)) {
        status = subcommand->run(&arguments);
    } else {
        status = cli_fail(&error);
        fprintf(stderr, "Try 'tickfray %s --help'.\n", subcommand->name);
    }
    arguments_free(&arguments);
    return status;
}

static ExitStatus dispatch(char **words, int count)
{
    Buffer text = {0};
    Error error;
    if (count == 0) {
        help_overview(&text);
        fputs(buffer_string(&text), stderr);
        buffer_free(&text);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(words[0], "--version") == 0) {
        buffer_printf(&text, "tickfray %s (rules %d)", TICKFRAY_VERSION, TICKFRAY_RULES);
        return cli_print(&text);
    }
    bool help_first = strcmp(words[0], "help") == 0 || asks_for_help(words, 1);
    if (help_first && count == 1) {
        help_overview(&text);
        return cli_print(&text);
    }
    const Subcommand *subcommand = find_subcommand(words[help_first], &error);
    if (!subcommand)
        return cli_fail(&error);
    if (help_first || asks_for_help(words, count)) {
        help_subcommand(subcommand, &text);
        return cli_print(&text);
    }
    return run_subcommand(subcommand, words + 1, count - 1);
}

// The first file or socket opened would take the number of a stream that was closed, and with it
// whatever is printed there. Each is opened the wrong way round, so that using it still fails.
static void occupy_closed_streams(void)
{
    for (int stream = 0; stream <= 2; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == 0 ? O_WRONLY : O_RDONLY);
    }
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    signal(SIGXFSZ, SIG_IGN); // a limit on file size is then an error that we can report
    ExitStatus status = dispatch(argv + 1, argc - 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "tickfray: cannot write the output: %s\n", strerror(errno));
        status = EXIT_MACHINE;
    }
    return (int)status;
}
