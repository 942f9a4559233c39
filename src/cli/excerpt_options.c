#include "cli/excerpt_options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool parse_range(const char *text, ExcerptRequest *request, Error *error)
{
    const char *colon = strchr(text, ':');
    if (!colon)
        return error_set(error, ERROR_INPUT,
                         "--ticks needs a first and a last tick, as in 600:1200, not '%s'", text);
    char start[32];
    snprintf(start, sizeof start, "%.*s", (int)(colon - text), text);
    uint64_t first = 0;
    uint64_t last = TICK_NEVER;
    if ((*start && !parse_whole(start, "the first of --ticks", 0, MAX_TICKS, &first, error)) ||
        (colon[1] &&
         !parse_whole(colon + 1, "the last of --ticks", first, MAX_TICKS, &last, error)))
        return false;
    request->first = (Tick)first;
    request->last = (Tick)last;
    return true;
}

bool option_excerpt(const Arguments *arguments, Recording *file, Excerpt *excerpt, Error *error)
{
    const char *ticks = option_text(arguments, "--ticks");
    if (file->kind == FILE_SWEEP)
        return (!ticks && !option_given(arguments, "--agents")) ||
               error_set(error, ERROR_INPUT,
                         "--ticks and --agents are for recordings, and %s is a sweep's file",
                         file->path);
    const char **agents = calloc((size_t)arguments->option_count + 1, sizeof *agents);
    if (!agents)
        return error_memory(error);
    ExcerptRequest request = {.last = TICK_NEVER, .agents = agents};
    for (int nth = 0; (agents[nth] = option_nth(arguments, "--agents", nth)); nth++)
        request.agent_count++;
    bool fine = (!ticks || parse_range(ticks, &request, error)) &&
                excerpt_open(excerpt, file, &request, error);
    free((void *)agents);
    return fine;
}
