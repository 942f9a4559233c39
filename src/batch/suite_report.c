#include "batch/suite_report.h"

#include <inttypes.h>

#include "json/write.h"

enum { SEEDS_SHOWN = 8 };

static const struct {
    const char *name, *label;
} statuses[CASE_STATUS_COUNT] = {
    [CASE_PASSED] = {"passed", "ok"},
    [CASE_FAILED] = {"failed", "FAILED"},
    [CASE_ERROR] = {"error", "ERROR"},
    [CASE_UNCHECKED] = {"not checked", "none"},
};

uint32_t suite_count(const Suite *suite, CaseStatus status)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < suite->case_count; i++)
        count += suite->cases[i].status == status;
    return count;
}

static void add_evidence(const Evidence *evidence, const char *indent, Buffer *out)
{
    if (evidence->recording)
        buffer_printf(out, "%srecording: %s\n", indent, evidence->recording);
    if (evidence->command)
        buffer_printf(out, "%sreproduce: %s\n", indent, evidence->command);
}

// One seed alone has been named already.
static void add_seeds(const Case *one, const SeedSet *set, const char *indent, Buffer *out)
{
    uint32_t first = seeds_next(set, 0, one->seeds), count = 0;
    if (first == NO_SEED || seeds_next(set, first + 1, one->seeds) == NO_SEED)
        return;
    buffer_printf(out, "%sfailing seeds:", indent);
    for (uint32_t seed = first; seed != NO_SEED; seed = seeds_next(set, seed + 1, one->seeds)) {
        if (count++ < SEEDS_SHOWN)
            buffer_printf(out, "%s %" PRIu64, count > 1 ? "," : "", one->first_seed + seed);
    }
    if (count > SEEDS_SHOWN)
        buffer_printf(out, " and %" PRIu32 " more", count - SEEDS_SHOWN);
    buffer_char(out, '\n');
}

void case_describe_error(const Case *one, const char *indent, Buffer *out)
{
    buffer_printf(out, "%s%s\n", indent, one->error.message);
    add_seeds(one, &one->errors, indent, out);
    add_evidence(&one->evidence, indent, out);
}

void check_describe(const Case *one, uint32_t index, const char *indent, Buffer *out)
{
    const Check *check = &one->checks[index];
    if (check->kind == VERDICT_UNJUDGED) {
        buffer_printf(out, "%snot judged: %s\n", indent,
                      one->status == CASE_ERROR ? "no run came to its end"
                                                : "a rate needs many seeds");
        return;
    }
    uint64_t seed = one->first_seed + check->example;
    buffer_text(out, indent);
    if (check->example == check->first_failed)
        verdict_describe(&check->failure, seed, out);
    else
        buffer_printf(out, "seed %" PRIu64 ": it held", seed);
    buffer_char(out, '\n');
    if (check->runs > 1)
        buffer_printf(out, "%sit held in %" PRIu32 " of %" PRIu32 " seeds (%.3g%%)\n", indent,
                      check->held, check->runs, 100.0 * check->held / check->runs);
    if (check->example == check->first_failed)
        add_seeds(one, &check->failed, indent, out);
    add_evidence(&check->evidence, indent, out);
}

static void add_case(const Case *one, Buffer *out)
{
    uint32_t checks = case_check_count(one);
    buffer_printf(out, "%-7s %s", statuses[one->status].label, one->path);
    if (checks > 0)
        buffer_printf(out, " (%" PRIu32 " expectation%s, %" PRIu32 " seed%s)", checks,
                      checks == 1 ? "" : "s", one->seeds, one->seeds == 1 ? "" : "s");
    else if (one->scenario)
        buffer_text(out, " (no expectations)");
    buffer_char(out, '\n');
    if (one->status == CASE_ERROR)
        case_describe_error(one, "  ", out);
    for (uint32_t i = 0; i < checks; i++) {
        const Expectation *expectation = &one->scenario->expectations[i];
        VerdictKind kind = one->checks[i].kind;
        if (kind == VERDICT_HELD || (kind == VERDICT_UNJUDGED && one->status == CASE_ERROR))
            continue;
        buffer_printf(out, "  %s:%" PRIu32 ": ", expectation->file ? expectation->file : one->path,
                      expectation->line);
        expectation_describe(expectation, out);
        buffer_char(out, '\n');
        check_describe(one, i, "    ", out);
    }
}

