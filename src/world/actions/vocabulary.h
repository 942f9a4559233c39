// The built-in actions and expression functions, for the loader to resolve names against.
#pragma once

#include "brain/action.h"

// A row for each `const ActionType action_NAME`, in the order in which they are offered to users.
#define WORLD_ACTIONS(ROW)                                                                         \
    ROW(wait)                                                                                      \
    ROW(idle)                                                                                      \
    ROW(succeed)                                                                                   \
    ROW(fail)                                                                                      \
    ROW(check)                                                                                     \
    ROW(set)                                                                                       \
    ROW(clear)                                                                                     \
    ROW(log)                                                                                       \
    ROW(remote)                                                                                    \
    ROW(detect)                                                                                    \
    ROW(find_point)                                                                                \
    ROW(move_to)                                                                                   \
    ROW(walk_route)                                                                                \
    ROW(turn_to)                                                                                   \
    ROW(attack)                                                                                    \
    ROW(affect)                                                                                    \
    ROW(signal)                                                                                    \
    ROW(spawn)                                                                                     \
    ROW(despawn)                                                                                   \
    ROW(set_terrain)                                                                               \
    ROW(fly_route)                                                                                 \
    ROW(pursue)                                                                                    \
    ROW(break_turn)                                                                                \
    ROW(fire)

#define DECLARE_ACTION(name) extern const ActionType action_##name;
WORLD_ACTIONS(DECLARE_ACTION)

// What an attack or a weapon does besides its damage, and what a `claim` decorator runs. Neither is
// a leaf, so they have no rows.
extern const ActionType action_on_hit, action_claim;
extern const Shape shape_on_hit;
extern const Field claim_fields[];

extern const ActionType *const world_actions[];
extern const uint32_t world_action_count;

extern const ExprFunction world_functions[];
extern const uint32_t world_function_count;

// For ExprNames.
ScalarFunction world_member_scalar;
PointFunction world_member_point;
