// Whatever a scenario says, its run is the same on any threads, with or without rest, and from any
// fork or checkpoint, and the world is sound after every tick.
//
// SCENARIO_SEEDS=FIRST-LAST tries other scenarios than the usual few.
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "platform/thread_pool.h"
#include "scenario/commands.h"
#include "support/random_scenarios.h"

enum { PLAIN, RESTLESS, WATCHED, THREADED, COPIED, VARIANTS };
enum { USUAL_SEEDS = 30, TICKS_BETWEEN_COPIES = 7 };

static World *copy_of(const Scenario *scenario, World *world, Error *error)
{
    Buffer saved = {0};
    World *copy = NULL;
    if (world_tick(world) % 2)
        copy = world_fork(world, error);
    else if (world_save(world, &saved))
        copy =
            world_restore(&scenario->model, saved.bytes, saved.length, act_reader(scenario), error);
    buffer_free(&saved);
    world_free(world);
    return copy;
}

static bool step_all(const Scenario *scenario, World *worlds[VARIANTS], Error *error)
{
    if (world_tick(worlds[COPIED]) % TICKS_BETWEEN_COPIES == 0)
        worlds[COPIED] = copy_of(scenario, worlds[COPIED], error);
    for (int i = 0; i < VARIANTS; i++) {
        if (!worlds[i] || !world_step(worlds[i], NULL, 0, error))
            return false;
        if (world_hash(worlds[i]) != world_hash(worlds[PLAIN]))
            return error_set(error, ERROR_SYSTEM, "variant %d parts", i);
    }
    return world_validate(worlds[PLAIN], error);
}

static bool runs_alike(const Scenario *scenario, uint64_t seed, Parallel parallel, Error *error)
{
    const WorldOptions options[VARIANTS] = {
        [RESTLESS] = {.restless = true},
        [WATCHED] = {.diagnostics = true, .watched = "ann"},
        [THREADED] = {.parallel = parallel, .lane_slots = 1},
    };
    World *worlds[VARIANTS];
    for (int i = 0; i < VARIANTS; i++)
        assert_non_null(worlds[i] = world_create(&scenario->model, seed, &options[i], error));
    Tick tick = 0;
    while (tick < scenario->duration && step_all(scenario, worlds, error))
        tick++;
    for (int i = 0; i < VARIANTS; i++)
        world_free(worlds[i]);
    return tick == scenario->duration || error_prefix(error, "tick %u", tick + 1);
}

TEST(a_random_scenario_runs_the_same_however_it_is_run)
{
    char *range = getenv("SCENARIO_SEEDS");
    uint64_t first = range ? strtoull(range, &range, 10) : 1;
    uint64_t last = range ? strtoull(range + (*range == '-'), NULL, 10) : USUAL_SEEDS;
    Error error;
    ThreadPool *pool = thread_pool_new(3, &error);
    uint32_t failures = 0;
    for (uint64_t seed = first; seed <= last || seed == first; seed++) {
        Buffer text = {0};
        random_scenario(&text, seed);
        Scenario *scenario = scenario_load_text(text.bytes, text.length, NULL, NULL, &error);
        if (!scenario || !runs_alike(scenario, seed, *thread_pool_parallel(pool), &error)) {
            print_error("seed %lu: %s\n", (unsigned long)seed, error.message);
            if (failures++ == 0)
                fprintf(stderr, "%s\n", text.bytes);
        }
        scenario_free(scenario);
        buffer_free(&text);
    }
    thread_pool_free(pool);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_random_scenario_runs_the_same_however_it_is_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
