// Shortcuts to a running leaf; shortcut.c explains.
#pragma once

#include "brain/program.h"

// Gives shortcuts to the leaves of a tree whose memory has been laid out. False when memory runs
// out.
bool shortcuts_build(Brain *brain, Task *root, Arena *arena);

// The number of the one that leads down an active tree, or 0.
uint16_t shortcut_find(const Brain *brain, const void *memory);

// Whether the runner would find that nothing has changed here, and go on.
static inline bool check_is_quiet(const Check *check, const char *memory, Scope *scope)
{
    if (check->kind == CHECK_OBSERVER) {
        if (memory[check->memory] == MEMO_TRUE)
            return false;
        return (check->premise != NO_PREMISE && !(scope->cells[check->premise] > 0)) ||
               memory[check->memory] == MEMO_FORGOTTEN || !expr_holds(check->expr, scope);
    }
    if (check->kind == CHECK_GUARD)
        return expr_holds(check->expr, scope);
    if (check->kind == CHECK_KEY) {
        double was = *(const double *)(const void *)(memory + check->memory);
        double is = scope->cells[check->cell];
        return is == was || (isnan(is) && isnan(was));
    }
    return false;
}
