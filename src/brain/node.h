// Trees and machines as their author wrote them, with names resolved for one type of agent. The
// loader builds these in the model's arena, tools read them, and brain_build flattens them to run.
// Each use of a subtree or machine is a copy of its own.
#pragma once

#include "brain/action.h"

typedef struct Node Node;
typedef struct Machine Machine;

typedef enum { ABORTS_NONE, ABORTS_SELF, ABORTS_LOWER_PRIORITY, ABORTS_BOTH } Aborts;
typedef enum { NOTIFY_RESULT_CHANGE, NOTIFY_VALUE_CHANGE, NOTIFY_EVERY_TICK } Notify;

typedef enum {
    DECORATOR_CONDITION,
    DECORATOR_COOLDOWN,
    DECORATOR_TIME_LIMIT,
    DECORATOR_REPEAT,
    DECORATOR_RETRY,
    DECORATOR_INVERT,
    DECORATOR_FORCE,
    DECORATOR_CLAIM,
} DecoratorKind;

typedef struct {
    DecoratorKind kind;
    const Expr *expr; // `if`, `seconds` or `times`; NULL for ever, and for the other kinds
    Aborts aborts;
    Notify notify;
    Status result; // of force
    Action claim;  // it must succeed before the node runs, and is aborted when the node ends
} Decorator;

typedef struct {
    Action action;
    const Expr *interval;  // NULL: every tick
    const Expr *deviation; // NULL: none
    const Expr *condition; // NULL: always
    bool on_enter;
} Service;

typedef enum {
    NODE_ACTION,
    NODE_SEQUENCE,
    NODE_SELECTOR,
    NODE_PARALLEL,
    NODE_SUBTREE, // its one child is the other tree's root
    NODE_MACHINE,
} NodeKind;

typedef enum { FINISH_MAIN, FINISH_MAIN_DELAYED, FINISH_ALL, FINISH_ANY } Finish;

// The order in which a selector tries its children.
typedef enum { CHOOSE_PRIORITY, CHOOSE_WEIGHT, CHOOSE_SCORE } Choose;

struct Node {
    NodeKind kind;
    const char *name;
    const char *tree; // the tree's name; for one written in place, its type's or state's, or "act"
    TextId id;        // of both names together
    const Node *children;
    uint32_t child_count;
    const Decorator *decorators;
    uint32_t decorator_count;
    const Service *services;
    uint32_t service_count;
    Finish finish;          // of a parallel
    Choose choose;          // of a selector
    const Expr *rank;       // `weight` or `score`, as the parent chooses; NULL is weight 1, score 0
    Action action;          // of NODE_ACTION
    const Machine *machine; // of NODE_MACHINE
};

#define NO_STATE UINT32_MAX

typedef struct {
    const char *name;
    TextId id;        // of the name
    uint32_t parent;  // NO_STATE at the top
    uint32_t initial; // NO_STATE if it nests no states
    bool history, final;
    const Action *enter, *exit;
    uint32_t enter_count, exit_count;
    const Node *update; // may be NULL
} State;

typedef struct {
    const uint32_t *from;
    uint32_t from_count; // 0 is `*`
    uint32_t to;
    const Expr *when;
    bool reenter;
} Transition;

struct Machine {
    const char *name;
    const State *states; // in pre-order
    uint32_t state_count;
    uint32_t initial;
    const Transition *transitions;
    uint32_t transition_count;
};
