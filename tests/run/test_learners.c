// The environment's steps, and the command `choose`.
#include "support/unit.h"

#include "run/learners.h"

// A knight walks 0.1 a tick. Its blow lands at once, and it rests for two ticks after.
static const char yard[] =
    "{`tick_rate`: 10, `duration`: 2.2,"
    " `types`: {`knight`: {`team`: `blue`, `stats`: {`speed`: 1}, `solid`: false,"
    "                      `blackboard`: {`Zeal`: `number`}},"
    "           `squire`: {`extends`: `knight`, `blackboard`: {`Pack`: `point`}},"
    "           `post`: {`team`: `red`, `body`: `fixed`, `stats`: {`max_hp`: 30}}},"
    " `agents`: [{`name`: `ann`, `type`: `knight`}, {`name`: `bo`, `type`: `squire`, `at`: [9, 0]},"
    "            {`type`: `post`, `at`: [1, 0]}],"
    " `timeline`: [{`tick`: 6, `command`: `spawn`, `name`: `cy`, `type`: `knight`, `at`: [5, 5]}],"
    " `stop_when`: `count('red') == 0`,"
    " `environment`: {`agents`: `blue`, `ticks_per_step`: 4,"
    "  `observations`: {`at`: {`value`: `position`, `high`: 8}, `zeal`: `Zeal`, `tick`: `tick`,"
    "   `first`: `nearest('blue').position.x`, `second`: `nearest('blue', 2).position.x`,"
    "   `gap`: `distance(nearest('blue'))`,"
    "   `lead`: `sum('blue', other.position.x - nearest('blue').position.x)`},"
    "  `actions`: {"
    "   `stay`: [],"
    "   `east`: {`do`: {`type`: `move_to`, `to`: `position + point(1, 0)`}},"
    "   `hit`: {`when`: `distance(agent('post')) < 2`,"
    "           `do`: {`type`: `attack`, `target`: `agent('post')`, `range`: 20, `damage`: 10}},"
    "   `fall`: [{`command`: `damage`, `amount`: 100}],"
    "   `oust`: [{`command`: `despawn`, `agent`: `bo`}, {`command`: `damage`, `amount`: 1}],"
    "   `early`: {`when`: `tick <= 4`, `commands`: [{`command`: `damage`, `amount`: 2}]}},"
    "  `controls`: {`Zeal`: {`low`: -1, `high`: 1}}, `info`: {`post`: `agent('post').hp`},"
    "  `reward`: `damage_dealt - damage_taken`, `terminated`: `not alive`}}";

enum { ANN, BO, CY, LEARNERS };
enum { STAY, EAST, HIT, FALL, OUST, EARLY, ACTIONS };
enum { X, Y, Z, ZEAL, TICK, FIRST, SECOND, GAP, LEAD, OBSERVATIONS };

typedef struct {
    Scenario *scenario;
    Run run;
    Error error;
} Fixture;

static int set_up(void **state)
{
    Fixture *fixture = *state = test_calloc(1, sizeof *fixture);
    char text[sizeof yard];
    for (size_t i = 0; i < sizeof yard; i++)
        text[i] = (char)(yard[i] == '`' ? '"' : yard[i]);
    fixture->scenario = scenario_load_text(text, strlen(text), "yard.json", NULL, &fixture->error);
    if (!fixture->scenario)
        fail_msg("%s", fixture->error.message);
    return !run_start(&fixture->run, fixture->scenario, 0, NULL, &fixture->error) ||
           !learners_attach(&fixture->run, &fixture->error);
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    run_free(&fixture->run);
    scenario_free(fixture->scenario);
    test_free(fixture);
    return 0;
}

static const Learners *step(Run *run, int32_t ann, int32_t bo, int32_t cy)
{
    Error error;
    assert_true(learners_step(run, (int32_t[]){ann, bo, cy}, (double[]){0.5, 7, -7}, &error));
    return run->learners;
}

static float seen(const Run *run, int learner, int observation)
{
    return run->learners->observations[learner * OBSERVATIONS + observation];
}

