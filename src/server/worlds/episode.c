// Memory is planned before it is taken and counted after. What a tick's spawns are forecast to need
// is reserved from the budget, and the tick is refused if that does not fit. Afterwards the charge
// is set to what the episode really holds. One that has grown past the budget in a way that could
// not be foreseen is `outgrown`, and does not step again until there is room.
#include "server/worlds/episode.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "record/replay.h"
#include "run/metrics.h"
#include "server/base/limits.h"
#include "server/worlds/forecast.h"

struct SharedScenario {
    atomic_uint references;
    Scenario *scenario;
    size_t charged;
};

// Counts memory that is about to be taken until the episode is next counted, so that other threads
// cannot plan on it too.
static bool reserve(Episode *episode, size_t bytes, Fault *fault)
{
    if (bytes == 0)
        return true;
    budget_charge(episode->budget, &episode->charged, episode->charged + bytes);
    if (budget_allows(episode->budget, 0, fault))
        return true;
    budget_charge(episode->budget, &episode->charged, episode->charged - bytes);
    return false;
}

bool episode_adopt_scenario(Episode *episode, Scenario *scenario, Fault *fault)
{
    episode->shared = malloc(sizeof *episode->shared);
    if (!episode->shared) {
        scenario_free(scenario);
        return fault_memory(fault);
    }
    *episode->shared = (SharedScenario){.references = 1, .scenario = scenario};
    episode->run.scenario = scenario;
    budget_charge(episode->budget, &episode->shared->charged, scenario_bytes(scenario));
    return budget_allows(episode->budget, 0, fault) &&
           reserve(episode, forecast_tick(&scenario->model, 0), fault);
}

void episode_share_scenario(Episode *episode, const Episode *from)
{
    atomic_fetch_add(&from->shared->references, 1);
    episode->shared = from->shared;
    episode->run.scenario = from->run.scenario;
}

static void release_scenario(SharedScenario *shared, Budget *budget)
{
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    budget_charge(budget, &shared->charged, 0);
    scenario_free(shared->scenario);
    free(shared);
}

// An observer. Its data only names it, since an episode may move.
static bool remember_commands(void *budget, Run *run, Error *error)
{
    static_assert(offsetof(Episode, run) == 0, "an episode is found from its run");
    run->broken = !history_add(&((Episode *)run)->history, run->world, budget);
    return !run->broken || error_memory(error);
}

static bool keep_history(Episode *episode, Fault *fault)
{
    const Observer observer = {remember_commands, episode->budget};
    return run_attach(&episode->run, observer, &fault->error) || fault_as(fault, RPC_INTERNAL);
}

static bool open_recorder(Episode *episode, const RecordTarget *target, Fault *fault)
{
    if (!budget_allows(episode->budget, EPISODE_RECORDER_BYTES, fault))
        return false;
    if (target->name && (!(episode->recording_name = strdup(target->name)) ||
                         !(episode->recording_path = strdup(target->path)) ||
                         !metrics_attach(&episode->run, &fault->error)))
        return fault_memory(fault);
    episode->recorder =
        recorder_attach(&episode->run, episode->recording_path, target->overwrite, &fault->error);
    episode_account(episode);
    return episode->recorder || fault_as(fault, RPC_FILE);
}

bool episode_begin(Episode *episode, uint64_t seed, const RecordTarget *target, Fault *fault)
{
    assert(episode->shared && !episode->recorder);
    const WorldOptions options = {.diagnostics = true};
    episode->seed = seed;
    if (!run_start(&episode->run, episode->run.scenario, seed, &options, &fault->error))
        return fault_as(fault, RPC_SCENARIO);
    episode_account(episode);
    return keep_history(episode, fault) &&
           (!(target->name || target->temporary) || open_recorder(episode, target, fault));
}

bool episode_fork(Episode *copy, const Episode *episode, Fault *fault)
{
    assert(!copy->shared && !copy->run.world);
    if (!budget_allows(copy->budget, world_bytes(episode->run.world), fault))
        return false;
    episode_share_scenario(copy, episode);
    copy->seed = episode->seed;
    copy->history = history_retain(episode->history);
    if (!run_fork(&copy->run, &episode->run, &fault->error))
        return fault_as(fault, RPC_INTERNAL);
    episode_account(copy);
    copy->queued_spawn_bytes = episode->queued_spawn_bytes;
    return keep_history(copy, fault);
}

bool episode_stop_recording(Episode *episode, Fault *fault)
{
    Recorder *recorder = episode->recorder;
    if (!recorder)
        return true;
    bool fine = (!episode->run.tallies || !episode->run.world ||
                 recorder_note_metrics(recorder, &episode->run, &fault->error)) &&
                recorder_finish(recorder, episode->failure != NULL, &fault->error);
    run_detach(&episode->run, recorder);
    episode->recorder = NULL;
    return fine || fault_as(fault, RPC_FILE);
}

