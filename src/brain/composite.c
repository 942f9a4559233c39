// The composites whose children do not simply run one after another.
//
// A selector by score or weight ranks its children once, as its round begins. It then tries the
// highest of those untried, or draws one in proportion to its weight, until one does not fail. Each
// keeps its turn, since that order decides who may interrupt whom. A parallel ticks its children in
// order, and aborts those still running as soon as one gives the result that `finish` waits for.
#include <assert.h>

#include "brain/run.h"

// Weights above this count as this, so that their sum is finite.
#define MAX_WEIGHT 1e300

void ranks_begin(BrainRun *run, const Task *task)
{
    Rank *ranks = FRAME(Rank, run, task->body);
    bool weighted = task->node->choose == CHOOSE_WEIGHT;
    for (uint32_t i = 0; i < task->child_count; i++) {
        const Expr *rank = task->children[i].node->rank;
        double value = rank ? expr_scalar(rank, &run->mind->scope) : weighted ? 1 : 0;
        if (weighted)
            value = value > 0 ? lesser(value, MAX_WEIGHT) : UNSET;
        ranks[i].value = value;
        ranks[i].turn = 0;
    }
}

static bool is_waiting(const Rank *rank)
{
    return rank->turn == 0 && !isnan(rank->value);
}

static uint32_t highest(const Rank *ranks, uint32_t count)
{
    uint32_t best = count;
    for (uint32_t i = 0; i < count; i++)
        if (is_waiting(&ranks[i]) && (best == count || ranks[i].value > ranks[best].value))
            best = i;
    return best;
}

static uint32_t draw(const Rank *ranks, uint32_t count, Random *random)
{
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += is_waiting(&ranks[i]) ? ranks[i].value : 0;
    if (total == 0)
        return count;
    double rest = random_unit(random) * total;
    uint32_t drawn = count;
    for (uint32_t i = 0; i < count && rest >= 0; i++) {
        if (is_waiting(&ranks[i])) {
            drawn = i;
            rest -= ranks[i].value;
        }
    }
    return drawn;
}

uint32_t ranks_choose(BrainRun *run, const Task *task, uint32_t failed)
{
    Rank *ranks = FRAME(Rank, run, task->body);
    uint32_t count = task->child_count;
    uint32_t next = task->node->choose == CHOOSE_WEIGHT
                        ? draw(ranks, count, run->mind->scope.random)
                        : highest(ranks, count);
    if (next < count)
        ranks[next].turn = failed < count ? ranks[failed].turn + 1 : 1;
    return next;
}

void ranks_rewind(BrainRun *run, const Task *task, uint32_t child)
{
    assert(task->kind == TASK_RANKED && child < task->child_count);
    Rank *ranks = FRAME(Rank, run, task->body);
    if (ranks[child].turn == 0)
        ranks[child].turn = 1;
    for (uint32_t i = 0; i < task->child_count; i++)
        if (ranks[i].turn > ranks[child].turn)
            ranks[i].turn = 0;
}

void parallel_abort(BrainRun *run, const Task *task, Cause cause)
{
    const uint8_t *branches = FRAME(uint8_t, run, task->body);
    for (uint32_t i = 0; i < task->child_count; i++)
        if (branches[i] == BRANCH_RUNNING)
            task_abort(run, &task->children[i], cause);
}

static Branch branch_of(Status status)
{
    if (status == STATUS_RUNNING)
        return BRANCH_RUNNING;
    return status == STATUS_SUCCESS ? BRANCH_SUCCEEDED : BRANCH_FAILED;
}

static bool ends_parallel(Finish finish, uint32_t child, Status status)
{
    return (finish == FINISH_MAIN && child == 0) ||
           (finish == FINISH_ALL && status == STATUS_FAILURE) ||
           (finish == FINISH_ANY && status == STATUS_SUCCESS);
}

Status parallel_tick(BrainRun *run, const Task *task)
{
    uint8_t *branches = FRAME(uint8_t, run, task->body);
    Finish finish = task->node->finish;
    bool has_main = finish == FINISH_MAIN || finish == FINISH_MAIN_DELAYED;
    bool running = false;
    for (uint32_t i = 0; i < task->child_count; i++) {
        bool restarts = has_main && branches[0] == BRANCH_RUNNING;
        if (branches[i] > BRANCH_RUNNING && !restarts)
            continue;
        const Task *child = &task->children[i];
        Status status =
            branches[i] == BRANCH_RUNNING ? task_continue(run, child) : task_try(run, child);
        branches[i] = (uint8_t)branch_of(status);
        if (status == STATUS_RUNNING) {
            running = true;
        } else if (ends_parallel(finish, i, status)) {
            parallel_abort(run, task, (Cause){REASON_PARALLEL_ENDED});
            return status;
        }
    }
    if (running)
        return STATUS_RUNNING;
    bool failed =
        has_main ? task->child_count > 0 && branches[0] == BRANCH_FAILED : finish == FINISH_ANY;
    return failed ? STATUS_FAILURE : STATUS_SUCCESS;
}
