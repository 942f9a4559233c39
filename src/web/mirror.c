#include "web/mirror.h"

#include <string.h>
#include <uv.h>

#include "base/hash.h"
#include "json/write.h"

enum { CATCH_UP_NANOSECONDS = 300 * 1000 * 1000 };

static uint64_t whole_in(const JsonValue *object, const char *key)
{
    return (uint64_t)json_get(object, key)->valuedouble;
}

static const JsonValue *ask_history(const Mirror *mirror, const Remote *remote, Arena *arena,
                                    Error *error)
{
    Buffer params = {0};
    json_open(&params, '{');
    json_number_field(&params, "world", (double)mirror->world);
    json_number_field(&params, "after", mirror->run.world ? world_tick(mirror->run.world) : 0);
    json_bool_field(&params, "scenario", !mirror->scenario);
    json_close(&params, '}');
    const JsonValue *history = remote_call(remote, "world.history", &params, arena, error);
    buffer_free(&params);
    return history;
}

static bool begin(Mirror *mirror, const JsonValue *history, Error *error)
{
    const LoadOptions loading = {.reader = &no_files};
    const WorldOptions options = {.diagnostics = true};
    uint64_t seed = 0;
    json_to_seed(json_get(history, "seed"), &seed);
    mirror->resets = whole_in(history, "resets");
    mirror->scenario = scenario_load_json(json_get(history, "scenario"), &loading, error);
    return mirror->scenario && run_start(&mirror->run, mirror->scenario, seed, &options, error) &&
           (mirror->recorder = recorder_attach(&mirror->run, NULL, false, error));
}

static bool queue(Run *run, const JsonValue *commands, Error *error)
{
    Buffer text = {0};
    json_tree(&text, commands);
    bool fine = text.failed ? error_memory(error) : run_queue_recorded(run, text.bytes, error);
    buffer_free(&text);
    return fine;
}

static bool follow(Mirror *mirror, const JsonValue *history, uint64_t deadline, Error *error)
{
    Run *run = &mirror->run;
    const JsonValue *entry = json_first(json_get(history, "commands"));
    uint64_t through = whole_in(history, "through");
    while (world_tick(run->world) < through) {
        if (entry && whole_in(entry, "tick") == world_tick(run->world) + 1) {
            if (!queue(run, json_get(entry, "commands"), error))
                return false;
            entry = entry->next;
        }
        if (!run_step(run, error))
            return false;
        if (uv_hrtime() > deadline)
            break;
    }
    char hash[HASH_TEXT_SIZE];
    hash_format(world_hash(run->world), hash);
    mirror->goal = (Tick)whole_in(history, "tick");
    return world_tick(run->world) != mirror->goal ||
           strcmp(hash, json_get_text(history, "hash")) == 0 ||
           error_set(error, ERROR_SYSTEM, "simulating the world again gave another hash");
}

bool mirror_catch_up(Mirror *mirror, const Remote *remote, bool stay, Error *error)
{
    Arena arena = {0};
    const JsonValue *history = ask_history(mirror, remote, &arena, error);
    if (history && mirror->run.world && whole_in(history, "resets") != mirror->resets) {
        arena_free(&arena);
        mirror->goal = world_tick(mirror->run.world);
        if (stay)
            return true;
        mirror_clear(mirror); // with its scenario, since a reset can change the params
        history = ask_history(mirror, remote, &arena, error);
    }
    bool fine = history && (mirror->run.world || begin(mirror, history, error)) &&
                follow(mirror, history, uv_hrtime() + CATCH_UP_NANOSECONDS, error);
    arena_free(&arena);
    if (!fine)
        mirror_clear(mirror);
    return fine;
}

void mirror_clear(Mirror *mirror)
{
    run_free(&mirror->run);
    scenario_free(mirror->scenario);
    *mirror = (Mirror){.world = mirror->world};
}
