#include "batch/sweep_page.h"

#include <stdlib.h>
#include <string.h>

#include "batch/sweep_file.h"
#include "batch/sweep_summary.h"
#include "export/page.h"
#include "json/write.h"

enum {
    MOST_OUTLIERS = 5,      // of each metric
    LEAST_DEVIATIONS = 2,   // of an outlier
    MOST_FAILURES = 20,     // of different reasons
    FIRST_PARAM_COLUMN = 5, // of `runs`
};

// Some runs of one metric. Runs of one seed share their luck, so only the seeds count as
// independent.
typedef struct {
    Sample runs;
    Sample seeds;   // the mean of each
    Sample current; // the runs of `seed`, which is not yet among those
    uint32_t seed;
} Bin;

// The runs, binned by the values of the params in `mask`.
typedef struct {
    uint32_t mask;
    size_t size;
    Bin *bins;
} Binning;

typedef struct {
    uint32_t run;
    double value, mean, deviations;
} Outlier;

typedef struct {
    Recording *file;
    SweepPlan plan;
    ARRAY(Binning) binnings; // of no param, of each one, of each pair, and last, of all
    Outlier outliers[MOST_OUTLIERS];
    uint32_t listed;          // settings
    MetricSummary *summaries; // by listed setting, and then by metric
    Arena arena;
    Buffer json;
} Plots;

static bool add_group(Plots *plots, uint32_t mask)
{
    Binning binning = {.mask = mask, .size = 1};
    for (uint32_t i = 0; i < plots->plan.param_count; i++)
        binning.size *= mask >> i & 1 ? plots->plan.params[i].value_count : 1;
    return ARRAY_PUSH(&plots->binnings, binning);
}

static bool make_groups(Plots *plots, Error *error)
{
    bool stored = add_group(plots, 0);
    for (uint32_t i = 0; i < plots->plan.param_count; i++) {
        for (uint32_t j = i; j < plots->plan.param_count; j++)
            stored = stored && add_group(plots, 1U << i | 1U << j);
    }
    if (!stored || !add_group(plots, UINT32_MAX))
        return error_memory(error);
    uint64_t estimates = 0;
    for (uint32_t metric = 0; metric < plots->plan.metric_count; metric++) {
        for (uint32_t i = 0;
             sweep_is_summarized(&plots->plan.metrics[metric]) && i < plots->binnings.count; i++)
            estimates += plots->binnings.items[i].size;
    }
    return estimates <= SWEEP_PAGE_MAX_ESTIMATES ||
           error_set(error, ERROR_INPUT,
                     "%s has too many settings for one page: its plots would need more than %d "
                     "estimates; query it with 'tickfray sql', or export it as CSV",
                     plots->file->path, SWEEP_PAGE_MAX_ESTIMATES);
}

static Bin *bin_of(const SweepPlan *plan, const Binning *binning, uint32_t run)
{
    uint32_t setting = sweep_run_setting(plan, run);
    size_t index = 0;
    size_t stride = 1;
    for (uint32_t i = plan->param_count; i-- > 0; setting /= plan->params[i].value_count) {
        if (binning->mask >> i & 1) {
            index += setting % plan->params[i].value_count * stride;
            stride *= plan->params[i].value_count;
        }
    }
    return &binning->bins[index];
}

static void end_seed(Bin *bin)
{
    if (bin->current.count > 0)
        sample_add(&bin->seeds, bin->current.mean);
    bin->current = (Sample){0};
}

// The runs come seed by seed.
static void pool_value(Plots *plots, uint32_t run, double value)
{
    uint32_t seed = (run - 1) % plots->plan.seeds;
    for (uint32_t i = 0; i < plots->binnings.count; i++) {
        Bin *bin = bin_of(&plots->plan, &plots->binnings.items[i], run);
        if (bin->seed != seed)
            end_seed(bin);
        bin->seed = seed;
        sample_add(&bin->current, value);
        sample_add(&bin->runs, value);
    }
}

// The mean of the runs, with the interval of the seeds. For one setting, those are the same thing.
static Estimate estimate_bin(Bin *bin, bool share)
{
    end_seed(bin);
    Sample sample = bin->seeds;
    if (sample.count < bin->runs.count) {
        sample.mean = bin->runs.mean;
        sample.sum = sample.mean * (double)sample.count;
    }
    return share ? estimate_share(&sample) : estimate_mean(&sample);
}

// A run is judged against the others of its setting, or if it has none, against them all.
static void judge_value(Plots *plots, uint32_t run, double value)
{
    uint32_t binning = plots->plan.seeds > 1 ? plots->binnings.count - 1 : 0;
    const Sample *peers = &bin_of(&plots->plan, &plots->binnings.items[binning], run)->runs;
    if (!(peers->squares > 0))
        return;
    double spread = sqrt(peers->squares / (double)(peers->count - 1));
    Outlier outlier = {run, value, peers->mean, (value - peers->mean) / spread};
    if (fabs(outlier.deviations) < LEAST_DEVIATIONS)
        return;
    for (Outlier *place = plots->outliers; place < plots->outliers + MOST_OUTLIERS; place++) {
        if (fabs(outlier.deviations) > fabs(place->deviations)) {
            Outlier displaced = *place;
            *place = outlier;
            outlier = displaced;
        }
    }
}

