// Every tick is supervised from within. Memory is counted as the world takes it, and the tick is
// cut short if the budget does not let it grow, or if it has been cancelled. Half a tick is of no
// use, so that world is freed, and the episode is set back: it stands at its latest whole tick,
// which is all that its recorder and subscribers have seen. A run is a function of its commands, so
// the world can be made again when it is next wanted, from the history and the latest savepoint.
#include "server/worlds/episode.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "record/replay.h"
#include "run/learners.h"
#include "run/metrics.h"
#include "server/base/limits.h"
#include "server/worlds/forecast.h"

struct SharedScenario {
    atomic_uint references;
    Scenario *scenario;
    size_t charged;
};

// In nanoseconds.
enum {
    // A savepoint is made after this much stepping, and so much more for each byte of the world
    // that copying adds a few per cent at most.
    SAVEPOINT_PERIOD = 100000000,
    SAVEPOINT_PERIOD_A_BYTE = 20,
    // A cancelled tick is given as long as it would take to make the world again, within these.
    LEAST_GRACE = 50000000,
    MOST_GRACE = 2000000000,
    QUICK_REDO = 1000000000, // a world that is set back by no more than this is not left so
};

size_t episode_holding(const Episode *episode)
{
    return episode->charged + (episode->history ? episode->history->total : 0);
}

// A recorder copies the world's journal into its queue, and the rest of it for a checkpoint.
static void charge(Episode *episode, size_t world_bytes)
{
    budget_charge(episode->budget, &episode->charged,
                  world_bytes + episode->queued_bytes + ARRAY_BYTES(&episode->run.queued) +
                      (episode->recorder ? EPISODE_RECORDER_BYTES + world_bytes : 0));
}

void episode_account(Episode *episode)
{
    const World *world = episode->run.world;
    if (world)
        episode->world_bytes = world_bytes(world);
    charge(episode, world ? episode->world_bytes : 0);
}

static bool may_grow(const Episode *episode, size_t bytes, Fault *fault)
{
    return budget_lets_grow(episode->budget, episode_holding(episode), bytes, fault);
}

static void note_whole_tick(Episode *episode)
{
    episode->tick = world_tick(episode->run.world);
    episode->hash = world_hash(episode->run.world);
}

// The supervision of some steps.
typedef struct {
    Episode *episode;
    Cancellation cancellation;
    uint64_t grace;        // for a tick to end in, once it is found to be cancelled
    uint64_t cancelled_at; // 0 until then
    size_t credit;         // the episode may hold this much, whatever the budget says
    size_t world_bytes;    // at the latest look
    Fault refusal;         // its code is RPC_FINE until there is one
} Watch;

// The Fault is large, and is left as it is but for its code.
static void watch_begin(Watch *watch, Episode *episode, Cancellation cancellation, size_t credit)
{
    watch->episode = episode;
    watch->cancellation = cancellation;
    watch->grace = watch->cancelled_at = 0;
    watch->credit = credit;
    watch->refusal.code = RPC_FINE;
}

static bool is_wanted(Watch *watch)
{
    if (watch->cancellation.cancelled && atomic_load(watch->cancellation.cancelled)) {
        uint64_t now = uv_hrtime();
        watch->cancelled_at = watch->cancelled_at ? watch->cancelled_at : now;
        return now - watch->cancelled_at < watch->grace || fault_cancelled(&watch->refusal);
    }
    return watch->cancellation.deadline == 0 || uv_hrtime() < watch->cancellation.deadline ||
           fault_set(&watch->refusal, RPC_QUERY,
                     "the world is not being recorded, and simulating it again passed the time "
                     "limit; world.fork with `record` gives a copy that is");
}

static bool watch_allows(void *data, const World *world)
{
    Watch *watch = data;
    Episode *episode = watch->episode;
    size_t before = episode->charged;
    watch->world_bytes = world_bytes(world);
    charge(episode, watch->world_bytes);
    return is_wanted(watch) && (episode->charged <= before || episode->charged <= watch->credit ||
                                may_grow(episode, 0, &watch->refusal));
}

