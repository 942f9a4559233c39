// What a served page is sent of a run that is too large for it.
#include "support/unit.h"

#include "web/answers.h"

enum { TICKS = 1000, SMALL = 8000, AMPLE = 1 << 20 };

// It writes a row in every tick.
static const char clock_scenario[] =
    "{\"types\": {\"clock\": {\"blackboard\": {\"Now\": \"number\"},"
    "  \"tree\": {\"type\": \"set\", \"key\": \"Now\", \"to\": \"time\"}}},"
    " \"agents\": [{\"name\": \"clock\", \"type\": \"clock\"}]}";

TEST(a_live_page_opens_with_as_much_of_the_past_as_fits)
{
    Error error;
    Run run = {0};
    Arena arena = {0};
    Buffer out = {0};
    Scenario *scenario =
        scenario_load_text(clock_scenario, strlen(clock_scenario), "clock.json", NULL, &error);
    assert_non_null(scenario);
    assert_true(run_start(&run, scenario, 0, &(WorldOptions){.diagnostics = true}, &error));
    Recorder *recorder = recorder_attach(&run, NULL, false, &error);
    assert_non_null(recorder);
    for (int i = 0; i < TICKS; i++)
        assert_true(run_step(&run, &error));

    assert_false(answer_data(recorder, &scenario->model, 0, false, SMALL, &out, &error));
    assert_contains(error.message, "end the run sooner with --ticks N");

    const size_t limits[] = {SMALL, AMPLE};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        buffer_clear(&out);
        assert_true(answer_recent_data(recorder, &run, 2 * TICKS, limits[i], &out, &error));
        const JsonValue *data =
            json_parse(out.bytes, out.length, JSON_STRICT, NULL, &arena, &error);
        assert_non_null(data);
        int first = (int)json_get(data, "first")->valuedouble;
        assert_int_equal((int)json_get(data, "last")->valuedouble, TICKS);
        assert_true(limits[i] == AMPLE ? first == 0 : first > 0 && first < TICKS);
    }
    buffer_clear(&out);
    assert_false(answer_recent_data(recorder, &run, TICKS, 1, &out, &error));

    buffer_free(&out);
    arena_free(&arena);
    run_free(&run);
    scenario_free(scenario);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_live_page_opens_with_as_much_of_the_past_as_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
