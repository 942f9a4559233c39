// A world that is saved and restored, or forked, is the same world.
#include "support/unit.h"

#include <glob.h>

#include "base/hash.h"
#include "support/random_commands.h"
#include "world/state/state.h"

static World *restore(const Scenario *scenario, const Buffer *saved, Error *error)
{
    return world_restore(&scenario->model, saved->bytes, saved->length, act_reader(scenario),
                         error);
}

static World *saved_and_restored(const Scenario *scenario, const World *world)
{
    Buffer saved = {0};
    Error error;
    assert_true(world_save(world, &saved));
    World *restored = restore(scenario, &saved, &error);
    if (!restored)
        fail_msg("%s, tick %u: %s", scenario->name, world_tick(world), error.message);
    buffer_free(&saved);
    return restored;
}

static void step_both(const Scenario *scenario, World *world, World *twin, Random *commanding)
{
    Error error;
    CommandList list = {0};
    if (commanding && random_below(commanding, 4) == 0)
        list = random_commands(scenario, world, commanding, 2);
    assert_true(world_step(world, list.commands, list.count, &error));
    assert_true(world_step(twin, list.commands, list.count, &error));
    command_store_release(list.store);
}

// One world is only ever stepped. Its twin is replaced at random ticks by a copy of itself.
static void assert_twins_stay_alike(const char *path, uint64_t seed, bool commanded)
{
    Error error;
    Scenario *scenario = scenario_load(path, NULL, &error);
    assert_non_null(scenario);
    Random random = {seed};
    World *world = world_create(&scenario->model, seed, NULL, &error);
    World *twin = world_create(&scenario->model, seed, NULL, &error);
    for (Tick tick = 0; tick < scenario->duration; tick++) {
        if (tick == 0 || random_below(&random, scenario->duration) < 40) {
            assert_int_equal(world_digest(twin), world_digest(world));
            World *copy = random_below(&random, 4) ? saved_and_restored(scenario, twin)
                                                   : world_fork(twin, &error);
            world_free(twin);
            twin = copy;
            assert_int_equal(world_digest(twin), world_digest(world));
        }
        step_both(scenario, world, twin, commanded ? &random : NULL);
        assert_int_equal(world_hash(twin), world_hash(world));
    }
    assert_int_equal(world_digest(twin), world_digest(world));
    world_free(world);
    world_free(twin);
    scenario_free(scenario);
}

