// Worlds on different threads, with nothing between them but a model.
#include <pthread.h>

#include "support/unit.h"
#include "tickfray.h"

enum { THREADS = 4 };

typedef struct {
    FrayModel *model; // NULL: it loads its own
    uint64_t hash;    // 0 after a failure
} Job;

static FrayModel *load_guards(void)
{
    return fray_model_load("scenarios/guard.json", NULL, NULL, NULL);
}

// The scenario edits its map while it runs, which a world must do to a copy of its own.
static void *play(void *data)
{
    Job *job = data;
    FrayModel *own = job->model ? NULL : load_guards();
    FrayWorld *world = fray_world_create(own ? own : job->model, 3, NULL, FRAY_DIAGNOSTICS, NULL);
    bool fine =
        fray_world_step(world, "{\"command\":\"damage\",\"agent\":\"hero\",\"amount\":1}", NULL);
    while (fine && !fray_world_ended(world))
        fine = fray_world_step(world, NULL, NULL);
    job->hash = fine ? fray_world_hash(world) : 0;
    fray_world_free(world);
    fray_model_free(own);
    return NULL;
}

TEST(worlds_on_threads_give_the_hash_of_one_alone)
{
    Job alone = {load_guards()}, jobs[THREADS];
    assert_non_null(alone.model);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (Job){i % 2 ? alone.model : NULL};
        assert_int_equal(pthread_create(&threads[i], NULL, play, &jobs[i]), 0);
    }
    play(&alone);
    assert_int_not_equal(alone.hash, 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(jobs[i].hash, alone.hash);
    }
    fray_model_free(alone.model);
}

enum { WORLDS = 12, ARCHERS = 3, ACTIONS = 5, STEPS = 80 };

// Whether some episode ended. The default moves begin another.
static bool play_archers(FrayEnvironment *environment, uint64_t hashes[WORLDS])
{
    int32_t actions[WORLDS * ARCHERS];
    uint8_t ended[WORLDS] = {0};
    uint64_t ticks[WORLDS];
    const FrayStep step = {actions, .ended = ended, .ticks = ticks, .hashes = hashes};
    bool any_ended = false;
    for (int turn = 0; turn < STEPS; turn++) {
        bool resets = ended[0];
        for (int i = 0; i < WORLDS * ARCHERS; i++)
            actions[i] = (i + turn / 3) % ACTIONS;
        assert_true(fray_environment_step(environment, &step, NULL));
        assert_int_equal(ticks[0] == 0, resets);
        any_ended |= resets;
    }
    return any_ended;
}

TEST(an_environment_gives_the_same_bits_on_any_threads)
{
    FrayModel *model = fray_model_load("scenarios/archers.json", NULL, NULL, NULL);
    uint64_t hashes[2][WORLDS];
    for (int i = 0; i < 2; i++) {
        FrayEnvironment *environment =
            fray_environment_create(model, WORLDS, i ? THREADS : 1, NULL);
        assert_true(play_archers(environment, hashes[i]));
        fray_environment_free(environment);
    }
    assert_memory_equal(hashes[0], hashes[1], sizeof hashes[0]);
    assert_int_not_equal(hashes[0][0], hashes[0][1]);
    fray_model_free(model);
}

TEST(an_environment_takes_a_fork_and_refuses_what_does_not_fit)
{
    FrayModel *model = fray_model_load("scenarios/archers.json", NULL, NULL, NULL);
    FrayModel *guards = load_guards();
    FrayEnvironment *environment = fray_environment_create(model, 2, 2, NULL);
    FrayError error;
    uint64_t hashes[2];
    int32_t actions[] = {0, 2, 4, 0, 2, ACTIONS};
    const FrayStep step = {actions, .hashes = hashes};
    assert_false(fray_environment_step(environment, &step, &error));
    assert_contains(error.message, "world 1: action 5 of 'archer_3' is not one of 0 to 4");
    assert_int_equal(fray_world_tick(fray_environment_world(environment, 0)), 0);

    actions[5] = 4;
    assert_true(fray_environment_step(environment, &step, NULL));
    FrayWorld *fork = fray_world_fork(fray_environment_world(environment, 0), NULL);
    assert_true(fray_environment_replace(environment, 1, fork, NULL));
    assert_true(fray_environment_step(environment, &step, NULL));
    assert_int_equal(hashes[0], hashes[1]);

    FrayWorld *stranger = fray_world_create(guards, 0, NULL, 0, NULL);
    assert_false(fray_environment_replace(environment, 1, stranger, &error));
    assert_null(fray_environment_create(guards, 2, 0, &error));
    assert_contains(error.message, "no `environment`");
    fray_model_free(model);
    fray_model_free(guards);
    fray_environment_free(environment);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(worlds_on_threads_give_the_hash_of_one_alone),
        cmocka_unit_test(an_environment_gives_the_same_bits_on_any_threads),
        cmocka_unit_test(an_environment_takes_a_fork_and_refuses_what_does_not_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
