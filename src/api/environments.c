// Many worlds that learners step together. Worlds share nothing that changes, so each thread takes
// a few at a time, makes their moves and fills their rows, and no result depends on the threads.
#include <stdlib.h>
#include <string.h>

#include "api/api.h"
#include "platform/thread_pool.h"
#include "run/learners.h"

enum {
    MAX_ENVIRONMENT_WORLDS = 1000000,
    WORLDS_WORTH_A_THREAD = 16,
    JOBS_PER_THREAD = 8, // so that one whose worlds are slow does not keep the rest waiting
};

struct FrayEnvironment {
    FrayModel *model;
    ThreadPool *pool;
    uint32_t count;
    FrayWorld *worlds[];
};

// One call of fray_environment_step.
typedef struct {
    FrayEnvironment *environment;
    const FrayStep *step;
    uint32_t job_count;
    atomic_bool failed;
    FrayError *error; // for whoever sets `failed`
} Round;

static const Environment *declared_by(const FrayEnvironment *environment)
{
    return environment->model->scenario->environment;
}

// Frees the world if it fails, and otherwise the one whose place it takes.
static bool seat_world(FrayEnvironment *environment, size_t index, FrayWorld *world,
                       FrayError *error)
{
    Error cause;
    if (!learners_attach(&world->run, &cause) ||
        !learners_match(declared_by(environment), world->run.scenario->environment, &cause)) {
        fray_world_free(world);
        return api_fail(error, &cause);
    }
    FrayWorld *old = environment->worlds[index];
    environment->worlds[index] = world;
    bool finished = !old || fray_world_finish(old, error);
    fray_world_free(old);
    return finished;
}

static bool begin_episode(FrayEnvironment *environment, size_t index, FrayModel *model,
                          uint64_t seed, FrayError *error)
{
    FrayWorld *world = fray_world_create(model, seed, NULL, 0, error);
    return world && seat_world(environment, index, world, error);
}

static FrayEnvironment *allocate(FrayModel *model, size_t worlds, unsigned threads, Error *error)
{
    if (!model) {
        error_set(error, ERROR_INPUT, "the model is NULL");
        return NULL;
    }
    if (worlds < 1 || worlds > MAX_ENVIRONMENT_WORLDS) {
        error_set(error, ERROR_INPUT, "the number of worlds must be from 1 to %d",
                  MAX_ENVIRONMENT_WORLDS);
        return NULL;
    }
    if (threads == 0) {
        size_t worth = worlds / WORLDS_WORTH_A_THREAD, cores = cores_available();
        cores = cores < THREAD_POOL_MAX_THREADS ? cores : THREAD_POOL_MAX_THREADS;
        threads = (unsigned)(worth < 1 ? 1 : worth < cores ? worth : cores);
    }
    FrayEnvironment *environment = calloc(1, sizeof *environment + worlds * sizeof(FrayWorld *));
    if (!environment) {
        error_memory(error);
        return NULL;
    }
    environment->model = model;
    atomic_fetch_add(&model->references, 1);
    environment->count = (uint32_t)worlds;
    environment->pool = thread_pool_new(threads, error);
    if (environment->pool)
        return environment;
    fray_environment_free(environment);
    return NULL;
}

FrayEnvironment *fray_environment_create(FrayModel *model, size_t worlds, unsigned threads,
                                         FrayError *error)
{
    Error cause;
    FrayEnvironment *environment = allocate(model, worlds, threads, &cause);
    bool fine = environment || api_fail(error, &cause);
    for (size_t i = 0; fine && i < worlds; i++)
        fine = begin_episode(environment, i, model, model->scenario->seed + i, error);
    if (fine)
        return environment;
    fray_environment_free(environment);
    return NULL;
}

void fray_environment_free(FrayEnvironment *environment)
{
    if (!environment)
        return;
    for (uint32_t i = 0; i < environment->count && environment->worlds[i]; i++) {
        fray_world_finish(environment->worlds[i], NULL);
        fray_world_free(environment->worlds[i]);
    }
    thread_pool_free(environment->pool);
    fray_model_free(environment->model);
    free(environment);
}

FrayLayout fray_environment_layout(const FrayEnvironment *environment)
{
    const Environment *declared = declared_by(environment);
    return (FrayLayout){declared->learner_count, declared->observation_count,
                        declared->action_count,  declared->control_count,
                        declared->info_count,    declared->layout};
}

FrayWorld *fray_environment_world(FrayEnvironment *environment, size_t index)
{
    return index < environment->count ? environment->worlds[index] : NULL;
}

