// The public API, used through its header alone.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/unit.h"
#include "tickfray.h"

// The miner digs for three ticks at a time, and rests once `fatigue()` has reached the limit.
static const char mine[] =
    "{\"seed\": 5, \"tick_rate\": 10, \"duration\": 3, \"params\": {\"limit\": 2, \"pace\": 3},"
    " \"stop_when\": \"twice(time) >= 4\","
    " \"types\": {\"rock\": {\"team\": \"stone\"}, \"miner\": {"
    "   \"blackboard\": {\"Ore\": \"number\", \"Mood\": \"text\", \"Seam\": \"point\","
    "                  \"Rock\": \"agent\", \"Busy\": \"bool\"},"
    "   \"tree\": {\"type\": \"selector\", \"children\": ["
    "     {\"type\": \"idle\", \"name\": \"Rest\", \"decorators\": ["
    "       {\"type\": \"condition\", \"if\": \"fatigue() >= limit\"}]},"
    "     {\"type\": \"dig\", \"name\": \"Dig\", \"at\": \"agent('rock')\", \"ticks\": "
    "\"pace\"}]}}},"
    " \"agents\": [{\"name\": \"miner\", \"type\": \"miner\", \"at\": [1, 2], \"heading\": 90},"
    "            {\"name\": \"rock\", \"type\": \"rock\", \"at\": [4, 6]}]}";

enum { AT, TICKS, MOOD };

// Counts the aborts. A real host must keep nothing out here that a run depends on.
typedef struct {
    int aborts;
    double damage;
} Tally;

static FrayStatus dig_step(FrayCall *call, void *state)
{
    FrayValue rock = fray_call_argument(call, AT);
    assert_true(fray_call_set(call, "Rock", rock));
    assert_true(fray_call_set(call, "Seam", fray_call_position(call, rock.agent)));
    assert_true(fray_call_set(call, "Mood", fray_call_argument(call, MOOD)));
    assert_true(fray_call_set(call, "Busy", (FrayValue){FRAY_BOOL, .number = 7}));
    assert_false(fray_call_set(call, "Mood", (FrayValue){FRAY_TEXT, .text = "never spelled"}));
    assert_false(fray_call_set(call, "Ore", rock));
    assert_false(fray_call_set(call, "Gold", (FrayValue){FRAY_NUMBER}));
    assert_int_equal(fray_call_argument(call, 3).type, FRAY_UNSET);
    fray_call_damage(call, UINT64_MAX, 1);
    if (++*(int *)state < fray_call_argument(call, TICKS).number)
        return FRAY_RUNNING;

    double ore = fray_call_get(call, "Ore").number + fray_call_random(call);
    assert_true(fray_call_set(call, "Ore", (FrayValue){FRAY_NUMBER, .number = ore}));
    fray_call_damage(call, rock.agent, ((Tally *)fray_call_data(call))->damage);
    ++*(int *)fray_call_edit_agent_state(call);
    return FRAY_SUCCESS;
}

static void dig_abort(FrayCall *call, void *state)
{
    assert_int_equal(*(int *)state, fray_call_tick(call) - 1);
    ((Tally *)fray_call_data(call))->aborts++;
}

static FrayValue fatigue(const FrayCall *call)
{
    assert_int_not_equal(fray_call_agent(call), 0);
    return (FrayValue){FRAY_NUMBER, .number = *(const int *)fray_call_agent_state(call)};
}

static FrayValue twice(const FrayCall *call)
{
    return (FrayValue){FRAY_NUMBER, .number = 2 * fray_call_argument(call, 0).number};
}

