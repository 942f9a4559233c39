// The calls with which a host places, sets and asks, used through the header alone.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/unit.h"
#include "tickfray.h"

enum { CROWD = 200 };

static const char yard[] =
    "{\"tick_rate\": 10, \"map\": {\"rows\": [\"..#..\", \"..#..\", \".....\"]},"
    " \"types\": {\"pawn\": {\"moved_by\": \"host\", \"team\": \"white\", \"solid\": false,"
    "   \"blackboard\": {\"N\": \"number\", \"B\": \"bool\", \"T\": \"text\", \"P\": \"point\","
    "                  \"A\": \"agent\"}},"
    "  \"king\": {\"team\": \"white\"}},"
    " \"agents\": [{\"type\": \"pawn\", \"count\": 200, \"at\": [0.5, 0.5]},"
    "            {\"name\": \"king\", \"type\": \"king\", \"at\": [4.5, 0.5]}]}";

typedef struct {
    FrayModel *model;
    FrayWorld *world;
    FrayAgent pawns[CROWD], king;
    char folder[32], path[64];
} Game;

static int begin(void **state)
{
    Game *game = *state = calloc(1, sizeof *game);
    strcpy(game->folder, "/tmp/tickfray-XXXXXX");
    assert_non_null(mkdtemp(game->folder));
    snprintf(game->path, sizeof game->path, "%s/run.db", game->folder);
    game->model = fray_model_parse(yard, NULL, NULL, NULL);
    game->world = fray_world_create(game->model, 1, game->path, 0, NULL);
    assert_int_equal(fray_agents_list(game->world, "pawn", game->pawns, CROWD), CROWD);
    assert_int_equal(fray_agents_list(game->world, "king", &game->king, 1), 1);
    assert_int_equal(fray_agents_list(game->world, "white", NULL, 0), CROWD + 1);
    return 0;
}

// Whatever a test did must replay.
static int end(void **state)
{
    Game *game = *state;
    FrayError error = {0};
    assert_true(fray_world_finish(game->world, NULL));
    FrayWorld *again = fray_replay(game->path, FRAY_LAST_TICK, NULL, 0, &error);
    assert_string_equal(error.message, "");
    assert_int_equal(fray_world_hash(again), fray_world_hash(game->world));
    fray_world_free(again);
    fray_world_free(game->world);
    fray_model_free(game->model);
    unlink(game->path);
    rmdir(game->folder);
    free(game);
    return 0;
}

static void assert_refused(bool result, const FrayError *error, const char *words)
{
    assert_false(result);
    if (!strstr(error->message, words))
        fail_msg("'%s' lacks '%s'", error->message, words);
}

static double scattered(unsigned *seed, double size)
{
    return (rand_r(seed) / (double)RAND_MAX * 2 - 1) * size;
}

static void placements_of_every_size_are_read_back_and_equal_those_given_as_json(void **state)
{
    Game *game = *state;
    FrayWorld *twin = fray_world_fork(game->world, NULL);
    unsigned seed = 1;
    for (int power = -4; power <= 9; power++) {
        FrayAgent agents[CROWD];
        FrayVector at[CROWD], velocities[CROWD], seen[CROWD];
        double headings[CROWD], faced[CROWD], size = 0.9 * pow(10, power);
        size_t count = 1 + (size_t)rand_r(&seed) % CROWD, length = 0;
        static char json[CROWD * 300];
        for (size_t i = 0; i < count; i++) {
            char name[FRAY_NAME_SIZE];
            double numbers[6];
            for (int j = 0; j < 6; j++)
                numbers[j] = scattered(&seed, j < 3 ? size : fmin(size, 1e5));
            agents[i] = game->pawns[(i * 77 + 5) % CROWD];
            at[i] = (FrayVector){numbers[0], numbers[1], numbers[2]};
            velocities[i] = (FrayVector){numbers[3], numbers[4], 0};
            headings[i] = numbers[5];
            length += (size_t)snprintf(
                json + length, sizeof json - length,
                "%c{\"command\":\"place\",\"agent\":\"%s\",\"at\":[%.17g,%.17g,%.17g],"
                "\"velocity\":[%.17g,%.17g],\"heading\":%.17g}%s",
                i ? ',' : '[', fray_agent_name(twin, agents[i], name), numbers[0], numbers[1],
                numbers[2], numbers[3], numbers[4], numbers[5], i + 1 == count ? "]" : "");
        }
        assert_true(fray_world_place(game->world, count, agents, at, headings, velocities, NULL));
        assert_true(fray_world_step(game->world, NULL, NULL) && fray_world_step(twin, json, NULL));
        assert_int_equal(fray_world_hash(game->world), fray_world_hash(twin));
        assert_int_equal(fray_agents_read(game->world, count, agents, seen, faced, NULL, NULL),
                         count);
        for (size_t i = 0; i < count; i++) {
            assert_true(fabs(seen[i].x - at[i].x) + fabs(seen[i].z - at[i].z) <= 0x1p-16);
            assert_true(fabs(remainder(faced[i] - headings[i], 360)) <= 0x1p-16);
        }
    }
    fray_world_free(twin);
}