bool fray_environment_replace(FrayEnvironment *environment, size_t index, FrayWorld *world,
                              FrayError *error)
{
    Error cause;
    if (world && index < environment->count && !world->broken)
        return world == environment->worlds[index] || seat_world(environment, index, world, error);
    if (index >= environment->count)
        error_set(&cause, ERROR_INPUT, "there is no world %zu among %u", index, environment->count);
    else
        error_set(&cause, ERROR_INPUT, world ? "a step of the world failed" : "the world is NULL");
    fray_world_free(world);
    return api_fail(error, &cause);
}

// ---- A step ----

static bool has_ended(const FrayWorld *world)
{
    return world->broken || world->run.learners->ended;
}

static uint8_t move_of(const Round *round, size_t index)
{
    bool ended = has_ended(round->environment->worlds[index]);
    if (!round->step->moves)
        return ended ? FRAY_MOVE_RESET : FRAY_MOVE_STEP;
    uint8_t move = round->step->moves[index];
    return move == FRAY_MOVE_STEP && ended ? FRAY_MOVE_HOLD : move;
}

static const int32_t *actions_of(const Round *round, size_t index)
{
    const int32_t *all = round->step->actions;
    return all ? all + index * declared_by(round->environment)->learner_count : NULL;
}

static const double *controls_of(const Round *round, size_t index)
{
    const Environment *declared = declared_by(round->environment);
    const double *all = round->step->controls;
    return all ? all + index * declared->learner_count * declared->control_count : NULL;
}

static bool check_moves(const Round *round, Error *error)
{
    for (size_t i = 0; i < round->environment->count; i++) {
        uint8_t move = move_of(round, i);
        if (move > FRAY_MOVE_HOLD)
            return error_set(error, ERROR_INPUT, "world %zu: there is no move %d", i, move);
        if (move == FRAY_MOVE_STEP &&
            !learners_check(declared_by(round->environment), actions_of(round, i),
                            controls_of(round, i), error))
            return error_prefix(error, "world %zu", i);
    }
    return true;
}

static bool make_move(const Round *round, size_t index, FrayError *error)
{
    FrayEnvironment *environment = round->environment;
    FrayWorld *world = environment->worlds[index];
    const uint64_t *seeds = round->step->seeds;
    Error cause;
    switch (move_of(round, index)) {
    case FRAY_MOVE_RESET:
        return begin_episode(
            environment, index, world->model,
            seeds ? seeds[index] : world_seed(world->run.world) + environment->count, error);
    case FRAY_MOVE_STEP:
        world->broken = !learners_step(&world->run, actions_of(round, index),
                                       controls_of(round, index), &cause);
        return !world->broken || error_prefix(&cause, "world %zu", index) ||
               api_fail(error, &cause);
    default:
        if (!world->broken)
            learners_look(&world->run);
        return true;
    }
}

static void put_row(void *all, size_t index, const void *row, size_t size)
{
    if (all)
        memcpy((char *)all + index * size, row, size);
}

static void fill_rows(const Round *round, size_t index)
{
    const FrayStep *step = round->step;
    const FrayWorld *world = round->environment->worlds[index];
    const Learners *learners = world->run.learners;
    const FrayLayout layout = fray_environment_layout(round->environment);
    size_t count = layout.learners;
    put_row(step->observations, index, learners->observations,
            count * layout.observations * sizeof(float));
    put_row(step->rewards, index, learners->rewards, count * sizeof(double));
    put_row(step->terminated, index, learners->terminated, count);
    put_row(step->truncated, index, learners->truncated, count);
    put_row(step->active, index, learners->active, count);
    put_row(step->masks, index, learners->masks, count * layout.actions);
    put_row(step->infos, index, learners->infos, count * layout.infos * sizeof(double));
    put_row(step->ended, index, &(uint8_t){has_ended(world)}, 1);
    put_row(step->ticks, index, &(uint64_t){fray_world_tick(world)}, sizeof(uint64_t));
    put_row(step->hashes, index, &(uint64_t){fray_world_hash(world)}, sizeof(uint64_t));
}

static void move_some(void *data, uint32_t job)
{
    Round *round = data;
    size_t count = round->environment->count, end = count * (job + 1) / round->job_count;
    for (size_t i = count * job / round->job_count; i < end; i++) {
        FrayError error;
        if (!make_move(round, i, &error) && !atomic_exchange(&round->failed, true) && round->error)
            *round->error = error;
        fill_rows(round, i);
    }
}

bool fray_environment_step(FrayEnvironment *environment, const FrayStep *step, FrayError *error)
{
    const Parallel *parallel = thread_pool_parallel(environment->pool);
    uint32_t jobs = parallel->threads > 1 ? parallel->threads * JOBS_PER_THREAD : 1;
    Round round = {environment, step, jobs < environment->count ? jobs : environment->count,
                   .error = error};
    Error cause;
    if (!check_moves(&round, &cause))
        return api_fail(error, &cause);
    parallel->run(parallel->pool, move_some, &round, round.job_count);
    return !atomic_load(&round.failed);
}