static void a_point_is_three_observations_and_all_are_clipped(void **state)
{
    Run *run = &((Fixture *)*state)->run;
    assert_string_equal(run->scenario->environment->observations[Y].name, "at.y");
    assert_near(seen(run, BO, X), 8, 0);
    assert_near(seen(run, ANN, ZEAL), 0, 0);
    step(run, STAY, STAY, STAY);
    assert_near(seen(run, ANN, ZEAL), 0.5, 0);
    assert_near(seen(run, BO, ZEAL), 1, 0);
    assert_near(seen(run, BO, TICK), 4, 0);
}

static void a_question_that_is_asked_twice_has_each_learners_own_answer(void **state)
{
    Run *run = &((Fixture *)*state)->run;
    const float before[] = {9, 0, 9, 9 - 2 * 9, 0, 0, 9, 9};
    for (int i = 0; i < 8; i++)
        assert_near(seen(run, i / 4, FIRST + i % 4), before[i], 0);
    step(run, STAY, STAY, STAY);
    step(run, STAY, STAY, STAY); // and now cy stands at (5, 5)
    const float after[] = {5, 9, sqrtf(50), 14 - 3 * 5};
    for (int i = 0; i < 4; i++)
        assert_near(seen(run, ANN, FIRST + i), after[i], 1e-6);
}

static void a_node_that_is_chosen_again_runs_on(void **state)
{
    Run *run = &((Fixture *)*state)->run;
    for (int i = 0; i < 3; i++)
        step(run, EAST, STAY, STAY);
    assert_near(seen(run, ANN, X), 1, 1e-3); // begun afresh in each step, it would be at 1.2
}

static void damage_counts_since_the_last_step_and_a_masked_action_does_nothing(void **state)
{
    Run *run = &((Fixture *)*state)->run;
    assert_true(run->learners->masks[ANN * ACTIONS + HIT]);
    assert_false(run->learners->masks[BO * ACTIONS + HIT]);
    const Learners *learners = step(run, HIT, HIT, STAY);
    assert_near(learners->rewards[ANN], 10, 0);
    assert_near(learners->rewards[BO], 0, 0);
    assert_near(learners->infos[BO], 20, 0);
    assert_near(step(run, STAY, STAY, STAY)->rewards[ANN], 0, 0);
}

static void damage_counts_though_it_comes_before_the_choice_in_its_tick(void **state)
{
    Run *run = &((Fixture *)*state)->run;
    Error error;
    const char *blow = "{\"command\": \"damage\", \"agent\": \"bo\", \"amount\": 3}";
    for (int i = 0; i < 2; i++) {
        assert_true(run_queue_text(run, blow, NULL, &error));
        assert_near(step(run, STAY, STAY, STAY)->rewards[BO], -3, 0);
    }
    assert_near(step(run, STAY, STAY, STAY)->rewards[BO], 0, 0);
}

static void an_action_applies_just_when_its_mask_said_that_it_would(void **state)
{
    Run *run = &((Fixture *)*state)->run;
    for (int tick = 0; tick <= 8; tick += 4) {
        assert_int_equal(run->learners->masks[EARLY], tick <= 4);
        assert_near(step(run, EARLY, STAY, STAY)->rewards[ANN], tick <= 4 ? -2 : 0, 0);
    }
}

static void a_learner_is_done_in_its_own_tick_and_the_rest_go_on(void **state)
{
    Run *run = &((Fixture *)*state)->run;
    const Learners *learners = step(run, FALL, STAY, STAY);
    assert_memory_equal(learners->terminated, ((uint8_t[]){1, 0, 0}), LEARNERS);
    assert_memory_equal(learners->active, ((uint8_t[]){0, 1, 0}), LEARNERS);
    assert_near(learners->rewards[ANN], -100, 0);
    step(run, STAY, STAY, STAY);
    assert_memory_equal(learners->active, ((uint8_t[]){0, 1, 1}), LEARNERS);
    assert_near(seen(run, ANN, TICK), 1, 0);
    assert_near(learners->rewards[ANN], 0, 0);
    while (!learners->ended)
        step(run, STAY, STAY, STAY);
    assert_int_equal(world_tick(run->world), 22);
    assert_memory_equal(learners->truncated, ((uint8_t[]){0, 1, 1}), LEARNERS);
}

static void stop_when_terminates_all_in_its_very_tick(void **state)
{
    Run *run = &((Fixture *)*state)->run;
    for (int i = 0; i < 3; i++)
        step(run, HIT, STAY, STAY);
    assert_true(run->learners->ended);
    assert_int_equal(world_tick(run->world), 9);
    assert_memory_equal(run->learners->terminated, ((uint8_t[]){1, 1, 1}), LEARNERS);
}