static void a_placement_is_recorded_in_under_thirty_bytes(void **state)
{
    Game *game = *state;
    FrayVector at[CROWD], velocities[CROWD];
    double headings[CROWD];
    unsigned seed = 2;
    for (size_t i = 0; i < CROWD; i++) {
        at[i].x = scattered(&seed, 2000);
        at[i].y = scattered(&seed, 2000);
        at[i].z = scattered(&seed, 100);
        velocities[i].x = scattered(&seed, 10);
        velocities[i].y = scattered(&seed, 10);
        velocities[i].z = scattered(&seed, 10);
        headings[i] = scattered(&seed, 180);
    }
    assert_true(fray_world_place(game->world, CROWD, game->pawns, at, headings, velocities, NULL));
    assert_true(fray_world_step(game->world, NULL, NULL));
    assert_string_equal(fray_journal_kind(game->world, 0), "command");
    assert_true(strlen(fray_journal_json(game->world, 0, NULL)) < 30 * (size_t)CROWD);
}

static void a_bad_placement_asks_for_nothing_and_one_who_has_gone_is_passed_over(void **state)
{
    Game *game = *state;
    FrayWorld *world = game->world;
    FrayError error;
    const FrayVector good[] = {{1, 1}, {2, 2}}, bad[] = {{1, 1}, {0, NAN}};
    const FrayAgent *two = game->pawns;
    assert_refused(fray_world_place(world, 2, two, bad, NULL, NULL, &error), &error,
                   "positions[1]");
    assert_refused(fray_world_place(world, 2, two, good, NULL, bad, &error), &error,
                   "velocities[1]");
    assert_refused(fray_world_place(world, 1, two, good, &bad[1].y, NULL, &error), &error,
                   "headings[0]");
    assert_refused(fray_world_place(world, 1, &(FrayAgent){0}, good, NULL, NULL, &error), &error,
                   "agents[0]");
    assert_true(fray_world_step(world, "{\"command\":\"despawn\",\"agent\":\"pawn_1\"}", NULL));
    assert_true(fray_agent_get(world, two[1], "position").x == 0.5);

    assert_true(fray_world_place(world, 2, two, good, NULL, NULL, NULL));
    assert_refused(
        fray_world_step(world, "[{\"command\":\"cancel\",\"agent\":\"pawn_1\"}]", &error), &error,
        "commands[0]");
    FrayWorld *fork = fray_world_fork(world, NULL);
    assert_true(fray_world_step(world, NULL, NULL) && fray_world_step(fork, NULL, NULL));
    assert_int_equal(fray_world_hash(fork), fray_world_hash(world));
    fray_world_free(fork);
    FrayVector seen[2];
    assert_int_equal(fray_agents_read(world, 2, two, seen, NULL, NULL, NULL), 1);
    assert_true(isnan(seen[0].x) && seen[1].x == 2);
}

