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
} RowCheck;

static bool same_value(sqlite3_stmt *row, int column, const JsonValue *wanted)
{
    int type = sqlite3_column_type(row, column);
    if (json_kind(wanted) == JSON_NULL)
        return type == SQLITE_NULL;
    if (json_kind(wanted) == JSON_TEXT) {
        const char *text =
            type == SQLITE_TEXT ? (const char *)sqlite3_column_text(row, column) : NULL;
        return text && strcmp(text, wanted->valuestring) == 0;
    }
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return false;
    double number = json_kind(wanted) == JSON_BOOL ? cJSON_IsTrue(wanted) : wanted->valuedouble;
    return fabs(sqlite3_column_double(row, column) - number) <=
           greater(ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE * fabs(number));
}

static bool same_row(sqlite3_stmt *row, const JsonValue *wanted)
{
    if ((uint32_t)sqlite3_column_count(row) != json_count(wanted))
        return false;
    for (uint32_t i = 0; i < json_count(wanted); i++) {
        if (!same_value(row, (int)i, json_item(wanted, i)))
            return false;
    }
    return true;
}

static bool compare_row(sqlite3_stmt *row, void *data, Error *error)
{
    RowCheck *check = data;
    uint64_t index = check->rows++;
    if (!check->first_wrong && index < json_count(check->wanted) &&
        !same_row(row, json_item(check->wanted, index))) {
        check->first_wrong = index + 1;
        query_json_row(&check->wrong, row);
    }
    if (index < ROWS_SHOWN)
        query_json_row(&check->shown, row);
    return !(check->shown.failed || check->wrong.failed) || error_memory(error);
}

static void add_tree(Buffer *out, const JsonValue *value)
{
    Buffer text = {0};
    json_tree(&text, value);
    buffer_text(out, buffer_string(&text));
    out->failed |= text.failed;
    buffer_free(&text);
}

static void describe(const RowCheck *check, Buffer *out)
{
    const JsonValue *wanted = check->wanted;
    if (check->rows <= ROWS_SHOWN && json_count(wanted) <= ROWS_SHOWN) {
        buffer_printf(out, "it gave [%s] instead of ", buffer_string(&check->shown));
        add_tree(out, wanted);
    } else if (check->first_wrong) {
        buffer_printf(out, "row %" PRIu64 " was %s instead of ", check->first_wrong,
                      buffer_string(&check->wrong));
        add_tree(out, json_item(wanted, check->first_wrong - 1));
    } else {
        buffer_printf(out, "it gave %" PRIu64 " rows instead of %" PRIu32, check->rows,
                      json_count(wanted));
    }
}

bool expect_sql(const Expectation *expectation, Recording *recording, const QueryLimits *limits,
                Verdict *verdict, Error *error)
{
    RowCheck check = {.wanted = expectation->rows};
    bool ran = query_run(recording, expectation->source, limits, compare_row, &check, error);
    verdict->tick = recording->last_tick;
    verdict->kind = VERDICT_FAILED;
    verdict->invalid = !ran;
    if (!ran) {
        buffer_printf(&verdict->message, "the query failed: %s", error->message);
    } else if (check.first_wrong || check.rows != json_count(check.wanted)) {
        describe(&check, &verdict->message);
        buffer_printf(&verdict->values, "[%s]", buffer_string(&check.shown));
    } else {
        verdict->kind = VERDICT_HELD;
    }
    buffer_free(&check.shown);
    buffer_free(&check.wrong);
    if (verdict->message.failed || verdict->values.failed)
        return error_memory(error);
    return ran || error->kind == ERROR_INPUT;
}
