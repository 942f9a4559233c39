#include "support/unit.h"

#include "scenario/scenario.h"
#include "world/world.h"

static uint32_t count_events(const World *world, EventKind kind)
{
    const Journal *journal = world_journal(world);
    uint32_t count = 0;
    for (uint32_t i = 0; i < journal->records.count; i++) {
        const Record *record = &journal->records.items[i];
        count += record->kind == RECORD_EVENT && record->event->kind == kind;
    }
    return count;
}

// Every phase costs what the slots in use do, so a world that does not grow does not slow either.
TEST(ten_thousand_missiles_leave_nothing_behind)
{
    Error error;
    Scenario *scenario = scenario_load("tests/world/barrage.json", NULL, &error);
    assert_non_null(scenario);
    World *world = world_create(&scenario->model, 0, &(WorldOptions){.diagnostics = true}, &error);
    uint32_t launched = 0, unlocked = 0;
    size_t settled = 0;
    while (launched < 10000) {
        assert_true(world_step(world, NULL, 0, &error));
        launched += count_events(world, EVENT_LAUNCH);
        unlocked += count_events(world, EVENT_UNLOCK);
        if (world_tick(world) == 1000)
            settled = world_bytes(world);
    }
    assert_int_equal(world_bytes(world), settled);
    // No missile lives longer than 50 ticks.
    assert_in_range(world_slot_count(world), 3, 3 + 51);
    assert_in_range(launched - unlocked, 1, 50);
    world_free(world);
    scenario_free(scenario);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_thousand_missiles_leave_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
