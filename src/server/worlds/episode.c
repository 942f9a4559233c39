#include "server/worlds/episode.h"

#include <stdlib.h>
#include <string.h>

#include "scenario/commands.h"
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
    episode->scenario = scenario;
    budget_charge(episode->budget, &episode->shared->charged, scenario_bytes(scenario));
    return budget_allows(episode->budget, 0, fault) &&
           reserve(episode, forecast_tick(&scenario->model, 0), fault);
}

void episode_share_scenario(Episode *episode, const Episode *from)
{
    atomic_fetch_add(&from->shared->references, 1);
    episode->shared = from->shared;
    episode->scenario = from->scenario;
}

static void release_scenario(SharedScenario *shared, Budget *budget)
{
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    budget_charge(budget, &shared->charged, 0);
    scenario_free(shared->scenario);
    free(shared);
}

static bool start_tallies(Episode *episode)
{
    episode->tallies = calloc(episode->scenario->metric_count + 1, sizeof *episode->tallies);
    if (episode->tallies)
        metrics_observe(episode->scenario, episode->tallies, episode->world);
    return episode->tallies != NULL;
}

static bool open_recorder(Episode *episode, const RecordTarget *target, Fault *fault)
{
    if (!budget_allows(episode->budget, EPISODE_RECORDER_BYTES, fault))
        return false;
    if (target->name &&
        (!(episode->recording_name = strdup(target->name)) ||
         !(episode->recording_path = strdup(target->path)) || !start_tallies(episode)))
        return fault_memory(fault);
    episode->recorder = recorder_open(episode->recording_path, target->overwrite, episode->scenario,
                                      episode->world, &fault->error);
    episode_account(episode);
    return episode->recorder || fault_as(fault, RPC_FILE);
}

bool episode_begin(Episode *episode, uint64_t seed, const RecordTarget *target, Fault *fault)
{
    const WorldOptions options = {.diagnostics = true};
    episode->seed = seed;
    episode->world = world_create(&episode->scenario->model, seed, &options, &fault->error);
    if (!episode->world)
        return fault_as(fault, RPC_SCENARIO);
    episode_account(episode);
    return !(target->name || target->temporary) || open_recorder(episode, target, fault);
}

static void unqueue_from(Episode *episode, uint32_t first)
{
    while (episode->queued.count > first)
        command_store_release(episode->queued.items[--episode->queued.count]->store);
}

static bool enqueue(Episode *episode, const Command *const *commands, uint32_t count, Fault *fault)
{
    if (!ARRAY_APPEND(&episode->queued, commands, count))
        return fault_memory(fault);
    for (uint32_t i = 0; i < count; i++)
        command_store_retain(commands[i]->store);
    return true;
}

bool episode_fork(Episode *copy, const Episode *episode, Fault *fault)
{
    if (!budget_allows(copy->budget, world_bytes(episode->world), fault))
        return false;
    episode_share_scenario(copy, episode);
    copy->seed = episode->seed;
    copy->history = history_retain(episode->history);
    copy->world = world_fork(episode->world, &fault->error);
    if (!copy->world)
        return fault_as(fault, RPC_INTERNAL);
    episode_account(copy);
    copy->queued_spawn_bytes = episode->queued_spawn_bytes;
    return enqueue(copy, episode->queued.items, episode->queued.count, fault);
}

bool episode_record_tick(Episode *episode, Error *error)
{
    if (episode->tallies)
        metrics_observe(episode->scenario, episode->tallies, episode->world);
    return !episode->recorder || recorder_take(episode->recorder, episode->world, error);
}

static bool note_metrics(const Episode *episode, Error *error)
{
    if (!episode->tallies || !episode->world)
        return true;
    Buffer metrics = {0};
    metrics_write_json(episode->scenario, episode->tallies, episode->world, &metrics);
    bool noted = (!metrics.failed || error_memory(error)) &&
                 recorder_note(episode->recorder, "metrics", metrics.bytes, error);
    buffer_free(&metrics);
    return noted;
}

bool episode_stop_recording(Episode *episode, Fault *fault)
{
    bool fine = !episode->recorder ||
                (note_metrics(episode, &fault->error) &&
                 recorder_finish(episode->recorder, episode->failure != NULL, &fault->error)) ||
                fault_as(fault, RPC_FILE);
    recorder_free(episode->recorder);
    episode->recorder = NULL;
    return fine;
}

// The index in the path with which the reader's message places a fault in `commands`.
static uint32_t index_in_message(const JsonValue *commands, const char *message)
{
    Buffer place = {0};
    uint32_t index = 0;
    json_path(commands, &place);
    buffer_char(&place, '[');
    const char *found = place.failed ? NULL : strstr(message, place.bytes);
    if (found)
        index = (uint32_t)strtoul(found + place.length, NULL, 10);
    buffer_free(&place);
    return index;
}

