// Running an instant action, and a service if it is due. `lasting` is what their offsets are from.
#pragma once

#include "brain/program.h"

static inline void write_key(Mind *mind, const KeyWrite *write)
{
    double value = expr_scalar(write->value, &mind->scope);
    if (value != mind->scope.cells[write->cell])
        write->store(mind->scope.actor, write, value);
}

static inline void instant_run(Mind *mind, char *lasting, const Instant *instant)
{
    if (instant->write.value)
        write_key(mind, &instant->write);
    else
        instant->start(mind->scope.actor, instant->action, lasting + instant->state);
}

// Runs the service, due or not, and returns the ticks until it is due again.
Tick timer_fire(Mind *mind, char *lasting, const Timer *timer);

// Runs it if it is due, and brings `*next` forward to when it is due again.
static inline void timer_run(Mind *mind, char *lasting, const Timer *timer, Tick *next)
{
    Tick *due = (Tick *)(void *)(lasting + timer->due);
    if (mind->now >= *due && timer->only_writes) {
        write_key(mind, &timer->instant.write);
        *due = mind->now + timer->period;
    } else if (mind->now >= *due) {
        *due = mind->now + timer_fire(mind, lasting, timer);
    }
    if (*due < *next)
        *next = *due;
}