static void an_order_to_an_agent_that_has_gone_is_skipped(void **state)
{
    Run *run = &((Fixture *)*state)->run;
    assert_true(step(run, OUST, EAST, STAY)->terminated[BO]);
    assert_near(step(run, OUST, EAST, STAY)->rewards[ANN], -1, 0);
}

static void a_fork_and_a_checkpoint_go_on_as_the_original_does(void **state)
{
    Fixture *fixture = *state;
    Run *run = &fixture->run, copies[2] = {{0}, {run->scenario}};
    Buffer saved = {0};
    step(run, HIT, EAST, STAY);
    assert_true(run_fork(&copies[0], run, &fixture->error) && world_save(run->world, &saved));
    copies[1].world = world_restore(&run->scenario->model, saved.bytes, saved.length,
                                    act_reader(run->scenario), &fixture->error);
    assert_non_null(copies[1].world);
    step(run, EAST, EAST, STAY);
    for (int i = 0; i < 2; i++) {
        assert_true(learners_attach(&copies[i], &fixture->error));
        assert_near(copies[i].learners->rewards[ANN], 10, 0);
        step(&copies[i], EAST, EAST, STAY);
        assert_int_equal(world_hash(copies[i].world), world_hash(run->world));
        run_free(&copies[i]);
    }
    buffer_free(&saved);
}

static void one_who_is_done_stays_done_in_a_fork_with_what_it_last_saw(void **state)
{
    Fixture *fixture = *state;
    Run fork;
    step(&fixture->run, OUST, STAY, STAY);
    step(&fixture->run, FALL, STAY, STAY);
    assert_true(run_fork(&fork, &fixture->run, &fixture->error));
    assert_true(learners_attach(&fork, &fixture->error));
    assert_near(seen(&fork, BO, X), 8, 0);
    assert_near(seen(&fork, ANN, TICK), 5, 0);
    assert_false(fork.learners->ended);
    assert_true(step(&fork, STAY, STAY, FALL)->ended);
    assert_false(fixture->run.learners->ended);
    run_free(&fork);
}

static void the_recorded_commands_give_the_same_run(void **state)
{
    Fixture *fixture = *state;
    Run *run = &fixture->run, again;
    Error *error = &fixture->error;
    assert_true(run_start(&again, run->scenario, 0, NULL, error));
    assert_true(learners_choose(run, (int32_t[]){HIT, EAST, 0}, (double[]){0.1, 9, 0}, error));
    assert_int_equal(run->queued.count, 2);
    assert_string_equal(
        run->queued.items[BO]->json,
        "{\"command\":\"choose\",\"agent\":\"bo\",\"action\":\"east\",\"controls\":{\"Zeal\":1}}");
    for (uint32_t i = 0; i < run->queued.count; i++)
        assert_true(run_queue_text(&again, run->queued.items[i]->json, NULL, error));
    assert_true(run_step(run, error) && run_step(&again, error));
    assert_int_equal(world_hash(again.world), world_hash(run->world));
    run_free(&again);
}

int main(void)
{
#define WITH_RUN(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        WITH_RUN(a_point_is_three_observations_and_all_are_clipped),
        WITH_RUN(a_question_that_is_asked_twice_has_each_learners_own_answer),
        WITH_RUN(a_node_that_is_chosen_again_runs_on),
        WITH_RUN(damage_counts_since_the_last_step_and_a_masked_action_does_nothing),
        WITH_RUN(damage_counts_though_it_comes_before_the_choice_in_its_tick),
        WITH_RUN(an_action_applies_just_when_its_mask_said_that_it_would),
        WITH_RUN(a_learner_is_done_in_its_own_tick_and_the_rest_go_on),
        WITH_RUN(stop_when_terminates_all_in_its_very_tick),
        WITH_RUN(an_order_to_an_agent_that_has_gone_is_skipped),
        WITH_RUN(a_fork_and_a_checkpoint_go_on_as_the_original_does),
        WITH_RUN(one_who_is_done_stays_done_in_a_fork_with_what_it_last_saw),
        WITH_RUN(the_recorded_commands_give_the_same_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