static bool each_value(Plots *plots, uint32_t metric, void (*visit)(Plots *, uint32_t, double),
                       Error *error)
{
    int column = (int)(FIRST_PARAM_COLUMN + plots->plan.param_count + metric);
    Rows rows = rows_start(plots->file->database,
                           "SELECT * FROM runs WHERE status = 'ok' AND run BETWEEN 1 AND ?1"
                           " ORDER BY (run - 1) % ?2, run");
    rows_bind_integer(&rows, 1, sweep_run_count(&plots->plan));
    rows_bind_integer(&rows, 2, plots->plan.seeds);
    while (rows_next(&rows)) {
        if (!rows_null(&rows, column))
            visit(plots, (uint32_t)rows_integer(&rows, 0), rows_number(&rows, column));
    }
    return rows_end(&rows, error);
}

static void write_estimate(Buffer *out, Estimate estimate)
{
    json_open(out, '{');
    json_number_field(out, "count", (double)estimate.count);
    json_number_field(out, "mean", estimate.mean);
    json_number_field(out, "low", estimate.low);
    json_number_field(out, "high", estimate.high);
    json_close(out, '}');
}

static void write_group(Buffer *out, const Binning *binning, bool share)
{
    json_open(out, '{');
    json_key(out, "params");
    json_open(out, '[');
    for (uint32_t i = 0; i < MAX_VARIED_PARAMS; i++) {
        if (binning->mask >> i & 1)
            json_number(out, i);
    }
    json_close(out, ']');
    json_key(out, "cells");
    json_open(out, '[');
    for (size_t i = 0; i < binning->size; i++) {
        Estimate estimate = estimate_bin(&binning->bins[i], share);
        estimate.count = binning->bins[i].runs.count;
        write_estimate(out, estimate);
    }
    json_close(out, ']');
    json_close(out, '}');
}

// Leaves the object open.
static void open_run(Plots *plots, uint32_t run)
{
    Buffer *out = &plots->json;
    ParamOverride values[MAX_VARIED_PARAMS];
    sweep_setting_values(&plots->plan, sweep_run_setting(&plots->plan, run), values);
    Buffer command = {0};
    sweep_rerun_command(&command, plots->file->path, run);
    json_open(out, '{');
    json_number_field(out, "run", run);
    json_key(out, "seed");
    json_seed(out, sweep_run_seed(&plots->plan, run));
    json_text_field(out, "command", buffer_string(&command));
    json_key(out, "setting");
    json_open(out, '[');
    for (uint32_t i = 0; i < plots->plan.param_count; i++)
        json_text(out, values[i].value);
    json_close(out, ']');
    out->failed |= command.failed;
    buffer_free(&command);
}

static void write_outliers(Plots *plots)
{
    Buffer *out = &plots->json;
    json_key(out, "outliers");
    json_open(out, '[');
    for (size_t i = 0; i < MOST_OUTLIERS && plots->outliers[i].run; i++) {
        open_run(plots, plots->outliers[i].run);
        json_number_field(out, "value", plots->outliers[i].value);
        json_number_field(out, "mean", plots->outliers[i].mean);
        json_number_field(out, "deviations", plots->outliers[i].deviations);
        json_close(out, '}');
        plots->outliers[i] = (Outlier){0};
    }
    json_close(out, ']');
}

// The figures that `sweep` prints when it ends.
static bool summarize_settings(Plots *plots, Error *error)
{
    const SweepPlan *plan = &plots->plan;
    uint32_t settings = sweep_setting_count(plan);
    plots->listed = settings < SWEEP_PAGE_MAX_SETTINGS ? settings : SWEEP_PAGE_MAX_SETTINGS;
    plots->summaries =
        calloc((size_t)plots->listed * plan->metric_count + 1, sizeof *plots->summaries);
    bool fine = plots->summaries || error_memory(error);
    for (uint32_t i = 0; fine && i < plots->listed; i++)
        fine = sweep_summarize(plots->file, plan, i,
                               &plots->summaries[(size_t)i * plan->metric_count], error);
    return fine;
}

