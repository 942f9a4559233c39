// A careless host places bodies: late, beside the mark, twice, in walls and off the map. Whatever
// it does, threads, resting, checkpoints and the packed form change no hash.
#include "support/unit.h"

#include "platform/thread_pool.h"
#include "scenario/commands.h"
#include "scenario/placements.h"

enum { MOST_PLACED = 256, TICKS = 240 };

static Vec3 scatter(Random *random, double size)
{
    double x = random_between(random, -size, size);
    return (Vec3){x, random_between(random, -size, size), 0};
}

// In most ticks it is only a little careless, since a large jump rouses everybody.
static uint32_t choose_placements(const World *world, Random *random, Placement *placements)
{
    const Model *model = world_model(world);
    bool wild = random_below(random, 20) == 0;
    uint32_t count = 0;
    for (Slot slot = 0; slot < world_slot_count(world) && count + 2 <= MOST_PLACED; slot++) {
        AgentView agent = world_agent(world, slot);
        if (agent.presence == PRESENCE_NONE || random_below(random, 10) == 0 ||
            !(agent.type->hosted || wild))
            continue;
        BodyView body = world_body(world, slot);
        Vec3 at = vec3_add(body.position, vec3_scale(body.desired_velocity, 1 / model->tick_rate));
        for (int times = wild ? 2 : 1; times > 0; times--) {
            at = vec3_add(at, scatter(random, wild && random_below(random, 8) == 0 ? 20 : 0.02));
            placements[count++] =
                placement_of(model, agent.handle, at, body.desired_velocity, body.desired_heading);
        }
    }
    return count;
}

static World *through_a_checkpoint(const Scenario *scenario, World *world)
{
    Error error;
    Buffer saved = {0};
    assert_true(world_save(world, &saved));
    world_free(world);
    world =
        world_restore(&scenario->model, saved.bytes, saved.length, act_reader(scenario), &error);
    if (!world)
        fail_msg("%s", error.message);
    buffer_free(&saved);
    return world;
}

static void step_both(const Scenario *scenario, World *world, World *twin, Random *random)
{
    Error error;
    Placement placements[MOST_PLACED];
    const Command typed = {COMMAND_PLACE,
                           .place = {placements, choose_placements(world, random, placements)}};
    CommandList read = {0};
    Buffer json = {0};
    if (typed.place.count > 0) {
        json_command(&json, &typed);
        assert_true(commands_read_text(scenario, json.bytes, NULL, &read, &error));
    }
    assert_true(world_step(world, &(const Command *){&typed}, read.count, &error));
    assert_true(world_step(twin, read.commands, read.count, &error));
    if (world_hash(twin) != world_hash(world))
        fail_msg("%s: they part at tick %u", scenario->name, world_tick(world));
    command_store_release(read.store);
    buffer_free(&json);
}

// Every other type is the host's.
static void play(Scenario *scenario, uint32_t first_hosted)
{
    Error error;
    for (uint32_t i = 0; i < scenario->model.type_count; i++) {
        AgentType *type = (AgentType *)&scenario->model.types[i];
        type->hosted = i % 2 == first_hosted && type->body != BODY_MISSILE;
    }
    ThreadPool *pool = thread_pool_new(3, &error);
    const WorldOptions busy = {
        .restless = true, .diagnostics = true, .parallel = *thread_pool_parallel(pool)};
    World *world = world_create(&scenario->model, 1, NULL, &error);
    World *twin = world_create(&scenario->model, 1, &busy, &error);
    Random random = {first_hosted + 1};
    for (Tick tick = 1; tick <= TICKS; tick++) {
        step_both(scenario, world, twin, &random);
        if (tick % 50 == 0) {
            twin = through_a_checkpoint(scenario, twin);
            world_set_options(twin, &busy);
        }
    }
    world_free(world);
    world_free(twin);
    thread_pool_free(pool);
}

TEST(nothing_but_the_placements_changes_the_hash)
{
    static const char *const paths[] = {"tests/world/brawl.json", "tests/world/barrage.json",
                                        "tests/world/marsh.json"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Error error;
        Scenario *scenario = scenario_load(paths[i], NULL, &error);
        if (!scenario)
            fail_msg("%s", error.message);
        play(scenario, 0);
        play(scenario, 1);
        scenario_free(scenario);
    }
}

TEST(damaged_packing_is_refused_or_in_range)
{
    static const char wrongs[] = "_A!"; // and the end of the text
    const Model model = {.tick_rate = 10};
    Placement placements[40], read[MOST_PLACED];
    Random random = {1};
    for (uint32_t i = 0; i < COUNT_OF(placements); i++) {
        Vec3 at = scatter(&random, MAX_COORDINATE);
        placements[i] =
            placement_of(&model, (i + 1.0) * MAX_SLOTS + i, at, scatter(&random, 9), 9.0 * i);
    }
    Buffer text = {0};
    placements_pack(placements, COUNT_OF(placements), &text);
    assert_int_equal(placements_count(text.bytes), COUNT_OF(placements));
    for (size_t at = 0; at < text.length; at++) {
        char sound = text.bytes[at];
        for (const char *wrong = wrongs; wrong < wrongs + sizeof wrongs; wrong++) {
            text.bytes[at] = *wrong;
            uint32_t count = placements_count(text.bytes);
            bool accepted =
                count > 0 && count <= MOST_PLACED && placements_unpack(text.bytes, read);
            assert_true(!accepted || *wrong == '_' || *wrong == 'A');
            for (uint32_t i = 0; accepted && i < count; i++)
                assert_true(fabs(read[i].motion.position.x) <= MAX_COORDINATE &&
                            read[i].heading < FULL_TURN);
        }
        text.bytes[at] = sound;
    }
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_but_the_placements_changes_the_hash),
        cmocka_unit_test(damaged_packing_is_refused_or_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
