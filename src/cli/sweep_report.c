#include "cli/sweep_report.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/shell.h"
#include "batch/sweep_file.h"
#include "batch/sweep_summary.h"
#include "cli/columns.h"
#include "json/write.h"

enum { SETTINGS_SHOWN = 100, FAILURES_SHOWN = 5 };

typedef struct {
    Recording *file;
    SweepPlan plan;
    uint32_t rows, failed;
    MetricSummary *summaries; // by setting, for those that are shown, and then by metric
    Buffer text;
} Report;

static const char *plural(uint32_t count)
{
    return count == 1 ? "" : "s";
}

static void add_metric(Report *report, uint32_t metric, uint32_t settings)
{
    const SweepPlan *plan = &report->plan;
    Buffer cells = {0};
    for (uint32_t i = 0; i < plan->param_count; i++)
        buffer_printf(&cells, "%s\t", plan->params[i].name);
    buffer_printf(&cells, "n\t%s\t95%% interval%s\n",
                  plan->metrics[metric].type == TYPE_BOOL ? "share" : "mean",
                  settings > 1 ? "\tvs first\t95% interval" : "");
    for (uint32_t setting = 0; setting < settings; setting++) {
        const MetricSummary *summary = &report->summaries[setting * plan->metric_count + metric];
        ParamOverride values[MAX_VARIED_PARAMS];
        sweep_setting_values(plan, setting, values);
        for (uint32_t i = 0; i < plan->param_count; i++)
            buffer_printf(&cells, "%s\t", values[i].value);
        buffer_printf(&cells, "%" PRIu64, summary->value.count);
        columns_estimate(&cells, summary->value, false);
        if (setting > 0)
            columns_estimate(&cells, summary->difference, true);
        buffer_char(&cells, '\n');
    }
    buffer_printf(&report->text, "\n%s\n", plan->metrics[metric].name);
    columns_align(&cells, &report->text);
    buffer_free(&cells);
}

static bool add_metrics(Report *report, Error *error)
{
    const SweepPlan *plan = &report->plan;
    uint32_t settings = sweep_setting_count(plan);
    uint32_t shown = settings < SETTINGS_SHOWN ? settings : SETTINGS_SHOWN;
    for (uint32_t setting = 0; setting < shown; setting++) {
        MetricSummary *summaries = &report->summaries[(size_t)setting * plan->metric_count];
        if (!sweep_summarize(report->file, plan, setting, summaries, error))
            return false;
    }
    for (uint32_t i = 0; i < plan->metric_count; i++) {
        if (sweep_is_summarized(&plan->metrics[i]))
            add_metric(report, i, shown);
    }
    if (plan->metric_count == 0)
        buffer_text(&report->text, "The scenario has no \"metrics\" to sum up.\n");
    else if (shown < settings)
        buffer_printf(&report->text, "\nThose are the first %d settings; --json gives them all.\n",
                      SETTINGS_SHOWN);
    return true;
}

static bool add_failures(Report *report, Error *error)
{
    Rows rows = rows_start(report->file->database,
                           "SELECT min(run), count(*) - 1, status FROM runs"
                           " WHERE status <> '" RUN_OK "' GROUP BY status ORDER BY 1 LIMIT ?1");
    rows_bind_integer(&rows, 1, FAILURES_SHOWN);
    while (rows_next(&rows)) {
        buffer_printf(&report->text, "  run %" PRId64, rows_integer(&rows, 0));
        if (rows_integer(&rows, 1) > 0)
            buffer_printf(&report->text, " and %" PRId64 " more", rows_integer(&rows, 1));
        buffer_printf(&report->text, ": %s\n", rows_text(&rows, 2));
    }
    return rows_end(&rows, error);
}

static void add_heading(Report *report)
{
    const SweepPlan *plan = &report->plan;
    Buffer *out = &report->text;
    uint32_t settings = sweep_setting_count(plan), wanted = sweep_shard_size(plan);
    buffer_printf(out, "%s: %" PRIu32 " setting%s x %" PRIu32 " seed%s", plan->name, settings,
                  plural(settings), plan->seeds, plural(plan->seeds));
    if (plan->shards > 1)
        buffer_printf(out, ", shard %" PRIu32 "/%" PRIu32, plan->shard, plan->shards);
    buffer_printf(out, ", %" PRIu32, report->rows);
    if (report->rows < wanted)
        buffer_printf(out, " of %" PRIu32, wanted);
    buffer_printf(out, " run%s in %s", plural(wanted), report->file->path);
    if (report->failed > 0)
        buffer_printf(out, ", of which %" PRIu32 " failed:", report->failed);
    buffer_char(out, '\n');
}

