// The life of a world: made, stepped, forked, recorded and replayed.
#include <stdlib.h>
#include <sys/stat.h>

#include "api/api.h"
#include "record/replay.h"
#include "scenario/commands.h"

static bool read_flags(unsigned flags, WorldOptions *options, Error *error)
{
    *options = (WorldOptions){.diagnostics = flags & FRAY_DIAGNOSTICS};
    return (flags & ~(unsigned)(FRAY_DIAGNOSTICS | FRAY_OVERWRITE)) == 0 ||
           error_set(error, ERROR_INPUT, "tickfray %s lacks the flags %u", fray_version(), flags);
}

// Takes `inner`, also if it fails. NULL, with the error left as it is, if `inner` is.
static FrayWorld *adopt(World *inner, FrayModel *model, WorldOptions options, Error *error)
{
    if (!inner)
        return NULL;
    FrayWorld *world = malloc(sizeof *world);
    if (!world) {
        world_free(inner);
        error_memory(error);
        return NULL;
    }
    *world = (FrayWorld){.model = model, .world = inner, .options = options};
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
    const Scenario *scenario = model->scenario;
    World *inner = world_create(&scenario->model, seed, &options, error);
    FrayWorld *world = adopt(inner, model, options, error);
    if (!world || !recording)
        return world;
    world->recorder = recorder_open(recording, flags & FRAY_OVERWRITE, scenario, inner, error);
    if (world->recorder)
        return world;
    fray_world_free(world);
    return NULL;
}

FrayWorld *fray_world_create(FrayModel *model, uint64_t seed, const char *recording, unsigned flags,
                             FrayError *error)
{
    Error fault;
    FrayWorld *world = create(model, seed, recording, flags, &fault);
    if (!world)
        api_fail(error, &fault);
    return world;
}

static bool check_whole(const FrayWorld *world, Error *error)
{
    return !world->broken ||
           error_set(error, ERROR_INPUT, "a step of this world failed, so it can only be freed");
}

FrayWorld *fray_world_fork(const FrayWorld *world, FrayError *error)
{
    Error fault;
    World *inner = check_whole(world, &fault) ? world_fork(world->world, &fault) : NULL;
    FrayWorld *fork = adopt(inner, world->model, world->options, &fault);
    if (fork)
        world_set_options(inner, &fork->options);
    else
        api_fail(error, &fault);
    return fork;
}

void fray_world_free(FrayWorld *world)
{
    if (!world)
        return;
    recorder_free(world->recorder);
    world_free(world->world);
    fray_model_free(world->model);
    buffer_free(&world->json);
    free(world);
}

static bool read_commands(const FrayWorld *world, const char *text, CommandList *list, Error *error)
{
    CommandOptions options = {.world = world->world};
    if (!commands_read_text(world->model->scenario, text, &options, list, error))
        return false;
    uint32_t refused = 0;
    return world_check_commands(world->world, list->commands, list->count, &refused, error) ||
           error_prefix(error, "commands[%u]", refused);
}

bool fray_world_step(FrayWorld *world, const char *commands, FrayError *error)
{
    Error fault;
    CommandList list = {0};
    bool fine =
        check_whole(world, &fault) && (!commands || read_commands(world, commands, &list, &fault));
    if (fine) {
        fine = world_step(world->world, list.commands, list.count, &fault) &&
               (!world->recorder || recorder_take(world->recorder, world->world, &fault));
        world->broken = !fine;
    }
    command_store_release(list.store);
    return fine || api_fail(error, &fault);
}

bool fray_world_finish(FrayWorld *world, FrayError *error)
{
    Error fault;
    bool fine = !world->recorder || recorder_finish(world->recorder, world->broken, &fault);
    recorder_free(world->recorder);
    world->recorder = NULL;
    return fine || api_fail(error, &fault);
}

uint64_t fray_world_tick(const FrayWorld *world)
{
    return world_tick(world->world);
}

uint64_t fray_world_hash(const FrayWorld *world)
{
    return world_hash(world->world);
}

bool fray_world_ended(FrayWorld *world)
{
    const Scenario *scenario = world->model->scenario;
    Tick tick = world_tick(world->world);
    if (world->broken || tick >= scenario->duration)
        return true;
    return scenario->stop_when && tick > 0 &&
           world_evaluate(world->world, scenario->stop_when, NO_SLOT, NULL).scalar == 1;
}

static FrayWorld *replay_to(Recording *recording, uint64_t tick, FrayHost *host, unsigned flags,
                            bool *differs, Error *error)
{
    WorldOptions options;
    if (!read_flags(flags, &options, error) || !recording_check_tick(recording, tick, error))
        return NULL;
    LoadOptions vocabulary = host_load_options(host);
    FrayModel *model = model_adopt(recording_scenario(recording, &vocabulary, error), host, error);
    Replay *replay = model ? replay_open(recording, model->scenario, &options, error) : NULL;
    FrayWorld *world = NULL;
    if (replay && replay_advance(replay, (Tick)tick, NULL, error))
        world = adopt(replay_take_world(replay), model, options, error);
    else if (replay && error->kind == ERROR_INPUT)
        *differs = !replay_matches(replay);
    replay_free(replay);
    fray_model_free(model);
    return world;
}

FrayWorld *fray_replay(const char *recording, uint64_t tick, FrayHost *host, unsigned flags,
                       FrayError *error)
{
    Error fault;
    bool differs = false;
    FrayWorld *world = NULL;
    Recording *opened = recording_open(recording, FILE_RECORDING, &fault);
    if (opened) {
        uint64_t last = tick == FRAY_LAST_TICK ? opened->last_tick : tick;
        world = replay_to(opened, last, host, flags, &differs, &fault);
    }
    recording_close(opened);
    if (!world)
        api_fail(error, &fault);
    if (differs && error)
        error->kind = FRAY_ERROR_MISMATCH;
    return world;
}