static void write_settings(Plots *plots, uint32_t metric)
{
    Buffer *out = &plots->json;
    json_open_field(out, "settings", '[');
    for (size_t i = 0; i < plots->listed; i++) {
        const MetricSummary *summary = &plots->summaries[i * plots->plan.metric_count + metric];
        json_open(out, '{');
        json_key(out, "value");
        write_estimate(out, summary->value);
        json_key(out, "difference");
        write_estimate(out, summary->difference);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static bool write_metric(Plots *plots, uint32_t index, Error *error)
{
    arena_reset(&plots->arena);
    for (uint32_t i = 0; i < plots->binnings.count; i++) {
        Binning *binning = &plots->binnings.items[i];
        if (!(binning->bins = ARENA_NEW(&plots->arena, Bin, binning->size)))
            return error_memory(error);
    }
    if (!each_value(plots, index, pool_value, error) ||
        !each_value(plots, index, judge_value, error))
        return false;
    Buffer *out = &plots->json;
    bool share = plots->plan.metrics[index].type == TYPE_BOOL;
    json_open(out, '{');
    json_text_field(out, "name", plots->plan.metrics[index].name);
    json_bool_field(out, "share", share);
    json_key(out, "groups");
    json_open(out, '[');
    for (uint32_t i = 0; i + 1 < plots->binnings.count; i++)
        write_group(out, &plots->binnings.items[i], share);
    json_close(out, ']');
    write_settings(plots, index);
    write_outliers(plots);
    json_close(out, '}');
    return true;
}

static bool write_metrics(Plots *plots, Error *error)
{
    json_key(&plots->json, "metrics");
    json_open(&plots->json, '[');
    for (uint32_t i = 0; i < plots->plan.metric_count; i++) {
        if (sweep_is_summarized(&plots->plan.metrics[i]) && !write_metric(plots, i, error))
            return false;
    }
    json_close(&plots->json, ']');
    return true;
}

// The first run that failed for each reason.
static bool write_failures(Plots *plots, Error *error)
{
    Buffer *out = &plots->json;
    Rows rows = rows_start(plots->file->database,
                           "SELECT min(run), status, count(*), status = '" RUN_OK "' FROM runs"
                           " WHERE run BETWEEN 1 AND ?1 GROUP BY status ORDER BY 1");
    rows_bind_integer(&rows, 1, sweep_run_count(&plots->plan));
    double finished = 0;
    double failed = 0;
    json_open_field(out, "failures", '[');
    for (uint32_t reasons = 0; rows_next(&rows);) {
        finished += rows_number(&rows, 2);
        if (rows_integer(&rows, 3))
            continue;
        failed += rows_number(&rows, 2);
        if (++reasons > MOST_FAILURES)
            continue;
        open_run(plots, (uint32_t)rows_integer(&rows, 0));
        json_text_field(out, "status", rows_text(&rows, 1));
        json_number_field(out, "count", rows_number(&rows, 2));
        json_close(out, '}');
    }
    json_close(out, ']');
    json_number_field(out, "finished", finished);
    json_number_field(out, "failed", failed);
    return rows_end(&rows, error);
}

static void write_plan(Buffer *out, const SweepPlan *plan)
{
    json_text_field(out, "kind", "sweep");
    json_text_field(out, "name", plan->name);
    json_number_field(out, "seeds", plan->seeds);
    json_key(out, "firstSeed");
    json_seed(out, plan->first_seed);
    json_number_field(out, "ticks", plan->ticks == TICK_NEVER ? (double)NAN : plan->ticks);
    json_number_field(out, "planned", sweep_run_count(plan));
    json_key(out, "params");
    json_open(out, '[');
    for (const SweepColumn *param = plan->params; param < plan->params + plan->param_count;
         param++) {
        json_open(out, '{');
        json_text_field(out, "name", param->name);
        json_bool_field(out, "numeric", param->type == TYPE_NUMBER);
        json_key(out, "values");
        json_open(out, '[');
        for (uint32_t i = 0; i < param->value_count; i++)
            json_text(out, param->values[i]);
        json_close(out, ']');
        json_close(out, '}');
    }
    json_close(out, ']');
}

// The params that are not varied, with the values that the scenario or --set gave them.
static bool write_held_params(Plots *plots, Error *error)
{
    const SweepPlan *plan = &plots->plan;
    const JsonValue *scenario = json_parse(plan->resolved, strlen(plan->resolved), JSON_STRICT,
                                           plots->file->path, &plots->arena, error);
    json_open_field(&plots->json, "held", '{');
    JSON_EACH (param, json_get(scenario, "params")) {
        bool varied = !param->string;
        for (uint32_t i = 0; !varied && i < plan->param_count; i++)
            varied = strcmp(plan->params[i].name, param->string) == 0;
        if (!varied) {
            json_key(&plots->json, param->string);
            json_tree(&plots->json, param);
        }
    }
    json_close(&plots->json, '}');
    return scenario != NULL;
}

bool sweep_page(Recording *file, Outlet *outlet, Error *error)
{
    Plots plots = {.file = file};
    bool fine = sweep_read_plan(file, &plots.plan, error) && make_groups(&plots, error) &&
                summarize_settings(&plots, error);
    if (fine) {
        json_open(&plots.json, '{');
        write_plan(&plots.json, &plots.plan);
        fine = write_held_params(&plots, error) && write_metrics(&plots, error) &&
               write_failures(&plots, error);
        json_close(&plots.json, '}');
    }
    fine = fine && page_write(&plots.json, outlet, error);
    buffer_free(&plots.json);
    arena_free(&plots.arena);
    free(plots.binnings.items);
    free(plots.summaries);
    sweep_plan_free(&plots.plan);
    return fine;
}
