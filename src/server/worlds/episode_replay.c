// The parts of episode.h that simulate the past again: out of a recording, and into one.
#include <stdlib.h>
#include <uv.h>

#include "base/number.h"
#include "record/replay.h"
#include "scenario/commands.h"
#include "server/worlds/episode.h"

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
    const World *world = replay_world(replay);
    for (Tick next = 0; next <= tick; next++) {
        if (!may_go_on(cancellation, fault))
            return false;
        if (!replay_advance(replay, next, NULL, &fault->error))
            return fault_as(fault, RPC_FILE);
        if (!history_add(&episode->history, world, episode->budget))
            return fault_memory(fault);
        budget_charge(episode->budget, &episode->charged, world_bytes(world));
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
    Replay *replay = replay_open(recording, scenario, NULL, &fault->error);
    if (!replay)
        return fault_as(fault, RPC_FILE);
    bool fine = replay_to(episode, replay, tick, cancellation, fault);
    episode->seed = recording->seed;
    episode->world = replay_take_world(replay);
    replay_free(replay);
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

// `entry` may be NULL.
static bool step_again(Episode *episode, const History *entry, Error *error)
{
    const CommandOptions options = {.world = episode->world};
    CommandList list = {0};
    bool fine = (!entry ||
                 commands_read_text(episode->scenario, entry->commands, &options, &list, error)) &&
                world_step(episode->world, list.commands, list.count, error) &&
                episode_record_tick(episode, error);
    command_store_release(list.store);
    return fine;
}

// Takes the episode's world from tick 0 to `goal`.
static bool catch_up(Episode *episode, Tick goal, Cancellation cancellation, Fault *fault)
{
    ARRAY(const History *) to_come = {0}; // the earliest last
    bool fine = true;
    for (const History *entry = episode->history; entry && fine; entry = entry->earlier)
        fine = ARRAY_PUSH(&to_come, entry) || fault_memory(fault);
    for (Tick tick = 1; fine && tick <= goal; tick++) {
        const History *entry = NULL;
        if (to_come.count > 0 && to_come.items[to_come.count - 1]->tick == tick)
            entry = to_come.items[--to_come.count];
        fine = may_go_on(cancellation, fault) &&
               (step_again(episode, entry, &fault->error) || fault_as(fault, RPC_FILE));
    }
    free(to_come.items);
    return fine;
}

bool episode_record(Episode *episode, const RecordTarget *target, Cancellation cancellation,
                    Fault *fault)
{
    Tick tick = world_tick(episode->world);
    uint64_t hash = world_hash(episode->world);
    world_free(episode->world);
    episode->world = NULL;
    if (!episode_begin(episode, episode->seed, target, fault) ||
        !catch_up(episode, tick, cancellation, fault))
        return false;
    if (world_hash(episode->world) != hash)
        return fault_set(fault, RPC_INTERNAL, "simulating the world again gave another hash");
    episode_account(episode);
    char text[NUMBER_TEXT_SIZE];
    number_format(tick, text);
    return recorder_note(episode->recorder, "forked_at", text, &fault->error) ||
           fault_as(fault, RPC_FILE);
}
