// The life of a node: tried, entered, continued, and then ended or aborted.
//
// A tree is not walked from its root in every tick. Each active composite's frame holds its running
// child, so a tick goes straight down the active branch, as Unreal's trees do. On the way it looks
// at each node's own guards and time limit, and at the observers that lie in earlier children. If
// none of those steps in, the leaf runs, and a result climbs back up only as far as it ends
// something.
//
// A node with a repeat or a retry is entered once and ends once: it stays active through all its
// rounds, and between them. Its next round waits for the next tick, so no tick can loop for ever.
// One with a claim begins between rounds, and has its first once every claim is granted.
#include <assert.h>
#include <string.h>

#include "brain/run.h"

static bool is_loop(const Decorator *decorator)
{
    return decorator->kind == DECORATOR_REPEAT || decorator->kind == DECORATOR_RETRY;
}

// The result of a round after which a loop goes round again.
static Status loop_result(const Decorator *decorator)
{
    return decorator->kind == DECORATOR_REPEAT ? STATUS_SUCCESS : STATUS_FAILURE;
}

static Loop *loops_of(const BrainRun *run, const Task *task)
{
    return FRAME(Loop, run, task->frame + sizeof(Frame));
}

static uint32_t loop_limit(BrainRun *run, const Expr *times)
{
    double limit = times ? expr_scalar(times, &run->mind->scope) : INFINITY;
    return limit >= UINT32_MAX ? UINT32_MAX : limit >= 1 ? (uint32_t)limit : 0;
}

typedef enum { CLAIMS_CLEAR, CLAIMS_ASK, CLAIMS_LOOK, CLAIMS_END } ClaimStep;

// Takes each of a node's claims through a step, until one fails. They succeed once all have.
static Status step_claims(BrainRun *run, const Task *task, ClaimStep step)
{
    char *state = run->frames + task->claims;
    Status status = STATUS_SUCCESS;
    for (uint32_t i = 0; i < task->node->decorator_count && status != STATUS_FAILURE; i++) {
        const Action *claim = &task->node->decorators[i].claim;
        if (!claim->type)
            continue;
        Status own = STATUS_SUCCESS;
        if (step == CLAIMS_CLEAR)
            memset(state, 0, claim->type->state_size);
        else if (step == CLAIMS_END)
            claim->type->abort(run->actor, claim, state);
        else
            own = (step == CLAIMS_ASK ? claim->type->start : claim->type->tick)(run->actor, claim,
                                                                                state);
        status = own != STATUS_SUCCESS ? own : status;
        state += claim->type->state_size;
    }
    return status;
}

// Sets the deadline and the loops. Returns the node's result if a loop allows it no round at all.
static Status begin_decorators(BrainRun *run, const Task *task)
{
    Frame *frame = frame_of(run, task);
    Loop *loop = loops_of(run, task);
    Status status = STATUS_RUNNING;
    frame->deadline = TICK_NEVER;
    if (task->flags & TASK_CLAIMS)
        step_claims(run, task, CLAIMS_CLEAR);
    for (uint32_t i = 0; i < task->node->decorator_count; i++) {
        const Decorator *decorator = &task->node->decorators[i];
        if (decorator->kind == DECORATOR_TIME_LIMIT) {
            Tick deadline = run->now + run_ticks(run, decorator->expr);
            frame->deadline = deadline < frame->deadline ? deadline : frame->deadline;
        } else if (is_loop(decorator)) {
            *loop = (Loop){.limit = loop_limit(run, decorator->expr)};
            if (loop++->limit == 0)
                status = loop_result(decorator);
        }
    }
    return status;
}

// Of several loops, the earlier is the inner.
static bool goes_round_again(BrainRun *run, const Task *task, Status status)
{
    Loop *loop = loops_of(run, task);
    for (uint32_t i = 0; i < task->node->decorator_count; i++) {
        const Decorator *decorator = &task->node->decorators[i];
        if (!is_loop(decorator))
            continue;
        if (loop_result(decorator) == status && ++loop->rounds < loop->limit)
            return true;
        loop++->rounds = 0;
    }
    return false;
}

static void start_cooldown(BrainRun *run, const Task *task)
{
    Tick *ready = LASTING(Tick, run, task->cooldown);
    for (uint32_t i = 0; i < task->node->decorator_count; i++) {
        const Decorator *decorator = &task->node->decorators[i];
        if (decorator->kind != DECORATOR_COOLDOWN)
            continue;
        Tick until = run->now + run_ticks(run, decorator->expr);
        *ready = until > *ready ? until : *ready;
    }
}

static inline void leave(BrainRun *run, const Task *task, BrainEventKind kind, Cause cause)
{
    wake_next_tick(run);
    report_node(run, kind, task, cause);
    if (!(task->flags & (TASK_COOLS | TASK_CLAIMS)))
        return;
    if (task->flags & TASK_COOLS)
        start_cooldown(run, task);
    if (task->flags & TASK_CLAIMS)
        step_claims(run, task, CLAIMS_END);
}

