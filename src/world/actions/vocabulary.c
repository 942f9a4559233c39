// The table of built-in actions. That of functions is in functions.c.
#include "world/actions/vocabulary.h"

#include "world/actions/actions.h"

#define ADDRESS(name) &action_##name,
const ActionType *const world_actions[] = {WORLD_ACTIONS(ADDRESS)};

const uint32_t world_action_count = COUNT_OF(world_actions);
