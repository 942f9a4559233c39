// Plays a suite's runs, and gathers their verdicts.
#include <inttypes.h>
#include <stdlib.h>

#include "batch/play.h"
#include "batch/suite.h"

typedef struct {
    Batch batch;
    Suite *suite;
    uint32_t next_case, next_seed;
} SuiteRunner;

// NULL when there is nothing more to do.
static Case *claim_run(SuiteRunner *runner, uint32_t *seed)
{
    Suite *suite = runner->suite;
    while (runner->next_case < suite->case_count && !batch_should_stop(&runner->batch)) {
        Case *one = &suite->cases[runner->next_case];
        if (runner->next_seed < one->seeds) {
            *seed = runner->next_seed++;
            return one;
        }
        runner->next_case++;
        runner->next_seed = 0;
    }
    return NULL;
}

static PlayOptions play_options(Suite *suite, const Case *one, uint32_t seed)
{
    bool plain = seed == 0 || suite->options.seeds > 0;
    return (PlayOptions){
        .seed = one->first_seed + seed,
        .last_tick = TICK_NEVER,
        .judged = (plain ? JUDGE_PLAIN : 0) | (one->seeds > 1 ? JUDGE_RATES : 0),
        .record = RECORD_FOR_QUERIES,
        .coverage = suite->options.coverage ? &suite->coverage : NULL,
        .interrupt = suite->options.work.interrupt,
    };
}

uint32_t seeds_next(const SeedSet *set, uint32_t seed, uint32_t seed_count)
{
    for (; set->bits && seed < seed_count; seed++) {
        if (set->bits[seed / 8] >> seed % 8 & 1)
            return seed;
    }
    return NO_SEED;
}

static void add_seed(SuiteRunner *runner, const Case *one, SeedSet *set, uint32_t seed)
{
    if (set->bits || (set->bits = calloc(one->seeds / 8 + 1, 1))) {
        set->bits[seed / 8] |= (uint8_t)(1 << seed % 8);
        return;
    }
    Error error;
    error_memory(&error);
    batch_fail(&runner->batch, &error);
}

// Keeps the failure with the lowest seed, whichever run ends first.
static void take_verdict(Check *check, Verdict *verdict, uint32_t seed)
{
    if (verdict->kind == VERDICT_HELD) {
        check->runs++;
        check->held++;
        check->first_held = seed < check->first_held ? seed : check->first_held;
    } else if (verdict->kind == VERDICT_FAILED) {
        check->runs++;
        if (seed < check->first_failed) {
            verdict_free(&check->failure);
            check->failure = *verdict;
            check->first_failed = seed;
            *verdict = (Verdict){0};
        }
    }
}

static void take_error(SuiteRunner *runner, Case *one, uint32_t seed, const Error *error)
{
    if (error->kind != ERROR_INPUT) {
        batch_fail(&runner->batch, error);
        return;
    }
    add_seed(runner, one, &one->errors, seed);
    if (seed < one->error_seed) {
        one->error = *error;
        one->error_seed = seed;
        error_prefix(&one->error, "seed %" PRIu64, one->first_seed + seed);
    }
}

static void work(void *data, uint32_t index)
{
    (void)index;
    SuiteRunner *runner = data;
    uv_mutex_lock(&runner->batch.lock);
    Play play = {0};
    uint32_t seed;
    for (Case *one; (one = claim_run(runner, &seed));) {
        uv_mutex_unlock(&runner->batch.lock);
        play_free(&play); // the last one, now that nobody has to wait for that
        uint64_t started = uv_hrtime();
        PlayOptions options = play_options(runner->suite, one, seed);
        Error error;
        bool played =
            play_start(&play, one->scenario, &options, &error) && play_to_end(&play, &error);

        uv_mutex_lock(&runner->batch.lock);
        one->seconds += (double)(uv_hrtime() - started) / 1e9;
        if (!played)
            take_error(runner, one, seed, &error);
        for (uint32_t i = 0; played && play.verdicts && i < case_check_count(one); i++) {
            if (play.verdicts[i].kind == VERDICT_FAILED)
                add_seed(runner, one, &one->checks[i].failed, seed);
            take_verdict(&one->checks[i], &play.verdicts[i], seed);
        }
        batch_count_run(&runner->batch);
    }
    uv_mutex_unlock(&runner->batch.lock);
    play_free(&play);
}

static void settle_check(const Expectation *expectation, Check *check)
{
    if (check->runs == 0) {
        check->kind = VERDICT_UNJUDGED;
        return;
    }
    bool has_rate = expectation->has_rate && !check->failure.invalid;
    double share = (double)check->held / check->runs;
    bool too_few = share < (has_rate ? expectation->low_rate : 1) - RATE_TOLERANCE;
    bool too_many = has_rate && share > expectation->high_rate + RATE_TOLERANCE;
    check->kind = too_few || too_many ? VERDICT_FAILED : VERDICT_HELD;
    check->example = too_many ? check->first_held : check->first_failed;
}

static void settle_case(Case *one)
{
    one->status = CASE_UNCHECKED;
    for (uint32_t i = 0; i < case_check_count(one); i++) {
        settle_check(&one->scenario->expectations[i], &one->checks[i]);
        if (one->checks[i].kind == VERDICT_FAILED)
            one->status = CASE_FAILED;
        else if (one->checks[i].kind == VERDICT_HELD && one->status == CASE_UNCHECKED)
            one->status = CASE_PASSED;
    }
    if (one->error.kind != ERROR_NONE)
        one->status = CASE_ERROR;
}

bool suite_run(Suite *suite, Error *error)
{
    SuiteRunner runner = {{suite->options.work}, suite};
    for (uint32_t i = 0; i < suite->case_count; i++)
        runner.batch.total += suite->cases[i].seeds;
    if (!batch_run(&runner.batch, work, &runner, error))
        return false;
    for (uint32_t i = 0; i < suite->case_count; i++)
        settle_case(&suite->cases[i]);
    return true;
}
