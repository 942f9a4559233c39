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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(worlds_on_threads_give_the_hash_of_one_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
