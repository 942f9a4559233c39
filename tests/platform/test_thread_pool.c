#include <time.h>
#include <uv.h>

#include "platform/thread_pool.h"
#include "support/unit.h"

enum { MOST_JOBS = 50 };

// Plain writes, so that the thread sanitizer sees any hand-over that is not ordered.
static void count_call(void *calls, uint32_t index)
{
    ((uint32_t *)calls)[index]++;
}

TEST(each_job_runs_once_for_any_number_of_threads)
{
    const uint32_t thread_counts[] = {1, 2, 3, THREAD_POOL_MAX_THREADS};
    for (int i = 0; i < 4; i++) {
        Error error;
        ThreadPool *pool = thread_pool_new(thread_counts[i], &error);
        const Parallel *parallel = thread_pool_parallel(pool);
        assert_int_equal(parallel->threads, thread_counts[i]);
        for (uint32_t round = 0; round < 2000; round++) {
            uint32_t calls[MOST_JOBS] = {0}, count = round % MOST_JOBS;
            parallel->run(parallel->pool, count_call, calls, count);
            for (uint32_t job = 0; job < MOST_JOBS; job++)
                assert_int_equal(calls[job], job < count);
        }
        thread_pool_free(pool);
    }
}

typedef struct {
    uv_barrier_t barrier;
    uint32_t calls[2];
} Meeting;

// Ends only when two threads are inside at once.
static void meet(void *data, uint32_t index)
{
    Meeting *meeting = data;
    uv_barrier_wait(&meeting->barrier);
    meeting->calls[index]++;
}

typedef struct {
    uv_barrier_t barrier;
    uv_thread_t caller;
    uint32_t finished;
} SlowWorker;

static void dawdle_unless_caller(void *data, uint32_t index)
{
    (void)index;
    SlowWorker *slow = data;
    uv_barrier_wait(&slow->barrier);
    uv_thread_t self = uv_thread_self();
    if (!uv_thread_equal(&self, &slow->caller)) {
        uv_sleep(20);
        slow->finished++;
    }
}

static double thread_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

// It spins for 1 ms of each 20. Load can only make it use less.
TEST(the_caller_sleeps_through_a_long_job_and_wakes_after_it)
{
    Error error;
    ThreadPool *pool = thread_pool_new(2, &error);
    SlowWorker slow = {.caller = uv_thread_self()};
    assert_int_equal(uv_barrier_init(&slow.barrier, 2), 0);
    double before = thread_seconds();
    for (uint32_t round = 1; round <= 10; round++) {
        thread_pool_parallel(pool)->run(pool, dawdle_unless_caller, &slow, 2);
        assert_int_equal(slow.finished, round);
    }
    assert_true(thread_seconds() - before < 0.1);
    uv_barrier_destroy(&slow.barrier);
    thread_pool_free(pool);
}

TEST(workers_wake_after_a_pause)
{
    Error error;
    ThreadPool *pool = thread_pool_new(2, &error);
    const Parallel *parallel = thread_pool_parallel(pool);
    Meeting meeting = {0};
    assert_int_equal(uv_barrier_init(&meeting.barrier, 2), 0);
    for (unsigned round = 0; round < 20; round++) {
        parallel->run(parallel->pool, meet, &meeting, 2);
        uv_sleep(round % 4);
    }
    assert_int_equal(meeting.calls[0] + meeting.calls[1], 40);
    uv_barrier_destroy(&meeting.barrier);
    thread_pool_free(pool);
}

TEST(a_number_of_threads_out_of_range_is_refused)
{
    Error error;
    assert_null(thread_pool_new(0, &error));
    assert_null(thread_pool_new(THREAD_POOL_MAX_THREADS + 1, &error));
    assert_contains(error.message, "from 1 to 256");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_job_runs_once_for_any_number_of_threads),
        cmocka_unit_test(the_caller_sleeps_through_a_long_job_and_wakes_after_it),
        cmocka_unit_test(workers_wake_after_a_pause),
        cmocka_unit_test(a_number_of_threads_out_of_range_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
