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
