// Actions: the leaves of trees, the services, the `enter` and `exit` of states, and what the `act`
// command runs. An ActionType says all that is known of an action: the loader, its warnings, the
// schema, diagrams and the viewer read it, and none of them knows an action by name.
#pragma once

#include <stddef.h>

#include "brain/field.h"

typedef enum { STATUS_RUNNING, STATUS_SUCCESS, STATUS_FAILURE } Status;

// What an action's field takes. One of these follows its name and its help.
#define FORMS_OF(set)                                                                              \
    (IS_EXPRESSION | ((set)&TYPES_BOOL ? IS_BOOL : 0) | ((set)&TYPES_NUMBER ? IS_NUMBER : 0) |     \
     ((set)&TYPES_POINT ? IS_POINT : 0))
#define TAKES_VALUE(set) FORMS_OF(set), .kind = FIELD_VALUE, .types = (set)
// A time, a distance, a rate or the like.
#define TAKES_AMOUNT TAKES_VALUE(TYPES_NUMBER), .range = NOT_NEGATIVE
#define TAKES_TEST(set) FORMS_OF(set), .kind = FIELD_TEST, .types = (set)
#define TAKES_ASSIGNED FORMS_OF(TYPES_ANY) | IS_NULL, .kind = FIELD_ASSIGNED, .types = TYPES_ANY
#define TAKES_KEY(set) IS_TEXT, .kind = FIELD_KEY, .types = (set)
#define TAKES_VARIABLE IS_TEXT, .kind = FIELD_VARIABLE, .types = TYPES_ANY
#define TAKES_MEMBER IS_TEXT, .kind = FIELD_MEMBER, .types = TYPES_ANY
#define TAKES_POINTS IS_PLACE | IS_LIST, IS_PLACE, .kind = FIELD_POINTS
#define TAKES_LABEL IS_TEXT, .kind = FIELD_LABEL
#define TAKES_CHOICE(names) IS_TEXT, .kind = FIELD_CHOICE, .choices = (names)
#define TAKES_WEAPON IS_TEXT, .kind = FIELD_WEAPON
#define TAKES_TERRAIN IS_TEXT, .kind = FIELD_TERRAIN
#define TAKES_AGENT_TYPE IS_TEXT, .kind = FIELD_AGENT_TYPE
#define TAKES_CHANGES(set)                                                                         \
    IS_OBJECT, FORMS_OF(set) | ((set) == TYPES_ANY ? IS_NULL : 0), .kind = FIELD_CHANGES,          \
                                                                   .types = (set)
#define TAKES_STATS IS_OBJECT, IS_AMOUNT, .kind = FIELD_STATS
#define TAKES_KEYS IS_OBJECT, FORMS_OF(TYPES_ANY) | IS_NULL, .kind = FIELD_KEYS

typedef struct Action Action;
typedef struct AgentType AgentType;

// A value for a variable: by `member`, of whoever receives it, or by `variable`, of a known type.
// With neither, it is for a missile's `locked_on`.
typedef struct {
    const Member *member;
    const Variable *variable;
    const Expr *value;
} Change;

// A field's value. It is all zero when the field is absent and has no fallback.
typedef struct {
    const Expr *expr;
    const Variable *variable;
    const Member *member;
    const Expr *const *points;
    const Change *changes;
    const Action *action;
    uint32_t count, index;
    TextId text;
} Argument;

// `state` is the action's own memory inside the agent: `state_size` bytes, aligned to 8 and zeroed
// before `start`. It forks with the world, so it holds no pointers.
typedef Status ActionStep(Actor *actor, const Action *action, void *state);

// An instant action that does nothing but give a key of one cell the value of an expression. The
// runner evaluates that itself, and calls `store` unless the cell holds it already.
typedef struct KeyWrite KeyWrite;
struct KeyWrite {
    const Expr *value; // NULL if the action is not one of these
    uint32_t cell;
    void (*store)(Actor *actor, const KeyWrite *write, double value);
    const Variable *key;
    const char *writer;
};

typedef struct {
    const char *name;
    const char *help;
    const Field *fields;  // may be NULL
    uint32_t field_count; // without the zeroed one that ends them
    // For warnings of what can never happen.
    bool never_succeeds, never_fails;
    bool asks;       // its failure is an answer, and no mishap
    unsigned bodies; // as bits, those with which it does not always fail; 0 for any
    struct {
        uint32_t cell;    // a built-in stat of those bodies, which is unset by default
        const char *risk; // what one without it may do; NULL if there is no such stat
    } safeguard;
    // What is wrong with an action whose fields are each sound, for agents of that type; or NULL.
    const char *(*fault)(const Action *action, const AgentType *type); // may be NULL
    size_t state_size;
    // The first tick. An action with no `tick` is instant: it never returns STATUS_RUNNING, and it
    // alone may be a service, an `enter` or an `exit`. Its state is zeroed only once, so that it
    // remembers from one run to the next.
    ActionStep *start;
    ActionStep *tick; // every later tick
    // Called exactly once if the action is stopped while running. May be NULL.
    void (*abort)(Actor *actor, const Action *action, void *state);
    KeyWrite (*as_key_write)(const Action *action); // may be NULL
    const void *data;                               // a host program's own
} ActionType;

struct Action {
    const ActionType *type;
    const Argument *arguments; // one for each of the type's fields, in their order
    // Who wrote, in `blackboard_changes`: a leaf's name, "Root/detect" for a service on Root, or
    // "Chase/enter" for a state's.
    const char *label;
};
