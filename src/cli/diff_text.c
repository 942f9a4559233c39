#include "cli/diff_text.h"

#include "cli/columns.h"
#include "explain/diff.h"
#include "record/wording.h"

static double number_of(const JsonValue *object, const char *key)
{
    const JsonValue *value = json_get(object, key);
    return json_is(value, JSON_NUMBER) ? value->valuedouble : NAN;
}

static void add_side(const JsonValue *report, const char *key, const char *letter, Buffer *out)
{
    const JsonValue *side = json_get(report, key);
    double unpaired = number_of(side, "runs") - number_of(report, "pairs");
    buffer_printf(out, "%s is %s: %.0f run%s", letter, json_get_text(side, "file"),
                  number_of(side, "runs"), number_of(side, "runs") == 1 ? "" : "s");
    if (number_of(side, "ticks") >= 0)
        buffer_printf(out, " to tick %.0f", number_of(side, "ticks"));
    if (number_of(json_get(report, "a"), "rules") != number_of(json_get(report, "b"), "rules"))
        wording_fill(out, side, " under rules {rules}");
    if (number_of(side, "failed") > 0)
        buffer_printf(out, ", %.0f failed", number_of(side, "failed"));
    if (unpaired > 0)
        buffer_printf(out, ", %.0f with no pair", unpaired);
    buffer_char(out, '\n');
}

static void add_metrics(const JsonValue *metrics, Buffer *out)
{
    if (json_count(metrics) == 0)
        return;
    Buffer cells = {0};
    bool starred = false;
    buffer_text(&cells, "metric\tchanged\tn\tA\tB\tB - A\t95% interval\n");
    JSON_EACH (metric, metrics) {
        const JsonValue *difference = json_get(metric, "difference");
        Estimate estimate = {(uint64_t)number_of(difference, "n"), number_of(difference, "mean"),
                             number_of(difference, "low"), number_of(difference, "high")};
        buffer_printf(&cells, "%s\t%.0f\t%.0f\t", metric->string, number_of(metric, "changed"),
                      number_of(difference, "n"));
        columns_number(&cells, number_of(metric, "a"), false);
        buffer_char(&cells, '\t');
        columns_number(&cells, number_of(metric, "b"), false);
        columns_estimate(&cells, estimate, true);
        bool clear = estimate.low > 0 || estimate.high < 0;
        buffer_text(&cells, clear ? "\t*\n" : "\n");
        starred |= clear;
    }
    buffer_char(out, '\n');
    columns_align(&cells, out);
    buffer_text(out, starred ? "  * The interval leaves out 0.\n" : "");
    buffer_free(&cells);
}

static void add_outcome(const JsonValue *outcome, const char *letter, Buffer *out)
{
    buffer_printf(out, "%s in %s", json_get_text(outcome, "status"), letter);
    if (number_of(outcome, "runs") > 0)
        buffer_printf(out, " (held in %.0f of %.0f)", number_of(outcome, "held"),
                      number_of(outcome, "runs"));
}

static void add_expectations(const JsonValue *expectations, Buffer *out)
{
    if (json_count(expectations) > 0)
        buffer_text(out, "\nExpectations that changed\n");
    JSON_EACH (change, expectations) {
        wording_fill(out, change, "  {expectation}\n    ");
        add_outcome(json_get(change, "a"), "A", out);
        buffer_text(out, ", ");
        add_outcome(json_get(change, "b"), "B", out);
        if (number_of(change, "broke") + number_of(change, "mended") > 0)
            buffer_printf(out, "; %.0f broke, %.0f mended", number_of(change, "broke"),
                          number_of(change, "mended"));
        buffer_char(out, '\n');
    }
}

static void add_mover(const JsonValue *mover, Buffer *out)
{
    if (json_get_text(mover, "seed"))
        wording_fill(out, mover, "  seed {seed}");
    else
        buffer_printf(out, "  seed %.0f", number_of(mover, "seed"));
    const char *separator = ": ";
    JSON_EACH (metric, json_get(mover, "metrics")) {
        buffer_printf(out, "%s%s", separator, metric->string);
        wording_fill(out, metric, " {a} -> {b}");
        separator = ", ";
    }
    buffer_char(out, '\n');
    if (json_get(mover, "status"))
        wording_fill(out, mover, "    in A: {status.a}\n    in B: {status.b}\n");
    JSON_EACH (label, json_get(mover, "broke"))
        buffer_printf(out, "    broke: %s\n", label->valuestring);
    JSON_EACH (label, json_get(mover, "mended"))
        buffer_printf(out, "    mended: %s\n", label->valuestring);
    wording_fill(out, mover, "    {command}\n");
}

static void add_setting(const JsonValue *setting, Buffer *out)
{
    const JsonValue *params = json_get(setting, "params");
    const char *separator = "\nWith ";
    JSON_EACH (param, params) {
        buffer_printf(out, "%s%s=", separator, param->string);
        wording_value(out, param);
        separator = ", ";
    }
    if (json_count(params) > 0)
        buffer_printf(out, ", %.0f of %.0f differ\n", number_of(setting, "differ"),
                      number_of(setting, "pairs"));
    add_metrics(json_get(setting, "metrics"), out);
    add_expectations(json_get(setting, "expectations"), out);
    if (json_count(json_get(setting, "moved")) > 0)
        buffer_text(out, "\nSeeds that moved most\n");
    JSON_EACH (mover, json_get(setting, "moved"))
        add_mover(mover, out);
}

static void add_report(const JsonValue *report, Buffer *out)
{
    add_side(report, "a", "A", out);
    add_side(report, "b", "B", out);
    buffer_char(out, '\n');
    diff_say_inputs(report, "A", "B", out);
    buffer_printf(out, "\n%.0f of %.0f pairs of runs differ\n", number_of(report, "differ"),
                  number_of(report, "pairs"));
    JSON_EACH (setting, json_get(report, "settings"))
        add_setting(setting, out);
    double more = number_of(report, "changed_settings") - DIFF_SETTINGS_SHOWN;
    if (more > 0)
        buffer_printf(out, "\nAnother %.0f settings changed; --json gives them all.\n", more);
    if (!cJSON_IsTrue(json_get(json_get(report, "a"), "judged")) ||
        !cJSON_IsTrue(json_get(json_get(report, "b"), "judged")))
        buffer_text(out, "\nExpectations were not compared; for that, make both sweeps with "
                         "--keep verdicts.\n");
}

bool diff_text_write(const char *report, Buffer *out, Error *error)
{
    Arena arena = {0};
    const JsonValue *parsed = wording_parse(report, &arena, error);
    if (parsed)
        add_report(parsed, out);
    arena_free(&arena);
    return parsed && (!out->failed || error_memory(error));
}
