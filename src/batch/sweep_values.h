// Reads the values of one --vary.
#pragma once

#include "batch/sweep_plan.h"

// Fills in the values of `param`, whose type is set, from "a,b,c". A number may be a range,
// "from:to:step", which includes `to`. A value that comes twice is an error.
bool sweep_values_parse(const char *text, SweepColumn *param, Arena *arena, Error *error);
