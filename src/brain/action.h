// Actions: the leaves of trees, the services, the `enter` and `exit` of states, and what the `act`
// command runs. An ActionType is one row of a table, which the loader and the schema read too.
#pragma once

#include <stddef.h>

#include "expr/expr.h"

typedef enum { STATUS_RUNNING, STATUS_SUCCESS, STATUS_FAILURE } Status;

// What a field holds in a scenario, and which part of its Argument the loader fills.
typedef enum {
    FIELD_VALUE,      // `expr`: a literal or an expression of one of `types`
    FIELD_TEST,       // `expr`: an expression even in a command, whose other values are literals
    FIELD_ASSIGNED,   // `expr`: a value of the type of the action's first field, a key
    FIELD_KEY,        // `variable`: names a key of the agent, of one of `types`
    FIELD_VARIABLE,   // `variable`: names a key, a stat, hp or mp
    FIELD_MEMBER,     // `member`: names a key that other agents have
    FIELD_POINTS,     // `points`, `count`: a list of points, or the name of a route on the map
    FIELD_LABEL,      // `text`: plain text, such as a team
    FIELD_CHOICE,     // `index`: one of `choices`
    FIELD_WEAPON,     // `index`: into the agent type's weapons
    FIELD_AGENT_TYPE, // `index`: into the model's types
} FieldKind;

typedef struct {
    const char *name;
    const char *help;
    FieldKind kind;
    TypeSet types;
    bool required;
    const char *fallback; // an expression, or a choice, that stands in when the field is absent
    ValueType candidate;  // the type of `candidate` in this field's expression, if it has one
    const char *const *choices; // ends with NULL
    uint32_t least_points;      // for FIELD_POINTS
} Field;

// A field's value. It is all zero when the field is absent and has no fallback.
typedef struct {
    const Expr *expr;
    const Variable *variable;
    const Member *member;
    const Expr *const *points;
    uint32_t count, index;
    TextId text;
} Argument;

typedef struct Action Action;

// `state` is the action's own memory inside the agent: `state_size` bytes, aligned to 8 and zeroed
// before `start`. It forks with the world, so it holds no pointers.
typedef Status ActionStep(Actor *actor, const Action *action, void *state);

typedef struct {
    const char *name;
    const char *help;
    const Field *fields;
    uint32_t field_count;
    size_t state_size;
    // The first tick. An action with no `tick` is instant: it never returns STATUS_RUNNING, and it
    // alone may be a service, an `enter` or an `exit`. Its state is zeroed only once, so that it
    // remembers from one run to the next.
    ActionStep *start;
    ActionStep *tick; // every later tick
    // Called exactly once if the action is stopped while running. May be NULL.
    void (*abort)(Actor *actor, const Action *action, void *state);
    const void *data; // a host program's own
} ActionType;

struct Action {
    const ActionType *type;
    const Argument *arguments; // one for each of the type's fields, in their order
    // Who wrote, in `blackboard_changes`: a leaf's name, "Root/detect" for a service on Root, or
    // "Chase/enter" for a state's.
    const char *label;
};