static Status end(BrainRun *run, const Task *task, Status status, const char *reason)
{
    leave(run, task, status == STATUS_SUCCESS ? BRAIN_SUCCESS : BRAIN_FAILURE, (Cause){reason});
    return task->seen[status];
}

static Status end_round(BrainRun *run, const Task *task, Status status)
{
    if (task->flags & TASK_LOOPS && goes_round_again(run, task, status)) {
        frame_of(run, task)->child = BETWEEN_ROUNDS;
        wake_next_tick(run);
        return STATUS_RUNNING;
    }
    bool acted = task->kind == TASK_INSTANT || task->kind == TASK_ACTION;
    return end(run, task, status, acted && status == STATUS_FAILURE ? run->mind->reason : NULL);
}

static inline Status settle(BrainRun *run, const Task *task, Status status)
{
    return status == STATUS_RUNNING ? status : end_round(run, task, status);
}

// Returns STATUS_RUNNING, unless the node is to have no round.
static inline Status enter(BrainRun *run, const Task *task)
{
    report_node(run, BRAIN_ENTER, task, (Cause){0});
    if (task->timers < task->timers_end)
        services_enter(run, task);
    return task->flags & (TASK_LIMITED | TASK_LOOPS | TASK_CLAIMS) ? begin_decorators(run, task)
                                                                   : STATUS_RUNNING;
}

static void forget_beneath(BrainRun *run, const Task *task)
{
    if (task->memo_count > 0)
        memset(memos_of(run) + task->memos, MEMO_FORGOTTEN, task->memo_count);
}

static inline Status step_action(BrainRun *run, const Task *task, ActionStep *step)
{
    Mind *mind = run->mind;
    mind->reason = NULL;
    mind->rest_until = 0;
    Status status = step(run->actor, &task->node->action, run->frames + task->body);
    wake_by(run, mind->rest_until);
    return status;
}

// Tries a sequence's or a selector's children from `child` on.
static Status try_children(BrainRun *run, const Task *task, uint32_t child)
{
    while (child < task->child_count) {
        frame_of(run, task)->child = child;
        Status status = task_try(run, &task->children[child]);
        if (status != task->goes_on)
            return status;
        child = task->kind == TASK_RANKED ? ranks_choose(run, task, child) : child + 1;
    }
    return task->goes_on;
}

// Goes on from the `status` that the running child has just had.
static Status after_child(BrainRun *run, const Task *task, Status status)
{
    if (status != task->goes_on)
        return status;
    uint32_t child = frame_of(run, task)->child;
    return try_children(run, task,
                        task->kind == TASK_RANKED ? ranks_choose(run, task, child) : child + 1);
}

static Status start_round(BrainRun *run, const Task *task)
{
    const Action *action = &task->node->action;
    frame_of(run, task)->child = 0;
    switch (task->kind) {
    case TASK_INSTANT:
        run->mind->reason = NULL;
        return action->type->start(run->actor, action, run->lasting + task->body);
    case TASK_ACTION:
        memset(run->frames + task->body, 0, action->type->state_size);
        return step_action(run, task, action->type->start);
    case TASK_SERIES:
        return try_children(run, task, 0);
    case TASK_RANKED:
        ranks_begin(run, task);
        return try_children(run, task, ranks_choose(run, task, task->child_count));
    case TASK_PARALLEL:
        memset(run->frames + task->body, BRANCH_UNTRIED, task->child_count);
        return parallel_tick(run, task);
    case TASK_MACHINE:
        return chart_start(run, task->chart, true);
    }
    __builtin_unreachable();
}

// For a node that has just been entered. What lies beneath it has not been tried.
static Status ask_for_claims(BrainRun *run, const Task *task)
{
    frame_of(run, task)->child = BETWEEN_ROUNDS;
    forget_beneath(run, task);
    bool asked = step_claims(run, task, CLAIMS_ASK) != STATUS_FAILURE;
    return asked ? STATUS_RUNNING : end(run, task, STATUS_FAILURE, run->mind->reason);
}

Status task_try(BrainRun *run, const Task *task)
{
    wake_next_tick(run);
    forget_beneath(run, task);
    if ((task->condition_count > 0 || task->flags & TASK_COOLS) && !gates_admit(run, task))
        return task->seen[STATUS_FAILURE];
    Status status = enter(run, task);
    if (status != STATUS_RUNNING)
        return end(run, task, status, NULL);
    if (task->flags & TASK_CLAIMS)
        return ask_for_claims(run, task);
    return settle(run, task, start_round(run, task));
}

static void abort_round(BrainRun *run, const Task *task, uint32_t child, Cause cause)
{
    const Action *action = &task->node->action;
    switch (task->kind) {
    case TASK_INSTANT:
        break;
    case TASK_ACTION:
        if (action->type->abort)
            action->type->abort(run->actor, action, run->frames + task->body);
        break;
    case TASK_SERIES:
    case TASK_RANKED:
        task_abort(run, &task->children[child], cause);
        break;
    case TASK_PARALLEL:
        parallel_abort(run, task, cause);
        break;
    case TASK_MACHINE:
        chart_stop(run, task->chart, cause);
        break;
    }
}

