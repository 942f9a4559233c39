// The views that show every agent at every tick are computed from changes. They must agree exactly
// with the live world.
#include "base/hash.h"
#include "record/query.h"
#include "record/recorder.h"
#include "scenario/journal_json.h"

#include "examples.h"

enum { MOST_AGENT_TICKS = 25000 };

// Lines of JSON, added up so that their order does not matter.
typedef struct {
    uint64_t sum;
    uint32_t count;
} Digest;

static void add_line(Digest *digest, Buffer *line)
{
    assert_false(line->failed);
    digest->sum += hash_bytes(line->bytes, line->length, 0);
    digest->count++;
    buffer_clear(line);
}

static void add_key(Digest *digest, const World *world, Slot slot, const Variable *key,
                    Buffer *line)
{
    Value value = variable_read(key, world_agent(world, slot).cells);
    Buffer point = {0};
    json_agent_name(line, world, slot);
    json_text(line, key->name);
    if (key->type == TYPE_POINT && value_is_set(value)) {
        json_point(&point, value.point);
        json_text(line, point.bytes);
    } else {
        json_value(line, world, key->type == TYPE_BOOL ? TYPE_NUMBER : key->type, value);
    }
    buffer_free(&point);
    add_line(digest, line);
}

static uint32_t digest_world(const World *world, Digest *digest, Buffer *line)
{
    uint32_t agents = 0;
    for (Slot slot = 0; slot < world_slot_count(world); slot++) {
        AgentView agent = world_agent(world, slot);
        if (agent.presence == PRESENCE_NONE)
            continue;
        agents++;
        json_agent_name(line, world, slot);
        for (int field = AGENT_X; field <= AGENT_BANK; field++)
            json_agent_field(line, world, &agent, field);
        add_line(digest, line);
        for (uint32_t i = 0; i < agent.type->variable_count; i++) {
            if (agent.type->variables[i].kind == VARIABLE_KEY)
                add_key(digest, world, slot, &agent.type->variables[i], line);
        }
        if (agent.state) {
            json_agent_name(line, world, slot);
            json_text(line, agent.state->name);
            add_line(digest, line);
        }
    }
    return agents;
}

static bool digest_row(sqlite3_stmt *row, void *digests, Error *error)
{
    (void)error;
    Buffer line = {0};
    for (int column = 1; column < sqlite3_column_count(row); column++)
        query_json_value(&line, row, column);
    add_line((Digest *)digests + sqlite3_column_int(row, 0), &line);
    buffer_free(&line);
    return true;
}

static void check_views(const Scenario *scenario)
{
    const char *spans = "SELECT tick, agent, state FROM state_spans JOIN ticks"
                        " ON tick BETWEEN from_tick AND to_tick";
    const char *queries[] = {"SELECT * FROM agent_state", "SELECT * FROM blackboard", spans};
    Error error;
    Buffer line = {0};
    Digest *live = test_calloc(scenario->duration + 1, sizeof *live);
    Digest *recorded = test_calloc(scenario->duration + 1, sizeof *recorded);
    WorldOptions options = {.diagnostics = true};
    World *world = world_create(&scenario->model, scenario->seed, &options, &error);
    Recorder *recorder = world ? recorder_open(NULL, false, scenario, world, &error) : NULL;
    assert_done(recorder, error);
    Random random = {1};
    uint32_t agent_ticks = digest_world(world, &live[0], &line);
    while (world_tick(world) < scenario->duration && agent_ticks < MOST_AGENT_TICKS) {
        assert_done(world_step(world, NULL, 0, &error), error);
        assert_done(recorder_take(recorder, world, &error), error);
        if (random_below(&random, 100) == 0) // so that epochs are stored in pieces too
            assert_done(recorder_flush(recorder, &error), error);
        agent_ticks += digest_world(world, &live[world_tick(world)], &line);
    }

    Recording *recording = recorder_read(recorder, &error);
    assert_done(recording, error);
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        assert_done(query_run(recording, queries[i], NULL, digest_row, recorded, &error), error);
    for (Tick tick = 0; tick <= scenario->duration; tick++) {
        if (recorded[tick].count != live[tick].count || recorded[tick].sum != live[tick].sum)
            fail_msg("%s differs at tick %u: %u rows for %u", scenario->name, tick,
                     recorded[tick].count, live[tick].count);
    }
    recording_close(recording);
    recorder_free(recorder);
    world_free(world);
    buffer_free(&line);
    test_free(live);
    test_free(recorded);
}

TEST(every_example_reads_back_as_it_was_at_every_tick)
{
    for_each_example(check_views);
}

// Lives that begin and end on both sides of tick 128, in slots that are used again.
TEST(so_does_a_run_in_which_agents_come_and_go)
{
    static const char text[] =
        "{\"name\": \"churn\", \"duration\": 40, \"tick_rate\": 10, \"types\": {"
        " \"nest\": {\"blackboard\": {\"Seen\": \"agent\", \"Odd\": \"bool\", \"Word\": \"text\"},"
        "  \"tree\": {\"type\": \"sequence\", \"children\": ["
        "   {\"type\": \"spawn\", \"agent_type\": \"moth\"},"
        "   {\"type\": \"detect\", \"key\": \"Seen\", \"range\": 50},"
        "   {\"type\": \"set\", \"key\": \"Odd\", \"to\": \"tick % 2 == 1\"},"
        "   {\"type\": \"set\", \"key\": \"Word\", \"to\": \"if(Odd, '007', 'even')\"}]}},"
        " \"moth\": {\"team\": \"moths\", \"blackboard\": {\"Goal\": \"point\"},"
        "  \"machine\": {\"initial\": \"Fly\", \"states\": {"
        "   \"Fly\": {\"enter\": [{\"type\": \"find_point\", \"key\": \"Goal\","
        "                          \"around\": \"position\", \"radius\": 5}],"
        "            \"update\": {\"type\": \"move_to\", \"to\": \"Goal\"}},"
        "   \"Gone\": {\"update\": {\"type\": \"despawn\"}}},"
        "   \"transitions\": [{\"from\": \"Fly\", \"to\": \"Gone\", \"when\": \"random() < 0.1\"},"
        "    {\"from\": \"Fly\", \"to\": \"Fly\", \"when\": \"done\", \"reenter\": true}]}}},"
        " \"agents\": [{\"name\": \"nest\", \"type\": \"nest\", \"team\": \"x\", \"at\": [-3, "
        "-2]}]}";
    Error error;
    Scenario *scenario = scenario_load_text(text, strlen(text), NULL, NULL, &error);
    assert_done(scenario, error);
    check_views(scenario);
    scenario_free(scenario);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_example_reads_back_as_it_was_at_every_tick),
        cmocka_unit_test(so_does_a_run_in_which_agents_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
