// A sound recording, or a sweep's file, is damaged, and then read. Damaged bytes seldom get past
// SQLite, so an input is JSON that says which rows to change, and which reader to try:
//
//     {"read": "why", "agent": "hero", "tick": 9, "query": "select 1", "edits": [
//       {"table": "raw_events", "row": 3, "column": "data", "value": "{}"},
//       {"table": "raw_ticks", "row": 5},     deletes the row
//       {"offset": 4096, "value": 255},       sets a byte
//       {"offset": 9000}]}                    cuts the file short
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "batch/sweep.h"
#include "batch/sweep_diff.h"
#include "batch/sweep_merge.h"
#include "batch/sweep_page.h"
#include "batch/sweep_summary.h"
#include "explain/diff.h"
#include "explain/why.h"
#include "export/page.h"
#include "fuzz/fuzz.h"
#include "record/replay.h"

enum { TICKS = 40, SWEEP_TICKS = 10, MOST_SETTINGS = 8, MOST_OUTPUT = 1 << 20 };

static const QueryLimits limits = {.seconds = 1, .result_bytes = MOST_OUTPUT};

typedef struct {
    Scratch scratch;
    Recording *sound;
    SweepPlan plan; // a sweep's
} Original;

typedef struct {
    const JsonValue *request;
    const Original *original;
    const Scratch *scratch;
    Recording *damaged;
    Outlet outlet;
    size_t written;
} Reading;

static void *record_original(void)
{
    Error error;
    char path[PATH_MAX];
    Original *original = calloc(1, sizeof *original);
    REQUIRE(original);
    original->scratch = scratch_make();
    scratch_path(&original->scratch, "sound.db", path);
    Scenario *scenario = scenario_load(FIXTURE_SCENARIO, NULL, &error);
    REQUIRE_DONE(scenario, error);
    World *world = world_create(&scenario->model, 1, &(WorldOptions){.diagnostics = true}, &error);
    REQUIRE_DONE(world, error);
    Recorder *recorder = recorder_open(path, false, scenario, world, &error);
    REQUIRE_DONE(recorder, error);
    for (int i = 0; i < TICKS; i++)
        REQUIRE_DONE(world_step(world, NULL, 0, &error) && recorder_take(recorder, world, &error),
                     error);
    REQUIRE_DONE(recorder_finish(recorder, false, &error), error);
    recorder_free(recorder);
    world_free(world);
    scenario_free(scenario);
    REQUIRE_DONE(original->sound = recording_open(path, FILE_RECORDING, &error), error);
    return original;
}

// As seeds.py makes it.
static void *sweep_original(void)
{
    Error error;
    char path[PATH_MAX];
    SweepWriter writer = {0};
    Original *original = calloc(1, sizeof *original);
    REQUIRE(original);
    original->scratch = scratch_make();
    scratch_path(&original->scratch, "sound.db", path);
    SweepPlan *plan = &original->plan;
    Scenario *scenario = scenario_load(FIXTURE_SCENARIO, NULL, &error);
    REQUIRE_DONE(scenario && sweep_plan_start(plan, scenario, scenario->seed, 2, &error) &&
                     sweep_plan_vary(plan, scenario, "reach=2,6", &error) &&
                     sweep_plan_vary(plan, scenario, "bold=true,false", &error) &&
                     kept_parse("verdicts,agents", &plan->kept, &error),
                 error);
    plan->ticks = SWEEP_TICKS;
    REQUIRE_DONE(sweep_writer_create(&writer, path, plan, false, &error) &&
                     sweep_play(&writer, &(BatchOptions){1}, &error) &&
                     sweep_writer_finish(&writer, &error),
                 error);
    sweep_writer_free(&writer);
    scenario_free(scenario);
    REQUIRE_DONE(original->sound = recording_open(path, FILE_SWEEP, &error), error);
    return original;
}

static void remove_original(void *state)
{
    Original *original = state;
    recording_close(original->sound);
    sweep_plan_free(&original->plan);
    scratch_remove(&original->scratch);
    free(original);
}

static const char *text_of(const JsonValue *object, const char *key)
{
    const char *text = json_get_text(object, key);
    return text ? text : "";
}

static uint32_t count_of(const JsonValue *object, const char *key)
{
    const JsonValue *value = json_get(object, key);
    return json_is(value, JSON_NUMBER) && value->valuedouble > 0 && value->valuedouble < UINT32_MAX
               ? (uint32_t)value->valuedouble
               : 0;
}

