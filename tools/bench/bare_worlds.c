// Steps worlds whose learners act at random, and observes nothing: the ceiling for an environment.
//
// usage: bare_worlds SCENARIO WORLDS STEPS THREADS
// Prints the seconds that the steps took. An episode ends at `stop_when` or with the duration.
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "platform/thread_pool.h"
#include "run/run.h"
#include "stopwatch.h"

enum { JOBS = 16 };

typedef struct {
    Run run;
    Random random;
    char apart[64]; // keeps threads off each other's cache lines
} Player;

typedef struct {
    const Scenario *scenario;
    Player *players;
    uint32_t count;
} Bench;

static bool has_ended(Run *run)
{
    return !run->world || run_is_stopped(run) || world_tick(run->world) >= run->scenario->duration;
}

static void step(const Scenario *scenario, Player *player)
{
    const Environment *environment = scenario->environment;
    Run *run = &player->run;
    Error error;
    if (has_ended(run)) {
        run_free(run);
        uint64_t seed = random_below(&player->random, UINT32_MAX);
        require(run_start(run, scenario, seed, NULL, &error), error.message);
        return;
    }
    for (uint32_t i = 0; i < environment->learner_count; i++) {
        const Learner *learner = &environment->learners[i];
        const Command *choose =
            &learner->chooses[random_below(&player->random, environment->action_count)];
        Slot slot = world_find_agent(run->world, learner->name);
        if (slot != NO_SLOT && world_agent(run->world, slot).cells[CELL_HP] > 0)
            require(run_queue(run, &choose, 1, &error), error.message);
    }
    for (Tick tick = 0; tick < environment->ticks_per_step && !has_ended(run); tick++)
        require(run_step(run, &error), error.message);
}

static void step_some(void *data, uint32_t job)
{
    Bench *bench = data;
    for (uint32_t i = bench->count * job / JOBS; i < bench->count * (job + 1) / JOBS; i++)
        step(bench->scenario, &bench->players[i]);
}

int main(int argc, char **argv)
{
    Error error;
    require(argc == 5, "usage: bare_worlds SCENARIO WORLDS STEPS THREADS");
    Scenario *scenario = scenario_load(argv[1], NULL, &error);
    require(scenario, error.message);
    require(scenario->environment, "the scenario has no environment");
    Bench bench = {scenario, .count = (uint32_t)strtoul(argv[2], NULL, 10)};
    bench.players = calloc(bench.count, sizeof *bench.players);
    ThreadPool *pool = thread_pool_new((uint32_t)strtoul(argv[4], NULL, 10), &error);
    require(pool && bench.players, "no memory, or too many threads");
    for (uint32_t i = 0; i < bench.count; i++) {
        bench.players[i].random = random_stream(1, i);
        step(scenario, &bench.players[i]);
    }

    const Parallel *parallel = thread_pool_parallel(pool);
    uint64_t began = uv_hrtime();
    for (unsigned long left = strtoul(argv[3], NULL, 10); left > 0; left--)
        parallel->run(parallel->pool, step_some, &bench, JOBS);
    printf("%.6f\n", (double)(uv_hrtime() - began) * 1e-9);

    for (uint32_t i = 0; i < bench.count; i++)
        run_free(&bench.players[i].run);
    free(bench.players);
    thread_pool_free(pool);
    scenario_free(scenario);
    return 0;
}
