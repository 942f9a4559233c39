#include "batch/expect_sql.h"

#include <inttypes.h>
#include <string.h>

#include "json/write.h"

// Numbers are the same within either of these.
#define ABSOLUTE_TOLERANCE 1e-6
#define RELATIVE_TOLERANCE 1e-9

enum { ROWS_SHOWN = 10 };

typedef struct {
    const JsonValue *wanted;
    uint64_t rows;
    uint64_t first_wrong; // counting from 1; 0 while all agree
    Buffer shown;         // the first rows, as JSON
    Buffer wrong;         // the first wrong one
} Comparison;

static bool same_value(sqlite3_stmt *row, int column, const JsonValue *wanted)
{
    int type = sqlite3_column_type(row, column);
    if (wanted->kind == JSON_NULL)
        return type == SQLITE_NULL;
    if (wanted->kind == JSON_TEXT) {
        const char *text =
            type == SQLITE_TEXT ? (const char *)sqlite3_column_text(row, column) : NULL;
        return text && strcmp(text, wanted->text) == 0;
    }
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return false;
    double number = wanted->kind == JSON_BOOL ? wanted->truth : wanted->number;
    return fabs(sqlite3_column_double(row, column) - number) <=
           greater(ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * fabs(number));
}

static bool same_row(sqlite3_stmt *row, const JsonValue *wanted)
{
    if ((uint32_t)sqlite3_column_count(row) != wanted->count)
        return false;
    for (uint32_t i = 0; i < wanted->count; i++) {
        if (!same_value(row, (int)i, &wanted->items[i]))
            return false;
    }
    return true;
}

static bool compare_row(sqlite3_stmt *row, void *data, Error *error)
{
    Comparison *comparison = data;
    uint64_t index = comparison->rows++;
    if (!comparison->first_wrong && index < comparison->wanted->count &&
        !same_row(row, &comparison->wanted->items[index])) {
        comparison->first_wrong = index + 1;
        query_json_row(&comparison->wrong, row);
    }
    if (index < ROWS_SHOWN)
        query_json_row(&comparison->shown, row);
    return !(comparison->shown.failed || comparison->wrong.failed) || error_memory(error);
}

static void add_tree(Buffer *out, const JsonValue *value)
{
    Buffer text = {0};
    json_tree(&text, value);
    buffer_text(out, buffer_string(&text));
    out->failed |= text.failed;
    buffer_free(&text);
}

static void describe(const Comparison *comparison, Buffer *out)
{
    const JsonValue *wanted = comparison->wanted;
    if (comparison->rows <= ROWS_SHOWN && wanted->count <= ROWS_SHOWN) {
        buffer_printf(out, "it gave [%s] instead of ", buffer_string(&comparison->shown));
        add_tree(out, wanted);
    } else if (comparison->first_wrong) {
        buffer_printf(out, "row %" PRIu64 " was %s instead of ", comparison->first_wrong,
                      buffer_string(&comparison->wrong));
        add_tree(out, &wanted->items[comparison->first_wrong - 1]);
    } else {
        buffer_printf(out, "it gave %" PRIu64 " rows instead of %" PRIu32, comparison->rows,
                      wanted->count);
    }
}

bool expect_sql(const Expectation *expectation, Recording *recording, const QueryLimits *limits,
                Verdict *verdict, Error *error)
{
    Comparison comparison = {.wanted = expectation->rows};
    bool ran = query_run(recording, expectation->source, limits, compare_row, &comparison, error);
    verdict->tick = recording->last_tick;
    verdict->kind = VERDICT_FAILED;
    verdict->invalid = !ran;
    if (!ran) {
        buffer_printf(&verdict->message, "the query failed: %s", error->message);
    } else if (comparison.first_wrong || comparison.rows != comparison.wanted->count) {
        describe(&comparison, &verdict->message);
        buffer_printf(&verdict->values, "[%s]", buffer_string(&comparison.shown));
    } else {
        verdict->kind = VERDICT_HELD;
    }
    buffer_free(&comparison.shown);
    buffer_free(&comparison.wrong);
    if (verdict->message.failed || verdict->values.failed)
        return error_memory(error);
    return ran || error->kind == ERROR_INPUT;
}
