// One agent's brain during one call, and what the parts of the runner ask of each other:
//
//     task.c       a node's life: trying, continuing, ending and aborting it
//     gates.c      conditions and cooldowns, and observers that interrupt
//     composite.c  selectors by weight or score, and parallels
//     services.c   the services of active nodes
//     shortcut.c   the quick way to a running leaf
//     chart.c      state machines
#pragma once

#include "brain/program.h"

// Why something happened, for the events that it leads to.
typedef struct {
    const char *reason;
    const Explanation *explanation;
} Cause;

typedef struct {
    Mind *mind;
    Actor *actor;
    BrainHeader *header;
    char *lasting, *frames;
    Tick now;
    Tick wake;               // may be earlier than the next tick
    Random before;           // the stream before the latest volatile condition was evaluated
    Cause cause;             // of the abort that gates_guard or gates_observe has just asked for
    Explanation explanation; // the latest; no abort makes another, so one is enough
} BrainRun;

#define LASTING(Type, run, offset) ((Type *)(void *)((run)->lasting + (offset)))
#define FRAME(Type, run, offset) ((Type *)(void *)((run)->frames + (offset)))

static inline uint8_t *memos_of(const BrainRun *run)
{
    return (uint8_t *)(run->header + 1);
}

static inline Frame *frame_of(const BrainRun *run, const Task *task)
{
    return FRAME(Frame, run, task->frame);
}

// Whether it has children, and runs one at a time.
static inline bool is_serial(const Task *task)
{
    return task->kind == TASK_SERIES || task->kind == TASK_RANKED;
}

// The child of `task` that is `descendant`, or has it beneath.
static inline const Task *child_toward(const Task *task, const Task *descendant)
{
    while (descendant->parent != task)
        descendant = descendant->parent;
    return descendant;
}

static inline void wake_by(BrainRun *run, Tick tick)
{
    if (tick < run->wake)
        run->wake = tick;
}

static inline void wake_next_tick(BrainRun *run)
{
    run->wake = 0;
}

static inline bool run_holds(BrainRun *run, const Expr *expr)
{
    Scope *scope = &run->mind->scope;
    if (expr->flags & EXPR_VOLATILE) {
        wake_next_tick(run);
        run->before = *scope->random;
    }
    return expr_holds(expr, scope);
}

static inline Tick run_ticks(BrainRun *run, const Expr *seconds)
{
    return ticks_of(expr_scalar(seconds, &run->mind->scope), run->mind->tick_rate);
}

static inline void report_node(BrainRun *run, BrainEventKind kind, const Task *task, Cause cause)
{
    BrainEvent event = {.kind = kind, .node = task->node};
    if (kind == BRAIN_FAILURE || run->mind->detail >= DETAIL_REASONS) {
        event.reason = cause.reason;
        event.explanation = cause.explanation;
    }
    run->mind->report(run->actor, &event);
}

// task.c. Those that return a Status return what the parent sees.

Status task_try(BrainRun *run, const Task *task);
// A tick of a running node, where all above `from` on the active branch has been looked at already.
Status task_resume(BrainRun *run, const Task *task, const Task *from);
// The same, where the action of `leaf` has just ended with `status`.
Status task_conclude(BrainRun *run, const Task *task, const Task *leaf, Status status);
void task_abort(BrainRun *run, const Task *task, Cause cause);

static inline Status task_continue(BrainRun *run, const Task *task)
{
    return task_resume(run, task, task);
}

// gates.c

// Explains `expr`, which must be the last that run_holds evaluated.
Cause cause_of(BrainRun *run, const Expr *expr);
// Evaluates and remembers the gates of a node that is being tried, and reports it if it is blocked.
bool gates_admit(BrainRun *run, const Task *task);
// Has the conditions of a node that an interrupt passes through remember true.
void gates_assume_open(BrainRun *run, const Task *task);

typedef enum { GUARD_HOLDS, GUARD_CHANGED, GUARD_FAILS } Guard;

// Evaluates the conditions that abort the node itself.
Guard gates_guard(BrainRun *run, const Task *task);
// Evaluates the observers inside the children of `task` that come before `running`, and returns the
// node of the first that interrupts, or NULL.
const Task *gates_observe(BrainRun *run, const Task *task, const Task *running);

// composite.c

// Evaluates the children's weights or scores, and marks them all untried.
void ranks_begin(BrainRun *run, const Task *task);
// The child to try after `failed`. Both are child_count where there is none.
uint32_t ranks_choose(BrainRun *run, const Task *task, uint32_t failed);
// Makes the children that were tried after `child` untried again.
void ranks_rewind(BrainRun *run, const Task *task, uint32_t child);
Status parallel_tick(BrainRun *run, const Task *task);
// Aborts the running children.
void parallel_abort(BrainRun *run, const Task *task, Cause cause);

// services.c

// Runs the services of a node that has just been entered.
void services_enter(BrainRun *run, const Task *task);
// Runs the due services of the active nodes from `task` down, short of any machine's states.
void services_of_task(BrainRun *run, const Task *task);

// chart.c

// Both return STATUS_SUCCESS if the machine `ends` at final states and has reached one.
Status chart_start(BrainRun *run, const Chart *chart, bool ends);
Status chart_continue(BrainRun *run, const Chart *chart, bool ends);
// Exits every active state.
void chart_stop(BrainRun *run, const Chart *chart, Cause cause);

static inline const Vertex *chart_innermost(const Chart *chart, const char *frames)
{
    return &chart->vertices[*(const uint32_t *)(const void *)(frames + chart->frame)];
}

static inline const StateFrame *state_frame(const Vertex *vertex, const char *frames)
{
    return (const StateFrame *)(const void *)(frames + vertex->frame);
}

// What the code of `vertex` sees while `innermost` is active.
static inline StateFocus vertex_focus(const Vertex *vertex, const Vertex *innermost,
                                      const char *frames)
{
    const StateFrame *frame = state_frame(vertex, frames);
    return (StateFocus){innermost->state, frame->entered, (Status)frame->ended};
}