static bool check_queue(Episode *episode, const JsonValue *commands, uint32_t first, Fault *fault)
{
    uint32_t refused;
    if (world_check_commands(episode->run.world, episode->run.queued.items,
                             episode->run.queued.count, &refused, &fault->error))
        return true;
    fault->index = refused > first ? refused - first : 0;
    json_place_error(json_list_item(json_as_list(commands), fault->index), &fault->error);
    return fault_as(fault, RPC_COMMAND);
}

// What the spawns of the next tick are likely to take.
static size_t forecast_next_tick(const Episode *episode)
{
    return episode->queued_spawn_bytes +
           forecast_tick(&episode->run.scenario->model, world_tick(episode->run.world) + 1);
}

bool episode_queue(Episode *episode, const JsonValue *commands, const Root *root, Fault *fault)
{
    uint32_t first = episode->run.queued.count;
    uint32_t count = json_as_list(commands).count;
    if (count == 0)
        return true;
    if (count > SERVER_MAX_QUEUED_COMMANDS - first)
        return fault_set(fault, RPC_LIMIT, "one tick can take at most %d commands",
                         SERVER_MAX_QUEUED_COMMANDS);

    const FileReader reader = root_reader(root);
    const CommandOptions options = {.world = episode->run.world,
                                    .earlier = episode->run.queued.items,
                                    .earlier_count = first,
                                    .reader = &reader};
    CommandList list;
    if (!commands_read(episode->run.scenario, commands, &options, &list, &fault->error)) {
        fault->index = fault->error.index;
        return fault_as(fault, RPC_COMMAND);
    }
    size_t bytes = list.store->arena.size;
    size_t spawn_bytes =
        forecast_commands(&episode->run.scenario->model, list.commands, list.count);
    bool fine =
        budget_allows(episode->budget, bytes + spawn_bytes + forecast_next_tick(episode), fault) &&
        (run_queue(&episode->run, list.commands, list.count, &fault->error) ||
         fault_memory(fault)) &&
        check_queue(episode, commands, first, fault);
    command_store_release(list.store);
    if (!fine) {
        run_unqueue(&episode->run, first);
        return false;
    }
    episode->queued_bytes += bytes;
    episode->queued_spawn_bytes += spawn_bytes;
    return true;
}

bool episode_can_step(Episode *episode, Fault *fault)
{
    if (!episode->run.world || episode->failure)
        return fault_set(fault, RPC_STATE, "the world has failed (%s); reset or close it",
                         episode->failure ? episode->failure : "out of memory");
    episode->outgrown = episode->outgrown && !budget_allows(episode->budget, 0, fault);
    return !episode->outgrown;
}

// A world that broke, or whose history has a gap, is lost. One whose recorder failed can be read.
static bool fail(Episode *episode, Fault *fault)
{
    episode->failure = strdup(fault->error.message);
    if (episode->run.broken) {
        world_free(episode->run.world);
        episode->run.world = NULL;
    }
    return fault_as(fault, episode->run.broken ? RPC_LIMIT : RPC_FILE);
}

bool episode_step(Episode *episode, Fault *fault)
{
    assert(!episode->failure);
    size_t spawn_bytes = forecast_next_tick(episode);
    if (!reserve(episode, spawn_bytes, fault))
        return false;
    bool fine = run_step(&episode->run, &fault->error) || fail(episode, fault);
    episode->queued_bytes = episode->queued_spawn_bytes = 0;
    if (spawn_bytes > 0)
        episode_account(episode);
    return fine;
}

void episode_account(Episode *episode)
{
    size_t bytes = (episode->run.world ? world_bytes(episode->run.world) : 0) +
                   episode->queued_bytes + ARRAY_BYTES(&episode->run.queued) +
                   (episode->recorder ? EPISODE_RECORDER_BYTES : 0);
    bool grew = bytes > episode->charged;
    budget_charge(episode->budget, &episode->charged, bytes);
    if (grew && !budget_allows(episode->budget, 0, NULL))
        episode->outgrown = true;
}

size_t episode_footprint(const Episode *episode)
{
    return episode->charged + episode->shared->charged +
           (episode->run.world ? forecast_next_tick(episode) : 0);
}

void episode_end(Episode *episode)
{
    run_free(&episode->run);
    history_release(episode->history, episode->budget);
    release_scenario(episode->shared, episode->budget);
    free(episode->recording_name);
    free(episode->recording_path);
    free(episode->failure);
    budget_charge(episode->budget, &episode->charged, 0);
    *episode = (Episode){.budget = episode->budget};
}

// Simulating the past again: out of a recording, and into one.

