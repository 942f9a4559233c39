#include "scenario/commands.h"
#include "support/unit.h"

// Written with ` for ", to stay readable.
static const char *const yard =
    "{`params`: {`pace`: 2, `armed`: true, `aim`: `lead`}, `tick_rate`: 10, `duration`: `pace`,"
    " `map`: {`width`: 8, `height`: 8, `places`: {`gate`: [`pace`, 1]}},"
    " `weapons`: {`guard`: {`speed`: 9, `guidance`: `aim`},"
    "             `gun`: {`kind`: `gun`, `rounds_per_minute`: 120}},"
    " `types`: {"
    "  `base`: {`team`: `town`, `stats`: {`speed`: `pace * 2`, `luck`: 1},"
    "           `blackboard`: {`Home`: `point`, `Foe`: `agent`, `Mood`: `text`},"
    "           `tree`: {`type`: `wait`, `seconds`: `patience`}},"
    "  `guard`: {`extends`: `base`, `stats`: {`patience`: 3}, `solid`: `not armed`,"
    "            `weapons`: [`gun`, `guard`]}},"
    " `agents`: [{`type`: `guard`, `count`: 2, `at`: `gate`}],"
    " `timeline`: [{`tick`: 9, `command`: `damage`, `agent`: `guard_1`, `amount`: `pace + 1`},"
    "              {`tick`: `pace`, `command`: `cancel`, `agent`: `guard_2`},"
    "              {`tick`: 2, `command`: `cancel`, `agent`: `guard_1`}],"
    " `environment`: {`agent`: `guard_1`, `observations`: {`x`: {`value`: `hp`, `high`: `pace`}},"
    "                 `actions`: {`go`: [{`command`: `teleport`, `to`: `gate`}]}}}";

static const char *quoted(const char *text, Arena *arena)
{
    char *copy = arena_text(arena, text, strlen(text));
    for (char *at = copy; (at = strchr(at, '`'));)
        *at = '"';
    return copy;
}

typedef struct {
    Arena arena;
    Scenario *scenario;
    Error error;
} Fixture;

static Fixture load(const char *text, const LoadOptions *options)
{
    Fixture fixture = {0};
    text = quoted(text, &fixture.arena);
    fixture.scenario = scenario_load_text(text, strlen(text), NULL, options, &fixture.error);
    if (!fixture.scenario)
        fail_msg("%s", fixture.error.message);
    return fixture;
}

static void unload(Fixture *fixture)
{
    scenario_free(fixture->scenario);
    arena_free(&fixture->arena);
}

static bool read_commands(Fixture *fixture, const char *text, const CommandOptions *options,
                          CommandList *list)
{
    return commands_read_text(fixture->scenario, quoted(text, &fixture->arena), options, list,
                              &fixture->error);
}

TEST(a_type_inherits_what_it_does_not_give)
{
    Fixture fixture = load(yard, NULL);
    const AgentType *guard = scenario_find_type(fixture.scenario, "guard");
    assert_true(guard->team == text_id("town") && !guard->solid && guard->brain);
    assert_near(guard->cells[CELL_SPEED], 4, 0);
    assert_near(guard->cells[CELL_MAX_HP], 100, 0);
    assert_int_equal(guard->variable_count, COMMON_CELLS + 2 + 3);
    assert_int_equal(guard->cell_count, COMMON_CELLS + 2 + 3 + 1 + 1);
    assert_string_equal(guard->tree->name, "wait#0");
    assert_string_equal(guard->tree->tree, "base");
    unload(&fixture);
}

TEST(a_missile_has_a_type_of_its_own_even_beside_a_namesake)
{
    Fixture fixture = load(yard, NULL);
    const AgentType *guard = scenario_find_type(fixture.scenario, "guard");
    const Weapon *gun = guard->weapons[0], *missile = guard->weapons[1];
    assert_near(gun->reload, 0.5, 0);
    assert_true(isinf(missile->ammo) && missile->guidance == GUIDANCE_LEAD);
    const AgentType *type = &fixture.scenario->model.types[missile->agent_type];
    assert_true(type != guard && type->body == BODY_MISSILE && type->id == guard->id);
    unload(&fixture);
}

TEST(the_timeline_is_in_order_of_tick_and_is_recorded_with_literals)
{
    Fixture fixture = load(yard, NULL);
    const Scheduled *timeline = fixture.scenario->model.timeline;
    assert_string_equal(timeline[0].command->agent, "guard_2");
    assert_string_equal(timeline[1].command->agent, "guard_1");
    assert_string_equal(
        timeline[2].command->json,
        quoted("{`command`:`damage`,`agent`:`guard_1`,`amount`:3}", &fixture.arena));
    assert_contains(fixture.scenario->environment->declared, "\"high\":2}");
    assert_contains(
        fixture.scenario->environment->declared,
        quoted("[{`command`:`teleport`,`agent`:`guard_1`,`to`:[2,1,0]}]", &fixture.arena));
    unload(&fixture);
}