static bool check_queue(Episode *episode, const JsonValue *commands, uint32_t first, Fault *fault)
{
    uint32_t refused;
    if (world_check_commands(episode->world, episode->queued.items, episode->queued.count, &refused,
                             &fault->error))
        return true;
    fault->index = refused > first ? refused - first : 0;
    if (fault->error.kind == ERROR_INPUT) {
        Error cause = fault->error;
        bool listed = commands->kind == JSON_ARRAY;
        json_fail(listed ? &commands->items[fault->index] : commands, &fault->error, "%s",
                  cause.message);
    }
    return fault_as(fault, RPC_COMMAND);
}

// What the spawns of the next tick are likely to take.
static size_t forecast_next_tick(const Episode *episode)
{
    return episode->queued_spawn_bytes +
           forecast_tick(&episode->scenario->model, world_tick(episode->world) + 1);
}

bool episode_queue(Episode *episode, const JsonValue *commands, const Root *root, Fault *fault)
{
    uint32_t first = episode->queued.count;
    uint32_t count = commands->kind == JSON_ARRAY ? commands->count : 1;
    if (count == 0)
        return true;
    if (count > SERVER_MAX_QUEUED_COMMANDS - first)
        return fault_set(fault, RPC_LIMIT, "one tick can take at most %d commands",
                         SERVER_MAX_QUEUED_COMMANDS);

    const FileReader reader = root_reader(root);
    const CommandOptions options = {.world = episode->world,
                                    .earlier = episode->queued.items,
                                    .earlier_count = first,
                                    .reader = &reader};
    CommandList list;
    if (!commands_read(episode->scenario, commands, &options, &list, &fault->error)) {
        fault->index = index_in_message(commands, fault->error.message);
        return fault_as(fault, RPC_COMMAND);
    }
    size_t bytes = list.store->arena.size;
    size_t spawn_bytes = forecast_commands(&episode->scenario->model, list.commands, list.count);
    bool fine =
        budget_allows(episode->budget, bytes + spawn_bytes + forecast_next_tick(episode), fault) &&
        enqueue(episode, list.commands, list.count, fault) &&
        check_queue(episode, commands, first, fault);
    command_store_release(list.store);
    if (!fine) {
        unqueue_from(episode, first);
        return false;
    }
    episode->queued_bytes += bytes;
    episode->queued_spawn_bytes += spawn_bytes;
    return true;
}

bool episode_can_step(Episode *episode, Fault *fault)
{
    if (!episode->world || episode->failure)
        return fault_set(fault, RPC_STATE, "the world has failed (%s); reset or close it",
                         episode->failure ? episode->failure : "out of memory");
    episode->outgrown = episode->outgrown && !budget_allows(episode->budget, 0, fault);
    return !episode->outgrown;
}

static bool fail(Episode *episode, RpcCode code, bool world_is_lost, Fault *fault)
{
    episode->failure = strdup(fault->error.message);
    if (world_is_lost) {
        world_free(episode->world);
        episode->world = NULL;
    }
    return fault_as(fault, code);
}

bool episode_step(Episode *episode, Fault *fault)
{
    uint32_t count = episode->queued.count;
    size_t spawn_bytes = forecast_next_tick(episode);
    if (!reserve(episode, spawn_bytes, fault))
        return false;
    if (!world_step(episode->world, episode->queued.items, count, &fault->error))
        return fail(episode, RPC_LIMIT, true, fault);
    bool remembered = count == 0 || history_add(&episode->history, episode->world, episode->budget);
    bool recorded = episode_record_tick(episode, &fault->error);
    unqueue_from(episode, 0);
    episode->queued_bytes = episode->queued_spawn_bytes = 0;
    if (spawn_bytes > 0)
        episode_account(episode);
    if (!remembered)
        error_memory(&fault->error);
    return (remembered && recorded) || fail(episode, RPC_FILE, !remembered, fault);
}

void episode_account(Episode *episode)
{
    size_t bytes = (episode->world ? world_bytes(episode->world) : 0) + episode->queued_bytes +
                   ARRAY_BYTES(&episode->queued) + (episode->recorder ? EPISODE_RECORDER_BYTES : 0);
    bool grew = bytes > episode->charged;
    budget_charge(episode->budget, &episode->charged, bytes);
    if (grew && !budget_allows(episode->budget, 0, NULL))
        episode->outgrown = true;
}

size_t episode_footprint(const Episode *episode)
{
    return episode->charged + episode->shared->charged +
           (episode->world ? forecast_next_tick(episode) : 0);
}

void episode_end(Episode *episode)
{
    recorder_free(episode->recorder);
    world_free(episode->world);
    unqueue_from(episode, 0);
    free(episode->queued.items);
    history_release(episode->history, episode->budget);
    release_scenario(episode->shared, episode->budget);
    free(episode->tallies);
    free(episode->recording_name);
    free(episode->recording_path);
    free(episode->failure);
    budget_charge(episode->budget, &episode->charged, 0);
    *episode = (Episode){.budget = episode->budget};
}
