// The way into a brain: a tick, an abort, and a look at what is active.
#include "brain/run.h"

// Field by field, to leave the large explanation untouched.
static inline void run_begin(Run *run, const Brain *brain, void *memory, Mind *mind)
{
    run->mind = mind;
    run->header = memory;
    run->actor = mind->scope.actor;
    run->lasting = (char *)memory + brain->lasting;
    run->frames = (char *)memory + brain->frames;
    run->now = mind->now;
    run->wake = TICK_NEVER;
    run->before = (Random){0};
    mind->focus = (StateFocus){0};
}

static void run_services(Run *run, const Brain *brain)
{
    run->header->next_service = TICK_NEVER;
    if (run->header->active && brain->root)
        services_of_task(run, brain->root);
}

Status brain_tick(const Brain *brain, void *memory, Mind *mind)
{
    Run run;
    run_begin(&run, brain, memory, mind);
    Header *header = run.header;
    if (run.now >= header->next_service)
        run_services(&run, brain);

    Status status;
    if (brain->root)
        status = header->active ? task_continue(&run, brain->root) : task_try(&run, brain->root);
    else if (header->active)
        status = chart_continue(&run, brain->chart, false);
    else
        status = chart_start(&run, brain->chart, false);
    header->active = status == STATUS_RUNNING;

    wake_by(&run, header->next_service);
    Tick wake = run.wake > run.now ? run.wake : run.now + 1;
    if (wake < mind->wake)
        mind->wake = wake;
    return status;
}

void brain_abort(const Brain *brain, void *memory, Mind *mind, const char *reason)
{
    Run run;
    run_begin(&run, brain, memory, mind);
    if (!run.header->active)
        return;
    if (brain->root)
        task_abort(&run, brain->root, (Cause){reason});
    else
        chart_stop(&run, brain->chart, (Cause){reason});
    run.header->active = false;
    if (run.now + 1 < mind->wake)
        mind->wake = run.now + 1;
}

// A walk over the active nodes, in pre-order.
typedef struct {
    const char *frames;
    BrainView view;
    bool unsound;
    char *states; // the frames again, where there is a `visit`
    LeafVisitor *visit;
    void *data;
} Walk;

static void walk_task(Walk *walk, const Task *task);

static void walk_chart(Walk *walk, const Chart *chart)
{
    const uint32_t *indexes = (const void *)(walk->frames + chart->frame);
    for (uint32_t i = 0; i < chart->frame_size / sizeof *indexes; i++)
        walk->unsound |= indexes[i] >= chart->machine->state_count + (i > 0);
    if (walk->unsound)
        return;
    const Stage *innermost = chart_innermost(chart, walk->frames);
    if (!walk->view.state) {
        walk->view.state = innermost->number;
        walk->view.focus = stage_focus(innermost, innermost, walk->frames);
    }
    for (uint32_t i = 0; i < innermost->depth; i++)
        if (innermost->path[i]->update && stage_frame(innermost->path[i], walk->frames)->updating)
            walk_task(walk, innermost->path[i]->update);
}

static void walk_round(Walk *walk, const Task *task, uint32_t child)
{
    if (is_serial(task)) {
        if (child < task->child_count)
            walk_task(walk, &task->children[child]);
        else
            walk->unsound = true;
    } else if (task->kind == TASK_PARALLEL) {
        for (uint32_t i = 0; i < task->child_count; i++)
            if (walk->frames[task->body + i] == BRANCH_RUNNING)
                walk_task(walk, &task->children[i]);
    } else if (task->kind == TASK_MACHINE) {
        walk_chart(walk, task->chart);
    } else if (walk->visit) {
        walk->visit(task->node, walk->states + task->body, walk->data);
    }
}

static void walk_task(Walk *walk, const Task *task)
{
    const Frame *frame = (const void *)(walk->frames + task->frame);
    if (frame->child != BETWEEN_ROUNDS)
        walk_round(walk, task, frame->child);
    // A machine counts as the leaf only if none of its updates has one.
    if (!walk->view.leaf)
        walk->view.leaf = task->number;
}

static void walk_brain(Walk *walk, const Brain *brain, const void *memory)
{
    walk->frames = (const char *)memory + brain->frames;
    if (!((const Header *)memory)->active)
        return;
    if (brain->root)
        walk_task(walk, brain->root);
    else
        walk_chart(walk, brain->chart);
}

BrainView brain_view(const Brain *brain, const void *memory)
{
    Walk walk = {0};
    walk_brain(&walk, brain, memory);
    return walk.view;
}

bool brain_is_sound(const Brain *brain, const void *memory)
{
    Walk walk = {0};
    walk_brain(&walk, brain, memory);
    return !walk.unsound;
}

void brain_each_leaf(const Brain *brain, void *memory, LeafVisitor *visit, void *data)
{
    Walk walk = {.states = (char *)memory + brain->frames, .visit = visit, .data = data};
    walk_brain(&walk, brain, memory);
}