// A row is told by its first column, which in every table is its key or the start of that. An edit
// that SQLite refuses is left out.
static void edit_row(sqlite3 *database, const JsonValue *edit)
{
    const char *table = text_of(edit, "table");
    const JsonValue *value = json_get(edit, "value");
    Rows names = rows_start(database, "SELECT name FROM pragma_table_info(?1)");
    rows_bind_text(&names, 1, table);
    const char *key = rows_next(&names) ? rows_text(&names, 0) : "";
    char *change = value ? sqlite3_mprintf("UPDATE OR REPLACE \"%w\" SET \"%w\" = ?1", table,
                                           text_of(edit, "column"))
                         : sqlite3_mprintf("DELETE FROM \"%w\"", table);
    char *sql = sqlite3_mprintf("%z WHERE \"%w\" = (SELECT \"%w\" FROM \"%w\" LIMIT 1 OFFSET %u)",
                                change, key, key, table, count_of(edit, "row"));
    Error error;
    rows_end(&names, &error);
    Rows rows = rows_start(database, sql);
    if (json_is(value, JSON_TEXT))
        rows_bind_text(&rows, 1, value->valuestring);
    else if (json_is(value, JSON_NUMBER) && rows.statement)
        sqlite3_bind_double(rows.statement, 1, value->valuedouble);
    rows_next(&rows);
    rows_end(&rows, &error);
    sqlite3_free(sql);
}

static void edit_byte(int file, const JsonValue *edit)
{
    off_t offset = count_of(edit, "offset") % (lseek(file, 0, SEEK_END) + 1);
    uint8_t byte = (uint8_t)count_of(edit, "value");
    REQUIRE(json_get(edit, "value") ? pwrite(file, &byte, 1, offset) == 1
                                    : ftruncate(file, offset) == 0);
}

static void damage(const char *path, const JsonValue *edits)
{
    Error error;
    sqlite3 *database = database_open(path, SQLITE_OPEN_READWRITE, &error);
    REQUIRE_DONE(database, error);
    REQUIRE_DONE(
        database_run(database, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF", &error),
        error);
    JSON_EACH (edit, edits) {
        if (json_get(edit, "table"))
            edit_row(database, edit);
    }
    sqlite3_close(database);
    int file = open(path, O_RDWR | O_CLOEXEC);
    JSON_EACH (edit, edits) {
        if (json_get(edit, "offset"))
            edit_byte(file, edit);
    }
    close(file);
}

static bool discard(const Buffer *text, void *data, Error *error)
{
    Reading *reading = data;
    reading->written += text->length;
    return reading->written <= 16 * (size_t)MOST_OUTPUT ||
           error_set(error, ERROR_SYSTEM, "a small file gave output without end");
}

static bool read_query(Reading *reading, Error *error)
{
    const QueryOutput output = {count_of(reading->request, "tick") % 3, &reading->outlet.text};
    return query_print(reading->damaged, text_of(reading->request, "query"), &limits, &output,
                       error);
}

static bool read_replay(Reading *reading, Error *error)
{
    Recording *recording = reading->damaged;
    Scenario *scenario = recording_scenario(recording, NULL, error);
    Run run = {0};
    Tick differs_at;
    bool fine = scenario && replay_check(&run, recording, scenario, recording->last_tick,
                                         &differs_at, &reading->outlet.text, error);
    run_free(&run);
    scenario_free(scenario);
    return fine;
}

static bool read_why(Reading *reading, Error *error)
{
    WhyQuestion question = {.agent = text_of(reading->request, "agent"),
                            .tick = count_of(reading->request, "tick"),
                            .limits = &limits};
    if (!why_answer(reading->damaged, &question, &reading->outlet.text, error))
        return false;
    question.json = true;
    return why_answer(reading->damaged, &question, &reading->outlet.text, error);
}

static bool read_diff(Reading *reading, Error *error)
{
    bool same;
    Buffer *out = &reading->outlet.text;
    Recording *sound = reading->original->sound;
    return diff_report(sound, reading->damaged, false, out, &same, error) &&
           diff_report(reading->damaged, sound, true, out, &same, error);
}

static bool read_excerpt(Reading *reading, const char *form, Error *error)
{
    const char *agent = json_get_text(reading->request, "agent");
    const ExcerptRequest request = {count_of(reading->request, "tick"), TICK_NEVER, &agent,
                                    agent != NULL};
    Outlet *outlet = &reading->outlet;
    Excerpt excerpt = {0};
    bool fine = excerpt_open(&excerpt, reading->damaged, &request, error);
    if (fine && strcmp(form, "page") == 0)
        fine = page_of_run(&excerpt, MOST_OUTPUT, outlet, error);
    else if (fine && strcmp(form, "acmi") == 0)
        fine = export_acmi(&excerpt, outlet, error);
    else if (fine && strcmp(form, "trace") == 0)
        fine = export_trace(&excerpt, outlet, error);
    else if (fine)
        fine = export_csv(reading->damaged, form, &excerpt, outlet, error);
    excerpt_close(&excerpt);
    return fine;
}

static bool read_recording(Reading *reading, Error *error)
{
    static const struct {
        const char *name;
        bool (*read)(Reading *reading, Error *error);
    } readers[] = {
        {"sql", read_query}, {"replay", read_replay}, {"why", read_why}, {"diff", read_diff}};
    const char *name = text_of(reading->request, "read");
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (strcmp(name, readers[i].name) == 0)
            return readers[i].read(reading, error);
    }
    return read_excerpt(reading, name, error);
}