TEST(an_example_goes_on_the_same_from_any_tick)
{
    glob_t paths;
    assert_int_equal(
        glob("{scenarios,scenarios/{air,games},tests/world}/*.json", GLOB_BRACE, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        assert_twins_stay_alike(paths.gl_pathv[i], i, false);
    globfree(&paths);
}

TEST(a_world_under_random_commands_goes_on_the_same_from_any_tick)
{
    for (uint64_t seed = 0; seed < 30; seed++)
        assert_twins_stay_alike("tests/world/siege.json", seed, true);
}

typedef struct {
    Scenario *scenario;
    Buffer saved;
} Sample;

static Sample sample_of(const char *path, uint64_t seed)
{
    Error error;
    Sample sample = {scenario_load(path, NULL, &error)};
    World *world = world_create(&sample.scenario->model, seed, NULL, &error);
    for (int tick = 0; tick < 30; tick++)
        assert_true(world_step(world, NULL, 0, &error));
    assert_true(world_save(world, &sample.saved));
    world_free(world);
    return sample;
}

static void sample_free(Sample *sample)
{
    buffer_free(&sample->saved);
    scenario_free(sample->scenario);
}

TEST(the_digest_tells_worlds_apart_that_hash_alike)
{
    // The seed is state, but until something draws on it no record shows it.
    Error error;
    Scenario *scenario = scenario_load("tests/world/siege.json", NULL, &error);
    World *one = world_create(&scenario->model, 1, NULL, &error);
    World *other = world_create(&scenario->model, 2, NULL, &error);
    assert_int_equal(world_hash(one), world_hash(other));
    assert_int_not_equal(world_digest(one), world_digest(other));
    world_free(one);
    world_free(other);
    scenario_free(scenario);
}

TEST(a_checkpoint_that_is_cut_short_or_has_a_wrong_byte_is_refused)
{
    Error error;
    Sample sample = sample_of("tests/world/siege.json", 1);
    for (size_t at = 0; at < sample.saved.length; at++) {
        assert_null(restore(sample.scenario, &(Buffer){sample.saved.bytes, at}, &error));
        sample.saved.bytes[at] ^= 1;
        assert_null(restore(sample.scenario, &sample.saved, &error));
        assert_int_equal(error.kind, ERROR_INPUT);
        sample.saved.bytes[at] ^= 1;
    }
    sample_free(&sample);
}

TEST(a_checkpoint_of_another_scenario_is_refused)
{
    Error error;
    Sample siege = sample_of("tests/world/siege.json", 1);
    Sample brawl = sample_of("tests/world/brawl.json", 1);
    assert_null(restore(brawl.scenario, &siege.saved, &error));
    assert_contains(error.message, "another build or scenario");
    sample_free(&siege);
    sample_free(&brawl);
}

// With the checksum mended, only validation stands in the way. It must neither crash nor hang.
TEST(validation_finds_broken_links_whatever_the_bytes)
{
    Error error;
    Sample sample = sample_of("tests/world/siege.json", 1);
    size_t body = sample.saved.length - sizeof(uint64_t), unsound = 0;
    for (size_t at = 0; at < body; at++) {
        sample.saved.bytes[at] ^= 0x40;
        uint64_t checksum = hash_bytes(sample.saved.bytes, body, 0);
        memcpy(sample.saved.bytes + body, &checksum, sizeof checksum);
        World *world = restore(sample.scenario, &sample.saved, &error);
        unsound += !world && strstr(error.message, "unsound");
        world_free(world);
        sample.saved.bytes[at] ^= 0x40;
    }
    // Links, counts and cells, which are all kept twice, make up well over a quarter of it.
    assert_true(unsound > body / 4);
    sample_free(&sample);
}

// It has what a forged memory could wrongly name: an instant action, a state with no update, a
// state with others inside it, and a task's result.
static const char thinker[] =
    "{'types': {'mind': {'body': 'none', 'machine': {'initial': 'Out', 'states': {"
    "   'Out': {'initial': 'Bare', 'history': true, 'states': {'Bare': {}, 'Busy': {'update':"
    "     {'type': 'sequence', 'children': [{'type': 'succeed'}, {'type': 'parallel', 'children': ["
    "       {'type': 'succeed'}, {'type': 'remote', 'task': 'talk'}]}]}}}},"
    "   'Away': {}},"
    "  'transitions': [{'from': 'Bare', 'to': 'Busy', 'when': 'time_in_state > 0'},"
    "                  {'from': 'Out', 'to': 'Away', 'when': 'tick == 5'},"
    "                  {'from': 'Away', 'to': 'Out'}]}}},"
    " 'agents': [{'type': 'mind'}]}";

TEST(a_brain_whose_forged_memory_passes_validation_can_think)
{
    static const uint8_t values[] = {0, 1, 2, 3, 4, 255};
    Error error;
    char text[sizeof thinker];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (char)(thinker[i] == '\'' ? '"' : thinker[i]);
    Scenario *scenario = scenario_load_text(text, strlen(text), NULL, NULL, &error);
    assert_non_null(scenario);
    World *world = world_create(&scenario->model, 1, NULL, &error);
    size_t size = brain_memory_size(type_in(world, 0)->brain), refused = 0;
    for (int tick = 1; tick <= 6; tick++) {
        assert_true(world_step(world, NULL, 0, &error));
        for (size_t edit = 0; edit < size * COUNT_OF(values); edit++) {
            World *forged = world_fork(world, &error);
            uint8_t *memory = agent_brain_memory(forged, agent_in(forged, 0));
            memory[edit / COUNT_OF(values)] = values[edit % COUNT_OF(values)];
            bool sound = world_validate(forged, &error);
            for (int step = 0; sound && step < 6; step++)
                assert_true(world_step(forged, NULL, 0, &error));
            refused += !sound;
            world_free(forged);
        }
    }
    assert_true(refused > 0);
    world_free(world);
    scenario_free(scenario);
}

TEST(a_body_that_is_faster_than_its_pace_or_too_far_to_add_exactly_is_unsound)
{
    Error error;
    Sample sample = sample_of("tests/world/siege.json", 1);
    World *world = restore(sample.scenario, &sample.saved, &error);
    Slot slot = 0;
    while (agent_in(world, slot)->body != BODY_WALKER || motion_in(world, slot)->velocity.x == 0)
        slot++;
    Motion *motion = motion_in(world, slot), sound = *motion;
    motion->velocity.x = 1e6;
    assert_false(world_validate(world, &error));
    *motion = sound;
    motion->position.x = 0x1p60;
    assert_false(world_validate(world, &error));
    world_free(world);
    sample_free(&sample);
}

static Walker *walker_with_corners_ahead(const World *world)
{
    for (Row row = 0; row < world->walkers.count; row++) {
        Walker *walker = &world->walkers.items[row];
        if (walker->has_path && walker->next < walker->count)
            return walker;
    }
    return NULL;
}

TEST(a_path_that_overlaps_another_block_or_has_a_corner_nowhere_is_unsound)
{
    Error error;
    Sample sample = sample_of("scenarios/guard.json", 1);
    World *world = restore(sample.scenario, &sample.saved, &error);
    Walker *walker;
    while (!(walker = walker_with_corners_ahead(world)))
        assert_true(world_tick(world) < 1000 && world_step(world, NULL, 0, &error));
    Walker sound = *walker;
    walker->has_path = false; // so that its corners are not read
    assert_true(world_validate(world, &error));
    walker->path.start--;
    assert_false(world_validate(world, &error));
    assert_non_null(strstr(error.message, "heap_is_tiled"));
    *walker = sound;
    ((Vec2 *)heap_at(&world->heap, walker->path))[walker->next - 1].y = UNSET;
    assert_false(world_validate(world, &error));
    world_free(world);
    sample_free(&sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_example_goes_on_the_same_from_any_tick),
        cmocka_unit_test(a_world_under_random_commands_goes_on_the_same_from_any_tick),
        cmocka_unit_test(the_digest_tells_worlds_apart_that_hash_alike),
        cmocka_unit_test(a_checkpoint_that_is_cut_short_or_has_a_wrong_byte_is_refused),
        cmocka_unit_test(a_checkpoint_of_another_scenario_is_refused),
        cmocka_unit_test(validation_finds_broken_links_whatever_the_bytes),
        cmocka_unit_test(a_body_that_is_faster_than_its_pace_or_too_far_to_add_exactly_is_unsound),
        cmocka_unit_test(a_path_that_overlaps_another_block_or_has_a_corner_nowhere_is_unsound),
        cmocka_unit_test(a_brain_whose_forged_memory_passes_validation_can_think),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
