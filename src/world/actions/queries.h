// The expression functions that ask about a group, for the table in functions.c.
#pragma once

#include "expr/expr.h"

ScalarFunction group_count, group_sum, group_best, group_nearest;
PointFunction group_sum_of_points;

// Those of functions.c by which a condition can bound a distance.
ScalarFunction straight_distance;
PointFunction agent_position;
