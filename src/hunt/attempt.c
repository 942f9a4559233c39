#include "hunt/attempt.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "run/expectations.h"
#include "run/learners.h"
#include "json/write.h"

enum { CONTROL_INTERVALS = 8 };

double move_control(const Environment *environment, Move move, uint32_t control)
{
    const Dimension *bounds = &environment->controls[control];
    double low = isfinite(bounds->low) ? bounds->low : fmin(bounds->high, 1) - 2;
    double high = isfinite(bounds->high) ? bounds->high : fmax(low, -1) + 2;
    Random random = random_stream(move.controls, control);
    double share = (double)random_below(&random, CONTROL_INTERVALS + 1) / CONTROL_INTERVALS;
    return fmin(fmax(low * (1 - share) + high * share, low), high);
}

Tick move_tick(const Environment *environment, Move move)
{
    return move.step * environment->ticks_per_step + 1;
}

static void write_move(const Environment *environment, Move move, Buffer *out)
{
    json_open(out, '{');
    json_number_field(out, "tick", move_tick(environment, move));
    json_text_field(out, "command", "choose");
    json_text_field(out, "agent", environment->learners[move.learner].name);
    if (environment->action_count > 0)
        json_text_field(out, "action", environment->actions[move.action]);
    if (environment->control_count > 0) {
        json_open_field(out, "controls", '{');
        for (uint32_t i = 0; i < environment->control_count; i++)
            json_number_field(out, environment->controls[i].name,
                              move_control(environment, move, i));
        json_close(out, '}');
    }
    json_close(out, '}');
}

void script_write(const Script *script, const Environment *environment, Buffer *out)
{
    Buffer line = {0};
    buffer_char(out, '[');
    for (uint32_t i = 0; i < script->moves.count; i++) {
        buffer_clear(&line);
        write_move(environment, script->moves.items[i], &line);
        buffer_printf(out, "%s\n  %s", i > 0 ? "," : "", buffer_string(&line));
        out->failed |= line.failed;
    }
    buffer_text(out, script->moves.count > 0 ? "\n]" : "]");
    buffer_free(&line);
}

static void note_failure(Attempt *attempt)
{
    attempt->broken = NO_EXPECTATION;
    for (uint32_t i = attempt->run.scenario->expectation_count; i-- > 0;) {
        if (attempt->verdicts[i].kind == VERDICT_FAILED)
            attempt->broken = i;
    }
}

// One spare item each, since calloc may give NULL for none.
static bool allocate(Attempt *attempt, Error *error)
{
    const Scenario *scenario = attempt->run.scenario;
    attempt->verdicts = calloc(scenario->expectation_count + 1, sizeof *attempt->verdicts);
    attempt->controls = calloc(scenario->environment->control_count + 1, sizeof(double));
    return (attempt->verdicts && attempt->controls) || error_memory(error);
}

bool attempt_start(Attempt *attempt, const Scenario *scenario, uint64_t seed, uint32_t only,
                   Error *error)
{
    *attempt = (Attempt){.script.seed = seed};
    if (!run_start(&attempt->run, scenario, seed, NULL, error) || !allocate(attempt, error))
        return false;
    for (uint32_t i = 0; i < scenario->expectation_count; i++) {
        if (only == NO_EXPECTATION ? scenario->expectations[i].has_rate : i != only)
            attempt->verdicts[i].kind = VERDICT_UNJUDGED;
    }
    if (!learners_attach(&attempt->run, error) ||
        !expectations_attach(&attempt->run, attempt->verdicts, error))
        return false;
    note_failure(attempt);
    return true;
}

bool attempt_fork(Attempt *fork, const Attempt *attempt, Error *error)
{
    const Script *script = &attempt->script;
    *fork = (Attempt){.script.seed = script->seed, .step = attempt->step, .broken = NO_EXPECTATION};
    if (script->moves.count > 0 &&
        !ARRAY_APPEND(&fork->script.moves, script->moves.items, script->moves.count))
        return error_memory(error);
    return run_fork(&fork->run, &attempt->run, error) && allocate(fork, error) &&
           expectations_attach_fork(&fork->run, &attempt->run, fork->verdicts, error);
}

void attempt_free(Attempt *attempt)
{
    for (uint32_t i = 0; attempt->verdicts && i < attempt->run.scenario->expectation_count; i++)
        verdict_free(&attempt->verdicts[i]);
    run_free(&attempt->run);
    free(attempt->verdicts);
    free(attempt->controls);
    free(attempt->script.moves.items);
    *attempt = (Attempt){0};
}

bool attempt_allows(const Attempt *attempt, Move move)
{
    const Learners *learners = attempt->run.learners;
    size_t actions = attempt->run.scenario->environment->action_count;
    return learners->active[move.learner] && !learners->terminated[move.learner] &&
           (actions == 0 || learners->masks[move.learner * actions + move.action]);
}

bool attempt_move(Attempt *attempt, Move move, Error *error)
{
    assert(move.step == attempt->step && attempt_allows(attempt, move));
    const Environment *environment = attempt->run.scenario->environment;
    for (uint32_t i = 0; i < environment->control_count; i++)
        attempt->controls[i] = move_control(environment, move, i);
    if (!ARRAY_PUSH(&attempt->script.moves, move))
        return error_memory(error);
    return learners_choose_one(&attempt->run, move.learner, move.action, attempt->controls, error);
}

bool attempt_step(Attempt *attempt, Error *error)
{
    Run *run = &attempt->run;
    Tick last = world_tick(run->world) + run->scenario->environment->ticks_per_step;
    run->learners->step_ends = last;
    attempt->step++;
    for (Tick tick = world_tick(run->world) + 1; tick <= last && !attempt_is_over(attempt);
         tick++) {
        if (!run_step(run, error))
            return error_prefix(error, "seed %" PRIu64 ", tick %" PRIu32, attempt->script.seed,
                                tick);
        note_failure(attempt);
    }
    return true;
}

bool attempt_is_over(Attempt *attempt)
{
    Run *run = &attempt->run;
    return attempt->broken != NO_EXPECTATION || world_tick(run->world) >= run->scenario->duration ||
           run_is_stopped(run);
}