// With no `watch`, those that a world is left with.
static WorldOptions options_under(Watch *watch, bool diagnostics)
{
    return (WorldOptions){.diagnostics = diagnostics,
                          .supervisor = {watch ? watch_allows : NULL, watch}};
}

static void supervise(World *world, Watch *watch, bool diagnostics)
{
    const WorldOptions options = options_under(watch, diagnostics);
    world_set_options(world, &options);
}

// For a step that has failed: the watch's reason if it has one, or else this code.
static bool blame(const Watch *watch, RpcCode code, Fault *fault)
{
    if (!watch->refusal.code)
        return fault_as(fault, code);
    *fault = watch->refusal;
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
    return budget_allows(episode->budget, forecast_tick(&scenario->model, 0), fault);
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

bool episode_may_record(const Episode *episode, Fault *fault)
{
    size_t bytes = EPISODE_RECORDER_BYTES + episode->world_bytes;
    return episode->charged + bytes <= episode->credit ||
           budget_allows(episode->budget, bytes, fault);
}

bool episode_start_recording(Episode *episode, const RecordTarget *target, Fault *fault)
{
    if (target->name && (!(episode->recording_name = strdup(target->name)) ||
                         !(episode->recording_path = strdup(target->path)) ||
                         !metrics_attach(&episode->run, &fault->error)))
        return fault_memory(fault);
    episode->recorder =
        recorder_attach(&episode->run, episode->recording_path, target->overwrite, &fault->error);
    episode_account(episode);
    return episode->recorder || fault_as(fault, RPC_FILE);
}

bool episode_begin(Episode *episode, uint64_t seed, Cancellation cancellation, Fault *fault)
{
    assert(episode->shared && !episode->recorder);
    Watch watch;
    watch_begin(&watch, episode, cancellation, episode->credit);
    const WorldOptions options = options_under(&watch, true);
    uint64_t began = uv_hrtime();
    episode->seed = seed;
    if (!run_start(&episode->run, episode->run.scenario, seed, &options, &fault->error))
        return blame(&watch, RPC_SCENARIO, fault);
    supervise(episode->run.world, NULL, true);
    episode->redo_time += episode->savepoint ? 0 : uv_hrtime() - began;
    note_whole_tick(episode);
    episode_account(episode);
    return keep_history(episode, fault);
}

bool episode_fork(Episode *copy, const Episode *episode, Fault *fault)
{
    assert(!copy->shared && !copy->run.world);
    if (!budget_allows(copy->budget, world_bytes(episode->run.world), fault))
        return false;
    episode_share_scenario(copy, episode);
    copy->seed = episode->seed;
    copy->history = history_retain(episode->history);
    copy->savepoint = savepoint_retain(episode->savepoint);
    copy->redo_time = episode->redo_time;
    if (!run_fork(&copy->run, &episode->run, &fault->error))
        return fault_as(fault, RPC_INTERNAL);
    note_whole_tick(copy);
    episode_account(copy);
    copy->queued_spawn_bytes = episode->queued_spawn_bytes;
    return keep_history(copy, fault);
}

// If this does not succeed, the episode only stays set back.
static void recover_if_quick(Episode *episode)
{
    Fault unheard;
    if (episode->redo_time <= QUICK_REDO)
        episode_recover(episode, (Cancellation){0}, &unheard);
}

bool episode_stop_recording(Episode *episode, Fault *fault)
{
    Recorder *recorder = episode->recorder;
    if (!recorder)
        return true;
    recover_if_quick(episode); // for the metrics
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

bool episode_queue(Episode *episode, const JsonValue *commands, const Root *root, Meter *meter,
                   Fault *fault)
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
                                    .reader = &reader,
                                    .meter = meter};
    CommandList list;
    if (!commands_read(episode->run.scenario, commands, &options, &list, &fault->error)) {
        fault->index = fault->error.index;
        return fault_as(fault, RPC_COMMAND);
    }
    size_t bytes = list.store->arena.size;
    size_t spawn_bytes =
        forecast_commands(&episode->run.scenario->model, list.commands, list.count);
    bool fine = may_grow(episode, bytes + spawn_bytes + forecast_next_tick(episode), fault) &&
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

bool episode_can_step(const Episode *episode, Fault *fault)
{
    return ((episode->run.world || episode->set_back) && !episode->failure) ||
           fault_set(fault, RPC_STATE, "the world has failed (%s); reset or close it",
                     episode->failure ? episode->failure : "out of memory");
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

// One that has outgrown the budget is left set back, which gives the others room.
static bool set_back(Episode *episode, const Watch *watch, Fault *fault)
{
    world_free(episode->run.world);
    episode->run.world = NULL;
    episode->run.broken = false;
    episode->set_back = true;
    episode_account(episode);
    if (watch->refusal.code == RPC_CANCELLED)
        recover_if_quick(episode);
    *fault = watch->refusal;
    return false;
}

bool episode_step(Episode *episode, const atomic_bool *cancelled, Fault *fault)
{
    assert(!episode->failure && episode->run.world);
    size_t spawn_bytes = forecast_next_tick(episode);
    if (spawn_bytes > 0 && !may_grow(episode, spawn_bytes, fault))
        return false;
    if (episode->redo_time > SAVEPOINT_PERIOD + SAVEPOINT_PERIOD_A_BYTE * episode->world_bytes &&
        savepoint_renew(&episode->savepoint, episode->run.world, episode->budget))
        episode->redo_time = 0;

    Watch watch;
    watch_begin(&watch, episode, (Cancellation){cancelled}, 0);
    watch.grace = (uint64_t)clamp((double)episode->redo_time, LEAST_GRACE, MOST_GRACE);
    supervise(episode->run.world, &watch, episode->diagnostics);
    uint64_t began = uv_hrtime();
    bool fine = run_step(&episode->run, &fault->error);
    if (watch.refusal.code)
        return set_back(episode, &watch, fault);
    episode->redo_time += uv_hrtime() - began;
    supervise(episode->run.world, NULL, episode->diagnostics);
    if (!episode->run.broken) {
        note_whole_tick(episode);
        episode->world_bytes = watch.world_bytes;
    }
    episode->queued_bytes = episode->queued_spawn_bytes = 0;
    return fine || fail(episode, fault);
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
    savepoint_release(episode->savepoint, episode->budget);
    release_scenario(episode->shared, episode->budget);
    free(episode->recording_name);
    free(episode->recording_path);
    free(episode->failure);
    budget_charge(episode->budget, &episode->charged, 0);
    *episode = (Episode){.budget = episode->budget};
}

// Simulating the past again: out of a recording, after a setback, and into a recording.

static bool replay_to(Episode *episode, Replay *replay, Tick tick, Watch *watch, Fault *fault)
{
    bool fine = replay_advance(replay, tick, &fault->error) || blame(watch, RPC_FILE, fault);
    supervise(episode->run.world, NULL, false);
    note_whole_tick(episode);
    episode->redo_time = UINT64_MAX / 2; // nobody knows, so its first step makes a savepoint
    return fine;
}

static bool replay_recording(Episode *episode, Recording *recording, Tick tick, Meter *meter,
                             Cancellation cancellation, Fault *fault)
{
    if (!recording_check_tick(recording, tick, &fault->error))
        return fault_as(fault, RPC_INVALID_PARAMS);
    Scenario *scenario =
        recording_scenario(recording, &(LoadOptions){.meter = meter}, &fault->error);
    if (!scenario)
        return fault_as(fault, RPC_SCENARIO);
    if (!episode_adopt_scenario(episode, scenario, fault))
        return false;
    // At least one tick is stepped, so that the world has the journal of its latest.
    Checkpoint checkpoint = checkpoint_read(recording, tick - (tick > 0), scenario);
    Watch watch;
    watch_begin(&watch, episode, cancellation, 0);
    const WorldOptions options = options_under(&watch, false);
    Replay *replay =
        history_read(&episode->history, recording, checkpoint.tick, episode->budget, &fault->error)
            ? replay_resume(&episode->run, recording, scenario, &checkpoint, tick, &options,
                            &fault->error)
            : NULL;
    checkpoint_free(&checkpoint);
    if (!replay)
        return blame(&watch, RPC_FILE, fault);
    bool fine = keep_history(episode, fault) && replay_to(episode, replay, tick, &watch, fault);
    episode->seed = recording->seed;
    run_detach(&episode->run, replay);
    episode_account(episode);
    return fine;
}

bool episode_from_recording(Episode *episode, const char *path, Tick tick, Meter *meter,
                            Cancellation cancellation, Fault *fault)
{
    Recording *recording = recording_open(path, FILE_RECORDING, &fault->error);
    if (!recording)
        return fault_as(fault, RPC_FILE);
    tick = tick == TICK_NEVER ? recording->last_tick : tick;
    recording->cancelled = cancellation.cancelled;
    bool fine = replay_recording(episode, recording, tick, meter, cancellation, fault);
    recording_close(recording);
    return fine || (atomic_load(cancellation.cancelled) && fault_cancelled(fault));
}

typedef ARRAY(const History *) HistoryStack; // the earliest last

static bool supply_history(void *data, Run *run, Tick tick, Error *error)
{
    HistoryStack *to_come = data;
    return to_come->count == 0 || to_come->items[to_come->count - 1]->tick != tick ||
           run_queue_recorded(run, to_come->items[--to_come->count]->commands, error);
}

// Takes a run on to `goal`, with the commands that the watched episode has had.
static bool catch_up(Run *run, Tick goal, Watch *watch, bool diagnostics, Fault *fault)
{
    HistoryStack to_come = {0};
    bool fine = true;
    for (const History *entry = watch->episode->history;
         entry && entry->tick > world_tick(run->world) && fine; entry = entry->earlier)
        fine = ARRAY_PUSH(&to_come, entry) || fault_memory(fault);
    run->source = (CommandSupply){supply_history, &to_come};
    supervise(run->world, watch, diagnostics);
    while (fine && world_tick(run->world) < goal)
        fine = run_step(run, &fault->error) || blame(watch, RPC_FILE, fault);
    supervise(run->world, NULL, diagnostics);
    run_detach(run, &to_come);
    free(to_come.items);
    return fine;
}

static bool check_hash(const World *world, uint64_t hash, Fault *fault)
{
    return world_hash(world) == hash ||
           fault_set(fault, RPC_INTERNAL, "simulating the world again gave another hash");
}

// Once there is room for what the world held before, it is not refused for taking a little more.
bool episode_recover(Episode *episode, Cancellation cancellation, Fault *fault)
{
    if (!episode->set_back)
        return true;
    if (!may_grow(episode, episode->world_bytes, fault))
        return false;
    Watch watch;
    watch_begin(&watch, episode, cancellation, SIZE_MAX);
    const WorldOptions options = options_under(&watch, false);
    Run again = {episode->run.scenario};
    again.world = episode->savepoint ? world_fork(episode->savepoint->world, &fault->error)
                                     : world_create(&again.scenario->model, episode->seed, &options,
                                                    &fault->error);
    bool fine = (again.world || blame(&watch, RPC_INTERNAL, fault)) &&
                catch_up(&again, episode->tick, &watch, false, fault) &&
                check_hash(again.world, episode->hash, fault);
    if (fine) {
        episode->run.world = again.world;
        episode->set_back = false;
        again.world = NULL;
    }
    run_free(&again);
    episode_account(episode);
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
    Watch watch;
    watch_begin(&watch, episode, cancellation, 0);
    bool fine =
        episode_begin(episode, episode->seed, cancellation, fault) &&
        episode_may_record(episode, fault) && episode_start_recording(episode, target, fault) &&
        catch_up(&episode->run, tick, &watch, true, fault) &&
        (run_queue(&episode->run, old.queued.items, old.queued.count, &fault->error) ||
         fault_memory(fault)) &&
        (!old.learners || learners_fork(&episode->run, &old, &fault->error) || fault_memory(fault));
    run_free(&old);
    if (!fine || !check_hash(episode->run.world, hash, fault))
        return false;
    note_whole_tick(episode);
    episode_account(episode);
    return recorder_note_tick(episode->recorder, "forked_at", tick, &fault->error) ||
           fault_as(fault, RPC_FILE);
}
