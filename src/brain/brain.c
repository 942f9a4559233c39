// The way into a brain: a tick, an abort, and a look at what is active.
#include "brain/run.h"
#include "brain/shortcut.h"
#include "brain/timer.h"

static inline void wake_mind(Mind *mind, Tick tick)
{
    mind->wake = sooner(mind->wake, tick);
}

// Field by field, to leave the large explanation untouched.
static inline void run_begin(BrainRun *run, const Brain *brain, void *memory, Mind *mind)
{
    run->mind = mind;
    run->header = memory;
    run->actor = mind->scope.actor;
    run->lasting = (char *)memory + brain->lasting;
    run->frames = (char *)memory + brain->frames;
    run->now = mind->now;
    run->wake = TICK_NEVER;
    run->before = (Random){0};
}

static inline Status run_end(const BrainRun *run, const Brain *brain, Status status)
{
    BrainHeader *header = run->header;
    header->active = status == STATUS_RUNNING;
    header->shortcut = header->active && brain->root ? shortcut_find(brain, header) : 0;
    wake_mind(run->mind, sooner(run->wake, header->next_service));
    return status;
}

// These three are out of line, so that a shortcut does not pay for their BrainRun.

__attribute__((noinline)) static Status tick_in_full(const Brain *brain, void *memory, Mind *mind)
{
    BrainRun run;
    run_begin(&run, brain, memory, mind);
    BrainHeader *header = run.header;
    if (run.now >= header->next_service) {
        header->next_service = TICK_NEVER;
        if (header->active && brain->root)
            services_of_task(&run, brain->root);
    }
    Status status;
    if (brain->root)
        status = header->active ? task_continue(&run, brain->root) : task_try(&run, brain->root);
    else if (header->active)
        status = chart_continue(&run, brain->chart, false);
    else
        status = chart_start(&run, brain->chart, false);
    return run_end(&run, brain, status);
}

__attribute__((noinline)) static Status tick_from(const Brain *brain, void *memory, Mind *mind,
                                                  const Task *task)
{
    BrainRun run;
    run_begin(&run, brain, memory, mind);
    return run_end(&run, brain, task_resume(&run, brain->root, task));
}

__attribute__((noinline)) static Status end_leaf(const Brain *brain, void *memory, Mind *mind,
                                                 const Task *leaf, Status status)
{
    BrainRun run;
    run_begin(&run, brain, memory, mind);
    return run_end(&run, brain, task_conclude(&run, brain->root, leaf, status));
}

Status brain_tick(const Brain *brain, void *memory, Mind *mind)
{
    BrainHeader *header = memory;
    mind->focus = (StateFocus){0};
    if (!header->shortcut || mind->detail == DETAIL_CHECKS)
        return tick_in_full(brain, memory, mind);
    const Shortcut *way = &brain->shortcuts[header->shortcut - 1];
    if (mind->now >= header->next_service) {
        header->next_service = TICK_NEVER;
        for (const Timer *timer = way->timers; timer < way->timers_end; timer++)
            timer_run(mind, memory, timer, &header->next_service);
    }
    for (const Check *check = way->checks; check < way->checks_end; check++) {
        if (!check_is_quiet(check, memory, &mind->scope))
            return tick_from(brain, memory, mind, check->task);
    }
    mind->reason = NULL;
    mind->rest_until = 0;
    Status status = way->tick(mind->scope.actor, way->action, (char *)memory + way->state);
    if (status != STATUS_RUNNING)
        return end_leaf(brain, memory, mind, way->leaf, status);
    wake_mind(mind, sooner(mind->rest_until, header->next_service));
    return STATUS_RUNNING;
}

void brain_serve(const Brain *brain, void *memory, Mind *mind)
{
    BrainRun run;
    run_begin(&run, brain, memory, mind);
    if (run.now >= run.header->next_service) {
        run.header->next_service = TICK_NEVER;
        services_of_task(&run, brain->root);
    }
    if (run.header->next_service < mind->wake)
        mind->wake = run.header->next_service;
}

void brain_abort(const Brain *brain, void *memory, Mind *mind, const char *reason)
{
    BrainRun run;
    run_begin(&run, brain, memory, mind);
    mind->focus = (StateFocus){0};
    if (!run.header->active)
        return;
    if (brain->root)
        task_abort(&run, brain->root, (Cause){reason});
    else
        chart_stop(&run, brain->chart, (Cause){reason});
    run.header->active = false;
    run.header->shortcut = 0;
    wake_mind(mind, 0);
}

