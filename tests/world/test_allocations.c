// What must not allocate. Every allocation in the process is counted, the C library's own too.
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "scenario/commands.h"

// NOLINTBEGIN: the C library fixes these names, and gives them nowhere but a global to count in.
static volatile size_t allocated; // bytes, in all

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__
#endif
#endif

#ifdef __SANITIZE_ADDRESS__
// The sanitizer has taken malloc's place already, and calls this after each allocation.
void __sanitizer_malloc_hook(const volatile void *memory, size_t size);
__attribute__((visibility("default"))) void __sanitizer_malloc_hook(const volatile void *memory,
                                                                    size_t size)
{
    (void)memory;
    allocated += size;
}
#else
#define COUNTED(name, parameters, arguments, bytes)                                                \
    void *__libc_##name parameters;                                                                \
    __attribute__((visibility("default"))) void *name parameters                                   \
    {                                                                                              \
        allocated += bytes;                                                                        \
        return __libc_##name arguments;                                                            \
    }

COUNTED(malloc, (size_t size), (size), size)
COUNTED(calloc, (size_t count, size_t size), (count, size), (count * size))
COUNTED(realloc, (void *memory, size_t size), (memory, size), size)
#define __libc_aligned_alloc __libc_memalign
COUNTED(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
#endif
// NOLINTEND

static Scenario *scenario_of(const char *text)
{
    Error error;
    Scenario *scenario = scenario_load_text(text, strlen(text), NULL, NULL, &error);
    if (!scenario)
        fail_msg("%s", error.message);
    return scenario;
}

static void step(World *world, int ticks)
{
    Error error;
    for (int i = 0; i < ticks; i++)
        assert_true(world_step(world, NULL, 0, &error));
}

static void assert_settles(Scenario *scenario, int ticks)
{
    Error error;
    assert_non_null(scenario);
    World *world = world_create(&scenario->model, 1, &(WorldOptions){.diagnostics = true}, &error);
    step(world, ticks);
    size_t settled = allocated;
    step(world, ticks);
    assert_int_equal(allocated, settled);
    world_free(world);
    scenario_free(scenario);
}

TEST(an_allocation_inside_the_c_library_is_counted)
{
    size_t before = allocated;
    FILE *file = fopen("Makefile", "r");
    assert_true(allocated > before);
    fclose(file);
}

TEST(patrolling_guards_allocate_nothing)
{
    Error error;
    assert_settles(scenario_load("scenarios/guard.json", NULL, &error), 5000);
}

TEST(missiles_that_come_and_go_allocate_nothing)
{
    Error error;
    assert_settles(scenario_load("tests/world/barrage.json", NULL, &error), 5000);
}

#define CROWD(tree, count)                                                                         \
    "{\"map\": {\"width\": 200, \"height\": 200}, \"types\": {\"man\": {\"team\": \"men\", "       \
    "\"blackboard\": {\"Friend\": \"agent\"}, \"tree\": " tree "}}, \"agents\": [{\"name\": "      \
    "\"m\", \"type\": \"man\", \"at\": \"random\", \"count\": " #count "}]}"

TEST(detecting_among_hundreds_allocates_nothing)
{
    assert_settles(
        scenario_of(CROWD("{\"type\": \"detect\", \"key\": \"Friend\", \"team\": \"men\"}", 600)),
        3);
}

TEST(checking_commands_does_not_copy_the_agents)
{
    enum { AGENTS = 20000 };
    static const char *const lists[] = {
        "[{\"command\": \"damage\", \"agent\": \"m_1\", \"amount\": 500},"
        " {\"command\": \"damage\", \"agent\": \"m_1\", \"amount\": 1}]",
        "[{\"command\": \"despawn\", \"agent\": \"m_1\"},"
        " {\"command\": \"despawn\", \"agent\": \"m_2\"}]",
        "[{\"command\": \"spawn\", \"name\": \"new\", \"type\": \"man\", \"at\": [1, 1]},"
        " {\"command\": \"set\", \"agent\": \"new\", \"key\": \"Friend\", \"value\": \"m_1\"}]",
        "[{\"command\": \"set_cells\", \"at\": [0, 0], \"walkable\": false},"
        " {\"command\": \"teleport\", \"agent\": \"m_1\", \"to\": [5, 5]}]",
        "[{\"command\": \"finish_task\", \"agent\": \"m_1\", \"task\": \"job\"},"
        " {\"command\": \"finish_task\", \"agent\": \"m_2\", \"task\": \"job\"}]",
    };
    Error error;
    Scenario *scenario = scenario_of(CROWD("{\"type\": \"remote\", \"task\": \"job\"}", 20000));
    World *world = world_create(&scenario->model, 1, NULL, &error);
    step(world, 1);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        CommandList list;
        assert_true(
            commands_read_text(scenario, lists[i], &(CommandOptions){world}, &list, &error));
        size_t before = allocated;
        uint32_t refused;
        assert_true(world_check_commands(world, list.commands, list.count, &refused, &error));
        assert_true(allocated - before < AGENTS * sizeof(Motion)); // a copy has far more than those
        command_store_release(list.store);
    }
    world_free(world);
    scenario_free(scenario);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_allocation_inside_the_c_library_is_counted),
        cmocka_unit_test(patrolling_guards_allocate_nothing),
        cmocka_unit_test(missiles_that_come_and_go_allocate_nothing),
        cmocka_unit_test(detecting_among_hundreds_allocates_nothing),
        cmocka_unit_test(checking_commands_does_not_copy_the_agents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
