// A check of commands foresees what a step does with them.
#include "support/unit.h"

#include "support/random_commands.h"

// The index of the first that a step refuses, or their number. Its reason must be this one, short
// of the tick, which a step has moved on.
static uint32_t first_refused(const World *world, const CommandList *list, const char *reason)
{
    Error error;
    World *copy = world_fork(world, &error);
    assert_true(world_step(copy, list->commands, list->count, &error));
    const Journal *journal = world_journal(copy);
    uint32_t seen = 0, refused = list->count;
    for (uint32_t i = 0; i < journal->records.count && refused == list->count; i++) {
        const Record *record = &journal->records.items[i];
        seen += record->kind == RECORD_COMMAND;
        if (record->kind != RECORD_EVENT || record->event->kind != EVENT_REFUSED)
            continue;
        refused = seen - 1;
        const char *text = record->event->text, *tick = strstr(text, " at tick");
        assert_memory_equal(text, reason, tick ? (size_t)(tick - text) : strlen(text));
    }
    world_free(copy);
    return refused;
}

TEST(a_check_refuses_just_what_a_step_would)
{
    Error error;
    Scenario *scenario = scenario_load("tests/world/siege.json", NULL, &error);
    assert_non_null(scenario);
    uint32_t accepted = 0, refused_late = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        Random random = {seed};
        World *world = world_create(&scenario->model, seed, NULL, &error);
        for (int tick = 0; tick < 100; tick++) {
            CommandList list = random_commands(scenario, world, &random, 5);
            uint64_t before = world_digest(world);
            uint32_t refused;
            bool applies = world_check_commands(world, list.commands, list.count, &refused, &error);
            assert_int_equal(refused, first_refused(world, &list, error.message));
            assert_int_equal(applies, refused == list.count);
            assert_int_equal(world_digest(world), before);
            accepted += applies && list.count > 1;
            refused_late += !applies && refused > 0;
            assert_true(world_step(world, list.commands, tick % 5 ? 0 : list.count, &error));
            command_store_release(list.store);
        }
        world_free(world);
    }
    assert_true(accepted > 500 && refused_late > 500);
    scenario_free(scenario);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_check_refuses_just_what_a_step_would)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
