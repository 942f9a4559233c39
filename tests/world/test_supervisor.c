// A step can be stopped from within, wherever it has come to.
#include "support/unit.h"

#include "scenario/scenario.h"
#include "world/world.h"

typedef struct {
    uint64_t asked, refuse_at;
} Watch;

static bool allows(void *data, const World *world)
{
    Watch *watch = data;
    assert_true(world_bytes(world) > 0);
    return ++watch->asked != watch->refuse_at;
}

static void supervise(World *world, Watch *watch)
{
    world_set_options(world, &(WorldOptions){.diagnostics = true, .supervisor = {allows, watch}});
}

// Refuses the first question of a tick, then the second, and so on, until the tick gets through.
static void stop_everywhere(const World *world)
{
    Error error;
    for (uint64_t nth = 1;; nth++) {
        World *copy = world_fork(world, &error);
        Watch watch = {.refuse_at = nth};
        supervise(copy, &watch);
        bool stepped = world_step(copy, NULL, 0, &error);
        world_free(copy);
        assert_int_equal(stepped, watch.asked < nth);
        if (stepped)
            return;
        assert_int_equal(watch.asked, nth);
    }
}

static void a_refusal_anywhere_fails_the_step_and_leaves_a_world_that_can_be_freed(void **state)
{
    (void)state;
    static const char *const paths[] = {"tests/world/brawl.json", "tests/world/barrage.json",
                                        "tests/world/siege.json"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Error error;
        Scenario *scenario = scenario_load(paths[i], NULL, &error);
        World *world = world_create(&scenario->model, 1, NULL, &error);
        World *watched = world_fork(world, &error);
        Watch watch = {0};
        supervise(watched, &watch);
        for (Tick tick = 0; tick < 60; tick++) {
            if (tick % 5 == 0)
                stop_everywhere(world);
            assert_true(world_step(world, NULL, 0, &error));
            assert_true(world_step(watched, NULL, 0, &error));
        }
        assert_int_equal(world_digest(watched), world_digest(world));
        world_free(watched);
        world_free(world);
        scenario_free(scenario);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refusal_anywhere_fails_the_step_and_leaves_a_world_that_can_be_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