static bool may_go_on(Cancellation cancellation, Fault *fault)
{
    if (atomic_load(cancellation.cancelled))
        return fault_cancelled(fault);
    return cancellation.deadline == 0 || uv_hrtime() < cancellation.deadline ||
           fault_set(fault, RPC_QUERY,
                     "the world is not being recorded, and simulating it again passed the time "
                     "limit; world.fork with `record` gives a copy that is");
}

static bool replay_to(Episode *episode, Replay *replay, Tick tick, Cancellation cancellation,
                      Fault *fault)
{
    for (Tick next = world_tick(episode->run.world); next <= tick; next++) {
        if (!may_go_on(cancellation, fault))
            return false;
        if (!replay_advance(replay, next, &fault->error))
            return fault_as(fault, RPC_FILE);
        budget_charge(episode->budget, &episode->charged, world_bytes(episode->run.world));
        if (!budget_allows(episode->budget, 0, fault))
            return false;
    }
    return true;
}

static bool replay_recording(Episode *episode, Recording *recording, Tick tick,
                             Cancellation cancellation, Fault *fault)
{
    if (!recording_check_tick(recording, tick, &fault->error))
        return fault_as(fault, RPC_INVALID_PARAMS);
    Scenario *scenario = recording_scenario(recording, NULL, &fault->error);
    if (!scenario)
        return fault_as(fault, RPC_SCENARIO);
    if (!episode_adopt_scenario(episode, scenario, fault))
        return false;
    // At least one tick is stepped, so that the world has the journal of its latest.
    Checkpoint checkpoint = checkpoint_read(recording, tick - (tick > 0), scenario);
    Replay *replay =
        history_read(&episode->history, recording, checkpoint.tick, episode->budget, &fault->error)
            ? replay_resume(&episode->run, recording, scenario, &checkpoint, tick, NULL,
                            &fault->error)
            : NULL;
    checkpoint_free(&checkpoint);
    if (!replay)
        return fault_as(fault, RPC_FILE);
    bool fine =
        keep_history(episode, fault) && replay_to(episode, replay, tick, cancellation, fault);
    episode->seed = recording->seed;
    run_detach(&episode->run, replay);
    episode_account(episode);
    return fine;
}

bool episode_from_recording(Episode *episode, const char *path, Tick tick,
                            Cancellation cancellation, Fault *fault)
{
    Recording *recording = recording_open(path, FILE_RECORDING, &fault->error);
    if (!recording)
        return fault_as(fault, RPC_FILE);
    tick = tick == TICK_NEVER ? recording->last_tick : tick;
    bool fine = replay_recording(episode, recording, tick, cancellation, fault);
    recording_close(recording);
    return fine;
}

typedef ARRAY(const History *) HistoryStack; // the earliest last

static bool supply_history(void *data, Run *run, Tick tick, Error *error)
{
    HistoryStack *to_come = data;
    return to_come->count == 0 || to_come->items[to_come->count - 1]->tick != tick ||
           run_queue_text(run, to_come->items[--to_come->count]->commands, NULL, error);
}

// Takes the episode's world from tick 0 to `goal`.
static bool catch_up(Episode *episode, Tick goal, Cancellation cancellation, Fault *fault)
{
    HistoryStack to_come = {0};
    bool fine = true;
    for (const History *entry = episode->history; entry && fine; entry = entry->earlier)
        fine = ARRAY_PUSH(&to_come, entry) || fault_memory(fault);
    episode->run.source = (CommandSupply){supply_history, &to_come};
    for (Tick tick = 1; fine && tick <= goal; tick++)
        fine = may_go_on(cancellation, fault) &&
               (run_step(&episode->run, &fault->error) || fault_as(fault, RPC_FILE));
    run_detach(&episode->run, &to_come);
    free(to_come.items);
    return fine;
}

bool episode_record(Episode *episode, const RecordTarget *target, Cancellation cancellation,
                    Fault *fault)
{
    assert(!episode->recorder);
    Run old = episode->run;
    Tick tick = world_tick(old.world);
    uint64_t hash = world_hash(old.world);
    world_free(old.world); // at once, so that the two are never in memory together
    old.world = NULL;
    bool fine = episode_begin(episode, episode->seed, target, fault) &&
                catch_up(episode, tick, cancellation, fault) &&
                (run_queue(&episode->run, old.queued.items, old.queued.count, &fault->error) ||
                 fault_memory(fault));
    run_free(&old);
    if (!fine)
        return false;
    if (world_hash(episode->run.world) != hash)
        return fault_set(fault, RPC_INTERNAL, "simulating the world again gave another hash");
    episode_account(episode);
    return recorder_note_tick(episode->recorder, "forked_at", tick, &fault->error) ||
           fault_as(fault, RPC_FILE);
}