void task_abort(BrainRun *run, const Task *task, Cause cause)
{
    uint32_t child = frame_of(run, task)->child;
    if (child != BETWEEN_ROUNDS)
        abort_round(run, task, child, (Cause){cause.reason});
    leave(run, task, BRAIN_ABORT, cause);
}

// Makes `task` run at the child that leads to `target`, entering every node between the two, and
// tries `target`. Returns the result of the round of `task`.
static Status descend(BrainRun *run, const Task *task, const Task *target)
{
    assert(is_serial(task) && target != task);
    const Task *child = child_toward(task, target);
    uint32_t index = (uint32_t)(child - task->children);
    frame_of(run, task)->child = index;
    if (task->kind == TASK_RANKED)
        ranks_rewind(run, task, index);
    if (child == target)
        return after_child(run, task, task_try(run, target));

    gates_assume_open(run, child);
    Status status = enter(run, child);
    if (status != STATUS_RUNNING)
        return after_child(run, task, end(run, child, status, NULL));
    if (child->flags & TASK_CLAIMS) // the way ends here, and its children are tried in order
        return after_child(run, task, ask_for_claims(run, child));
    if (child->kind == TASK_RANKED)
        ranks_begin(run, child);
    return after_child(run, task, settle(run, child, descend(run, child, target)));
}

static bool out_of_time(BrainRun *run, const Task *task)
{
    Tick deadline = frame_of(run, task)->deadline;
    wake_by(run, deadline);
    return run->now >= deadline;
}

static Status cut_short(BrainRun *run, const Task *task, Cause cause)
{
    task_abort(run, task, cause);
    return task->seen[STATUS_FAILURE];
}

static Status begin_round(BrainRun *run, const Task *task)
{
    Status claimed =
        task->flags & TASK_CLAIMS ? step_claims(run, task, CLAIMS_LOOK) : STATUS_SUCCESS;
    if (claimed != STATUS_SUCCESS)
        return claimed == STATUS_RUNNING ? claimed : end(run, task, claimed, run->mind->reason);
    wake_next_tick(run);
    forget_beneath(run, task);
    return settle(run, task, start_round(run, task));
}

// Whether a node's own decorators decide its tick, and with what `*status`.
static bool decorators_step_in(BrainRun *run, const Task *task, Status *status)
{
    Guard guard = task->flags & TASK_GUARDED ? gates_guard(run, task) : GUARD_HOLDS;
    if (guard == GUARD_FAILS) {
        *status = cut_short(run, task, run->cause);
    } else if (task->flags & TASK_LIMITED && out_of_time(run, task)) {
        *status = cut_short(run, task, (Cause){"time_limit"});
    } else if (guard == GUARD_CHANGED) {
        task_abort(run, task, run->cause);
        *status = task_try(run, task);
    } else if (frame_of(run, task)->child == BETWEEN_ROUNDS) {
        *status = begin_round(run, task);
    } else {
        return false;
    }
    return true;
}

// Goes down the active branch in a loop. Returns the node that decides the tick, with its status.
static inline const Task *continue_branch(BrainRun *run, const Task *task, Status *status)
{
    for (;;) {
        if (task->flags & (TASK_GUARDED | TASK_LIMITED | TASK_LOOPS | TASK_CLAIMS) &&
            decorators_step_in(run, task, status))
            return task;
        if (!is_serial(task))
            break;
        const Task *running = &task->children[frame_of(run, task)->child];
        const Task *target =
            running->observers_before > 0 ? gates_observe(run, task, running) : NULL;
        if (target) {
            task_abort(run, running, run->cause);
            *status = settle(run, task, descend(run, task, target));
            return task;
        }
        task = running;
    }
    if (task->kind == TASK_ACTION)
        *status = settle(run, task, step_action(run, task, task->node->action.type->tick));
    else if (task->kind == TASK_PARALLEL)
        *status = settle(run, task, parallel_tick(run, task));
    else
        *status = settle(run, task, chart_continue(run, task->chart, true));
    return task;
}

// Takes the status of `at` up toward `task`, for as long as it ends something.
static Status climb(BrainRun *run, const Task *task, const Task *at, Status status)
{
    for (; status != STATUS_RUNNING && at != task; at = at->parent)
        status = settle(run, at->parent, after_child(run, at->parent, status));
    return status;
}

Status task_resume(BrainRun *run, const Task *task, const Task *from)
{
    Status status = STATUS_RUNNING;
    const Task *at = continue_branch(run, from, &status);
    return status == STATUS_RUNNING ? status : climb(run, task, at, status);
}

Status task_conclude(BrainRun *run, const Task *task, const Task *leaf, Status status)
{
    return climb(run, task, leaf, end_round(run, leaf, status));
}
