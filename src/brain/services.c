// Services. The header keeps the earliest tick in which an active one may be due, so that most
// ticks look at none of them.
#include "brain/run.h"

static Tick interval_of(Run *run, const Service *service)
{
    Scope *scope = &run->mind->scope;
    double seconds = service->interval ? expr_scalar(service->interval, scope) : 0;
    if (service->deviation) {
        double deviation = expr_scalar(service->deviation, scope);
        if (deviation > 0)
            seconds += random_between(scope->random, -deviation, deviation);
    }
    Tick ticks = ticks_of(seconds, run->mind->tick_rate);
    return ticks > 0 ? ticks : 1;
}

static inline void run_timers(Run *run, const Task *task, bool entering)
{
    const Timer *end = task->timers + task->timer_count;
    for (const Timer *timer = task->timers; timer < end; timer++) {
        Tick *due = LASTING(Tick, run, timer->due);
        if (run->now >= *due || (entering && timer->service->on_enter)) {
            run_instant(run, timer->instant.action, timer->instant.state);
            *due = run->now + interval_of(run, timer->service);
        }
        if (*due < run->header->next_service)
            run->header->next_service = *due;
    }
}

void services_enter(Run *run, const Task *task)
{
    run_timers(run, task, true);
}

static void services_of_parallel(Run *run, const Task *task)
{
    const uint8_t *branches = FRAME(uint8_t, run, task->body);
    for (uint32_t i = 0; i < task->child_count; i++)
        if (branches[i] == BRANCH_RUNNING)
            services_of_task(run, &task->children[i]);
}

void services_of_task(Run *run, const Task *task)
{
    while (task->flags & TASK_SERVED) {
        run_timers(run, task, false);
        uint32_t child = frame_of(run, task)->child;
        if (!(task->flags & TASK_SHELTERS) || child == BETWEEN_ROUNDS)
            return;
        if (task->kind == TASK_PARALLEL) {
            services_of_parallel(run, task);
            return;
        }
        if (task->kind == TASK_MACHINE) {
            services_of_chart(run, task->chart);
            return;
        }
        task = &task->children[child];
    }
}

void services_of_chart(Run *run, const Chart *chart)
{
    StateFocus outer = run->mind->focus;
    const Stage *innermost = chart_innermost(chart, run->frames);
    for (uint32_t i = 0; i < innermost->depth; i++) {
        const Stage *stage = innermost->path[i];
        if (stage_frame(stage, run->frames)->updating) {
            run->mind->focus = stage_focus(stage, innermost, run->frames);
            services_of_task(run, stage->update);
        }
    }
    run->mind->focus = outer;
}
