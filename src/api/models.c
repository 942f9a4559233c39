// Loading models.
#include <stdlib.h>
#include <string.h>

#include "api/api.h"

FrayModel *model_adopt(Scenario *scenario, FrayHost *host, Error *error)
{
    if (!scenario)
        return NULL;
    FrayModel *model = malloc(sizeof *model);
    if (!model) {
        scenario_free(scenario);
        error_memory(error);
        return NULL;
    }
    *model = (FrayModel){.references = 1, .scenario = scenario, .host = host};
    if (host)
        atomic_fetch_add(&host->references, 1);
    return model;
}

// From whichever of `path` and `text` is not NULL.
static Scenario *load_scenario(const char *path, const char *text, const char *params,
                               const FrayHost *host, Error *error)
{
    if (!path && !text) {
        error_set(error, ERROR_INPUT, "the scenario is NULL");
        return NULL;
    }
    Arena arena = {0};
    LoadOptions options = host_load_options(host);
    if (params)
        options.params = json_parse(params, strlen(params), JSON_LENIENT, "params", &arena, error);
    Scenario *scenario = NULL;
    if (!params || options.params) {
        scenario = path ? scenario_load(path, &options, error)
                        : scenario_load_text(text, strlen(text), "scenario", &options, error);
    }
    arena_free(&arena);
    return scenario;
}

static FrayModel *load_model(const char *path, const char *text, const char *params, FrayHost *host,
                             FrayError *out)
{
    Error error;
    FrayModel *model = model_adopt(load_scenario(path, text, params, host, &error), host, &error);
    if (!model)
        api_fail(out, &error);
    return model;
}

FrayModel *fray_model_load(const char *path, const char *params, FrayHost *host, FrayError *error)
{
    return load_model(path, NULL, params, host, error);
}

FrayModel *fray_model_parse(const char *text, const char *params, FrayHost *host, FrayError *error)
{
    return load_model(NULL, text, params, host, error);
}

void fray_model_free(FrayModel *model)
{
    if (!model || atomic_fetch_sub(&model->references, 1) > 1)
        return;
    scenario_free(model->scenario);
    fray_host_free(model->host);
    free(model);
}

uint64_t fray_model_seed(const FrayModel *model)
{
    return model->scenario->seed;
}

double fray_model_tick_rate(const FrayModel *model)
{
    return model->scenario->model.tick_rate;
}