static FrayHost *mine_host(Tally *tally)
{
    FrayField fields[] = {
        {"at", FRAY_AGENT}, {"ticks", FRAY_NUMBER}, {"mood", FRAY_TEXT, "'grim'"}};
    FrayAction dig = {"dig", fields, 3, sizeof(int), dig_step, dig_step, dig_abort, tally};
    FrayType number = FRAY_NUMBER;
    FrayFunction functions[] = {{"fatigue", NULL, 0, FRAY_NUMBER, fatigue},
                                {"twice", &number, 1, FRAY_NUMBER, twice, .agentless = true}};
    FrayHost *host = fray_host_create(sizeof(int), NULL);
    assert_true(fray_host_add_action(host, &dig, NULL));
    assert_true(fray_host_add_function(host, &functions[0], NULL));
    assert_true(fray_host_add_function(host, &functions[1], NULL));
    return host;
}

// The host and the model are freed first, which the API allows.
static FrayWorld *open_mine(Tally *tally, const char *params, const char *recording)
{
    FrayError error;
    FrayHost *host = mine_host(tally);
    FrayModel *model = fray_model_parse(mine, params, host, &error);
    fray_host_free(host);
    FrayWorld *world =
        model ? fray_world_create(model, 5, recording, FRAY_OVERWRITE, &error) : NULL;
    fray_model_free(model);
    if (!world)
        fail_msg("%s", error.message);
    return world;
}

static void step_to(FrayWorld *world, uint64_t tick)
{
    while (fray_world_tick(world) < tick)
        assert_true(fray_world_step(world, NULL, NULL));
}

static FrayValue get(const FrayWorld *world, const char *agent, const char *name)
{
    return fray_agent_get(world, fray_agent_find(world, agent), name);
}

TEST(agents_are_listed_and_read_by_name)
{
    FrayWorld *world = open_mine(&(Tally){0}, NULL, NULL);
    char name[FRAY_NAME_SIZE];
    FrayAgent miner = fray_agent_next(world, 0), rock = fray_agent_next(world, miner);
    assert_string_equal(fray_agent_name(world, miner, name), "miner");
    assert_int_equal(fray_agent_find(world, "rock"), rock);
    assert_int_equal(fray_agent_next(world, rock), 0);
    assert_int_equal(get(world, "miner", "Rock").type, FRAY_UNSET);

    step_to(world, 1);
    assert_int_equal(get(world, "miner", "Rock").agent, rock);
    assert_near(get(world, "miner", "Seam").y, 6, 0);
    assert_near(get(world, "miner", "Busy").number, 1, 0);
    assert_near(get(world, "miner", "position").x, 1, 0);
    assert_near(get(world, "miner", "heading").number, 90, 0);
    assert_near(get(world, "miner", "max_hp").number, 100, 0);
    assert_string_equal(get(world, "miner", "Mood").text, "grim");
    assert_string_equal(get(world, "miner", "node").text, "Dig");
    assert_string_equal(get(world, "rock", "team").text, "stone");
    assert_int_equal(get(world, "miner", "nonsense").type, FRAY_UNSET);
    assert_int_equal(get(world, "nobody", "hp").type, FRAY_UNSET);
    fray_world_free(world);
}

TEST(an_agent_that_has_gone_is_never_taken_for_a_later_one)
{
    FrayWorld *world = open_mine(&(Tally){0}, NULL, NULL);
    FrayAgent miner = fray_agent_find(world, "miner");
    assert_true(fray_world_step(world, "{\"command\": \"despawn\", \"agent\": \"miner\"}", NULL));
    step_to(world, 3);
    const char *spawn =
        "{\"command\": \"spawn\", \"name\": \"b\", \"type\": \"rock\", \"at\": [0,0]}";
    assert_true(fray_world_step(world, spawn, NULL));
    assert_null(fray_agent_name(world, miner, (char[FRAY_NAME_SIZE]){0}));
    assert_int_equal(fray_agent_get(world, miner, "hp").type, FRAY_UNSET);
    assert_int_equal(fray_agent_get(world, 123456789, "hp").type, FRAY_UNSET);
    fray_world_free(world);
}

