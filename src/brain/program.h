// A brain as it runs: every node and state with its place in an agent's memory, and with the
// observers that it must watch already listed.
//
// That memory has four areas, and each offset below is into one of them:
//
//     header    the BrainHeader
//     memos     a byte for each observer, in pre-order, so that a subtree forgets with one memset
//     lasting   what survives leaving a node: timers, keys' last values, instant actions' state
//     frames    what only an active node or state needs; those never active together overlap
#pragma once

#include "brain/brain.h"

typedef struct Task Task;
typedef struct Chart Chart;
typedef struct Condition Condition;

typedef struct {
    Tick next_service; // no service of an active node is due before this
    uint16_t shortcut; // the one to the running leaf, from 1; 0 if there is none
    uint8_t active;
} BrainHeader;

// What an observer's condition last came to, by which it tells a change.
typedef enum { MEMO_FORGOTTEN, MEMO_FALSE, MEMO_TRUE } Memo;

struct Condition {
    const Expr *expr;
    bool aborts_self, observes; // the second: it aborts lower priorities
    Notify notify;
    uint32_t memo;         // of an observer
    const uint32_t *cells; // of the keys whose changes it is notified of
    uint32_t cell_count;
    uint32_t values; // lasting: those cells at its last evaluation
    const Task *task;
    const Condition *next_observer; // in pre-order, within one branch of a parallel or one update
};

// An instant action, with its state in the lasting area.
typedef struct {
    ActionStep *start;
    const Action *action;
    uint32_t state;
    KeyWrite write;
} Instant;

typedef struct {
    uint32_t due;     // lasting: a Tick
    Tick period;      // 0 unless it is constant
    bool only_writes; // it has a period and a KeyWrite, and no condition
    Instant instant;
    const Service *service;
} Timer;

typedef enum {
    TASK_INSTANT,
    TASK_ACTION,
    TASK_SERIES, // a sequence, a selector by priority, or a subtree
    TASK_RANKED, // a selector by weight or score
    TASK_PARALLEL,
    TASK_MACHINE,
} TaskKind;

// What a node has that needs looking at while it runs.
enum {
    TASK_GUARDED = 1,   // a condition that aborts it
    TASK_LIMITED = 2,   // a time limit
    TASK_LOOPS = 4,     // a repeat or a retry
    TASK_COOLS = 8,     // a cooldown
    TASK_SERVED = 16,   // a service, here or beneath
    TASK_SHELTERS = 32, // a service beneath
    TASK_CLAIMS = 64,   // a claim
};

// A node of a tree, with its place in memory.
struct Task {
    TaskKind kind;
    unsigned flags;
    uint32_t frame;  // a Frame, and then a Loop for each repeat and retry
    uint32_t claims; // frames: the state of each claim's action
    uint32_t body; // an action's state (lasting, if it is instant), or each child's Rank or Branch
    const Task *children;
    uint32_t child_count;
    uint32_t observers_before;  // how many of the parent's observers may lie in earlier children
    const Condition *observers; // the first of those inside the children
    const Condition *conditions;
    uint32_t condition_count;
    const Timer *timers, *timers_end;
    const Node *node;
    Status goes_on;             // the result after which the next child is tried
    Status seen[3];             // by result: what the parent sees
    uint32_t memos, memo_count; // of the observers beneath
    uint32_t cooldown;          // lasting: the first Tick in which it may be entered again
    uint32_t number;            // of a leaf, from 1
    uint16_t shortcut;          // likewise, or 0
    const Task *parent;
    const Chart *chart;
};

#define BETWEEN_ROUNDS UINT32_MAX

typedef struct {
    uint32_t child; // the running one, or BETWEEN_ROUNDS
    Tick deadline;
} Frame;

typedef struct {
    uint32_t rounds, limit;
} Loop;

typedef struct {
    double value;
    uint32_t turn;   // 1 for the child that was tried first; 0 while untried
    uint32_t unused; // padding would let stray bytes into a world's digest
} Rank;

// The state of a parallel's child, in a byte.
typedef enum { BRANCH_UNTRIED, BRANCH_RUNNING, BRANCH_SUCCEEDED, BRANCH_FAILED } Branch;

// A state of a machine, with its place in the chart and in memory.
typedef struct Vertex Vertex;
struct Vertex {
    const State *state;
    const Vertex *const *path; // from the outermost state down to this one
    uint32_t depth;            // the length of `path`
    uint32_t final_depth;      // that of the innermost final state on the path; 0 if none is
    uint32_t frame;            // a StateFrame
    uint32_t history;          // frames: 1 + the index of the innermost state when it was last left
    uint32_t number;           // among all the brain's, from 1
    const Instant *enter, *exit;
    const Task *update;
};

typedef struct {
    Tick entered;
    uint8_t ended; // a Status
    uint8_t updating;
    uint16_t unused;
} StateFrame;

struct Chart {
    const Machine *machine;
    const Vertex *vertices;
    uint32_t frame;      // the index of the innermost active state, and then the histories
    uint32_t frame_size; // of those
};

typedef enum {
    CHECK_OBSERVER,  // that it is false, and was
    CHECK_GUARD,     // that it holds
    CHECK_KEY,       // that a cell which a guard is notified of is as it was
    CHECK_BY_RUNNER, // there is more to look at than that
} CheckKind;

// See shortcut.c. The offsets in these two, and in their timers, are from the header.
typedef struct {
    CheckKind kind;
    uint32_t memory;  // of the observer's memo, or of the cell's last value
    uint32_t premise; // see expr_premise
    uint32_t cell;
    const Expr *expr;
    const Task *task; // at which the runner takes over
} Check;

typedef struct {
    const Timer *timers, *timers_end;
    const Check *checks, *checks_end;
    const Task *leaf;
    ActionStep *tick;
    const Action *action;
    uint32_t state;
} Shortcut;

struct Brain {
    const Shortcut *shortcuts;
    const Task *root; // one of these two
    const Chart *chart;
    uint32_t lasting, frames, size; // where those areas begin, and where the last one ends
    const Node *const *leaves;      // by number
    const State *const *states;
    uint32_t leaf_count, state_count;
};
