#include "batch/sweep_plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"
#include "base/shell.h"
#include "base/suggest.h"
#include "base/version.h"
#include "batch/sweep_values.h"
#include "run/metrics.h"
#include "json/write.h"

// SQL ignores letter case in the names of columns.
static bool claim_column(const SweepPlan *plan, const char *what, const char *name, Error *error)
{
    static const char *const fixed[] = {"run", "seed", "ticks", "hash", "status"};
    const char *rival = NULL;
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        rival = strcasecmp(name, fixed[i]) == 0 ? "a column that every sweep has" : rival;
    for (uint32_t i = 0; i < plan->metric_count; i++)
        rival = strcasecmp(name, plan->metrics[i].name) == 0 ? "a metric" : rival;
    for (uint32_t i = 0; i < plan->param_count; i++)
        rival = strcasecmp(name, plan->params[i].name) == 0 ? "a varied param" : rival;
    return !rival || error_set(error, ERROR_INPUT,
                               "the name of the %s '%s' would clash in the view 'runs' with %s",
                               what, name, rival);
}

static const char *copy_text(SweepPlan *plan, const char *text)
{
    return arena_text(&plan->arena, text, strlen(text));
}

bool sweep_plan_start(SweepPlan *plan, const Scenario *scenario, uint64_t first_seed,
                      uint32_t seeds, Error *error)
{
    if (scenario->metric_count > MAX_SWEEP_METRICS)
        return error_set(error, ERROR_INPUT, "a sweep takes at most %d metrics", MAX_SWEEP_METRICS);
    *plan = (SweepPlan){.rules = TICKFRAY_RULES,
                        .first_seed = first_seed,
                        .seeds = seeds,
                        .ticks = TICK_NEVER,
                        .shard = 1,
                        .shards = 1};
    plan->name = copy_text(plan, scenario->name);
    plan->resolved = copy_text(plan, scenario->resolved);
    plan->metrics = ARENA_NEW(&plan->arena, SweepColumn, scenario->metric_count + 1);
    if (!plan->name || !plan->resolved || !plan->metrics)
        return error_memory(error);
    for (uint32_t i = 0; i < scenario->metric_count; i++) {
        const Metric *metric = &scenario->metrics[i];
        if (!claim_column(plan, "metric", metric->name, error))
            return false;
        plan->metrics[i] = (SweepColumn){copy_text(plan, metric->name), metric_type(metric)};
        if (!plan->metrics[i].name)
            return error_memory(error);
        plan->metric_count++;
    }
    return true;
}

static const Constant *find_param(const Scenario *scenario, const char *name, Error *error)
{
    Suggestion suggestion = {.wanted = name};
    for (uint32_t i = 0; i < scenario->param_count; i++) {
        if (strcmp(scenario->params[i].name, name) == 0)
            return &scenario->params[i];
        suggestion_offer(&suggestion, scenario->params[i].name);
    }
    error_set(error, ERROR_INPUT, "the scenario has no param '%s'%s", name,
              scenario->param_count ? suggestion_text(&suggestion)
                                    : "; it has no \"params\" at all");
    return NULL;
}

bool sweep_plan_vary(SweepPlan *plan, const Scenario *scenario, const char *text, Error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return error_set(error, ERROR_INPUT, "write NAME=A,B,C or NAME=FROM:TO:STEP");
    if (plan->param_count == MAX_VARIED_PARAMS)
        return error_set(error, ERROR_INPUT, "at most %d params can vary", MAX_VARIED_PARAMS);
    SweepColumn column = {arena_text(&plan->arena, text, (size_t)(equals - text))};
    if (!column.name)
        return error_memory(error);
    const Constant *param = find_param(scenario, column.name, error);
    if (!param || !claim_column(plan, "param", column.name, error))
        return false;
    column.type = param->type;
    if (!sweep_values_parse(equals + 1, &column, &plan->arena, error))
        return false;
    if ((uint64_t)sweep_run_count(plan) * column.value_count > MAX_SWEEP_RUNS)
        return error_set(error, ERROR_INPUT, "that makes more than %d runs", MAX_SWEEP_RUNS);
    plan->params[plan->param_count++] = column;
    return true;
}

