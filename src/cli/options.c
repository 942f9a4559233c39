#include "cli/options.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "platform/thread_pool.h"
#include "record/recording.h"

bool option_overrides(const Arguments *arguments, Arena *arena, LoadOptions *options, Error *error)
{
    ParamOverride *overrides = ARENA_NEW(arena, ParamOverride, (size_t)arguments->option_count + 1);
    if (!overrides)
        return error_memory(error);
    int count = 0;
    for (const char *word; (word = option_nth(arguments, "--set", count)); count++) {
        const char *equals = strchr(word, '=');
        if (!equals || equals == word)
            return error_set(error, ERROR_INPUT, "--set takes NAME=VALUE, not '%s'", word);
        overrides[count].name = arena_text(arena, word, (size_t)(equals - word));
        overrides[count].value = equals + 1;
        if (!overrides[count].name)
            return error_memory(error);
    }
    options->overrides = overrides;
    options->override_count = (uint32_t)count;
    return true;
}

// Only an ordinary file is looked at again, since a pipe has been used up.
static void point_at_from(const char *path, Error *error)
{
    struct stat facts;
    if (error->kind != ERROR_INPUT || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return;
    Error ignored;
    Recording *file = recording_open(path, FILE_RECORDING | FILE_SWEEP, &ignored);
    if (file)
        error_set(error, ERROR_INPUT,
                  "%s is %s, not a scenario; to start from it, use --from with %s", path,
                  file->kind == FILE_SWEEP ? "a sweep's file" : "a recording",
                  file->kind == FILE_SWEEP ? "`run` or `sweep`" : "`run`");
    recording_close(file);
}

void warn_of_near_misses(const Diagnostics *found)
{
    Buffer text = {0};
    for (uint32_t i = 0; i < found->list.count; i++) {
        Advice advice = found->list.items[i].advice;
        if (advice == ADVICE_NEAR_NAME || advice == ADVICE_ASSUMED) {
            diagnostic_write(&found->list.items[i], &text);
            buffer_char(&text, '\n');
        }
    }
    fputs(buffer_string(&text), stderr);
    buffer_free(&text);
}

Scenario *named_scenario(const Arguments *arguments, const char *path, Error *error)
{
    Arena arena = {0};
    Diagnostics found = {0};
    LoadOptions options = {.diagnostics = &found};
    Scenario *scenario = NULL;
    if (option_overrides(arguments, &arena, &options, error))
        scenario = scenario_load(path, &options, error);
    arena_free(&arena);
    if (scenario)
        warn_of_near_misses(&found);
    else
        point_at_from(path, error);
    diagnostics_free(&found);
    return scenario;
}

Scenario *operand_scenario(const Arguments *arguments, Error *error)
{
    return named_scenario(arguments, arguments->operands[0], error);
}

bool option_jobs(const Arguments *arguments, uint32_t *jobs, Error *error)
{
    uint64_t count = cores_available();
    if (!option_whole(arguments, "--jobs", 1, THREAD_POOL_MAX_THREADS, &count, error))
        return false;
    *jobs = count < THREAD_POOL_MAX_THREADS ? (uint32_t)count : THREAD_POOL_MAX_THREADS;
    return true;
}

bool option_ticks(const Arguments *arguments, Tick *ticks, Error *error)
{
    uint64_t count = TICK_NEVER;
    bool valid = option_whole(arguments, "--ticks", 0, MAX_TICKS, &count, error);
    *ticks = (Tick)count;
    return valid;
}

bool option_excludes(const Arguments *arguments, const char *name, const char *const *others,
                     Error *error)
{
    for (; option_given(arguments, name) && *others; others++) {
        if (option_given(arguments, *others))
            return error_set(error, ERROR_INPUT, "%s cannot be given with %s", *others, name);
    }
    return true;
}

bool output_is_apart(const char *output, const char *input, Error *error)
{
    struct stat written, read;
    bool same = output && input && stat(output, &written) == 0 && stat(input, &read) == 0 &&
                written.st_dev == read.st_dev && written.st_ino == read.st_ino;
    return !same || error_set(error, ERROR_INPUT,
                              "%s is an input; give -o another name to write to", output);
}