// Part of a sweep is no basis for a comparison, so it gets no tables.
static bool write_text(Report *report, Error *error)
{
    add_heading(report);
    if (!add_failures(report, error))
        return false;
    if (report->rows < sweep_run_count(&report->plan))
        return true;
    if (!add_metrics(report, error))
        return false;
    Buffer *out = &report->text;
    buffer_text(out, "\nTry:\n  tickfray sql");
    shell_path(out, report->file->path);
    buffer_text(out, " \"select * from runs limit 20\"\n  ");
    sweep_rerun_command(out, report->file->path, 1);
    buffer_text(out, "\n  tickfray view");
    shell_path(out, report->file->path);
    buffer_text(out, " -o sweep.html\n");
    return true;
}

static void write_setting(Report *report, uint32_t setting)
{
    const SweepPlan *plan = &report->plan;
    Buffer *out = &report->text;
    json_open(out, '{');
    sweep_setting_write(plan, setting, out);
    json_key(out, "metrics");
    json_open(out, '{');
    for (uint32_t i = 0; i < plan->metric_count; i++) {
        if (!sweep_is_summarized(&plan->metrics[i]))
            continue;
        json_key(out, plan->metrics[i].name);
        json_open(out, '{');
        json_text_field(out, "interval", plan->metrics[i].type == TYPE_BOOL ? "wilson" : "t");
        estimate_write_fields(report->summaries[i].value, out);
        json_key(out, "difference");
        if (setting > 0) {
            json_open(out, '{');
            estimate_write_fields(report->summaries[i].difference, out);
            json_close(out, '}');
        } else {
            json_null(out);
        }
        json_close(out, '}');
    }
    json_close(out, '}');
    json_close(out, '}');
}

static bool write_json(Report *report, Error *error)
{
    const SweepPlan *plan = &report->plan;
    Buffer *out = &report->text;
    json_open(out, '{');
    json_text_field(out, "scenario", plan->name);
    json_text_field(out, "file", report->file->path);
    json_number_field(out, "runs", report->rows);
    json_number_field(out, "failed", report->failed);
    json_number_field(out, "planned", sweep_shard_size(plan));
    json_key(out, "first_seed");
    json_seed(out, plan->first_seed);
    json_number_field(out, "seeds", plan->seeds);
    json_number_field(out, "shard", plan->shard);
    json_number_field(out, "shards", plan->shards);
    json_key(out, "settings");
    json_open(out, '[');
    uint32_t settings = report->rows < sweep_run_count(plan) ? 0 : sweep_setting_count(plan);
    for (uint32_t setting = 0; setting < settings; setting++) {
        if (!sweep_summarize(report->file, plan, setting, report->summaries, error))
            return false;
        write_setting(report, setting);
    }
    json_close(out, ']');
    json_close(out, '}');
    return true;
}

static bool read_file(Report *report, const char *path, Error *error)
{
    report->file = recording_open(path, FILE_SWEEP, error);
    if (!report->file || !sweep_read_plan(report->file, &report->plan, error))
        return false;
    report->summaries =
        calloc((size_t)SETTINGS_SHOWN * report->plan.metric_count + 1, sizeof *report->summaries);
    if (!report->summaries)
        return error_memory(error);
    Rows rows = rows_start(report->file->database,
                           "SELECT count(*), total(status <> '" RUN_OK "') FROM runs");
    if (rows_next(&rows)) {
        report->rows = (uint32_t)rows_integer(&rows, 0);
        report->failed = (uint32_t)rows_integer(&rows, 1);
    }
    return rows_end(&rows, error);
}

ExitStatus sweep_report(const char *path, bool json)
{
    Report report = {0};
    Error error;
    bool written =
        read_file(&report, path, &error) && (json ? write_json : write_text)(&report, &error);
    ExitStatus status = written ? cli_print(&report.text) : cli_fail(&error);
    buffer_free(&report.text);
    free(report.summaries);
    sweep_plan_free(&report.plan);
    recording_close(report.file);
    return status;
}