static bool summarize(Recording *file, const SweepPlan *plan, Buffer *out, Error *error)
{
    MetricSummary summaries[MAX_SWEEP_METRICS];
    const char *hash;
    bool fine = sweep_read_hash(file, 1, &hash, error);
    for (uint32_t i = 0; fine && i < sweep_setting_count(plan) && i < MOST_SETTINGS; i++) {
        sweep_setting_write(plan, i, out);
        fine = sweep_summarize(file, plan, i, summaries, error);
    }
    Scenario *scenario = fine ? sweep_setting_scenario(plan, 0, error) : NULL;
    scenario_free(scenario);
    return scenario != NULL;
}

static DiffSide side_of(const Recording *file, const SweepPlan *plan)
{
    bool judged = plan->kept & KEPT_VERDICTS;
    return (DiffSide){file->path, plan, file->database, judged, judged ? file->database : NULL};
}

static bool compare(DiffSide a, DiffSide b, Error *error)
{
    bool same;
    uint32_t pair;
    Buffer report = {0};
    bool fine = sweep_diff_write(&(SweepDiff){{a, b}, "diff", true}, &report, &same, error);
    if (fine)
        fuzz_require_json(report.bytes, report.length);
    buffer_free(&report);
    return fine && sweep_find_pair(&a, &b, 1, &pair, error);
}

static bool resume(const char *path, const SweepPlan *plan, Error *error)
{
    SweepWriter writer = {0};
    bool fine = sweep_writer_resume(&writer, path, plan, error) &&
                (!writer.database || (sweep_play(&writer, &(BatchOptions){1}, error) &&
                                      sweep_writer_finish(&writer, error)));
    sweep_writer_free(&writer);
    return fine;
}

static bool read_planned(Reading *reading, const char *name, const SweepPlan *plan, Error *error)
{
    const Original *original = reading->original;
    DiffSide sound = side_of(original->sound, &original->plan);
    DiffSide damaged = side_of(reading->damaged, plan);
    if (strcmp(name, "diff") == 0)
        return compare(damaged, damaged, error) && compare(sound, damaged, error) &&
               compare(damaged, sound, error);
    return summarize(reading->damaged, plan, &reading->outlet.text, error);
}

static bool read_sweep(Reading *reading, Error *error)
{
    char path[PATH_MAX];
    const char *name = text_of(reading->request, "read");
    if (strcmp(name, "sql") == 0)
        return read_query(reading, error);
    if (strcmp(name, "page") == 0)
        return sweep_page(reading->damaged, &reading->outlet, error);
    if (strcmp(name, "merge") == 0)
        return sweep_merge(&reading->damaged->path, 1,
                           scratch_path(reading->scratch, "merged.db", path), false, error);
    if (strcmp(name, "resume") == 0) {
        recording_close(reading->damaged);
        reading->damaged = NULL;
        return resume(scratch_path(reading->scratch, "damaged.db", path), &reading->original->plan,
                      error);
    }
    SweepPlan plan = {0};
    bool fine = sweep_read_plan(reading->damaged, &plan, error) &&
                read_planned(reading, name, &plan, error);
    sweep_plan_free(&plan);
    return fine;
}

static void run(void *state, FuzzInput input)
{
    const Original *original = state;
    Error error;
    Arena arena = {0};
    Reading reading = {
        .request = json_parse(input.bytes, input.length, JSON_LENIENT, NULL, &arena, &error),
        .original = original,
        .outlet = {.drain = discard, .data = &reading}};
    const JsonValue *edits = json_get(reading.request, "edits");
    if (json_is(edits, JSON_ARRAY)) {
        char path[PATH_MAX];
        uv_fs_t request;
        Scratch scratch = scratch_make();
        scratch_path(&scratch, "damaged.db", path);
        REQUIRE(uv_fs_copyfile(NULL, &request, original->sound->path, path, 0, NULL) == 0);
        uv_fs_req_cleanup(&request);
        damage(path, edits);
        FileKind kind = original->sound->kind;
        reading.scratch = &scratch;
        reading.damaged = recording_open(path, kind, &error);
        fuzz_accepted(reading.damaged &&
                          (kind == FILE_SWEEP ? read_sweep : read_recording)(&reading, &error),
                      &error);
        recording_close(reading.damaged);
        buffer_free(&reading.outlet.text);
        scratch_remove(&scratch);
    }
    arena_free(&arena);
}

const FuzzTarget fuzz_recording = {"recording", run, record_original, remove_original};
const FuzzTarget fuzz_sweep = {"sweep", run, sweep_original, remove_original};
