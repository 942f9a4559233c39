#include "support/unit.h"

#include <stdlib.h>

#include "scenario/scenario.h"
#include "world/state/state.h"
#include "world/world.h"

static void assert_lists_as_a_scan_does(Schedule *schedule, const Tick *ticks, uint32_t count,
                                        Tick now, SlotList *due)
{
    bool idle = schedule_is_idle(schedule, count, now);
    assert_true(schedule_list(schedule, ticks, count, now, due));
    uint32_t found = 0;
    for (Slot slot = 0; slot < count; slot++) {
        if (ticks[slot] <= now && (found == due->count || due->items[found++] != slot))
            fail_msg("slot %u of %u is due in tick %u", slot, count, now);
    }
    assert_int_equal(due->count, found);
    assert_false(idle && found > 0);
}

TEST(a_schedule_lists_what_a_scan_would_while_it_grows)
{
    enum { MOST = 9000 };
    static Tick ticks[MOST];
    Random random = random_stream(1, 1);
    Schedule schedule = {0};
    SlotList due = {0};
    uint32_t count = 0;
    for (Tick now = 1; count < MOST; now++) {
        for (uint32_t n = random_below(&random, 2 + count / 20); n > 0 && count < MOST; n--) {
            ticks[count] = now + random_below(&random, 40);
            schedule_hasten(&schedule, count++);
        }
        assert_lists_as_a_scan_does(&schedule, ticks, count, now, &due);
        for (uint32_t i = 0; i < due.count; i++)
            ticks[due.items[i]] = random_below(&random, 3) ? TICK_NEVER : now + 1 + i % 30;
        for (int n = 0; n < 3 && count > 0; n++) {
            Slot slot = random_below(&random, count);
            ticks[slot] = now + random_below(&random, 5);
            schedule_hasten(&schedule, slot);
        }
    }
    free(due.items);
    free(schedule.bounds.items);
}

TEST(a_schedule_is_idle_until_its_soonest_tick)
{
    static Tick ticks[5000];
    for (Slot slot = 0; slot < COUNT_OF(ticks); slot++)
        ticks[slot] = slot == 4321 ? 70 : 100;
    Schedule schedule = {0};
    SlotList due = {0};
    assert_lists_as_a_scan_does(&schedule, ticks, COUNT_OF(ticks), 1, &due);
    assert_true(schedule_is_idle(&schedule, COUNT_OF(ticks), 69));
    assert_false(schedule_is_idle(&schedule, COUNT_OF(ticks), 70));
    free(due.items);
    free(schedule.bounds.items);
}

// The watcher, in slot 0, waits for the hero to come within 5 of it. The hero sets out from 105
// away, at a tenth of a unit a tick.
#define WATCH(timeline)                                                                            \
    "{\"tick_rate\": 10, \"types\": {"                                                             \
    "\"watcher\": {\"body\": \"fixed\", \"solid\": false, \"blackboard\": {\"Near\": \"bool\", "   \
    "  \"Hero\": \"agent\"}, \"tree\": {\"type\": \"selector\", \"children\": ["                   \
    "  {\"type\": \"sequence\", \"decorators\": [{\"type\": \"condition\", \"aborts\": \"both\", " \
    "    \"if\": \"distance(Hero) < 5\"}], \"children\": ["                                        \
    "    {\"type\": \"set\", \"key\": \"Near\", \"to\": true}, {\"type\": \"idle\"}]},"            \
    "  {\"type\": \"idle\"}]}},"                                                                   \
    "\"hero\": {\"stats\": {\"speed\": 1}, \"tree\": {\"type\": \"move_to\", \"to\": [0, 0]}},"    \
    "\"jet\": {\"body\": \"aircraft\", \"stats\": {\"speed\": 3000}}},"                            \
    "\"agents\": [{\"name\": \"watcher\", \"type\": \"watcher\", \"at\": [0, 0]},"                 \
    "  {\"name\": \"hero\", \"type\": \"hero\", \"at\": [105, 0]},"                                \
    "  {\"name\": \"jet\", \"type\": \"jet\", \"at\": [0, 0, 50]}],"                               \
    "\"timeline\": [{\"tick\": 1, \"command\": \"set\", \"agent\": \"watcher\", "                  \
    "  \"key\": \"Hero\", \"value\": \"hero\"}" timeline "]}"
#define TELEPORT(tick, agent, to)                                                                  \
    ", {\"tick\": " #tick ", \"command\": \"teleport\", \"agent\": \"" agent "\", \"to\": " to "}"

typedef struct {
    Tick noticed;
    uint32_t thinks; // from tick 10 until then
} Vigil;

static Vigil keep_vigil(const char *text)
{
    Error error;
    Scenario *scenario = scenario_load_text(text, strlen(text), NULL, NULL, &error);
    if (!scenario)
        fail_msg("%s", error.message);
    World *world = world_create(&scenario->model, 0, NULL, &error);
    Vigil vigil = {0};
    while (cells_in(world, 0)[COMMON_CELLS] != 1 && world->tick < 2000) {
        Tick before = world->think_at.items[0];
        assert_true(world_step(world, NULL, 0, &error));
        vigil.thinks += world->tick >= 10 && world->think_at.items[0] != before;
    }
    vigil.noticed = world->tick;
    world_free(world);
    scenario_free(scenario);
    return vigil;
}

// Each rest lets the hero close all but a twentieth of the gap, and 20^3 passes its 1,000 steps.
TEST(a_watcher_rests_however_fast_a_stranger_flies_or_jumps)
{
    Vigil vigil = keep_vigil(WATCH(TELEPORT(20, "jet", "[1, 0, 1]") TELEPORT(30, "jet", "[9, 0, 1]")
                                       TELEPORT(40, "jet", "[1, 0, 1]")));
    assert_in_range(vigil.noticed, 1001, 1002);
    assert_in_range(vigil.thinks, 1, 4);
}

TEST(a_watcher_notices_at_once_when_either_end_jumps)
{
    assert_int_equal(keep_vigil(WATCH(TELEPORT(50, "hero", "[2, 0]"))).noticed, 50);
    assert_int_equal(keep_vigil(WATCH(TELEPORT(50, "watcher", "[98, 0]"))).noticed, 50);
}

#define SPEED(tick, speed)                                                                         \
    ", {\"tick\": " #tick ", \"command\": \"set\", \"agent\": \"hero\", "                          \
    "\"key\": \"speed\", \"value\": " #speed "}"

// The dash of two ticks, at 10 units each, saves 198 ticks.
TEST(a_watcher_rests_again_after_a_dash_of_the_one_that_it_watches)
{
    Vigil vigil = keep_vigil(WATCH(SPEED(3, 100) SPEED(5, 1)));
    assert_in_range(vigil.noticed, 803, 804);
    assert_in_range(vigil.thinks, 1, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_schedule_lists_what_a_scan_would_while_it_grows),
        cmocka_unit_test(a_schedule_is_idle_until_its_soonest_tick),
        cmocka_unit_test(a_watcher_rests_however_fast_a_stranger_flies_or_jumps),
        cmocka_unit_test(a_watcher_notices_at_once_when_either_end_jumps),
        cmocka_unit_test(a_watcher_rests_again_after_a_dash_of_the_one_that_it_watches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
