// Counts and sums the rows of a GROUP BY in a hash table, so that SQLite need sort only about one
// row of each group. regroup.c rewrites a query to use this.
//
// The table-valued function `tickfray_tally(keys..., values...)` is joined last to a query's
// tables. It adds the values to the tally of those keys, and as a rule gives no row, so that the
// query's row goes no further. It gives one row
//   - for the first with those keys, with the tally's number in `tickfray_group`;
//   - for one that may be the group's least or greatest, with 0 there;
//   - for one that finds no room for a tally, with NULL there.
// The aggregates `tickfray_count(tickfray_group, place, value)`, `tickfray_sum` and so on join the
// tallies of the value in that place with the rows that are in none. So SQLite still decides what a
// group is: 1 and 1.0 have two tallies, and are one group.
#pragma once

#include "platform/database.h"

enum { TALLY_MOST_ARGUMENTS = 16 }; // SQLite would test any further ones as equalities

typedef enum { TALLY_COUNT, TALLY_SUM, TALLY_MIN, TALLY_MAX } TallyKind;

typedef struct {
    int key_count, value_count;
    TallyKind kinds[TALLY_MOST_ARGUMENTS]; // of the values
} TallyShape;

// All the tallies of a query.
typedef struct Grouping Grouping;

// For one run of one statement, which is finalized before they are freed. NULL on a failure.
Grouping *grouping_new(sqlite3 *database, const TallyShape *shape);
void grouping_free(Grouping *grouping); // accepts NULL
