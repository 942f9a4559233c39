// The life of a world: made, stepped, forked, recorded and replayed.
#include <stdlib.h>
#include <sys/stat.h>

#include "api/api.h"
#include "record/replay.h"

static bool read_flags(unsigned flags, WorldOptions *options, Error *error)
{
    *options = (WorldOptions){.diagnostics = flags & FRAY_DIAGNOSTICS};
    return (flags & ~(unsigned)(FRAY_DIAGNOSTICS | FRAY_OVERWRITE)) == 0 ||
           error_set(error, ERROR_INPUT, "tickfray %s lacks the flags %u", fray_version(), flags);
}

// With an empty run.
static FrayWorld *allocate(FrayModel *model, WorldOptions options, Error *error)
{
    FrayWorld *world = malloc(sizeof *world);
    if (!world) {
        error_memory(error);
        return NULL;
    }
    *world = (FrayWorld){.model = model, .options = options};
    atomic_fetch_add(&model->references, 1);
    return world;
}

// The recorder would refuse too, but in the words of the command line.
static bool check_vacant(const char *recording, unsigned flags, Error *error)
{
    struct stat facts;
    return !recording || flags & FRAY_OVERWRITE || stat(recording, &facts) != 0 ||
           !S_ISREG(facts.st_mode) ||
           error_set(error, ERROR_INPUT,
                     "%s already exists; choose another name, or pass FRAY_OVERWRITE", recording);
}

static FrayWorld *create(FrayModel *model, uint64_t seed, const char *recording, unsigned flags,
                         Error *error)
{
    WorldOptions options;
    if (!read_flags(recording ? flags | FRAY_DIAGNOSTICS : flags, &options, error) ||
        !check_vacant(recording, flags, error))
        return NULL;
    FrayWorld *world = allocate(model, options, error);
    if (world && run_start(&world->run, model->scenario, seed, &options, error) &&
        (!recording || (world->recorder = recorder_attach(&world->run, recording,
                                                          flags & FRAY_OVERWRITE, error))))
        return world;
    fray_world_free(world);
    return NULL;
}

FrayWorld *fray_world_create(FrayModel *model, uint64_t seed, const char *recording, unsigned flags,
                             FrayError *error)
{
    Error cause;
    FrayWorld *world = create(model, seed, recording, flags, &cause);
    if (!world)
        api_fail(error, &cause);
    return world;
}

bool check_whole(const FrayWorld *world, Error *error)
{
    return !world->broken ||
           error_set(error, ERROR_INPUT, "a step of this world failed, so it can only be freed");
}

FrayWorld *fray_world_fork(const FrayWorld *world, FrayError *error)
{
    Error cause;
    FrayWorld *fork =
        check_whole(world, &cause) ? allocate(world->model, world->options, &cause) : NULL;
    if (fork && run_fork(&fork->run, &world->run, &cause)) {
        world_set_options(fork->run.world, &fork->options);
        return fork;
    }
    fray_world_free(fork);
    api_fail(error, &cause);
    return NULL;
}

void fray_world_free(FrayWorld *world)
{
    if (!world)
        return;
    run_free(&world->run);
    fray_model_free(world->model);
    buffer_free(&world->json);
    buffer_free(&world->scratch);
    free(world);
}

// All of them, or if one would not apply, none. What typed calls have queued stays.
static bool queue_commands(Run *run, const char *text, Error *error)
{
    uint32_t first = run->queued.count, refused = 0;
    if (!run_queue_text(run, text, NULL, error))
        return false;
    if (world_check_commands(run->world, run->queued.items, run->queued.count, &refused, error))
        return true;
    run_unqueue(run, first);
    return error_prefix(error, "commands[%u]", refused > first ? refused - first : 0);
}

bool fray_world_step(FrayWorld *world, const char *commands, FrayError *error)
{
    Error cause;
    if (!check_whole(world, &cause) || (commands && !queue_commands(&world->run, commands, &cause)))
        return api_fail(error, &cause);
    world->broken = !run_step(&world->run, &cause);
    return !world->broken || api_fail(error, &cause);
}

bool fray_world_finish(FrayWorld *world, FrayError *error)
{
    Error cause;
    bool fine = !world->recorder || recorder_finish(world->recorder, world->broken, &cause);
    run_detach(&world->run, world->recorder);
    world->recorder = NULL;
    return fine || api_fail(error, &cause);
}

uint64_t fray_world_tick(const FrayWorld *world)
{
    return world_tick(world->run.world);
}

uint64_t fray_world_hash(const FrayWorld *world)
{
    return world_hash(world->run.world);
}

bool fray_world_ended(FrayWorld *world)
{
    return world->broken || world_tick(world->run.world) >= world->run.scenario->duration ||
           run_is_stopped(&world->run);
}

static FrayWorld *replay_to(Recording *recording, uint64_t tick, FrayHost *host, unsigned flags,
                            bool *differs, Error *error)
{
    WorldOptions options;
    if (!read_flags(flags, &options, error) || !recording_check_tick(recording, tick, error))
        return NULL;
    LoadOptions vocabulary = host_load_options(host);
    FrayModel *model = model_adopt(recording_scenario(recording, &vocabulary, error), host, error);
    FrayWorld *world = model ? allocate(model, options, error) : NULL;
    Replay *replay =
        world ? replay_start(&world->run, recording, model->scenario, &options, error) : NULL;
    fray_model_free(model); // the world holds it now
    if (replay && replay_advance(replay, (Tick)tick, error)) {
        run_detach(&world->run, replay);
        return world;
    }
    *differs = replay && error->kind == ERROR_INPUT && !replay_matches(replay);
    fray_world_free(world);
    return NULL;
}

FrayWorld *fray_replay(const char *recording, uint64_t tick, FrayHost *host, unsigned flags,
                       FrayError *error)
{
    Error cause;
    bool differs = false;
    FrayWorld *world = NULL;
    Recording *opened = recording_open(recording, FILE_RECORDING, &cause);
    if (opened) {
        uint64_t last = tick == FRAY_LAST_TICK ? opened->last_tick : tick;
        world = replay_to(opened, last, host, flags, &differs, &cause);
    }
    recording_close(opened);
    if (!world)
        api_fail(error, &cause);
    if (differs && error)
        error->kind = FRAY_ERROR_MISMATCH;
    return world;
}
