// All three pass over NULL, and refuse what is no number rather than count it as 0. A percentile
// lies on the straight line between the two values nearest to its rank, as in NumPy and in SQLite's
// own extension. The deviation is a sample's.
#include "record/aggregates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A group's values, in memory that SQLite counts. The first `sorted` are in order.
typedef struct {
    double *items;
    size_t count, capacity, sorted;
    double percent;
} Ranked;

// Welford's running mean, and sum of squared distances from it, of the finite values. Taking a
// value out of a window leaves rounding behind, so the sums start afresh whenever all that it holds
// is one value repeated.
typedef struct {
    double count, mean, squares;
    double infinite;        // how many values are
    double latest, repeats; // the last finite value added, and how many times running
} Spread;

static void complain(sqlite3_context *context, const char *problem)
{
    char message[96];
    sqlite3_snprintf(sizeof message, message, "%s() %s", sqlite3_user_data(context), problem);
    sqlite3_result_error(context, message, -1);
}

// False for a value that does not count.
static bool take_number(sqlite3_context *context, sqlite3_value *value, double *number)
{
    int type = sqlite3_value_numeric_type(value);
    *number = sqlite3_value_double(value);
    if (type == SQLITE_TEXT || type == SQLITE_BLOB)
        complain(context, "was given a value that is not a number");
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// The first place among the sorted values that has `number` or a greater one.
static size_t find_place(const Ranked *ranked, double number)
{
    size_t low = 0;
    for (size_t high = ranked->sorted; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ranked->items[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// A window that slides adds a value at a time, which is put in its place without sorting anew.
static void put_in_order(Ranked *ranked)
{
    if (ranked->sorted + 1 == ranked->count) {
        double added = ranked->items[ranked->sorted];
        size_t place = find_place(ranked, added);
        memmove(ranked->items + place + 1, ranked->items + place,
                (ranked->sorted - place) * sizeof added);
        ranked->items[place] = added;
    } else if (ranked->sorted < ranked->count) {
        qsort(ranked->items, ranked->count, sizeof *ranked->items, compare_numbers);
    }
    ranked->sorted = ranked->count;
}

static bool make_room(Ranked *ranked)
{
    if (ranked->count < ranked->capacity)
        return true;
    size_t capacity = 2 * ranked->capacity + 16;
    double *items = sqlite3_realloc64(ranked->items, capacity * sizeof *items);
    if (!items)
        return false;
    ranked->items = items;
    ranked->capacity = capacity;
    return true;
}

static void ranked_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    Ranked *ranked = sqlite3_aggregate_context(context, sizeof *ranked);
    double percent = 50, number;
    if (!ranked || !make_room(ranked)) {
        sqlite3_result_error_nomem(context);
    } else if (count > 1 &&
               !(take_number(context, arguments[1], &percent) && percent >= 0 && percent <= 100)) {
        complain(context, "needs a second argument from 0 to 100");
    } else if (ranked->count > 0 && percent != ranked->percent) {
        complain(context, "needs the same second argument in every row");
    } else if (take_number(context, arguments[0], &number)) {
        ranked->percent = percent;
        ranked->items[ranked->count++] = number + 0.0; // no -0, whose place qsort would choose
    }
}

static void ranked_remove(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    Ranked *ranked = sqlite3_aggregate_context(context, 0);
    double number;
    if (!ranked || !take_number(context, arguments[0], &number))
        return;
    put_in_order(ranked);
    size_t place = find_place(ranked, number);
    if (place == ranked->count)
        return;
    ranked->sorted = --ranked->count;
    memmove(ranked->items + place, ranked->items + place + 1,
            (ranked->count - place) * sizeof number);
}

static void ranked_give(sqlite3_context *context)
{
    Ranked *ranked = sqlite3_aggregate_context(context, 0);
    if (!ranked || ranked->count == 0)
        return;
    put_in_order(ranked);
    double rank = ranked->percent * (double)(ranked->count - 1) / 100, part = rank - floor(rank);
    const double *below = &ranked->items[(size_t)rank];
    bool between = part > 0 && below[0] != below[1];
    sqlite3_result_double(context, between ? below[0] * (1 - part) + below[1] * part : below[0]);
}

static void ranked_end(sqlite3_context *context)
{
    ranked_give(context);
    Ranked *ranked = sqlite3_aggregate_context(context, 0);
    if (ranked)
        sqlite3_free(ranked->items);
}

// A `weight` of -1 takes the value out again.
static void spread_change(sqlite3_context *context, sqlite3_value *value, double weight)
{
    Spread *spread = sqlite3_aggregate_context(context, sizeof *spread);
    double number;
    if (!spread)
        sqlite3_result_error_nomem(context);
    if (!spread || !take_number(context, value, &number))
        return;
    if (isinf(number)) {
        spread->infinite += weight;
        return;
    }
    if (weight > 0) {
        spread->repeats = number == spread->latest ? spread->repeats + 1 : 1;
        spread->latest = number;
    }
    spread->count += weight;
    if (spread->repeats >= spread->count) {
        spread->mean = spread->latest;
        spread->squares = 0;
    } else {
        double distance = number - spread->mean;
        spread->mean += weight * distance / spread->count;
        spread->squares += weight * distance * (number - spread->mean);
    }
}

static void spread_add(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    spread_change(context, arguments[0], 1);
}

static void spread_remove(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    spread_change(context, arguments[0], -1);
}

static void spread_give(sqlite3_context *context)
{
    const Spread *spread = sqlite3_aggregate_context(context, 0);
    // Rounding can leave a window's squares just below 0.
    if (spread && spread->count > 1 && spread->infinite == 0)
        sqlite3_result_double(
            context, spread->squares < 0 ? 0 : sqrt(spread->squares / (spread->count - 1)));
}

static int add_ranked(sqlite3 *database, const char *name, int argument_count)
{
    return sqlite3_create_window_function(database, name, argument_count, SQLITE_UTF8, (void *)name,
                                          ranked_add, ranked_end, ranked_give, ranked_remove, NULL);
}

bool aggregates_add(sqlite3 *database, Error *error)
{
    return (add_ranked(database, "median", 1) == SQLITE_OK &&
            add_ranked(database, "percentile", 2) == SQLITE_OK &&
            sqlite3_create_window_function(database, "stddev", 1, SQLITE_UTF8, "stddev", spread_add,
                                           spread_give, spread_give, spread_remove,
                                           NULL) == SQLITE_OK) ||
           database_fail(database, error);
}
