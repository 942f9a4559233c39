// The words on a diagram of a tree or a machine, which `graph` and the replay page share. They are
// the scenario's own, and leave out what has its default. Each function appends one line.
#pragma once

#include "base/buffer.h"
#include "world/state/model.h"

// The model and the type whose brain is being described.
typedef struct {
    const Model *model;
    const AgentType *type;
} Captioner;

// The node's `type`, as a scenario spells it.
const char *caption_kind(const Node *node);
// "to: Target, within: 1". It may be empty.
void caption_node(Buffer *out, const Captioner *captioner, const Node *node);
// "if is_set(Target) (aborts both)".
void caption_decorator(Buffer *out, const Captioner *captioner, const Decorator *decorator);
// "every 1 s: detect (key: Target, range: 4)".
void caption_service(Buffer *out, const Captioner *captioner, const Service *service);
// "enter: set (key: Animation, to: 'Run')", counting through `enter` and then `exit`.
void caption_state_action(Buffer *out, const Captioner *captioner, const State *state,
                          uint32_t index);
// As a recording gives the transition's `reason`.
const char *caption_transition(const Transition *transition);