TEST(params_are_overridden_and_a_function_ends_the_run)
{
    Tally tally = {.damage = 10};
    FrayWorld *world = open_mine(&tally, "{\"limit\": 4}", NULL);
    while (!fray_world_ended(world))
        assert_true(fray_world_step(world, NULL, NULL));
    assert_int_equal(fray_world_tick(world), 20);
    assert_near(get(world, "rock", "hp").number, 100 - 4 * 10, 0);
    assert_string_equal(get(world, "miner", "node").text, "Rest");
    fray_world_free(world);
}

TEST(host_state_forks_with_the_world_at_every_tick)
{
    Tally tally = {.damage = 10};
    for (uint64_t tick = 0; tick < 8; tick++) {
        FrayWorld *world = open_mine(&tally, NULL, NULL);
        step_to(world, tick);
        FrayWorld *fork = fray_world_fork(world, NULL);
        step_to(world, 12);
        uint64_t hash = fray_world_hash(world);
        fray_world_free(world);
        step_to(fork, 12);
        assert_int_equal(fray_world_hash(fork), hash);
        assert_near(get(fork, "rock", "hp").number, 80, 0);
        fray_world_free(fork);
    }
}

TEST(a_running_action_is_aborted_once_with_its_state)
{
    Tally tally = {0};
    FrayWorld *world = open_mine(&tally, "{\"pace\": 99}", NULL);
    step_to(world, 4);
    assert_true(fray_world_step(world, "{\"command\": \"despawn\", \"agent\": \"miner\"}", NULL));
    step_to(world, 9);
    assert_int_equal(tally.aborts, 1);
    fray_world_free(world);
}

TEST(a_command_can_start_a_hosts_action)
{
    Tally tally = {.damage = 10};
    FrayWorld *world = open_mine(&tally, "{\"limit\": 0}", NULL);
    assert_true(
        fray_world_step(world,
                        "{\"command\": \"act\", \"agent\": \"miner\", \"action\": {\"type\":"
                        " \"dig\", \"at\": \"rock\", \"ticks\": 2, \"mood\": \"keen\"}}",
                        NULL));
    step_to(world, 9);
    assert_near(get(world, "rock", "hp").number, 90, 0);
    assert_string_equal(get(world, "miner", "Mood").text, "keen");
    fray_world_free(world);
}

TEST(one_bad_command_stops_the_whole_step)
{
    FrayWorld *world = open_mine(&(Tally){0}, NULL, NULL);
    FrayError error;
    assert_false(fray_world_step(world,
                                 "[{\"command\": \"damage\", \"agent\": \"rock\", \"amount\": 5},"
                                 " {\"command\": \"despawn\", \"agent\": \"ghost\"}]",
                                 &error));
    assert_int_equal(error.kind, FRAY_ERROR_INPUT);
    assert_contains(error.message, "ghost");
    assert_false(fray_world_step(world, "{", NULL));
    assert_int_equal(fray_world_tick(world), 0);
    step_to(world, 1);
    assert_near(get(world, "rock", "hp").number, 100, 0);
    fray_world_free(world);
}

TEST(the_journal_tells_of_a_blow)
{
    Tally tally = {.damage = 12.5};
    FrayWorld *world = open_mine(&tally, NULL, NULL);
    step_to(world, 3);
    int hits = 0;
    size_t count = fray_journal_count(world);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(fray_journal_kind(world, i), "hit") == 0) {
            assert_contains(fray_journal_json(world, i, NULL), "\"other\":\"rock\"");
            assert_contains(fray_journal_json(world, i, NULL), "\"damage\":12.5");
            hits++;
        }
    }
    assert_int_equal(hits, 1);
    assert_null(fray_journal_kind(world, count));
    assert_null(fray_journal_json(world, count, NULL));
    fray_world_free(world);
}

