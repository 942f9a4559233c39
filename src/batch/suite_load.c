// Finds a suite's scenarios, and decides which params and seeds each gets.
#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "batch/suite.h"

static bool has_param(const Scenario *scenario, const char *name, Suggestion *suggestion)
{
    for (uint32_t i = 0; scenario && i < scenario->param_count; i++) {
        if (strcmp(scenario->params[i].name, name) == 0)
            return true;
        if (suggestion)
            suggestion_offer(suggestion, scenario->params[i].name);
    }
    return false;
}

// A scenario that does not load may be the one that has the param, and gets its own error.
static bool check_override(const Suite *suite, const char *name, Error *error)
{
    Suggestion suggestion = {.wanted = name};
    for (uint32_t i = 0; i < suite->case_count; i++) {
        const Scenario *scenario = suite->cases[i].scenario;
        if (!scenario || has_param(scenario, name, &suggestion))
            return true;
    }
    return error_set(error, ERROR_INPUT, "--set: no scenario has a param '%s'%s", name,
                     suggestion_text(&suggestion));
}

static void load_scenario(const SuiteOptions *options, Case *one)
{
    LoadOptions load = {.overrides = one->overrides, .diagnostics = &one->diagnostics};
    one->scenario = scenario_load(one->path, &load, &one->error);
    for (uint32_t i = 0; i < options->override_count; i++) {
        if (has_param(one->scenario, options->overrides[i].name, NULL))
            one->overrides[one->override_count++] = options->overrides[i];
    }
    if (one->override_count > 0) {
        load.override_count = one->override_count;
        diagnostics_free(&one->diagnostics);
        scenario_free(one->scenario);
        one->scenario = scenario_load(one->path, &load, &one->error);
    }
    if (one->scenario)
        one->error.kind = ERROR_NONE;
}

static uint32_t count_seeds(const SuiteOptions *options, const Scenario *scenario)
{
    if (scenario->expectation_count == 0 && !options->coverage)
        return 0;
    if (options->seeds > 0)
        return options->seeds;
    for (uint32_t i = 0; i < scenario->expectation_count; i++) {
        if (scenario->expectations[i].has_rate)
            return RATE_SEEDS;
    }
    return 1;
}

static bool load_case(Suite *suite, Case *one, const char *path, Error *error)
{
    const SuiteOptions *options = &suite->options;
    *one = (Case){path, .error_seed = NO_SEED};
    one->overrides = ARENA_NEW(&suite->arena, ParamOverride, options->override_count + 1);
    if (!one->overrides)
        return error_memory(error);
    load_scenario(options, one);
    const Scenario *scenario = one->scenario;
    if (!scenario)
        return one->error.kind != ERROR_MEMORY || error_memory(error);
    one->first_seed = options->has_first_seed ? options->first_seed : scenario->seed;
    one->seeds = count_seeds(options, scenario);
    one->checks = ARENA_NEW(&suite->arena, Check, scenario->expectation_count + 1);
    if (!one->checks)
        return error_memory(error);
    for (uint32_t i = 0; i < scenario->expectation_count; i++)
        one->checks[i] = (Check){.first_held = NO_SEED, .first_failed = NO_SEED};
    return !options->coverage || coverage_add(&suite->coverage, path, &scenario->model, error);
}

bool suite_load(Suite *suite, const char *const *paths, uint32_t count, const SuiteOptions *options,
                Error *error)
{
    suite->options = *options;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t before = suite->files.scenarios.count;
        if (!paths_find(&suite->files, paths[i], error))
            return false;
        if (suite->files.scenarios.count == before)
            return error_set(error, ERROR_INPUT,
                             "%s holds no scenarios: no .json file in it has \"agents\", "
                             "\"timeline\" or \"expect\"",
                             paths[i]);
    }
    suite->cases = ARENA_NEW(&suite->arena, Case, suite->files.scenarios.count);
    if (!suite->cases)
        return error_memory(error);
    while (suite->case_count < suite->files.scenarios.count) {
        uint32_t index = suite->case_count++;
        if (!load_case(suite, &suite->cases[index], suite->files.scenarios.items[index], error))
            return false;
    }
    for (uint32_t i = 0; i < options->override_count; i++) {
        if (!check_override(suite, options->overrides[i].name, error))
            return false;
    }
    return true;
}

void suite_free(Suite *suite)
{
    for (uint32_t i = 0; i < suite->case_count; i++) {
        Case *one = &suite->cases[i];
        for (uint32_t check = 0; check < case_check_count(one); check++) {
            verdict_free(&one->checks[check].failure);
            free(one->checks[check].failed.bits);
        }
        free(one->errors.bits);
        diagnostics_free(&one->diagnostics);
        scenario_free(one->scenario);
    }
    coverage_free(&suite->coverage);
    paths_free(&suite->files);
    arena_free(&suite->arena);
}
