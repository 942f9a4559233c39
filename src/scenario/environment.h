// A scenario's `environment`, compiled: what its learners see, what they can do, and what they are
// rewarded for. run/learners.h carries it out.
#pragma once

#include "base/table.h"
#include "world/state/command.h"

enum { MAX_LEARNERS = 10000 };

// One number of an observation or of a control. A point's three are NAME.x, NAME.y and NAME.z.
typedef struct {
    const char *name;
    double low, high; // infinite if not given
} Dimension;

// The environment's expressions and keys, resolved for one type of agent.
typedef struct {
    const AgentType *type;
    // All that a step ends with: the observations, of which a point fills three dimensions; the
    // infos; the reward; and each action's mask. The last two kinds may be NULL.
    const Expr **outputs;
    const Expr *terminated; // may be NULL
    const Variable *const *controls;
} Role;

typedef struct {
    const char *name; // of its agent
    const Role *role;
    // The command `choose`, with no controls: one for each action, and then one with no action.
    const Command *chooses;
} Learner;

typedef struct {
    const Learner *learners; // as listed, or for a team or a type in the order written
    const Dimension *observations, *controls;
    const char *const *actions, *const *infos; // their names
    uint32_t learner_count, observation_count, control_count, action_count, info_count;
    uint32_t output_count; // of each role
    Tick ticks_per_step;
    Table learners_by_name, actions_by_name;
    // Both JSON. `declared` is as written, but that its numbers and commands are literal, so that a
    // client can send them as they are. `layout` names and bounds the entries of a step's arrays.
    const char *declared, *layout;
} Environment;
