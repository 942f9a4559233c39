// Writes what a suite found as JUnit XML, in the form that CI services read.
#include <inttypes.h>
#include <string.h>

#include "base/utf8.h"
#include "batch/suite_report.h"

typedef struct {
    uint32_t tests, failures, errors, skipped;
    double seconds;
} Totals;

// XML has no way to write most control characters, U+FFFE or U+FFFF.
static void add_escaped(Buffer *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        const char *here = text + at;
        size_t size = utf8_size(here, length - at);
        bool forbidden =
            size == 3 && memcmp(here, "\xEF\xBF", 2) == 0 && (unsigned char)here[2] >= 0xBE;
        if (strchr("<>&\"\t\n\r", *here))
            buffer_printf(out, "&#%d;", *here);
        else if (size == 0 || forbidden || (unsigned char)*here < ' ')
            buffer_text(out, "&#xFFFD;");
        else
            buffer_add(out, here, size);
        at += size ? size : 1;
    }
}

static void add_attribute(Buffer *out, const char *name, const char *value)
{
    buffer_printf(out, " %s=\"", name);
    add_escaped(out, value, strlen(value));
    buffer_char(out, '"');
}

// CI services read it as Java's package.Class, so "tests/air/v1.2.json" is "tests.air.v1_2".
static void add_class_name(Buffer *out, const char *path)
{
    const char *dot = strrchr(path, '.');
    const char *end = dot && !strchr(dot, '/') ? dot : path + strlen(path);
    Buffer name = {0};
    for (const char *at = path + strspn(path, "./"); at < end; at++)
        buffer_char(&name, (char)(*at == '/' ? '.' : *at == '.' ? '_' : *at));
    add_attribute(out, "classname", name.length > 0 ? name.bytes : "scenario");
    out->failed |= name.failed;
    buffer_free(&name);
}

// Besides its expectations, a scenario has a testcase of its own to carry an error, or to say that
// it has none.
static bool has_own_testcase(const Case *one)
{
    return one->status == CASE_ERROR || case_check_count(one) == 0;
}

static void count_case(const Case *one, Totals *totals)
{
    totals->tests += case_check_count(one) + has_own_testcase(one);
    totals->errors += one->status == CASE_ERROR;
    totals->skipped += has_own_testcase(one) && one->status != CASE_ERROR;
    totals->seconds += one->seconds;
    for (uint32_t i = 0; i < case_check_count(one); i++) {
        totals->failures += one->checks[i].kind == VERDICT_FAILED;
        totals->skipped += one->checks[i].kind == VERDICT_UNJUDGED;
    }
}

static void add_totals(Buffer *out, const Totals *totals)
{
    buffer_printf(out,
                  " tests=\"%" PRIu32 "\" failures=\"%" PRIu32 "\" errors=\"%" PRIu32
                  "\" skipped=\"%" PRIu32 "\" time=\"%.3f\">\n",
                  totals->tests, totals->failures, totals->errors, totals->skipped,
                  totals->seconds);
}

// `outcome` is NULL for a pass. The first line of `details` is the message.
static void add_testcase(Buffer *out, const Case *one, const char *name, const char *outcome,
                         const char *details)
{
    buffer_text(out, "    <testcase");
    add_class_name(out, one->path);
    add_attribute(out, "name", name);
    add_attribute(out, "file", one->path);
    buffer_printf(out, " time=\"%.3f\"",
                  one->seconds / (case_check_count(one) + has_own_testcase(one)));
    if (!outcome) {
        buffer_text(out, "/>\n");
        return;
    }
    buffer_printf(out, ">\n      <%s message=\"", outcome);
    add_escaped(out, details, strcspn(details, "\n"));
    buffer_text(out, "\">");
    add_escaped(out, details, strlen(details));
    buffer_printf(out, "</%s>\n    </testcase>\n", outcome);
}

static void add_check(Buffer *out, const Case *one, uint32_t index)
{
    VerdictKind kind = one->checks[index].kind;
    Buffer name = {0}, details = {0};
    expectation_describe(&one->scenario->expectations[index], &name);
    if (kind != VERDICT_HELD)
        check_describe(one, index, "", &details);
    const char *outcome = kind == VERDICT_HELD     ? NULL
                          : kind == VERDICT_FAILED ? "failure"
                                                   : "skipped";
    add_testcase(out, one, buffer_string(&name), outcome, buffer_string(&details));
    out->failed |= name.failed || details.failed;
    buffer_free(&name);
    buffer_free(&details);
}

static void add_error(Buffer *out, const Case *one)
{
    Buffer details = {0};
    case_describe_error(one, "", &details);
    add_testcase(out, one, "runs", "error", buffer_string(&details));
    out->failed |= details.failed;
    buffer_free(&details);
}

static void add_testsuite(Buffer *out, const Case *one)
{
    Totals totals = {0};
    count_case(one, &totals);
    buffer_text(out, "  <testsuite");
    add_attribute(out, "name", one->path);
    add_totals(out, &totals);
    if (one->status == CASE_ERROR)
        add_error(out, one);
    else if (has_own_testcase(one))
        add_testcase(out, one, "has expectations", "skipped", "no expectations");
    for (uint32_t i = 0; i < case_check_count(one); i++)
        add_check(out, one, i);
    buffer_text(out, "  </testsuite>\n");
}

void suite_write_junit(const Suite *suite, Buffer *out)
{
    Totals totals = {0};
    for (uint32_t i = 0; i < suite->case_count; i++)
        count_case(&suite->cases[i], &totals);
    buffer_text(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tickfray\"");
    add_totals(out, &totals);
    for (uint32_t i = 0; i < suite->case_count; i++)
        add_testsuite(out, &suite->cases[i]);
    buffer_text(out, "</testsuites>\n");
}