TEST(a_recording_replays_only_with_the_same_actions)
{
    char path[] = "/tmp/tickfray-api-XXXXXX";
    close(mkstemp(path));
    Tally tally = {.damage = 10};
    FrayWorld *world = open_mine(&tally, "{\"limit\": 3}", path);
    step_to(world, 2);
    assert_true(
        fray_world_step(world, "{\"command\":\"damage\",\"agent\":\"rock\",\"amount\":1}", NULL));
    step_to(world, 15);
    assert_true(fray_world_finish(world, NULL));

    FrayError error;
    FrayHost *host = mine_host(&tally);
    FrayWorld *replayed = fray_replay(path, 5, host, 0, &error);
    assert_int_equal(fray_world_tick(replayed), 5);
    step_to(replayed, 15);
    assert_int_equal(fray_world_hash(replayed), fray_world_hash(world));

    assert_null(fray_replay(path, 16, host, 0, NULL));
    assert_null(fray_replay(path, FRAY_LAST_TICK, NULL, 0, &error));
    assert_contains(error.message, "dig");
    tally.damage = 11;
    assert_null(fray_replay(path, FRAY_LAST_TICK, host, 0, &error));
    assert_int_equal(error.kind, FRAY_ERROR_MISMATCH);
    assert_contains(error.message, "tick 3");

    fray_world_free(replayed);
    fray_world_free(world);
    fray_host_free(host);
    remove(path);
}

TEST(a_file_that_is_in_the_way_is_refused_with_the_flag_that_replaces_it)
{
    char path[] = "/tmp/tickfray-api-XXXXXX";
    close(mkstemp(path));
    FrayError error;
    FrayModel *model = fray_model_parse("{}", NULL, NULL, &error);
    assert_null(fray_world_create(model, 1, path, 0, &error));
    assert_contains(error.message, "FRAY_OVERWRITE");
    fray_model_free(model);
    remove(path);
}

TEST(a_bad_description_is_refused)
{
    FrayHost *host = mine_host(NULL);
    FrayError error;
    const struct {
        FrayAction action;
        const char *cause;
    } cases[] = {
        {{"dig", .start = dig_step}, "added before"},
        {{"two words", .start = dig_step}, "a name is"},
        {{"a"}, "`start` is NULL"},
        {{"a", .state_size = SIZE_MAX, .start = dig_step}, "over the limit"},
        {{"a", &(FrayField){"name", FRAY_TEXT}, 1, .start = dig_step}, "'name' is taken"},
        {{"a", &(FrayField){"b", FRAY_UNSET}, 1, .start = dig_step}, "not the type of a value"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_false(fray_host_add_action(host, &cases[i].action, &error));
        assert_contains(error.message, cases[i].cause);
    }
    assert_false(fray_host_add_function(host, &(FrayFunction){"f", .evaluate = twice}, NULL));
    fray_host_free(host);
}

TEST(loading_says_what_is_wrong)
{
    FrayError error;
    FrayHost *host = mine_host(NULL);
    assert_null(fray_model_load("no/such/file.json", NULL, NULL, &error));
    assert_contains(error.message, "no/such/file.json");
    assert_null(fray_model_parse(mine, "{\"limmit\": 1}", host, &error));
    assert_contains(error.message, "did you mean 'limit'");
    assert_null(fray_model_parse("{\"stop_when\": \"fatigue() > 1\"}", NULL, host, &error));
    assert_contains(error.message, "fatigue");
    assert_null(fray_model_parse(mine, NULL, NULL, NULL));
    fray_host_free(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agents_are_listed_and_read_by_name),
        cmocka_unit_test(an_agent_that_has_gone_is_never_taken_for_a_later_one),
        cmocka_unit_test(params_are_overridden_and_a_function_ends_the_run),
        cmocka_unit_test(host_state_forks_with_the_world_at_every_tick),
        cmocka_unit_test(a_running_action_is_aborted_once_with_its_state),
        cmocka_unit_test(a_command_can_start_a_hosts_action),
        cmocka_unit_test(one_bad_command_stops_the_whole_step),
        cmocka_unit_test(the_journal_tells_of_a_blow),
        cmocka_unit_test(a_recording_replays_only_with_the_same_actions),
        cmocka_unit_test(a_file_that_is_in_the_way_is_refused_with_the_flag_that_replaces_it),
        cmocka_unit_test(a_bad_description_is_refused),
        cmocka_unit_test(loading_says_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
