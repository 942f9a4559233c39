#include "batch/sweep_values.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/number.h"

// Whole numbers up to here add and multiply exactly, and so do powers of ten up to the other.
#define EXACT_WHOLE 4e15
#define EXACT_POWER 1e22

typedef struct {
    ARRAY(const char *) list;
    Table seen;
    Arena *arena;
} Values;

static bool too_many(Error *error)
{
    return error_set(error, ERROR_INPUT, "a param takes at most %d values", MAX_VARIED_VALUES);
}

static bool add_text(Values *values, const char *text, Error *error)
{
    uint64_t key = hash_bytes(text, strlen(text), 0) | 1;
    if (table_find(&values->seen, key))
        return error_set(error, ERROR_INPUT, "the value '%s' comes twice", text);
    if (values->list.count == MAX_VARIED_VALUES)
        return too_many(error);
    const char *copy = arena_text(values->arena, text, strlen(text));
    return (copy && table_set(&values->seen, key, 0) && ARRAY_PUSH(&values->list, copy)) ||
           error_memory(error);
}

static bool add_number(Values *values, double number, Error *error)
{
    char text[NUMBER_TEXT_SIZE];
    number_format(number == 0 ? 0 : number, text);
    return add_text(values, text, error);
}

// Steps in whole numbers of the last decimal place, so that 0:1:0.1 gives 0.3 and ends on 1.
static bool add_range(Values *values, const double range[3], Error *error)
{
    if (range[2] == 0 || (range[1] - range[0]) * range[2] < 0)
        return error_set(error, ERROR_INPUT, "a step of %g does not lead from %g to %g", range[2],
                         range[0], range[1]);
    double scale = 1, whole[3];
    for (int i = 0; i < 3;) {
        whole[i] = round(range[i] * scale);
        if (fabs(whole[i]) > EXACT_WHOLE || scale > EXACT_POWER)
            return error_set(error, ERROR_INPUT, "the range has too many digits; list its values");
        if (whole[i] / scale == range[i]) {
            i++;
        } else {
            scale *= 10;
            i = 0;
        }
    }
    int64_t from = (int64_t)whole[0], step = (int64_t)whole[2];
    int64_t steps = ((int64_t)whole[1] - from) / step;
    if (steps >= MAX_VARIED_VALUES)
        return too_many(error);
    for (int64_t i = 0; i <= steps; i++) {
        if (!add_number(values, (double)(from + i * step) / scale, error))
            return false;
    }
    return true;
}

static bool add_numbers(Values *values, const char *item, Error *error)
{
    double numbers[3];
    int count = 0;
    for (const char *at = item; count < 3; at++) {
        at += strspn(at, " ");
        at += at[0] == '+' && at[1] != '-';
        size_t length = number_parse(at, &numbers[count]);
        if (length == 0 || !isfinite(numbers[count++]))
            break;
        at += length + strspn(at + length, " ");
        if (*at == '\0' && count == 1)
            return add_number(values, numbers[0], error);
        if (*at == '\0' && count == 3)
            return add_range(values, numbers, error);
        if (*at != ':')
            break;
    }
    return error_set(error, ERROR_INPUT, "'%s' is neither a number nor a range FROM:TO:STEP", item);
}

static bool add_item(Values *values, ValueType type, const char *item, Error *error)
{
    if (*item == '\0')
        return error_set(error, ERROR_INPUT, "a value is empty");
    if (type == TYPE_NUMBER)
        return add_numbers(values, item, error);
    if (type == TYPE_BOOL && strcmp(item, "true") != 0 && strcmp(item, "false") != 0)
        return error_set(error, ERROR_INPUT, "'%s' is neither true nor false", item);
    return add_text(values, item, error);
}

bool sweep_values_parse(const char *text, SweepColumn *param, Arena *arena, Error *error)
{
    Values values = {.arena = arena};
    bool fine = true;
    for (bool more = true; fine && more; text += more) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ","), trimmed = length;
        while (trimmed > 0 && text[trimmed - 1] == ' ')
            trimmed--;
        const char *item = arena_text(arena, text, trimmed);
        fine = item ? add_item(&values, param->type, item, error) : error_memory(error);
        text += length;
        more = *text == ',';
    }
    if (fine) {
        param->values = arena_copy(arena, values.list.items, values.list.count, sizeof(char *));
        param->value_count = values.list.count;
        fine = param->values || error_memory(error);
    }
    free(values.list.items);
    table_free(&values.seen);
    return fine;
}
