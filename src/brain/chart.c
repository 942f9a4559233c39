// State machines, as statecharts (Harel, 1987) with nesting and deep history but no orthogonal
// regions. The active states are the innermost one's path, so one index holds them all.
//
// A tick goes through the transitions in the order written, and stops at the first that leads from
// an active state and whose condition holds. Taking it exits states from the inside out, as far as
// those that it shares with its target, and enters the rest from the outside in. Then each active
// state's `update` runs, outermost first. So there is at most one transition in a tick.
#include <assert.h>
#include <string.h>

#include "brain/run.h"
#include "brain/timer.h"

static void focus_on(BrainRun *run, const Vertex *vertex, const Vertex *innermost)
{
    run->mind->focus = vertex_focus(vertex, innermost, run->frames);
}

static bool is_active(const Vertex *vertex, const Vertex *innermost)
{
    return vertex->depth <= innermost->depth && innermost->path[vertex->depth - 1] == vertex;
}

static void run_instants(BrainRun *run, const Instant *instants, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        instant_run(run->mind, run->lasting, &instants[i]);
}

static void report_machine(BrainRun *run, BrainEventKind kind, Passage passage, Cause cause)
{
    BrainEvent event = {kind, true, {.passage = &passage}, cause.reason, cause.explanation};
    run->mind->report(run->actor, &event);
}

// Leaves all but the `kept` outermost states.
static void exit_states(BrainRun *run, const Chart *chart, uint32_t kept, Cause cause)
{
    const Vertex *innermost = chart_innermost(chart, run->frames);
    for (uint32_t depth = innermost->depth; depth > kept; depth--) {
        const Vertex *vertex = innermost->path[depth - 1];
        focus_on(run, vertex, innermost);
        if (state_frame(vertex, run->frames)->updating)
            task_abort(run, vertex->update, cause);
        run_instants(run, vertex->exit, vertex->state->exit_count);
        if (vertex->state->history)
            *FRAME(uint32_t, run, vertex->history) = (uint32_t)(innermost - chart->vertices) + 1;
    }
}

// The innermost state that entering state `index` leads to.
static const Vertex *destination(const BrainRun *run, const Chart *chart, uint32_t index)
{
    const Vertex *vertex = &chart->vertices[index];
    while (vertex->state->initial != NO_STATE) {
        uint32_t last = vertex->state->history ? *FRAME(uint32_t, run, vertex->history) : 0;
        vertex = &chart->vertices[last > 0 ? last - 1 : vertex->state->initial];
    }
    return vertex;
}

static void enter_states(BrainRun *run, const Chart *chart, const Vertex *innermost, uint32_t kept)
{
    assert(kept < innermost->depth && innermost->state->initial == NO_STATE);
    wake_next_tick(run);
    *FRAME(uint32_t, run, chart->frame) = (uint32_t)(innermost - chart->vertices);
    for (uint32_t i = kept; i < innermost->depth; i++) {
        const Vertex *vertex = innermost->path[i];
        StateFrame *frame = FRAME(StateFrame, run, vertex->frame);
        frame->entered = run->now;
        frame->ended = STATUS_RUNNING;
        frame->updating = false;
        focus_on(run, vertex, innermost);
        run_instants(run, vertex->enter, vertex->state->enter_count);
    }
}

// The active state that the transition leads from, or NULL.
static const Vertex *source_of(const Chart *chart, const Transition *transition,
                               const Vertex *innermost)
{
    for (uint32_t i = 0; i < transition->from_count; i++)
        if (is_active(&chart->vertices[transition->from[i]], innermost))
            return &chart->vertices[transition->from[i]];
    return transition->from_count == 0 ? innermost : NULL;
}

// How many of the active states stay so on the way to `to`, which itself is always entered.
static uint32_t states_kept(const Vertex *innermost, const Vertex *to)
{
    uint32_t kept = 0;
    while (kept + 1 < to->depth && is_active(to->path[kept], innermost))
        kept++;
    return kept;
}

