#include "record/replay.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/version.h"
#include "record/audit.h"
#include "record/compare.h"
#include "record/view_guard.h"

struct Replay {
    Recording *recording;
    Run *run;
    Rows hashes;        // of every tick, read in step with the world
    Rows command_ticks; // the ticks in which a client gave commands
    Tick next_commands;
    bool matches;
    Buffer json;
};

static bool compare_hash(void *data, Run *run, Error *error)
{
    Replay *replay = data;
    Rows *hashes = &replay->hashes;
    Tick tick = world_tick(run->world);
    renew_view_budget(replay->recording);
    if (!rows_next(hashes))
        return rows_end(hashes, error) && recording_lacks_tick(replay->recording, tick, error);
    if (rows_integer(hashes, 0) != tick)
        return recording_lacks_tick(replay->recording, tick, error);
    char hash[HASH_TEXT_SIZE];
    hash_format(world_hash(run->world), hash);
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

static bool queue_commands(Replay *replay, Error *error)
{
    Buffer *json = &replay->json;
    buffer_clear(json);
    buffer_char(json, '[');
    Rows rows = rows_start(
        replay->recording->database,
        "SELECT command FROM commands WHERE tick = ?1 AND source = 'client' ORDER BY seq");
    rows_bind_integer(&rows, 1, replay->next_commands);
    for (const char *comma = ""; rows_next(&rows); comma = ",") {
        buffer_text(json, comma);
        buffer_text(json, rows_text(&rows, 0));
    }
    buffer_char(json, ']');
    return rows_end(&rows, error) && (!json->failed || error_memory(error)) &&
           run_queue_recorded(replay->run, json->bytes, error);
}

static bool load_commands(Replay *replay, Error *error)
{
    if (queue_commands(replay, error))
        return find_next_commands(replay, error);
    return error_prefix(error, "%s: the commands of tick %u", replay->recording->path,
                        replay->next_commands);
}

static bool supply_commands(void *data, Run *run, Tick tick, Error *error)
{
    (void)run;
    Replay *replay = data;
    return recording_check_tick(replay->recording, tick, error) &&
           (tick != replay->next_commands || load_commands(replay, error));
}

static void free_replay(void *data)
{
    Replay *replay = data;
    sqlite3_finalize(replay->hashes.statement);
    sqlite3_finalize(replay->command_ticks.statement);
    buffer_free(&replay->json);
    free(replay);
}

// Follows the recording from the tick at which the run stands, as far as `last`.
static Replay *replay_attach(Run *run, Recording *recording, Tick last, Error *error)
{
    Replay *replay = malloc(sizeof *replay);
    if (!replay) {
        error_memory(error);
        return NULL;
    }
    sqlite3 *database = recording->database;
    *replay = (Replay){recording, run};
    replay->hashes =
        rows_start(database, "SELECT tick, hash FROM ticks WHERE tick >= ?1 ORDER BY 1");
    rows_bind_integer(&replay->hashes, 1, world_tick(run->world));
    run->source = (CommandSupply){supply_commands, replay};
    if (run_attach(run, (Observer){compare_hash, replay, free_replay}, error)) {
        replay->command_ticks = rows_start(
            database, "SELECT DISTINCT tick FROM commands WHERE source = 'client' AND tick > ?1"
                      " AND tick <= ?2 ORDER BY 1");
        rows_bind_integer(&replay->command_ticks, 1, world_tick(run->world));
        rows_bind_integer(&replay->command_ticks, 2, last);
        if (find_next_commands(replay, error))
            return replay;
    }
    run_detach(run, replay);
    return NULL;
}

Replay *replay_start(Run *run, Recording *recording, const Scenario *scenario,
                     const WorldOptions *options, Error *error)
{
    return run_start(run, scenario, recording->seed, options, error)
               ? replay_attach(run, recording, recording->last_tick, error)
               : NULL;
}

Replay *replay_resume(Run *run, Recording *recording, const Scenario *scenario,
                      Checkpoint *checkpoint, Tick last, const WorldOptions *options, Error *error)
{
    if (!checkpoint->world)
        return replay_start(run, recording, scenario, options, error);
    *run = (Run){scenario, checkpoint->world};
    checkpoint->world = NULL;
    if (options)
        world_set_options(run->world, options);
    return replay_attach(run, recording, last, error);
}

Replay *replay_start_near(Run *run, Recording *recording, const Scenario *scenario, Tick last,
                          const WorldOptions *options, Error *error)
{
    // At least one tick is stepped, so that the world has the journal of its latest.
    Checkpoint checkpoint = checkpoint_read(recording, last - (last > 0), scenario);
    Replay *replay = replay_resume(run, recording, scenario, &checkpoint, last, options, error);
    checkpoint_free(&checkpoint);
    return replay;
}

bool replay_matches(const Replay *replay)
{
    return replay->matches;
}

static bool mismatch(const Replay *replay, Error *error)
{
    const Recording *recording = replay->recording;
    Tick tick = world_tick(replay->run->world);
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

bool replay_advance(Replay *replay, Tick tick, Error *error)
{
    if (!recording_check_tick(replay->recording, tick, error))
        return false;
    while (replay->matches && world_tick(replay->run->world) < tick) {
        if (!run_step(replay->run, error))
            return false;
    }
    return replay->matches || mismatch(replay, error);
}

bool replay_check(Run *run, Recording *recording, const Scenario *scenario, Tick last,
                  Tick *differs_at, Buffer *difference, Error *error)
{
    Replay *replay =
        replay_start(run, recording, scenario, &(WorldOptions){.diagnostics = true}, error);
    Recorder *recorder = replay ? recorder_attach(run, NULL, false, error) : NULL;
    bool fine = recorder != NULL;
    while (fine && replay->matches && world_tick(run->world) < last)
        fine = run_step(run, error);
    Recording *simulated = fine ? recorder_read(recorder, error) : NULL;
    if (!simulated)
        return false;
    *differs_at = world_tick(run->world);
    fine = replay->matches ? audit_rows(recording, simulated, differs_at, difference, error)
                           : compare_tick(recording, simulated, *differs_at, difference, error);
    recording_close(simulated);
    return fine;
}