TEST(the_resolved_text_keeps_overrides_and_resolves_to_itself)
{
    ParamOverride overrides[] = {{"pace", "9"}, {"armed", "false"}, {"pace", "3"}};
    Fixture first = load(yard, &(LoadOptions){overrides, COUNT_OF(overrides)});
    Fixture second = load(first.scenario->resolved, NULL);
    assert_int_equal(second.scenario->duration, 30);
    assert_true(scenario_find_type(second.scenario, "guard")->solid);
    assert_string_equal(second.scenario->resolved, first.scenario->resolved);
    unload(&first);
    unload(&second);
}

TEST(commands_may_name_agents_of_the_world_and_of_their_own_list)
{
    Fixture fixture = load(yard, NULL);
    World *world = world_create(&fixture.scenario->model, 0, NULL, &fixture.error);
    CommandOptions options = {.world = world};
    CommandList list;
    assert_true(read_commands(&fixture,
                              "[{`command`: `spawn`, `name`: `new`, `type`: `guard`},"
                              " {`command`: `set`, `agent`: `new`, `key`: `Mood`, `value`: `odd`}]",
                              &options, &list));
    assert_true(world_step(world, list.commands, list.count, &fixture.error));
    command_store_release(list.store);
    assert_string_equal(world_text(world, text_id("odd")), "odd");

    const char *later = "{`command`: `set`, `agent`: `guard_1`, `key`: `Foe`, `value`: `new`}";
    assert_false(read_commands(&fixture, later, NULL, &list));
    assert_string_equal(fixture.error.message, "value: unknown agent 'new'");
    assert_true(read_commands(&fixture, later, &options, &list));
    command_store_release(list.store);
    world_free(world);
    unload(&fixture);
}

TEST(a_client_gives_literals_and_cannot_spawn_a_mere_base)
{
    static const char *const refused[][2] = {
        {"{`command`: `damage`, `agent`: `guard_1`, `amount`: `pace`}", "expected a number"},
        {"{`command`: `cancel`, `agent`: `guard_1`, `tick`: 1}", "unknown field 'tick'"},
        {"{`command`: `spawn`, `type`: `base`}", "only a base"},
        {"[{`command`: `cancel`, `agent`: `guard_1`}, 7]", "[1]: expected an object"},
    };
    Fixture fixture = load(yard, NULL);
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        CommandList list;
        assert_false(read_commands(&fixture, refused[i][0], NULL, &list));
        assert_contains(fixture.error.message, refused[i][1]);
        assert_null(list.store);
    }
    unload(&fixture);
}

TEST(timed_commands_come_in_order_of_tick)
{
    Fixture fixture = load(yard, NULL);
    CommandList list;
    assert_true(read_commands(&fixture,
                              "[{`tick`: `pace * 4`, `command`: `despawn`, `agent`: `guard#3`},"
                              " {`tick`: 5, `command`: `cancel`, `agent`: `guard_2`}]",
                              &(CommandOptions){.timed = true}, &list));
    assert_true(list.ticks[0] == 5 && list.commands[0]->kind == COMMAND_CANCEL);
    assert_true(list.ticks[1] == 8 && list.commands[1]->kind == COMMAND_DESPAWN);
    command_store_release(list.store);
    unload(&fixture);
}

TEST(an_expression_can_be_compiled_later_for_a_type_or_for_none)
{
    Fixture fixture = load(yard, NULL);
    const Scenario *scenario = fixture.scenario;
    const AgentType *guard = scenario_find_type(scenario, "guard");
    Texts texts = {0};
    const char *source = "gate.x < luck";
    assert_non_null(scenario_compile(scenario, source, TYPES_BOOL, guard, &fixture.arena, &texts,
                                     &fixture.error));
    assert_null(scenario_compile(scenario, source, TYPES_BOOL, NULL, &fixture.arena, &texts,
                                 &fixture.error));
    assert_contains(fixture.error.message, "column 10: ");
    texts_free(&texts);
    unload(&fixture);
}

TEST(only_the_host_actions_that_are_used_are_listed)
{
    const ActionType wave = {.name = "wave"}, idle = {.name = "idle"};
    const ActionType *actions[] = {&wave, &idle};
    Fixture fixture = load("{`types`: {`a`: {`tree`: {`type`: `idle`}}}}",
                           &(LoadOptions){.actions = actions, .action_count = 2});
    assert_ptr_equal(fixture.scenario->model.types[0].tree->action.type, &idle);
    assert_int_equal(fixture.scenario->host_name_count, 1);
    assert_string_equal(fixture.scenario->host_names[0], "idle");
    unload(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_type_inherits_what_it_does_not_give),
        cmocka_unit_test(a_missile_has_a_type_of_its_own_even_beside_a_namesake),
        cmocka_unit_test(the_timeline_is_in_order_of_tick_and_is_recorded_with_literals),
        cmocka_unit_test(the_resolved_text_keeps_overrides_and_resolves_to_itself),
        cmocka_unit_test(commands_may_name_agents_of_the_world_and_of_their_own_list),
        cmocka_unit_test(a_client_gives_literals_and_cannot_spawn_a_mere_base),
        cmocka_unit_test(timed_commands_come_in_order_of_tick),
        cmocka_unit_test(an_expression_can_be_compiled_later_for_a_type_or_for_none),
        cmocka_unit_test(only_the_host_actions_that_are_used_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
