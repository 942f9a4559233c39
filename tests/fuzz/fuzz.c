#include "fuzz/fuzz.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const FuzzTarget *const fuzz_targets[] = {
    &fuzz_scenario, &fuzz_expression, &fuzz_commands, &fuzz_text,       &fuzz_tiled,
    &fuzz_ldtk,     &fuzz_godot,      &fuzz_csv,      &fuzz_png,        &fuzz_rpc,
    &fuzz_web,      &fuzz_recording,  &fuzz_sweep,    &fuzz_checkpoint, NULL,
};

void fuzz_abort(const char *promise, const Error *error)
{
    fprintf(stderr, "broken promise: %s\n%s\n", promise, error ? error->message : "");
    abort();
}

bool fuzz_accepted(bool fine, const Error *error)
{
    if (!fine)
        REQUIRE_DONE(error->kind == ERROR_INPUT && error->message[0], *error);
    return fine;
}

void fuzz_require_json(const char *text, size_t length)
{
    Arena arena = {0};
    Error error;
    // Infinity is written 1e999, which is JSON, though too large for our own reader.
    char *finite = arena_text(&arena, text, length);
    REQUIRE_DONE(finite || error_memory(&error), error);
    for (char *at = finite; (at = strstr(at, "1e999")); at++)
        at[2] = '0';
    if (!json_parse(finite, length, JSON_STRICT, NULL, &arena, &error)) {
        fprintf(stderr, "%.*s\n", (int)length, text);
        fuzz_abort("the output is JSON", &error);
    }
    arena_free(&arena);
}

static bool read_known_file(void *data, const char *path, size_t limit, Buffer *contents,
                            Error *error)
{
    const FuzzInput *input = data;
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    if (strcmp(name, "input") == 0) {
        buffer_add(contents, input->bytes, input->length);
        return !contents->failed || error_memory(error);
    }
    char known[PATH_MAX];
    snprintf(known, sizeof known, "%s/%s",
             strstr(path, "library/") ? "scenarios/library" : FIXTURES, name);
    return file_read_disk(NULL, known, limit, contents, error);
}

FileReader fuzz_reader(const FuzzInput *input)
{
    return (FileReader){read_known_file, (void *)input};
}

void *fixtures_load(void)
{
    static const char *const paths[FIXTURE_COUNT] = {FIXTURE_SCENARIO, FIXTURES "/marsh.json"};
    Error error;
    Scenario **scenarios = calloc(FIXTURE_COUNT, sizeof(Scenario *));
    REQUIRE(scenarios);
    for (size_t i = 0; i < FIXTURE_COUNT; i++)
        REQUIRE_DONE(scenarios[i] = scenario_load(paths[i], NULL, &error), error);
    return (void *)scenarios;
}

void fixtures_free(void *scenarios)
{
    for (size_t i = 0; i < FIXTURE_COUNT; i++)
        scenario_free(((Scenario **)scenarios)[i]);
    free(scenarios);
}

Scratch scratch_make(void)
{
    Scratch scratch;
    const char *parent = getenv("TMPDIR");
    snprintf(scratch.folder, sizeof scratch.folder, "%s/tickfray-XXXXXX", parent ? parent : "/tmp");
    REQUIRE(mkdtemp(scratch.folder));
    return scratch;
}

const char *scratch_path(const Scratch *scratch, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", scratch->folder, name);
    return path;
}

void scratch_remove(const Scratch *scratch)
{
    DIR *folder = opendir(scratch->folder);
    REQUIRE(folder);
    for (struct dirent *entry; (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    REQUIRE(rmdir(scratch->folder) == 0);
}
