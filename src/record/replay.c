#include "record/replay.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/version.h"
#include "record/compare.h"
#include "scenario/commands.h"

struct Replay {
    Recording *recording;
    const Scenario *scenario;
    World *world;
    Rows hashes;        // of every tick, read in step with the world
    Rows command_ticks; // the ticks in which a client gave commands
    Tick next_commands;
    bool matches;
    Buffer json;
};

static bool damaged(const Replay *replay, Error *error)
{
    return recording_lacks_tick(replay->recording, world_tick(replay->world), error);
}

static bool compare_hash(Replay *replay, Error *error)
{
    Rows *hashes = &replay->hashes;
    if (!rows_next(hashes))
        return rows_end(hashes, error) && damaged(replay, error);
    if (rows_integer(hashes, 0) != world_tick(replay->world))
        return damaged(replay, error);
    char hash[HASH_TEXT_SIZE];
    hash_format(world_hash(replay->world), hash);
    replay->matches = strcmp(hash, rows_text(hashes, 1)) == 0;
    return true;
}

static bool find_next_commands(Replay *replay, Error *error)
{
    Rows *ticks = &replay->command_ticks;
    bool found = rows_next(ticks);
    replay->next_commands = found ? (Tick)rows_integer(ticks, 0) : TICK_NEVER;
    return found || rows_end(ticks, error);
}

Replay *replay_open(Recording *recording, const Scenario *scenario, const WorldOptions *options,
                    Error *error)
{
    Replay *replay = calloc(1, sizeof *replay);
    if (!replay) {
        error_memory(error);
        return NULL;
    }
    replay->recording = recording;
    replay->scenario = scenario;
    replay->world = world_create(&scenario->model, recording->seed, options, error);
    if (replay->world) {
        sqlite3 *database = recording->database;
        replay->hashes = rows_start(database, "SELECT tick, hash FROM ticks ORDER BY tick");
        if (compare_hash(replay, error)) {
            replay->command_ticks = rows_start(
                database, "SELECT DISTINCT tick FROM commands WHERE source = 'client' ORDER BY 1");
            if (find_next_commands(replay, error))
                return replay;
        }
    }
    replay_free(replay);
    return NULL;
}

void replay_free(Replay *replay)
{
    if (!replay)
        return;
    sqlite3_finalize(replay->hashes.statement);
    sqlite3_finalize(replay->command_ticks.statement);
    world_free(replay->world);
    buffer_free(&replay->json);
    free(replay);
}

World *replay_world(const Replay *replay)
{
    return replay->world;
}

World *replay_take_world(Replay *replay)
{
    World *world = replay->world;
    replay->world = NULL;
    return world;
}

bool replay_matches(const Replay *replay)
{
    return replay->matches;
}

static bool read_commands(Replay *replay, const char *query, CommandList *list, Error *error)
{
    Buffer *json = &replay->json;
    buffer_clear(json);
    buffer_char(json, '[');
    Rows rows = rows_start(replay->recording->database, query);
    rows_bind_integer(&rows, 1, replay->next_commands);
    for (const char *comma = ""; rows_next(&rows); comma = ",") {
        buffer_text(json, comma);
        buffer_text(json, rows_text(&rows, 0));
    }
    buffer_char(json, ']');
    CommandOptions options = {.world = replay->world, .reader = &recording_no_files};
    return rows_end(&rows, error) && (!json->failed || error_memory(error)) &&
           commands_read_text(replay->scenario, json->bytes, &options, list, error);
}

#define CLIENT_COMMANDS "SELECT command FROM commands WHERE tick = ?1 AND source = 'client'"

// A command that was refused may name an agent that had gone, and then cannot be read again. It
// changed nothing, so it can be left out.
static bool load_commands(Replay *replay, CommandList *list, Error *error)
{
    const char *all = CLIENT_COMMANDS " ORDER BY seq";
    const char *applied = CLIENT_COMMANDS " AND seq + 1 NOT IN (SELECT seq FROM events"
                                          " WHERE tick = ?1 AND kind = 'refused') ORDER BY seq";
    if (read_commands(replay, all, list, error) ||
        (error->kind == ERROR_INPUT && read_commands(replay, applied, list, error)))
        return find_next_commands(replay, error);
    return error_prefix(error, "%s: the commands of tick %u", replay->recording->path,
                        replay->next_commands);
}

bool replay_step(Replay *replay, Error *error)
{
    Tick tick = world_tick(replay->world) + 1;
    CommandList list = {0};
    bool fine = recording_check_tick(replay->recording, tick, error) &&
                (tick != replay->next_commands || load_commands(replay, &list, error)) &&
                world_step(replay->world, list.commands, list.count, error);
    command_store_release(list.store);
    return fine && compare_hash(replay, error);
}

static bool mismatch(const Replay *replay, Error *error)
{
    const Recording *recording = replay->recording;
    Tick tick = world_tick(replay->world);
    if (recording->rules != TICKFRAY_RULES)
        return error_set(error, ERROR_INPUT,
                         "%s was recorded under rules %d, and this tickfray has rules %d, under "
                         "which it runs differently from tick %u",
                         recording->path, recording->rules, TICKFRAY_RULES, tick);
    return error_set(error, ERROR_INPUT,
                     "%s runs differently from tick %u when it is simulated again; 'tickfray "
                     "replay' says how",
                     recording->path, tick);
}

bool replay_advance(Replay *replay, Tick tick, Recorder *recorder, Error *error)
{
    if (!recording_check_tick(replay->recording, tick, error))
        return false;
    while (replay->matches && world_tick(replay->world) < tick) {
        if (!replay_step(replay, error) ||
            (recorder && !recorder_take(recorder, replay->world, error)))
            return false;
    }
    return replay->matches || mismatch(replay, error);
}

bool replay_explain(const Replay *replay, Buffer *out, Error *error)
{
    Tick tick = world_tick(replay->world);
    WorldOptions options = {.diagnostics = true};
    Replay *again = replay_open(replay->recording, replay->scenario, &options, error);
    Recorder *recorder =
        again ? recorder_open(NULL, false, replay->scenario, again->world, error) : NULL;
    bool fine = recorder != NULL;
    while (fine && world_tick(again->world) < tick)
        fine = replay_step(again, error) && recorder_take(recorder, again->world, error);
    Recording *simulated = fine ? recorder_read(recorder, error) : NULL;
    fine = simulated && compare_tick(replay->recording, simulated, tick, out, error);
    recording_close(simulated);
    recorder_free(recorder);
    replay_free(again);
    return fine;
}
