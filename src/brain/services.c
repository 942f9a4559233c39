// Services. The header keeps the earliest tick in which an active one may be due, so that most
// ticks look at none of them.
#include "brain/run.h"

static Tick next_interval(BrainRun *run, const Service *service, Clock *clock)
{
    Scope *scope = &run->mind->scope;
    double seconds = service->interval ? expr_scalar(service->interval, scope) : 0;
    double deviation = service->deviation ? expr_scalar(service->deviation, scope) : 0;
    if (deviation > 0)
        seconds += random_between(scope->random, -deviation, deviation);
    Tick ticks = ticks_of(seconds, run->mind->tick_rate);
    ticks = ticks > 0 ? ticks : 1;
    if (!service->deviation && (!service->interval || expr_is_constant(service->interval)))
        clock->period = ticks;
    return ticks;
}

static inline void run_timer(BrainRun *run, const Timer *timer, bool forced)
{
    Clock *clock = LASTING(Clock, run, timer->clock);
    if (run->now >= clock->due || forced) {
        if (!timer->condition || expr_holds(timer->condition, &run->mind->scope))
            run_instant(run, &timer->instant);
        clock->due =
            run->now + (clock->period ? clock->period : next_interval(run, timer->service, clock));
    }
    if (clock->due < run->header->next_service)
        run->header->next_service = clock->due;
}

void services_enter(BrainRun *run, const Task *task)
{
    for (const Timer *timer = task->timers; timer < task->timers_end; timer++)
        run_timer(run, timer, timer->service->on_enter);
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
            run_timer(run, timer, false);
        if (!(task->flags & TASK_SHELTERS) || frame_of(run, task)->child == BETWEEN_ROUNDS)
            return;
        if (!is_serial(task))
            break;
        task = &task->children[frame_of(run, task)->child];
    }
    services_of_parallel(run, task);
}