void suite_write_text(const Suite *suite, Buffer *out)
{
    for (uint32_t i = 0; i < suite->case_count; i++)
        add_case(&suite->cases[i], out);
    for (uint32_t i = 0; i < suite->files.others.count; i++)
        buffer_printf(out, "%-7s %s (not a scenario)\n", "skip", suite->files.others.items[i]);
    if (suite->options.coverage)
        coverage_describe(&suite->coverage, out);
    buffer_printf(out, "\n%" PRIu32 " passed, %" PRIu32 " failed", suite_count(suite, CASE_PASSED),
                  suite_count(suite, CASE_FAILED));
    if (suite_count(suite, CASE_ERROR) > 0)
        buffer_printf(out, ", %" PRIu32 " could not run", suite_count(suite, CASE_ERROR));
    if (suite_count(suite, CASE_UNCHECKED) > 0)
        buffer_printf(out, ", %" PRIu32 " with nothing to check",
                      suite_count(suite, CASE_UNCHECKED));
    buffer_char(out, '\n');
}

static void write_evidence(const Evidence *evidence, Buffer *out)
{
    json_text_field(out, "recording", evidence->recording);
    json_text_field(out, "command", evidence->command);
}

static void write_seeds(const Case *one, const SeedSet *set, Buffer *out)
{
    json_open_field(out, "failing_seeds", '[');
    for (uint32_t seed = 0; (seed = seeds_next(set, seed, one->seeds)) != NO_SEED; seed++)
        json_seed(out, one->first_seed + seed);
    json_close(out, ']');
}

static void write_check(const Case *one, uint32_t index, Buffer *out)
{
    const Check *check = &one->checks[index];
    json_open(out, '{');
    expectation_write_fields(&one->scenario->expectations[index], out);
    json_text_field(out, "status", verdict_name(check->kind));
    json_number_field(out, "runs", check->runs);
    json_number_field(out, "held", check->held);
    write_seeds(one, &check->failed, out);
    if (check->kind == VERDICT_FAILED) {
        if (check->example == check->first_failed) {
            verdict_write_fields(&check->failure, one->first_seed + check->example, out);
        } else {
            json_key(out, "seed");
            json_seed(out, one->first_seed + check->example);
            json_text_field(out, "message", "it held in too many seeds");
        }
        write_evidence(&check->evidence, out);
    }
    json_close(out, '}');
}

static void write_case(const Case *one, Buffer *out)
{
    json_open(out, '{');
    json_text_field(out, "file", one->path);
    json_text_field(out, "status", statuses[one->status].name);
    json_text_field(out, "error", one->status == CASE_ERROR ? one->error.message : NULL);
    if (one->status == CASE_ERROR) {
        write_seeds(one, &one->errors, out);
        write_evidence(&one->evidence, out);
    }
    json_number_field(out, "seeds", one->seeds);
    json_key(out, "expectations");
    json_open(out, '[');
    for (uint32_t i = 0; i < case_check_count(one); i++)
        write_check(one, i, out);
    json_close(out, ']');
    json_close(out, '}');
}

void suite_write_json(const Suite *suite, Buffer *out)
{
    json_open(out, '{');
    json_number_field(out, "passed", suite_count(suite, CASE_PASSED));
    json_number_field(out, "failed", suite_count(suite, CASE_FAILED));
    json_number_field(out, "errors", suite_count(suite, CASE_ERROR));
    json_number_field(out, "not_checked", suite_count(suite, CASE_UNCHECKED));
    json_key(out, "scenarios");
    json_open(out, '[');
    for (uint32_t i = 0; i < suite->case_count; i++)
        write_case(&suite->cases[i], out);
    json_close(out, ']');
    json_key(out, "skipped");
    json_open(out, '[');
    for (uint32_t i = 0; i < suite->files.others.count; i++)
        json_text(out, suite->files.others.items[i]);
    json_close(out, ']');
    if (suite->options.coverage)
        coverage_write_field(&suite->coverage, out);
    json_close(out, '}');
}
