// The trees and shared answers that serve detect, signal, affect and the questions about groups
// change no result.
#include "support/unit.h"

#include "platform/thread_pool.h"
#include "scenario/scenario.h"
#include "world/world.h"

TEST(searches_give_what_going_through_everybody_gives)
{
    Error error;
    Scenario *scenario = scenario_load("tests/world/throng.json", NULL, &error);
    if (!scenario)
        fail_msg("%s", error.message);
    ThreadPool *pool = thread_pool_new(3, &error);
    const WorldOptions variants[] = {
        {.plain = true}, {0}, {.parallel = *thread_pool_parallel(pool), .lane_slots = 8}};
    World *worlds[COUNT_OF(variants)];
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        worlds[i] = world_create(&scenario->model, 1, &variants[i], &error);
    for (Tick tick = 1; tick <= scenario->duration; tick++) {
        for (size_t i = 0; i < COUNT_OF(variants); i++) {
            assert_true(world_step(worlds[i], NULL, 0, &error));
            if (world_hash(worlds[i]) != world_hash(worlds[0]))
                fail_msg("variant %zu parts at tick %u", i, tick);
        }
    }
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        assert_int_equal(world_digest(worlds[i]), world_digest(worlds[0]));
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        world_free(worlds[i]);
    thread_pool_free(pool);
    scenario_free(scenario);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searches_give_what_going_through_everybody_gives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
