// Novelty search over forks, after Go-Explore (Ecoffet and others, 2019). A trip forks a world from
// the archive, or starts a new seed, and plays at random until it has a trait that the archive
// wants, or its few steps are spent. So progress is never lost: a lock is opened one state at a
// time. A few trips play on to the run's end, for the expectations that fail only there.
//
// Trips go in rounds. One thread plans a round, all play it against an archive that stands still,
// and one takes in the results in order. That is why the number of threads changes nothing.
#include "hunt/explore.h"

#include <stdlib.h>

#include "hunt/archive.h"
#include "run/learners.h"

enum {
    ROUND_TRIPS = 32,
    LENGTH_DOUBLINGS = 6,  // a short trip has 2 to 64 steps
    NEW_SEED_ONE_IN = 12,  // of short trips
    LONG_TRIP_STEPS = 4,   // what the long trips add to the length of the average trip
    FICKLENESS_LEVELS = 4, // a trip changes its action in every step, or one in 4, 16 or 64
};

#define EVERY_LEARNER UINT32_MAX

typedef struct {
    const Attempt *from; // NULL: tick 0 of `seed`
    uint64_t seed;
    Random random;
    uint32_t length;   // the most steps
    uint32_t patience; // how many steps a learner keeps to an action, on average; 0 to do nothing
    uint32_t soloist;  // the one learner that moves, or EVERY_LEARNER
    bool is_long;      // it stops for nothing new
    // What came of it.
    Attempt attempt;
    Traits traits; // of its last step
    uint32_t steps;
    bool wanted, failed;
    Error error;
    Move *habits; // scratch, by learner
} Trip;

typedef struct {
    Hunt *hunt;
    Random random;
    uint32_t run_steps; // in a run of the whole duration
    Comparisons comparisons;
    Archive archive;
    Trip trips[ROUND_TRIPS];
} Explorer;

// With only controls, there is still one way to choose.
static uint32_t choice_count(const Environment *environment)
{
    return environment->action_count > 0 ? environment->action_count : 1;
}

// Any allowed action, or with the same chance to wait, which is the action after the last.
static void change_habit(Trip *trip, Move *habit)
{
    uint32_t waiting = choice_count(trip->attempt.run.scenario->environment), allowed = 1;
    habit->action = waiting;
    habit->controls = (uint32_t)random_bits(&trip->random);
    for (Move move = {.learner = habit->learner}; move.action < waiting; move.action++) {
        if (attempt_allows(&trip->attempt, move) && random_below(&trip->random, ++allowed) == 0)
            habit->action = move.action;
    }
}

static bool choose_moves(Trip *trip)
{
    Attempt *attempt = &trip->attempt;
    const Environment *environment = attempt->run.scenario->environment;
    uint32_t waiting = choice_count(environment);
    for (uint32_t i = 0; trip->patience > 0 && i < environment->learner_count; i++) {
        if (trip->soloist != EVERY_LEARNER && trip->soloist != i)
            continue;
        Move *habit = &trip->habits[i];
        habit->step = attempt->step;
        habit->learner = i;
        if (trip->steps == 0 || random_below(&trip->random, trip->patience) == 0 ||
            (habit->action != waiting && !attempt_allows(attempt, *habit)))
            change_habit(trip, habit);
        if (habit->action != waiting && !attempt_move(attempt, *habit, &trip->error))
            return false;
    }
    return true;
}

static bool travel(const Explorer *explorer, Trip *trip)
{
    Hunt *hunt = explorer->hunt;
    Attempt *attempt = &trip->attempt;
    Error *error = &trip->error;
    if (!(trip->from ? attempt_fork(attempt, trip->from, error)
                     : attempt_start(attempt, hunt->scenario, trip->seed, NO_EXPECTATION, error)) ||
        !coverage_attach(&attempt->run, &hunt->coverage, error) ||
        (!trip->is_long && !traits_attach(&attempt->run, &trip->traits, error)))
        return false;
    while (trip->steps < trip->length && !trip->wanted && !attempt_is_over(attempt) &&
           !hunt_is_interrupted(hunt)) {
        trip->traits.list.count = 0;
        if (!choose_moves(trip) || !attempt_step(attempt, error))
            return false;
        trip->steps++;
        if (trip->is_long || attempt_is_over(attempt))
            continue;
        if (attempt->run.learners->ended) // the player has no more say
            break;
        if (!traits_survey(&trip->traits, &attempt->run, &explorer->comparisons, error))
            return false;
        trip->wanted = archive_wants(&explorer->archive, &trip->traits, attempt->step);
    }
    run_detach(&attempt->run, &trip->traits);
    return true;
}

static void play_trip(void *data, uint32_t index)
{
    Explorer *explorer = data;
    Trip *trip = &explorer->trips[index];
    trip->failed = !travel(explorer, trip);
    if (!trip->wanted && trip->attempt.broken == NO_EXPECTATION)
        attempt_free(&trip->attempt);
}

