// Judges an `sql` expectation: its query must give exactly its rows, in order.
#pragma once

#include "record/query.h"
#include "run/verdict.h"

// Settles the verdict. A query that is wrong fails the expectation; false is for a fault of the
// machine. `limits` may be NULL.
bool expect_sql(const Expectation *expectation, Recording *recording, const QueryLimits *limits,
                Verdict *verdict, Error *error);
