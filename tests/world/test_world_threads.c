// What must not change a hash: threads, listeners, and the skipping of idle agents.
#include "support/unit.h"

#include <glob.h>

#include "platform/thread_pool.h"
#include "scenario/scenario.h"
#include "world/world.h"

static void assert_same_hashes(const Scenario *scenario, uint64_t seed, Parallel parallel)
{
    const WorldOptions variants[] = {
        {0},
        {.restless = true},
        {.diagnostics = true, .watched = scenario->model.agents[0]->agent},
        {.parallel = parallel},
        {.parallel = parallel, .diagnostics = true},
    };
    World *worlds[COUNT_OF(variants)];
    Error error;
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        worlds[i] = world_create(&scenario->model, seed, &variants[i], &error);
    for (Tick tick = 1; tick <= scenario->duration; tick++) {
        for (size_t i = 0; i < COUNT_OF(variants); i++) {
            assert_true(world_step(worlds[i], NULL, 0, &error));
            if (world_hash(worlds[i]) != world_hash(worlds[0]))
                fail_msg("%s: variant %zu parts at tick %u", scenario->name, i, tick);
        }
    }
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        world_free(worlds[i]);
}

static void assert_same_on_any_threads(const char *path)
{
    Error error;
    Scenario *scenario = scenario_load(path, NULL, &error);
    assert_non_null(scenario);
    for (uint32_t threads = 2; threads <= 4; threads++) {
        ThreadPool *pool = thread_pool_new(threads, &error);
        assert_same_hashes(scenario, threads, *thread_pool_parallel(pool));
        thread_pool_free(pool);
    }
    scenario_free(scenario);
}

TEST(options_change_no_hash_of_a_brawl)
{
    assert_same_on_any_threads("tests/world/brawl.json");
}

TEST(options_change_no_hash_of_walkers_who_are_held_up)
{
    assert_same_on_any_threads("tests/world/errands.json");
    assert_same_on_any_threads("tests/world/fair.json");
}

TEST(options_change_no_hash_of_an_example)
{
    Error error;
    ThreadPool *pool = thread_pool_new(2, &error);
    glob_t paths;
    assert_int_equal(glob("scenarios/{.,air,games}/*.json", GLOB_BRACE, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        Scenario *scenario = scenario_load(paths.gl_pathv[i], NULL, &error);
        assert_non_null(scenario);
        assert_same_hashes(scenario, scenario->seed, *thread_pool_parallel(pool));
        scenario_free(scenario);
    }
    globfree(&paths);
    thread_pool_free(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_change_no_hash_of_a_brawl),
        cmocka_unit_test(options_change_no_hash_of_walkers_who_are_held_up),
        cmocka_unit_test(options_change_no_hash_of_an_example),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
