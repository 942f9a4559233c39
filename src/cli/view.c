// `view`: the page for a recording or a sweep.
#include <string.h>

#include "batch/sweep_page.h"
#include "cli/excerpt_options.h"
#include "cli/output_file.h"
#include "export/page.h"

// The input's path, with another ending.
static void default_output(const char *input, Buffer *path)
{
    const char *dot = strrchr(input, '.');
    bool has_ending = dot && !strchr(dot, '/');
    buffer_add(path, input, has_ending ? (size_t)(dot - input) : strlen(input));
    buffer_text(path, ".html");
}

static bool write_page(const Arguments *arguments, Recording *file, const char *output,
                       OutputFile *written, Error *error)
{
    Excerpt excerpt = {0};
    bool fine = option_excerpt(arguments, file, &excerpt, error) &&
                output_file_open(written, output, file->path, error);
    if (fine) {
        Outlet *outlet = &written->outlet;
        bool whole = file->kind == FILE_SWEEP ? sweep_page(file, outlet, error)
                                              : page_of_run(&excerpt, PAGE_MAX_DATA, outlet, error);
        fine = output_file_close(written, whole, error);
    }
    excerpt_close(&excerpt);
    return fine;
}

static ExitStatus run(const Arguments *arguments)
{
    Buffer output = {0};
    if (option_given(arguments, "--output"))
        buffer_text(&output, option_text(arguments, "--output"));
    else
        default_output(arguments->operands[0], &output);
    Error error;
    OutputFile written = {0};
    Recording *file = recording_open(arguments->operands[0], FILE_RECORDING | FILE_SWEEP, &error);
    bool fine = file && (!output.failed || error_memory(&error)) &&
                write_page(arguments, file, buffer_string(&output), &written, &error);
    recording_close(file);
    ExitStatus status = output_file_report(&written, arguments, fine ? NULL : &error);
    buffer_free(&output);
    return status;
}

static const Option options[] = {
    {"--output", "PAGE", "write this file; by default, FILE with the ending .html", 'o'},
    OPTION_TICK_RANGE,
    OPTION_AGENTS,
    {"--json", NULL, "print {\"output\": ..., \"bytes\": ...}"},
    {0},
};

const Subcommand subcommand_view = {
    .name = "view",
    .operands = "FILE",
    .summary = "Write a web page that replays a recording, or plots a sweep",
    .details = "The page is one file that needs no server or network, so it can be attached to\n"
               "a bug report. Its address holds the tick and the agent being looked at. A page\n"
               "that exists is replaced.\n"
               "\n"
               "A recording with too much in it for a browser is refused: cut it down with\n"
               "--ticks and --agents. Chosen agents bring the missiles fired by and at them.\n",
    .examples = "tickfray view run.db -o run.html\n"
                "tickfray view town.db --ticks 3600:4200 --agents 'hero,guard_1?'\n"
                "tickfray view sweep.db\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
