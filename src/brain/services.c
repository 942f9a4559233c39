// Services. The header keeps the earliest tick in which an active one may be due, so that most
// ticks look at none of them.
#include "brain/run.h"
#include "brain/timer.h"

static Tick next_interval(Mind *mind, const Service *service)
{
    Scope *scope = &mind->scope;
    double seconds = service->interval ? expr_scalar(service->interval, scope) : 0;
    double deviation = service->deviation ? expr_scalar(service->deviation, scope) : 0;
    if (deviation > 0)
        seconds += random_between(scope->random, -deviation, deviation);
    return seconds > 0 ? ticks_of(seconds, mind->tick_rate) : 1;
}

Tick timer_fire(Mind *mind, char *lasting, const Timer *timer)
{
    const Service *service = timer->service;
    if (!service->condition || expr_holds(service->condition, &mind->scope))
        instant_run(mind, lasting, &timer->instant);
    return timer->period ? timer->period : next_interval(mind, service);
}

void services_enter(BrainRun *run, const Task *task)
{
    for (const Timer *timer = task->timers; timer < task->timers_end; timer++) {
        if (timer->service->on_enter)
            *LASTING(Tick, run, timer->due) = 0;
        timer_run(run->mind, run->lasting, timer, &run->header->next_service);
    }
}

static void services_of_parallel(BrainRun *run, const Task *task)
{
    const uint8_t *branches = FRAME(uint8_t, run, task->body);
    for (uint32_t i = 0; i < task->child_count; i++)
        if (branches[i] == BRANCH_RUNNING)
            services_of_task(run, &task->children[i]);
}

void services_of_task(BrainRun *run, const Task *task)
{
    for (;;) {
        for (const Timer *timer = task->timers; timer < task->timers_end; timer++)
            timer_run(run->mind, run->lasting, timer, &run->header->next_service);
        if (!(task->flags & TASK_SHELTERS) || frame_of(run, task)->child == BETWEEN_ROUNDS)
            return;
        if (!is_serial(task))
            break;
        task = &task->children[frame_of(run, task)->child];
    }
    services_of_parallel(run, task);
}
