// The course of a hunt, and the search of a scenario that has only seeds to choose among.
#include "hunt/hunt.h"

#include <inttypes.h>
#include <stdlib.h>

#include "batch/play.h"
#include "hunt/explore.h"
#include "hunt/shrink.h"

enum { ROUND_SEEDS = 32 };

typedef struct {
    uint64_t seed;
    Tick last_tick; // at most, and afterwards what it was
    uint32_t broken;
    Tick tick; // of the failure
    bool failed;
    Error error;
} Trial;

typedef struct {
    Hunt *hunt;
    Trial trials[ROUND_SEEDS];
} Round;

const char *hunt_excuse(const Scenario *scenario, const Expectation *expectation)
{
    if (expectation->has_rate)
        return "no one run breaks a rate";
    return expectation->kind == EXPECT_SQL && scenario->environment ? "forks are not recorded"
                                                                    : NULL;
}

static bool note_verdicts(const Play *play, Trial *trial)
{
    const Scenario *scenario = play->run.scenario;
    trial->last_tick = world_tick(play->run.world);
    for (uint32_t i = 0; i < scenario->expectation_count; i++) {
        const Verdict *verdict = &play->verdicts[i];
        if (verdict->invalid)
            return error_set(&trial->error, ERROR_INPUT,
                             "the expectation on line %" PRIu32 " cannot be judged: %s",
                             scenario->expectations[i].line, buffer_string(&verdict->message));
        if (verdict->kind == VERDICT_FAILED && verdict->tick < trial->tick) {
            trial->broken = i;
            trial->tick = verdict->tick;
        }
    }
    return true;
}

static void play_trial(void *data, uint32_t index)
{
    Round *round = data;
    Hunt *hunt = round->hunt;
    Trial *trial = &round->trials[index];
    PlayOptions options = {trial->seed,
                           trial->last_tick,
                           JUDGE_PLAIN,
                           RECORD_FOR_QUERIES,
                           .coverage = &hunt->coverage,
                           .interrupt = hunt->options.interrupt};
    Play play;
    if (play_start(&play, hunt->scenario, &options, &trial->error) &&
        play_to_end(&play, &trial->error)) {
        trial->failed = !note_verdicts(&play, trial);
    } else {
        trial->failed = true;
        error_prefix(&trial->error, "seed %" PRIu64, trial->seed);
    }
    play_free(&play);
}

// Only a round's first run is ever cut short, so that no seed is passed over while steps remain.
static uint32_t plan_round(Round *round)
{
    Hunt *hunt = round->hunt;
    uint64_t left = hunt->options.steps - hunt->steps;
    Tick duration = hunt->scenario->duration;
    uint32_t count = 0;
    do {
        Tick last = left < duration ? (Tick)left : duration;
        round->trials[count++] =
            (Trial){hunt->options.seed + hunt->seeds++, last, NO_EXPECTATION, TICK_NEVER};
        left -= last > 0 ? last : 1;
    } while (count < ROUND_SEEDS && left > 0 && left >= duration);
    return count;
}

static bool search_seeds(Hunt *hunt, Error *error)
{
    const HuntOptions *options = &hunt->options;
    Round round = {hunt};
    while (hunt->broken == NO_EXPECTATION && hunt->steps < options->steps &&
           !hunt_is_interrupted(hunt)) {
        uint32_t count = plan_round(&round);
        options->parallel.run(options->parallel.pool, play_trial, &round, count);
        for (const Trial *trial = round.trials; trial < round.trials + count; trial++) {
            if (trial->failed) {
                *error = trial->error;
                return false;
            }
            hunt->steps += trial->last_tick > 0 ? trial->last_tick : 1;
            if (trial->tick < hunt->tick) {
                hunt->broken = trial->broken;
                hunt->tick = trial->tick;
                hunt->script.seed = trial->seed;
            }
        }
        options->progress(options->progress_data, hunt->steps, options->steps);
    }
    return true;
}

// Reads and plays the very text that the user will get, as `run --commands` does.
static bool verify(Hunt *hunt, Error *error)
{
    const Scenario *scenario = hunt->scenario;
    script_write(&hunt->script, scenario->environment, &hunt->commands);
    if (hunt->commands.failed)
        return error_memory(error);
    CommandList commands;
    if (!commands_read_text(scenario, hunt->commands.bytes, &(CommandOptions){.timed = true},
                            &commands, error))
        return false;
    bool query = scenario->expectations[hunt->broken].kind == EXPECT_SQL;
    PlayOptions options = {hunt->script.seed, query ? TICK_NEVER : hunt->tick, JUDGE_PLAIN,
                           query ? RECORD_FOR_QUERIES : RECORD_NOTHING, .commands = &commands};
    Play play;
    bool fine = play_start(&play, scenario, &options, error) && play_to_end(&play, error);
    if (fine) {
        hunt->verdict = play.verdicts[hunt->broken];
        play.verdicts[hunt->broken] = (Verdict){0};
    }
    play_free(&play);
    command_store_release(commands.store);
    if (fine && (hunt->verdict.kind != VERDICT_FAILED || hunt->verdict.tick != hunt->tick))
        return error_set(error, ERROR_SYSTEM,
                         "what the hunt found at tick %" PRIu32 " of seed %" PRIu64
                         " did not happen again in a plain run",
                         hunt->tick, hunt->script.seed);
    return fine;
}

bool hunt_run(Hunt *hunt, Error *error)
{
    const Scenario *scenario = hunt->scenario;
    hunt->broken = NO_EXPECTATION;
    hunt->tick = TICK_NEVER;
    if (!coverage_add(&hunt->coverage, hunt->options.file, &scenario->model, error) ||
        !(scenario->environment ? explore(hunt, error) : search_seeds(hunt, error)))
        return false;
    if (hunt->broken == NO_EXPECTATION)
        return true;
    return (!scenario->environment || shrink(hunt, error)) && verify(hunt, error);
}

void hunt_free(Hunt *hunt)
{
    coverage_free(&hunt->coverage);
    free(hunt->script.moves.items);
    buffer_free(&hunt->commands);
    verdict_free(&hunt->verdict);
}
