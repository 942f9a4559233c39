// A world that is copied at any tick goes on as the original does.
#include "world/world.h"

#include "examples.h"

enum { FORKS = 8, LONGEST_RUN = 4000 };

static void check_forks(const Scenario *scenario)
{
    Error error;
    Tick last = scenario->duration < LONGEST_RUN ? scenario->duration : LONGEST_RUN;
    WorldOptions options = {.diagnostics = true};
    World *original = world_create(&scenario->model, scenario->seed, &options, &error);
    assert_done(original, error);
    Random random = random_stream(1, text_id(scenario->name));
    World *forks[FORKS] = {0};
    Tick fork_ticks[FORKS];
    for (int i = 0; i < FORKS; i++)
        fork_ticks[i] = random_below(&random, last >> i % 3); // most happens early

    for (Tick tick = 0; tick < last; tick++) {
        for (int i = 0; i < FORKS; i++) {
            // Some are forks of forks.
            const World *parent = i > 0 && forks[i - 1] ? forks[i - 1] : original;
            if (fork_ticks[i] == tick)
                assert_done(forks[i] = world_fork(parent, &error), error);
        }
        assert_done(world_step(original, NULL, 0, &error), error);
        for (int i = 0; i < FORKS; i++) {
            if (!forks[i])
                continue;
            assert_done(world_step(forks[i], NULL, 0, &error), error);
            if (world_hash(forks[i]) != world_hash(original))
                fail_msg("%s: the fork of tick %u parts at tick %u", scenario->name, fork_ticks[i],
                         tick + 1);
        }
    }
    world_free(original);
    for (int i = 0; i < FORKS; i++)
        world_free(forks[i]);
}

TEST(every_example_forked_at_random_ticks_has_the_originals_hashes)
{
    for_each_example(check_forks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_example_forked_at_random_ticks_has_the_originals_hashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