void sweep_plan_free(SweepPlan *plan)
{
    arena_free(&plan->arena);
    *plan = (SweepPlan){0};
}

uint32_t sweep_setting_count(const SweepPlan *plan)
{
    uint32_t count = 1;
    for (uint32_t i = 0; i < plan->param_count; i++)
        count *= plan->params[i].value_count;
    return count;
}

uint32_t sweep_run_count(const SweepPlan *plan)
{
    return sweep_setting_count(plan) * plan->seeds;
}

uint32_t sweep_shard_size(const SweepPlan *plan)
{
    return (sweep_run_count(plan) + plan->shards - plan->shard) / plan->shards;
}

uint32_t sweep_run_setting(const SweepPlan *plan, uint32_t run)
{
    return (run - 1) / plan->seeds;
}

uint64_t sweep_run_seed(const SweepPlan *plan, uint32_t run)
{
    return plan->first_seed + (run - 1) % plan->seeds;
}

void sweep_setting_values(const SweepPlan *plan, uint32_t setting,
                          ParamOverride values[MAX_VARIED_PARAMS])
{
    for (uint32_t i = plan->param_count; i-- > 0;) {
        const SweepColumn *param = &plan->params[i];
        values[i] = (ParamOverride){param->name, param->values[setting % param->value_count]};
        setting /= param->value_count;
    }
}

void sweep_setting_write(const SweepPlan *plan, uint32_t setting, Buffer *out)
{
    ParamOverride values[MAX_VARIED_PARAMS];
    sweep_setting_values(plan, setting, values);
    json_open_field(out, "params", '{');
    for (uint32_t i = 0; i < plan->param_count; i++) {
        json_key(out, values[i].name);
        double number = UNSET; // a damaged file may have anything there
        number_parse(values[i].value, &number);
        if (plan->params[i].type == TYPE_NUMBER)
            json_number(out, number);
        else if (plan->params[i].type == TYPE_BOOL)
            json_bool(out, strcmp(values[i].value, "true") == 0);
        else
            json_text(out, values[i].value);
    }
    json_close(out, '}');
}

Scenario *sweep_setting_scenario(const SweepPlan *plan, uint32_t setting, Error *error)
{
    ParamOverride values[MAX_VARIED_PARAMS];
    sweep_setting_values(plan, setting, values);
    LoadOptions options = {.overrides = values, .override_count = plan->param_count};
    return scenario_load_text(plan->resolved, strlen(plan->resolved), NULL, &options, error);
}

static bool same_values(const SweepColumn *a, const SweepColumn *b)
{
    bool same = strcmp(a->name, b->name) == 0 && a->value_count == b->value_count;
    for (uint32_t i = 0; same && i < a->value_count; i++)
        same = strcmp(a->values[i], b->values[i]) == 0;
    return same;
}

const char *sweep_plan_difference(const SweepPlan *a, const SweepPlan *b)
{
    if (a->rules != b->rules)
        return "another version's rules";
    if (strcmp(a->resolved, b->resolved) != 0 || a->metric_count != b->metric_count)
        return "another scenario (its text, a file that it names, or --set)";
    bool same_grid = a->param_count == b->param_count;
    for (uint32_t i = 0; same_grid && i < a->param_count; i++)
        same_grid = same_values(&a->params[i], &b->params[i]);
    if (!same_grid)
        return "other --vary values";
    if (a->first_seed != b->first_seed || a->seeds != b->seeds)
        return "other seeds";
    if (a->kept != b->kept)
        return "another --keep";
    return a->ticks != b->ticks ? "another --ticks" : NULL;
}

void sweep_rerun_command(Buffer *out, const char *path, uint32_t run)
{
    buffer_text(out, "tickfray run --from");
    shell_path(out, path);
    buffer_printf(out, " --run %" PRIu32, run);
}