// The very first trip is the scenario's own run, in which the player does nothing.
static void plan_trip(Explorer *explorer, Trip *trip)
{
    Hunt *hunt = explorer->hunt;
    Random *random = &explorer->random;
    bool first = hunt->seeds == 0;
    *trip = (Trip){.traits = trip->traits, .habits = trip->habits};
    trip->random = (Random){random_bits(random)};
    trip->is_long =
        first || random_below(random, explorer->run_steps + 4 * LONG_TRIP_STEPS) < LONG_TRIP_STEPS;
    trip->patience = 1U << 2 * random_below(random, FICKLENESS_LEVELS);
    if (first || (trip->is_long && random_below(random, 4) == 0))
        trip->patience = 0;
    // Half the time the others wait, lest they undo what they have reached.
    uint32_t learners = hunt->scenario->environment->learner_count;
    trip->soloist =
        learners > 1 && random_below(random, 2) ? random_below(random, learners) : EVERY_LEARNER;
    if (random_below(random, trip->is_long ? 2 : NEW_SEED_ONE_IN) > 0)
        trip->from = archive_pick(&explorer->archive, random);
    if (!trip->from)
        trip->seed =
            hunt->options.seed + (random_below(random, 4) > 0 || first ? hunt->seeds++ : 0);
    trip->length = trip->is_long ? explorer->run_steps - (trip->from ? trip->from->step : 0)
                                 : 2U << random_below(random, LENGTH_DOUBLINGS);
}

// Returns how many trips there are. Together they cannot take more than the steps that are left,
// and a long one only half of them, or in a long scenario nothing else would be tried.
static uint32_t plan_round(Explorer *explorer)
{
    uint64_t left = explorer->hunt->options.steps - explorer->hunt->steps;
    uint32_t count = 0;
    for (; count < ROUND_TRIPS && left > 0; count++) {
        Trip *trip = &explorer->trips[count];
        plan_trip(explorer, trip);
        uint64_t most = trip->is_long ? (left + 1) / 2 : left;
        if (trip->length > most)
            trip->length = (uint32_t)most;
        left -= trip->length;
    }
    return count;
}

// Of the finds of one round, the earliest in its run is kept.
static bool take_trip(Explorer *explorer, Trip *trip, Error *error)
{
    Hunt *hunt = explorer->hunt;
    Attempt *attempt = &trip->attempt;
    if (trip->failed) {
        *error = trip->error;
        return false;
    }
    hunt->steps += trip->steps > 0 ? trip->steps : 1;
    if (trip->wanted && !archive_offer(&explorer->archive, attempt, &trip->traits))
        return error_memory(error);
    if (!trip->wanted && attempt->run.world && world_tick(attempt->run.world) < hunt->tick) {
        Script earlier = hunt->script;
        hunt->broken = attempt->broken;
        hunt->tick = world_tick(attempt->run.world);
        hunt->script = attempt->script;
        attempt->script = earlier;
    }
    attempt_free(attempt);
    return true;
}

static bool search(Explorer *explorer, Error *error)
{
    Hunt *hunt = explorer->hunt;
    const HuntOptions *options = &hunt->options;
    for (uint32_t i = 0; i < ROUND_TRIPS; i++) {
        explorer->trips[i].habits =
            calloc(hunt->scenario->environment->learner_count, sizeof(Move));
        if (!explorer->trips[i].habits)
            return error_memory(error);
    }
    if (!comparisons_gather(&explorer->comparisons, hunt->scenario))
        return error_memory(error);
    while (hunt->broken == NO_EXPECTATION && hunt->steps < options->steps &&
           !hunt_is_interrupted(hunt)) {
        uint32_t count = plan_round(explorer);
        options->parallel.run(options->parallel.pool, play_trip, explorer, count);
        for (uint32_t i = 0; i < count; i++) {
            if (!take_trip(explorer, &explorer->trips[i], error))
                return false;
        }
        options->progress(options->progress_data, hunt->steps, options->steps);
    }
    return true;
}

bool explore(Hunt *hunt, Error *error)
{
    Explorer *explorer = calloc(1, sizeof *explorer);
    if (!explorer)
        return error_memory(error);
    Tick duration = hunt->scenario->duration;
    explorer->hunt = hunt;
    explorer->random = (Random){hunt->options.seed};
    explorer->run_steps =
        duration > 0 ? (duration - 1) / hunt->scenario->environment->ticks_per_step + 1 : 1;
    bool fine = search(explorer, error);
    for (uint32_t i = 0; i < ROUND_TRIPS; i++) {
        attempt_free(&explorer->trips[i].attempt);
        free(explorer->trips[i].traits.list.items);
        free(explorer->trips[i].habits);
    }
    archive_free(&explorer->archive);
    free(explorer->comparisons.items);
    free(explorer);
    return fine;
}