static void every_type_of_value_can_be_set_and_cleared(void **state)
{
    Game *game = *state;
    FrayWorld *world = game->world;
    FrayAgent pawn = game->pawns[0];
    const char *const keys[] = {"N", "B", "T", "P", "A"};
    const FrayValue values[] = {{FRAY_NUMBER, 0.1 + 0.2},
                                {FRAY_BOOL, 1},
                                {FRAY_TEXT, .text = "né \"x\"\n"},
                                {FRAY_POINT, .x = 1.0 / 3, .z = -2},
                                {FRAY_AGENT, .agent = game->king}};
    for (int i = 0; i < 5; i++) {
        assert_true(fray_world_set(world, pawn, keys[i], values[i], NULL));
        assert_true(fray_world_step(world, NULL, NULL));
        FrayValue got = fray_agent_get(world, pawn, keys[i]);
        assert_true(got.type == values[i].type && got.number == values[i].number &&
                    got.x == values[i].x && got.agent == values[i].agent);
        assert_string_equal(got.text ? got.text : "", values[i].text ? values[i].text : "");
        assert_true(fray_world_set(world, pawn, keys[i], (FrayValue){FRAY_UNSET}, NULL));
        assert_true(fray_world_step(world, NULL, NULL));
        assert_int_equal(fray_agent_get(world, pawn, keys[i]).type, FRAY_UNSET);
    }
    const struct {
        const char *key;
        FrayValue value;
        const char *words;
    } faults[] = {
        {"sped", {FRAY_NUMBER}, "'speed'"},
        {"N", {FRAY_BOOL}, "'N' of agent 'pawn_1'"},
        {"N", {FRAY_NUMBER, INFINITY}, "not finite"},
        {"radius", {FRAY_NUMBER, -1}, "not -1"},
        {"hp", {FRAY_UNSET}, "cannot be cleared"},
        {"T", {FRAY_TEXT, .text = "\xff"}, "UTF-8"},
        {"P", {FRAY_POINT, .y = 1e10}, "coordinate"},
        {"A", {FRAY_AGENT, .agent = 7}, "no such agent"},
    };
    FrayError error;
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        assert_refused(fray_world_set(world, pawn, faults[i].key, faults[i].value, &error), &error,
                       faults[i].words);
}

static void expressions_and_paths_are_asked_with_no_json(void **state)
{
    Game *game = *state;
    FrayWorld *world = game->world;
    FrayError error;
    FrayValue value;
    FrayExpression *gap =
        fray_expression_compile(game->model, "distance(agent('king'))", "pawn", NULL);
    FrayExpression *word = fray_expression_compile(game->model, "'unheard of'", NULL, NULL);
    assert_true(fray_world_evaluate(world, gap, game->pawns[3], &value, NULL) && value.number == 4);
    assert_true(fray_world_evaluate(world, word, 0, &value, NULL));
    assert_string_equal(value.text, "unheard of");
    assert_refused(fray_world_evaluate(world, gap, game->king, &value, &error), &error,
                   "not 'king'");
    assert_refused(fray_expression_compile(game->model, "N + 1", "king", &error), &error, "'N'");
    fray_expression_free(gap);
    fray_expression_free(word);

    FrayVector corners[8], from = {0.5, 0.5}, to = {4.5, 0.5};
    size_t count, all;
    assert_true(fray_world_path(world, from, to, 0.3, NULL, 0, &all, NULL));
    assert_true(fray_world_path(world, from, to, 0.3, corners, 8, &count, NULL));
    assert_true(count == all && corners[0].y > 2 && corners[count - 1].x == 4.5);
    assert_true(
        fray_world_path(world, from, (FrayVector){2.5, 0.5}, 0.3, corners, 8, &count, NULL));
    assert_int_equal(count, 0);
    assert_refused(fray_world_path(world, from, to, NAN, corners, 8, &count, &error), &error,
                   "radius");
}

#define GAME_TEST(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        GAME_TEST(placements_of_every_size_are_read_back_and_equal_those_given_as_json),
        GAME_TEST(a_placement_is_recorded_in_under_thirty_bytes),
        GAME_TEST(a_bad_placement_asks_for_nothing_and_one_who_has_gone_is_passed_over),
        GAME_TEST(every_type_of_value_can_be_set_and_cleared),
        GAME_TEST(expressions_and_paths_are_asked_with_no_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
