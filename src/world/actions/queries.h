// The expression functions that ask about a group or a claim, for the table in functions.c.
#pragma once

#include "expr/expr.h"

ScalarFunction group_count, group_sum, group_best, group_nearest;
PointFunction group_sum_of_points;

enum { TYPES_CLAIMED = TYPES_PLACE | TYPES_TEXT };
ScalarFunction count_claims;

// Those of functions.c by which a condition can bound a distance.
ScalarFunction straight_distance;
PointFunction agent_position;

// What questions.c has to know of functions.c.
ScalarFunction get_self;
// Whether an agent gets more from it about itself than others would.
bool function_reads_unpublished(const ExprFunction *function);
// Whether it may depend on who makes it, other than through its arguments.
bool call_reads_asker(const Expr *call);
