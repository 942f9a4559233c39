// The examples give their golden hashes when they are really split across threads. Most have too
// few agents for that to pay, so here a lane may be as small as one slot.
#include "support/unit.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <uv.h>

#include "base/hash.h"
#include "platform/thread_pool.h"
#include "run/run.h"

// On a busy machine the caller could take every job before a worker wakes. So in some rounds the
// first two jobs wait for each other, which only two threads can do.
enum { THREADS = 3, ROUNDS_PER_MEETING = 32 };

// Stands between a world and its pool.
typedef struct {
    const Parallel *pool;
    uv_thread_t caller;
    uv_barrier_t meeting;
    ParallelJob *job;
    void *data;
    uint32_t rounds; // of two jobs or more
    atomic_uint jobs_elsewhere;
} Spy;

static void spy_on_job(void *data, uint32_t index)
{
    Spy *spy = data;
    if (spy->rounds % ROUNDS_PER_MEETING == 0 && index < 2)
        uv_barrier_wait(&spy->meeting);
    spy->job(spy->data, index);
    uv_thread_t self = uv_thread_self();
    // Relaxed, so as to add no order that would hide a race from the thread sanitizer.
    if (!uv_thread_equal(&self, &spy->caller))
        atomic_fetch_add_explicit(&spy->jobs_elsewhere, 1, memory_order_relaxed);
}

static void spy_on_round(void *pool, ParallelJob *job, void *data, uint32_t count)
{
    Spy *spy = pool;
    assert_true(count >= 2);
    spy->job = job;
    spy->data = data;
    spy->pool->run(spy->pool->pool, spy_on_job, spy, count);
    spy->rounds++;
}

static uint32_t count_agents(const World *world)
{
    uint32_t count = 0;
    for (Slot slot = 0; slot < world_slot_count(world); slot++)
        count += world_agent(world, slot).presence == PRESENCE_HERE;
    return count;
}

// Whether it ever had agents to share out.
static bool check_example(const char *line, const Parallel *pool, bool diagnostics)
{
    const char *path = strrchr(line, ' ') + 1;
    Error error;
    Scenario *scenario = scenario_load(path, NULL, &error);
    assert_non_null(scenario);
    Spy spy = {pool, uv_thread_self()};
    assert_int_equal(uv_barrier_init(&spy.meeting, 2), 0);
    const WorldOptions options = {
        .diagnostics = diagnostics, .parallel = {spy_on_round, &spy, THREADS}, .lane_slots = 1};
    Run run;
    assert_true(run_start(&run, scenario, scenario->seed, &options, &error));

    uint32_t shared_ticks = 0;
    while (world_tick(run.world) < scenario->duration && !run_is_stopped(&run)) {
        uint32_t agents = count_agents(run.world), rounds = spy.rounds;
        assert_true(run_step(&run, &error));
        if (agents >= 2 && spy.rounds == rounds)
            fail_msg("%s: tick %" PRIu32 " was not split", path, world_tick(run.world));
        shared_ticks += agents >= 2;
    }
    assert_true(spy.jobs_elsewhere * ROUNDS_PER_MEETING >= shared_ticks);

    char hash[HASH_TEXT_SIZE], got[256];
    hash_format(world_hash(run.world), hash);
    snprintf(got, sizeof got, "%s %6" PRIu32 " %s", hash, world_tick(run.world), path);
    assert_string_equal(got, line);
    run_free(&run);
    uv_barrier_destroy(&spy.meeting);
    scenario_free(scenario);
    return shared_ticks > 0;
}

static void check_examples(bool diagnostics)
{
    Error error;
    ThreadPool *pool = thread_pool_new(THREADS, &error);
    FILE *golden = fopen("tests/golden.txt", "r");
    assert_non_null(golden);
    uint32_t shared = 0;
    for (char line[256]; fgets(line, sizeof line, golden);) {
        line[strcspn(line, "\n")] = '\0';
        shared += check_example(line, thread_pool_parallel(pool), diagnostics);
    }
    assert_true(shared > 0);
    fclose(golden);
    thread_pool_free(pool);
}

TEST(examples_split_across_threads_give_their_golden_hashes)
{
    check_examples(false);
}

TEST(so_they_do_with_the_diagnostics_that_a_recorder_asks_for)
{
    check_examples(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_split_across_threads_give_their_golden_hashes),
        cmocka_unit_test(so_they_do_with_the_diagnostics_that_a_recorder_asks_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