// A pass over the active nodes, in pre-order.
typedef struct {
    const char *frames;
    BrainView view;
    bool checks, unsound;
    char *states; // the frames again, where there is a `visit`
    LeafVisitor *visit;
    void *data;
} Traversal;

static void visit_task(Traversal *traversal, const Task *task);

// The innermost state, and each history, is a state with none inside it.
static bool chart_is_sound(const Chart *chart, const char *frames)
{
    const uint32_t *indexes = (const void *)(frames + chart->frame);
    for (uint32_t i = 0; i < chart->frame_size / sizeof *indexes; i++) {
        uint32_t index = indexes[i] - (i > 0);
        if ((i == 0 || indexes[i] > 0) && (index >= chart->machine->state_count ||
                                           chart->vertices[index].state->initial != NO_STATE))
            return false;
    }
    const Vertex *innermost = chart_innermost(chart, frames);
    for (uint32_t i = 0; i < innermost->depth; i++)
        if (!innermost->path[i]->update && state_frame(innermost->path[i], frames)->updating)
            return false;
    return true;
}

static void visit_chart(Traversal *traversal, const Chart *chart)
{
    traversal->unsound |= traversal->checks && !chart_is_sound(chart, traversal->frames);
    if (traversal->unsound)
        return;
    const Vertex *innermost = chart_innermost(chart, traversal->frames);
    if (!traversal->view.state) {
        traversal->view.state = innermost->number;
        traversal->view.focus = vertex_focus(innermost, innermost, traversal->frames);
    }
    for (uint32_t i = 0; i < innermost->depth; i++)
        if (innermost->path[i]->update &&
            state_frame(innermost->path[i], traversal->frames)->updating)
            visit_task(traversal, innermost->path[i]->update);
}

static void visit_round(Traversal *traversal, const Task *task, uint32_t child)
{
    if (is_serial(task)) {
        if (child < task->child_count)
            visit_task(traversal, &task->children[child]);
        else
            traversal->unsound = true;
    } else if (task->kind == TASK_PARALLEL) {
        for (uint32_t i = 0; i < task->child_count; i++)
            if (traversal->frames[task->body + i] == BRANCH_RUNNING)
                visit_task(traversal, &task->children[i]);
    } else if (task->kind == TASK_MACHINE) {
        visit_chart(traversal, task->chart);
    } else if (task->kind == TASK_INSTANT) {
        traversal->unsound = true;
    } else if (traversal->visit) {
        traversal->visit(task->node, traversal->states + task->body, traversal->data);
    }
}

static void visit_task(Traversal *traversal, const Task *task)
{
    const Frame *frame = (const void *)(traversal->frames + task->frame);
    if (frame->child != BETWEEN_ROUNDS)
        visit_round(traversal, task, frame->child);
    else
        traversal->unsound |= !(task->flags & (TASK_LOOPS | TASK_CLAIMS));
    // A machine counts as the leaf only if none of its updates has one.
    if (!traversal->view.leaf)
        traversal->view.leaf = task->number;
}

static void visit_brain(Traversal *traversal, const Brain *brain, const void *memory)
{
    traversal->frames = (const char *)memory + brain->frames;
    if (!((const BrainHeader *)memory)->active)
        return;
    if (brain->root)
        visit_task(traversal, brain->root);
    else
        visit_chart(traversal, brain->chart);
}

BrainView brain_view(const Brain *brain, const void *memory)
{
    uint16_t shortcut = ((const BrainHeader *)memory)->shortcut;
    if (shortcut && brain->shortcuts[shortcut - 1].tick)
        return (BrainView){brain->shortcuts[shortcut - 1].leaf->number};
    Traversal traversal = {0};
    visit_brain(&traversal, brain, memory);
    return traversal.view;
}

bool brain_is_sound(const Brain *brain, const void *memory)
{
    Traversal traversal = {.checks = true};
    visit_brain(&traversal, brain, memory);
    const BrainHeader *header = memory;
    return !traversal.unsound &&
           header->shortcut == (header->active && brain->root ? shortcut_find(brain, memory) : 0);
}

void brain_each_leaf(const Brain *brain, void *memory, LeafVisitor *visit, void *data)
{
    Traversal traversal = {.states = (char *)memory + brain->frames, .visit = visit, .data = data};
    visit_brain(&traversal, brain, memory);
}
