// A run's commands, observers, forks and `stop_when`.
#include "support/unit.h"

#include "run/run.h"

static const char yard[] = "{\"types\": {\"rock\": {\"stats\": {\"max_hp\": 100}}},"
                           " \"agents\": [{\"name\": \"rock\", \"type\": \"rock\"}],"
                           " \"stop_when\": \"agent('rock').hp != 90\"}";
static const char blow[] = "{\"command\": \"damage\", \"agent\": \"rock\", \"amount\": 10}";

typedef struct {
    Scenario *scenario;
    Run run;
    Error error;
} Fixture;

static int set_up(void **state)
{
    Fixture *fixture = *state = test_calloc(1, sizeof *fixture);
    fixture->scenario = scenario_load_text(yard, strlen(yard), "yard.json", NULL, &fixture->error);
    if (!fixture->scenario)
        fail_msg("%s", fixture->error.message);
    return !run_start(&fixture->run, fixture->scenario, 0, NULL, &fixture->error);
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    run_free(&fixture->run);
    scenario_free(fixture->scenario);
    test_free(fixture);
    return 0;
}

static int hp_of(const Run *run)
{
    return (int)world_agent(run->world, world_find_agent(run->world, "rock")).cells[CELL_HP];
}

typedef struct {
    unsigned ticks_seen; // as bits
    unsigned releases;
    Tick fails_at;
} Witness;

static bool witness_tick(void *data, Run *run, Error *error)
{
    Witness *witness = data;
    Tick tick = world_tick(run->world);
    witness->ticks_seen |= 1U << tick;
    return tick != witness->fails_at || error_set(error, ERROR_SYSTEM, "the disk is full");
}

static void release_witness(void *data)
{
    ((Witness *)data)->releases++;
}

static void attach(Fixture *fixture, Witness *witness)
{
    const Observer observer = {witness_tick, witness, release_witness};
    assert_true(run_attach(&fixture->run, observer, &fixture->error));
}

static void an_observer_sees_each_tick_from_attachment_to_release(void **state)
{
    Fixture *fixture = *state;
    Witness early = {.fails_at = TICK_NEVER}, late = early;
    attach(fixture, &early);
    assert_true(run_step(&fixture->run, &fixture->error));
    attach(fixture, &late);
    assert_true(run_step(&fixture->run, &fixture->error));
    run_detach(&fixture->run, &early);
    assert_true(run_step(&fixture->run, &fixture->error));
    run_free(&fixture->run);
    assert_int_equal(early.ticks_seen, 1 | 2 | 4);
    assert_int_equal(late.ticks_seen, 2 | 4 | 8);
    assert_int_equal(early.releases, 1);
    assert_int_equal(late.releases, 1);
}

static void an_observer_that_fails_fails_the_step_but_leaves_the_world_whole(void **state)
{
    Fixture *fixture = *state;
    Witness first = {.fails_at = 1}, second = {.fails_at = TICK_NEVER};
    attach(fixture, &first);
    attach(fixture, &second);
    assert_false(run_step(&fixture->run, &fixture->error));
    assert_contains(fixture->error.message, "the disk is full");
    assert_false(fixture->run.broken);
    assert_int_equal(second.ticks_seen, 1);
    run_free(&fixture->run);
}

static bool supply_a_blow_at_even_ticks(void *data, Run *run, Tick tick, Error *error)
{
    (void)data;
    return tick % 2 == 1 || run_queue_text(run, blow, NULL, error);
}

static void queued_and_supplied_commands_each_apply_once(void **state)
{
    Fixture *fixture = *state;
    fixture->run.source = (CommandSupply){supply_a_blow_at_even_ticks, fixture};
    assert_true(run_queue_text(&fixture->run, blow, NULL, &fixture->error));
    const int hps[] = {90, 80, 80, 70};
    for (size_t i = 0; i < COUNT_OF(hps); i++) {
        assert_true(run_step(&fixture->run, &fixture->error));
        assert_int_equal(hp_of(&fixture->run), hps[i]);
    }
}

static void a_fork_has_the_queue_but_no_observer(void **state)
{
    Fixture *fixture = *state;
    Witness witness = {.fails_at = TICK_NEVER};
    attach(fixture, &witness);
    assert_true(run_queue_text(&fixture->run, blow, NULL, &fixture->error));
    Run fork;
    assert_true(run_fork(&fork, &fixture->run, &fixture->error));
    run_free(&fixture->run);
    assert_true(run_step(&fork, &fixture->error));
    assert_int_equal(hp_of(&fork), 90);
    run_free(&fork);
    assert_int_equal(witness.ticks_seen, 1);
    assert_int_equal(witness.releases, 1);
}

static void stop_when_is_judged_anew_after_each_step_and_never_at_tick_zero(void **state)
{
    Fixture *fixture = *state;
    assert_false(run_is_stopped(&fixture->run));
    assert_true(run_step(&fixture->run, &fixture->error));
    assert_true(run_is_stopped(&fixture->run));
    assert_true(run_queue_text(&fixture->run, blow, NULL, &fixture->error));
    assert_true(run_step(&fixture->run, &fixture->error));
    assert_false(run_is_stopped(&fixture->run));
}

#define WITH_RUN(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_RUN(an_observer_sees_each_tick_from_attachment_to_release),
        WITH_RUN(an_observer_that_fails_fails_the_step_but_leaves_the_world_whole),
        WITH_RUN(queued_and_supplied_commands_each_apply_once),
        WITH_RUN(a_fork_has_the_queue_but_no_observer),
        WITH_RUN(stop_when_is_judged_anew_after_each_step_and_never_at_tick_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
