// The table of built-in actions. That of functions is in functions.c.
#include "world/actions/vocabulary.h"

#include "world/actions/actions.h"

const ActionType *const world_actions[] = {
    &action_wait,       &action_idle,    &action_succeed,    &action_fail,      &action_check,
    &action_set,        &action_clear,   &action_log,        &action_remote,    &action_detect,
    &action_find_point, &action_move_to, &action_walk_route, &action_turn_to,   &action_attack,
    &action_signal,     &action_spawn,   &action_despawn,    &action_fly_route, &action_pursue,
    &action_break_turn, &action_fire,
};

const uint32_t world_action_count = COUNT_OF(world_actions);
