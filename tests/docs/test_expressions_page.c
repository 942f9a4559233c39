// docs/expressions.md against the tables of functions.
#include <stdio.h>

#include "support/unit.h"
#include "world/actions/vocabulary.h"

enum { LINE_SIZE = 400 };

static bool is_row_of(const char *line, const ExprFunction *function)
{
    char start[LINE_SIZE];
    int length = snprintf(start, sizeof start, "| `%s%c", function->name,
                          function->form == FORM_CALL ? '(' : '`');
    if (strncmp(line, start, (size_t)length) != 0)
        return false;
    if (function->result != TYPE_NONE) {
        snprintf(start, sizeof start, "` | %s |", type_name(function->result));
        assert_contains(line, start);
    }
    return true;
}

static bool is_row_of_any(const char *line, const ExprFunction *functions, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (is_row_of(line, &functions[i]))
            return true;
    return false;
}

TEST(there_is_a_row_for_each_function_with_its_type)
{
    FILE *page = fopen("docs/expressions.md", "r");
    assert_non_null(page);
    char line[LINE_SIZE];
    bool listing = false;
    uint32_t rows = 0;
    while (fgets(line, sizeof line, page)) {
        listing = listing || strstr(line, "## Built-in names and functions");
        if (!listing || strncmp(line, "| `", 3) != 0)
            continue;
        if (!is_row_of_any(line, world_functions, world_function_count) &&
            !is_row_of_any(line, expr_functions, expr_function_count))
            fail_msg("no such function: %s", line);
        rows++;
    }
    fclose(page);
    assert_int_equal(rows, world_function_count + expr_function_count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(there_is_a_row_for_each_function_with_its_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
