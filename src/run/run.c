#include "run/run.h"

#include <assert.h>
#include <stdlib.h>

#include "run/learners.h"

bool run_start(Run *run, const Scenario *scenario, uint64_t seed, const WorldOptions *options,
               Error *error)
{
    *run = (Run){scenario, world_create(&scenario->model, seed, options, error)};
    return run->world != NULL;
}

bool run_fork(Run *copy, const Run *run, Error *error)
{
    assert(run->world && !run->broken);
    *copy = (Run){run->scenario, world_fork(run->world, error)};
    return copy->world && run_queue(copy, run->queued.items, run->queued.count, error) &&
           (!run->learners || learners_fork(copy, run, error));
}

void run_free(Run *run)
{
    while (run->observer_count > 0)
        run_detach(run, run->observers[run->observer_count - 1].data);
    world_free(run->world);
    run_unqueue(run, 0);
    free(run->queued.items);
    free(run->tallies);
    *run = (Run){0};
}

bool run_attach(Run *run, Observer observer, Error *error)
{
    assert(run->world && run->observer_count < RUN_OBSERVER_ROOM);
    run->observers[run->observer_count++] = observer;
    return observer.observe(observer.data, run, error);
}

void run_detach(Run *run, const void *data)
{
    if (run->source.data == data)
        run->source = (CommandSupply){0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < run->observer_count; i++) {
        Observer observer = run->observers[i];
        if (observer.data != data)
            run->observers[kept++] = observer;
        else if (observer.release)
            observer.release(observer.data);
    }
    run->observer_count = kept;
}

bool run_queue(Run *run, const Command *const *commands, uint32_t count, Error *error)
{
    if (count > 0 && !ARRAY_APPEND(&run->queued, commands, count))
        return error_memory(error);
    for (uint32_t i = 0; i < count; i++)
        command_store_retain(commands[i]->store);
    return true;
}

static bool queue_text(Run *run, const char *json, const FileReader *reader, bool recorded,
                       Error *error)
{
    const CommandOptions options = {run->world, run->queued.items, run->queued.count, reader,
                                    .recorded = recorded};
    CommandList list;
    bool queued = commands_read_text(run->scenario, json, &options, &list, error) &&
                  run_queue(run, list.commands, list.count, error);
    command_store_release(list.store);
    return queued;
}

bool run_queue_text(Run *run, const char *json, const FileReader *reader, Error *error)
{
    return queue_text(run, json, reader, false, error);
}

bool run_queue_recorded(Run *run, const char *json, Error *error)
{
    return queue_text(run, json, &no_files, true, error);
}

void run_unqueue(Run *run, uint32_t kept)
{
    while (run->queued.count > kept)
        command_store_release(run->queued.items[--run->queued.count]->store);
}

bool run_step(Run *run, Error *error)
{
    assert(run->world && !run->broken);
    const CommandSupply *source = &run->source;
    if (source->supply && !source->supply(source->data, run, world_tick(run->world) + 1, error))
        return false;
    bool fine = world_step(run->world, run->queued.items, run->queued.count, error);
    run->broken = !fine;
    run->judged = false;
    for (uint32_t i = 0; fine && i < run->observer_count; i++)
        fine = run->observers[i].observe(run->observers[i].data, run, error);
    if (run->queued.count > 0 && !run->broken)
        run_unqueue(run, 0);
    return fine;
}

bool run_judge_stop(Run *run)
{
    if (!run->judged) {
        run->judged = true;
        run->stopped =
            world_tick(run->world) > 0 &&
            world_evaluate(run->world, run->scenario->stop_when, NO_SLOT, NULL).scalar == 1;
    }
    return run->stopped;
}
