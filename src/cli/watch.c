// tickfray watch: the viewer, on a scenario that is run again whenever it is saved.
#include "web/watch.h"

#include <stdio.h>

#include "cli/options.h"
#include "cli/progress.h"
#include "json/write.h"

// What is wrong inside the file can be mended while it is watched, but a wrong name cannot.
static bool check_readable(const char *path, Error *error)
{
    Buffer contents = {0};
    bool readable = file_read(NULL, path, JSON_MAX_BYTES, &contents, error);
    buffer_free(&contents);
    return readable;
}

static Watch *start(const Arguments *arguments, Arena *arena, Error *error)
{
    WatchOptions options = {.path = arguments->operands[0],
                            .seed = option_text(arguments, "--seed"),
                            .interrupt = interrupt_watch()};
    LoadOptions given = {0};
    uint64_t port = 0;
    uint64_t seed;
    if (!option_whole(arguments, "--port", 0, UINT16_MAX, &port, error) ||
        !option_whole(arguments, "--seed", 0, UINT64_MAX, &seed, error) ||
        !option_ticks(arguments, &options.last_tick, error) ||
        !option_overrides(arguments, arena, &given, error) || !check_readable(options.path, error))
        return NULL;
    options.port = (uint16_t)port;
    options.overrides = given.overrides;
    options.override_count = given.override_count;
    return watch_open(&options, error);
}

static ExitStatus announce(const Watch *watch, bool as_json)
{
    Buffer line = {0};
    if (as_json) {
        json_open(&line, '{');
        json_text_field(&line, "web", watch_address(watch));
        json_close(&line, '}');
    } else {
        buffer_printf(&line, "viewer at %s", watch_address(watch));
    }
    ExitStatus status = cli_print(&line);
    fflush(stdout);
    return status;
}

static ExitStatus run(const Arguments *arguments)
{
    Arena arena = {0};
    Error error;
    Watch *watch = start(arguments, &arena, &error);
    ExitStatus status =
        watch ? announce(watch, option_given(arguments, "--json")) : cli_fail(&error);
    while (status == EXIT_FINE && watch_await_change(watch)) {
        if (!watch_run(watch, &error))
            cli_fail(&error);
    }
    watch_close(watch);
    arena_free(&arena);
    return status;
}

static const Option options[] = {
    {"--port", "N", "serve on this port (default 0: a free one)"},
    {"--seed", "N", "start with this seed instead of the scenario's"},
    {"--ticks", "N", "end at tick N instead of at the scenario's duration"},
    {"--set", "NAME=VALUE", "start with a param changed; may be repeated", .repeats = true},
    {"--json", NULL, "print {\"web\": ADDRESS}"},
    {0},
};

const Subcommand subcommand_watch = {
    .name = "watch",
    .operands = "SCENARIO",
    .summary = "Show a scenario in the browser, and run it again at each save",
    .details = "Prints an address on this machine, to open in a browser. When the scenario or a\n"
               "file that it names is saved, the page shows the new run at the same tick, and\n"
               "marks where it parts from the one before. The page also has load errors, each\n"
               "expectation's result, `why`, and the seed and params. Ctrl-C ends it.\n",
    .examples = "tickfray watch guard.json\n"
                "tickfray watch town.json --ticks 600 --set guard_speed=5\n",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
