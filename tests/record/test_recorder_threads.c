// The recorder beside its writer's thread and its readers, and the limits on a query.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#include "record/query.h"
#include "record/recorder.h"

#include "examples.h"

#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

typedef struct {
    char folder[256], path[300];
    Scenario *scenario;
    World *world;
    Recorder *recorder;
    Error error;
} RecordedWorld;

static int start_run(void **state)
{
    static const char text[] =
        "{\"name\": \"still\", \"types\": {\"post\": {}},"
        " \"agents\": [{\"name\": \"a\", \"type\": \"post\", \"at\": [0, 0]}]}";
    RecordedWorld *run = *state = test_calloc(1, sizeof *run);
    size_t size = sizeof run->folder - sizeof "/XXXXXX";
    assert_int_equal(uv_os_tmpdir(run->folder, &size), 0);
    memcpy(run->folder + size, "/XXXXXX", sizeof "/XXXXXX");
    assert_non_null(mkdtemp(run->folder));
    snprintf(run->path, sizeof run->path, "%s/run.db", run->folder);
    run->scenario = scenario_load_text(text, strlen(text), NULL, NULL, &run->error);
    assert_done(run->scenario, run->error);
    WorldOptions options = {.diagnostics = true};
    run->world = world_create(&run->scenario->model, 0, &options, &run->error);
    run->recorder = recorder_open(run->path, false, run->scenario, run->world, &run->error);
    assert_done(run->recorder, run->error);
    return 0;
}

static int end_run(void **state)
{
    RecordedWorld *run = *state;
    recorder_free(run->recorder);
    world_free(run->world);
    scenario_free(run->scenario);
    // The last connection that can write removes a log that was left.
    sqlite3 *database = database_open(run->path, SQLITE_OPEN_READWRITE, &run->error);
    database_run(database, "PRAGMA user_version", &run->error);
    sqlite3_close(database);
    int status = unlink(run->path) || rmdir(run->folder);
    test_free(run);
    return status;
}

static void step(RecordedWorld *run, int ticks)
{
    while (ticks-- > 0) {
        assert_done(world_step(run->world, NULL, 0, &run->error), run->error);
        assert_done(recorder_take(run->recorder, run->world, &run->error), run->error);
    }
}

static Recording *open_run(RecordedWorld *run)
{
    Recording *recording = recording_open(run->path, FILE_RECORDING, &run->error);
    assert_done(recording, run->error);
    return recording;
}

static Tick committed_tick(RecordedWorld *run)
{
    Recording *recording = open_run(run);
    Tick tick = recording->last_tick;
    recording_close(recording);
    return tick;
}

static void ticks_are_committed_while_the_world_stands_still(void **state)
{
    RecordedWorld *run = *state;
    step(run, 3);
    for (int waits = 0; committed_tick(run) < 3 && waits < 600; waits++)
        uv_sleep(50);
    assert_int_equal(committed_tick(run), 3);
}

static void a_reader_keeps_its_view_while_the_run_goes_on_and_ends(void **state)
{
    RecordedWorld *run = *state;
    step(run, 5);
    Recording *early = recorder_read(run->recorder, &run->error);
    assert_done(early, run->error);
    assert_string_equal(early->status, "incomplete");
    step(run, 300);
    assert_done(recorder_finish(run->recorder, false, &run->error), run->error);

    Buffer text = {0};
    QueryOutput output = {.format = QUERY_CSV, .text = &text};
    assert_done(
        query_print(early, "SELECT count(*) n FROM agent_state", NULL, &output, &run->error),
        run->error);
    assert_string_equal(text.bytes, "n\n6\n");
    buffer_free(&text);
    recording_close(early);

    Recording *late = open_run(run);
    assert_string_equal(late->status, "complete");
    assert_int_equal(late->last_tick, 305);
    recording_close(late);
}

static void a_file_that_is_being_recorded_cannot_be_replaced(void **state)
{
    RecordedWorld *run = *state;
    assert_null(recorder_open(run->path, true, run->scenario, run->world, &run->error));
    assert_contains(run->error.message, "being written");
    step(run, 2);
    assert_done(recorder_finish(run->recorder, false, &run->error), run->error);
    assert_int_equal(committed_tick(run), 2);
}

static bool cancel_on_the_third_time(void *asked)
{
    return ++*(int *)asked == 3;
}

static void assert_stopped(RecordedWorld *run, const char *sql, const QueryLimits *limits,
                           const char *cause)
{
    Buffer text = {0};
    QueryOutput output = {.format = QUERY_JSON, .text = &text};
    Recording *recording = open_run(run);
    assert_false(query_print(recording, sql, limits, &output, &run->error));
    assert_contains(run->error.message, cause);
    assert_done(query_print(recording, "SELECT * FROM ticks", NULL, &output, &run->error),
                run->error);
    recording_close(recording);
    buffer_free(&text);
}

static void an_endless_query_stops_at_each_kind_of_limit(void **state)
{
    int asked = 0;
    const char *silent = ENDLESS "SELECT count(*) FROM n";
    assert_stopped(*state, silent, &(QueryLimits){.seconds = 0.02}, "time limit");
    assert_stopped(*state, silent, &(QueryLimits){.cancelled = cancel_on_the_third_time, &asked},
                   "cancelled");
    assert_stopped(*state, ENDLESS "SELECT i FROM n", &(QueryLimits){.result_bytes = 1000},
                   "over the limit of 1000 bytes");
    assert_stopped(*state, "SELECT zeroblob(900000000)", NULL, "a value is over the limit");
}

#define WITH_RUN(test) cmocka_unit_test_setup_teardown(test, start_run, end_run)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_RUN(ticks_are_committed_while_the_world_stands_still),
        WITH_RUN(a_reader_keeps_its_view_while_the_run_goes_on_and_ends),
        WITH_RUN(a_file_that_is_being_recorded_cannot_be_replaced),
        WITH_RUN(an_endless_query_stops_at_each_kind_of_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
