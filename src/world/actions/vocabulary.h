// The built-in actions and expression functions, for the loader to resolve names against.
#pragma once

#include "brain/action.h"

extern const ActionType *const world_actions[];
extern const uint32_t world_action_count;

extern const ExprFunction world_functions[];
extern const uint32_t world_function_count;

// For ExprNames.
ScalarFunction world_member_scalar;
PointFunction world_member_point;
