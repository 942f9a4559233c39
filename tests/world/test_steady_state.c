// The linker sends this program's allocations through the counters here; see tools/make/test.mk.
#include "support/unit.h"

#include "scenario/scenario.h"
#include "world/world.h"

// NOLINTBEGIN: the linker fixes these names, and gives them nowhere but a global to count in.
static unsigned allocations;

#define COUNTED(name, parameters, arguments)                                                       \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }

COUNTED(malloc, (size_t size), (size))
COUNTED(calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, (void *memory, size_t size), (memory, size))
// NOLINTEND

static void step(World *world, int ticks)
{
    Error error;
    for (int i = 0; i < ticks; i++)
        assert_true(world_step(world, NULL, 0, &error));
}

static void assert_settles(const char *path)
{
    Error error;
    Scenario *scenario = scenario_load(path, NULL, &error);
    assert_non_null(scenario);
    unsigned at_first = allocations;
    World *world = world_create(&scenario->model, 1, &(WorldOptions){.diagnostics = true}, &error);
    step(world, 5000);
    unsigned settled = allocations;
    assert_true(settled > at_first);
    step(world, 5000);
    assert_int_equal(allocations, settled);
    world_free(world);
    scenario_free(scenario);
}

TEST(patrolling_guards_allocate_nothing)
{
    assert_settles("scenarios/guard.json");
}

TEST(missiles_that_come_and_go_allocate_nothing)
{
    assert_settles("tests/world/barrage.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patrolling_guards_allocate_nothing),
        cmocka_unit_test(missiles_that_come_and_go_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
