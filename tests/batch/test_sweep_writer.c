// When a sweep's rows reach its file.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#include "batch/sweep_writer.h"
#include "support/unit.h"

static uint32_t committed_rows(const char *path)
{
    Error error;
    uint32_t count = 0;
    Recording *file = recording_open(path, FILE_SWEEP, &error);
    assert_non_null(file);
    assert_true(sweep_count_rows(file->database, &count, &error));
    recording_close(file);
    return count;
}

TEST(long_runs_that_end_together_are_each_committed_at_once)
{
    char folder[256], path[300];
    size_t size = sizeof folder - sizeof "/XXXXXX";
    assert_int_equal(uv_os_tmpdir(folder, &size), 0);
    memcpy(folder + size, "/XXXXXX", sizeof "/XXXXXX");
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/sweep.db", folder);

    Error error;
    SweepPlan plan = {0};
    SweepWriter writer;
    Scenario *scenario = scenario_load_text("{}", 2, NULL, NULL, &error);
    assert_non_null(scenario);
    assert_true(sweep_plan_start(&plan, scenario, 0, 3, &error));
    assert_true(sweep_writer_create(&writer, path, &plan, false, &error));
    uint64_t a_second_ago = uv_hrtime() - 1000000000;
    for (uint32_t run = 1; run <= 3; run++) {
        assert_true(sweep_writer_add(&writer, &(RunResult){run, a_second_ago, RUN_OK}, &error));
        assert_int_equal(committed_rows(path), run);
    }

    assert_true(sweep_writer_finish(&writer, &error));
    sweep_writer_free(&writer);
    sweep_plan_free(&plan);
    scenario_free(scenario);
    assert_int_equal(unlink(path) || rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_runs_that_end_together_are_each_committed_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
