// Conditions and cooldowns: as gates of a node that is tried, as guards of one that runs, and as
// observers that interrupt a later one.
//
// Observers are polled, and fire on a change: each keeps a memo of its last result, and with
// `value_change` the values of its keys. One whose node has not been tried since its parent's round
// began has forgotten, and is passed by. One that fires still interrupts nothing unless every gate
// between their common ancestor and its own node is open.
#include "brain/run.h"

Cause cause_of(BrainRun *run, const Expr *expr)
{
    if (run->mind->detail < DETAIL_REASONS)
        return (Cause){0};
    expr_explain(expr, &run->mind->scope, run->before, &run->explanation);
    return (Cause){expr->source, &run->explanation};
}

static inline bool keys_changed(const BrainRun *run, const Condition *condition)
{
    const double *values = LASTING(double, run, condition->values);
    for (uint32_t i = 0; i < condition->cell_count; i++) {
        double value = run->mind->scope.cells[condition->cells[i]];
        if (value != values[i] && !(isnan(value) && isnan(values[i])))
            return true;
    }
    return false;
}

static inline void remember(BrainRun *run, const Condition *condition, bool holds)
{
    if (condition->observes)
        memos_of(run)[condition->memo] = holds ? MEMO_TRUE : MEMO_FALSE;
    double *values = LASTING(double, run, condition->values);
    for (uint32_t i = 0; i < condition->cell_count; i++)
        values[i] = run->mind->scope.cells[condition->cells[i]];
}

static bool is_cooling(BrainRun *run, const Task *task)
{
    if (!(task->flags & TASK_COOLS))
        return false;
    Tick ready = *LASTING(Tick, run, task->cooldown);
    if (run->now < ready)
        wake_by(run, ready);
    return run->now < ready;
}

bool gates_admit(BrainRun *run, const Task *task)
{
    bool open = true;
    Cause cause = {"cooldown"};
    for (uint32_t i = 0; i < task->condition_count; i++) {
        const Condition *condition = &task->conditions[i];
        bool holds = run_holds(run, condition->expr);
        remember(run, condition, holds);
        if (open && !holds)
            cause = run->mind->detail == DETAIL_CHECKS ? cause_of(run, condition->expr)
                                                       : (Cause){condition->expr->source};
        open = open && holds;
    }
    if (open && !is_cooling(run, task))
        return true;
    if (run->mind->detail >= DETAIL_REASONS)
        report_node(run, BRAIN_BLOCKED, task, cause);
    return false;
}

void gates_assume_open(BrainRun *run, const Task *task)
{
    for (uint32_t i = 0; i < task->condition_count; i++)
        remember(run, &task->conditions[i], true);
}

Guard gates_guard(BrainRun *run, const Task *task)
{
    Guard worst = GUARD_HOLDS;
    const Condition *end = task->conditions + task->condition_count;
    for (const Condition *condition = task->conditions; condition < end; condition++) {
        if (!condition->aborts_self)
            continue;
        // One that holds as it did has nothing new to remember.
        bool holds = run_holds(run, condition->expr);
        if (holds && !keys_changed(run, condition))
            continue;
        remember(run, condition, holds);
        Guard guard = holds ? GUARD_CHANGED : GUARD_FAILS;
        if (guard > worst) {
            worst = guard;
            run->cause = cause_of(run, condition->expr);
        }
    }
    return worst;
}

// Looks at the gates from `task` down to `step`, and remembers nothing. The observer's own
// condition is known to hold.
static bool way_is_open(BrainRun *run, const Task *task, const Task *step,
                        const Condition *observer)
{
    if (step->parent != task && !way_is_open(run, task, step->parent, observer))
        return false;
    bool checking = run->mind->detail == DETAIL_CHECKS;
    for (uint32_t i = 0; i < step->condition_count; i++) {
        const Condition *gate = &step->conditions[i];
        if (gate == observer || run_holds(run, gate->expr))
            continue;
        if (checking)
            report_node(run, BRAIN_PASSED_OVER, observer->task, cause_of(run, gate->expr));
        return false;
    }
    if (!is_cooling(run, step))
        return true;
    if (checking)
        report_node(run, BRAIN_PASSED_OVER, observer->task, (Cause){"cooldown"});
    return false;
}

// `holds` is what the observer's condition has just been found to be.
static bool interrupts(BrainRun *run, const Task *task, const Condition *observer, bool holds)
{
    Memo memo = memos_of(run)[observer->memo];
    if (!holds || (memo == MEMO_TRUE && observer->notify != NOTIFY_EVERY_TICK &&
                   !keys_changed(run, observer))) {
        remember(run, observer, holds);
        if (run->mind->detail == DETAIL_CHECKS)
            report_node(run, BRAIN_PASSED_OVER, observer->task, cause_of(run, observer->expr));
        return false;
    }
    Random before = run->before;
    if (!way_is_open(run, task, observer->task, observer))
        return false;
    run->before = before;
    run->cause = cause_of(run, observer->expr);
    return true;
}

// Under a selector by weight or score, the earlier children are those that were tried earlier.
static bool was_tried_before(const BrainRun *run, const Condition *observer, const Task *running)
{
    const Task *task = running->parent;
    const Rank *ranks = FRAME(Rank, run, task->body);
    uint32_t turn = ranks[child_toward(task, observer->task) - task->children].turn;
    return turn > 0 && turn < ranks[running - task->children].turn;
}

const Task *gates_observe(BrainRun *run, const Task *task, const Task *running)
{
    const Condition *observer = task->observers;
    for (uint32_t i = running->observers_before; i > 0; i--, observer = observer->next_observer) {
        Memo memo = memos_of(run)[observer->memo];
        if (memo == MEMO_FORGOTTEN ||
            (task->kind == TASK_RANKED && !was_tried_before(run, observer, running)))
            continue;
        // One that is false as it was fires next on its result, whatever its keys have held.
        bool holds = run_holds(run, observer->expr);
        if (!holds && memo == MEMO_FALSE && run->mind->detail != DETAIL_CHECKS)
            continue;
        if (interrupts(run, task, observer, holds))
            return observer->task;
    }
    return NULL;
}