static Cause cause_of_transition(BrainRun *run, const Transition *transition)
{
    return transition->when ? cause_of(run, transition->when) : (Cause){0};
}

static void take(BrainRun *run, const Chart *chart, const Transition *transition)
{
    Cause cause = cause_of_transition(run, transition);
    const Vertex *from = chart_innermost(chart, run->frames);
    uint32_t kept = states_kept(from, &chart->vertices[transition->to]);
    exit_states(run, chart, kept, cause);
    const Vertex *to = destination(run, chart, transition->to);
    Passage passage = {chart->machine, from->state, to->state, transition};
    report_machine(run, BRAIN_TRANSITION, passage, cause);
    enter_states(run, chart, to, kept);
}

static void pass_over(BrainRun *run, const Chart *chart, const Transition *transition)
{
    Passage passage = {
        .machine = chart->machine,
        .from = chart_innermost(chart, run->frames)->state,
        .to = chart->vertices[transition->to].state,
        .transition = transition,
    };
    report_machine(run, BRAIN_PASSED_OVER, passage, cause_of_transition(run, transition));
}

static void consider_transitions(BrainRun *run, const Chart *chart)
{
    const Machine *machine = chart->machine;
    const Vertex *innermost = chart_innermost(chart, run->frames);
    for (uint32_t i = 0; i < machine->transition_count; i++) {
        const Transition *transition = &machine->transitions[i];
        const Vertex *source = source_of(chart, transition, innermost);
        const Vertex *to = &chart->vertices[transition->to];
        if (!source ||
            (innermost->final_depth > 0 && states_kept(innermost, to) < innermost->final_depth))
            continue;
        focus_on(run, source, innermost);
        bool chosen = !transition->when || run_holds(run, transition->when);
        if (chosen && (transition->reenter || !is_active(to, innermost)))
            take(run, chart, transition);
        else if (run->mind->detail == DETAIL_CHECKS)
            pass_over(run, chart, transition);
        if (chosen)
            return;
    }
}

static Status update_states(BrainRun *run, const Chart *chart, bool ends)
{
    const Vertex *innermost = chart_innermost(chart, run->frames);
    if (ends && innermost->final_depth > 0) {
        exit_states(run, chart, 0, (Cause){"the machine reached a final state"});
        return STATUS_SUCCESS;
    }
    for (uint32_t i = 0; i < innermost->depth; i++) {
        const Vertex *vertex = innermost->path[i];
        if (!vertex->update)
            continue;
        StateFrame *frame = FRAME(StateFrame, run, vertex->frame);
        focus_on(run, vertex, innermost);
        if (frame->updating && vertex->update->flags & TASK_SERVED)
            services_of_task(run, vertex->update);
        Status status =
            frame->updating ? task_continue(run, vertex->update) : task_try(run, vertex->update);
        frame->updating = status == STATUS_RUNNING;
        if (status != STATUS_RUNNING)
            frame->ended = (uint8_t)status;
    }
    return STATUS_RUNNING;
}

Status chart_start(BrainRun *run, const Chart *chart, bool ends)
{
    StateFocus outer = run->mind->focus;
    memset(run->frames + chart->frame, 0, chart->frame_size);
    const Vertex *to = destination(run, chart, chart->machine->initial);
    report_machine(run, BRAIN_TRANSITION, (Passage){chart->machine, .to = to->state}, (Cause){0});
    enter_states(run, chart, to, 0);
    Status status = update_states(run, chart, ends);
    run->mind->focus = outer;
    return status;
}

Status chart_continue(BrainRun *run, const Chart *chart, bool ends)
{
    StateFocus outer = run->mind->focus;
    consider_transitions(run, chart);
    Status status = update_states(run, chart, ends);
    run->mind->focus = outer;
    return status;
}

void chart_stop(BrainRun *run, const Chart *chart, Cause cause)
{
    StateFocus outer = run->mind->focus;
    exit_states(run, chart, 0, cause);
    run->mind->focus = outer;
}
