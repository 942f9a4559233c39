// A session has two locks, both kept on the loop, so that neither needs a mutex. Its `holder` alone
// may touch the world, for a stage or several in a row. Its `driver` has the turn, which lasts to
// the end of the call: a long step lets go of the world between slices, so that others can look at
// it, but keeps the turn, so that nobody else moves it. A call that cannot have what its next stage
// needs joins the session's queue, and whenever either lock is freed the first call there that can
// go on does.
#include "server/rpc/call.h"

#include <assert.h>

#include "server/rpc/router.h"
#include "server/worlds/session.h"

static void proceed(Call *call);

static void resume(void *data)
{
    proceed(data);
}

static void resume_soon(Call *call)
{
    call->work_item = (WorkItem){.done = resume, .data = call};
    executor_defer(&call->server->executor, &call->work_item);
}

static bool needs(const Call *call, unsigned wanted)
{
    return (call->next.needs & wanted) == wanted;
}

static bool try_to_hold(Call *call)
{
    Session *session = call->session;
    bool needs_turn = needs(call, NEEDS_TURN);
    if ((session->holder && session->holder != call) ||
        (needs_turn && session->driver && session->driver != call))
        return false;
    session->holder = call;
    if (needs_turn)
        session->driver = call;
    return true;
}

static void join_queue(Call *call)
{
    Call **end = &call->session->waiting;
    while (*end)
        end = &(*end)->behind;
    call->behind = NULL;
    *end = call;
}

// Gives the world to the first waiting call that can have it.
static void pass_on(Session *session)
{
    for (Call **link = &session->waiting; *link && !session->holder; link = &(*link)->behind) {
        Call *call = *link;
        if (try_to_hold(call)) {
            *link = call->behind;
            resume_soon(call);
            return;
        }
    }
}

static void let_go(Call *call)
{
    Session *session = call->session;
    if (!session || session->holder != call)
        return;
    session_publish(session);
    if (needs(call, NEEDS_WORLD) && !needs(call, AFTER_OTHERS))
        return;
    session->holder = NULL;
    pass_on(session);
}

static void end(Call *call)
{
    assert(!call->session || call->session->holder != call);
    Session *session = call->session;
    if (call->method->clean_up && call->state)
        call->method->clean_up(call);
    if (session && session->driver == call) {
        session->driver = NULL;
        pass_on(session);
    }
    session_release(session);
    if (call->result.failed && !call->fault.code)
        fault_memory(&call->fault);
    if (call->loan.refused && call->fault.code && call->fault.error.kind == ERROR_MEMORY)
        budget_refuse(&call->server->budget, &call->fault);
    call->session = NULL;
    call->active = false;
    call->parts = NULL;
    Call *whole = call->whole;
    bool refused = call->loan.refused;
    call->ended(call);
    if (refused)
        allocator_release();
    if (whole && --whole->active_parts == 0 && whole->awaits_parts)
        resume_soon(whole);
}

static void run_stage(void *data)
{
    Call *call = data;
    Session *session = call->session;
    bool usable = !needs(call, NEEDS_WORLD) ||
                  session_is_usable(session, call->method->accepts_lost_world, &call->fault);
    call->next = usable ? call->next.stage(call) : CALL_ENDS;
    loan_repay(&call->loan);
}

static void recover_world(void *data)
{
    Call *call = data;
    if (!episode_recover(&call->session->episode, (Cancellation){&call->cancelled}, &call->fault))
        call->next = CALL_ENDS;
}

static void come_back(void *data)
{
    Call *call = data;
    call->recovering = false;
    let_go(call);
    proceed(call);
}

static void proceed(Call *call)
{
    while (call->next.stage) {
        call->awaits_parts = needs(call, AFTER_PARTS) && call->active_parts > 0;
        if (call->awaits_parts)
            return;
        if (needs(call, NEEDS_WORLD) && !try_to_hold(call)) {
            join_queue(call);
            return;
        }
        call->recovering = needs(call, NEEDS_WORLD) && call->session->episode.set_back &&
                           !call->method->accepts_lost_world;
        if (call->recovering || needs(call, NEEDS_WORKER)) {
            call->slices += needs(call, AFTER_OTHERS);
            call->work_item = (WorkItem){.work = call->recovering ? recover_world : run_stage,
                                         .done = come_back,
                                         .data = call,
                                         .likely_quick = needs(call, LIKELY_QUICK),
                                         .likely_slow = needs(call, NEEDS_WORLD) &&
                                                        session_is_slow(call->session),
                                         .slices = call->slices};
            executor_submit(&call->server->executor, &call->work_item);
            return;
        }
        run_stage(call);
        let_go(call);
    }
    end(call);
}

void call_start(Call *call, Session *session)
{
    assert(!call->active && call->method);
    call->active = true;
    call->session = session_retain(session);
    call->fault.code = RPC_FINE;
    call->next = call->method->first;
    call->slices = 0;
    call->loan = loan_open(&call->server->budget);
    call->result.meter = &call->loan.meter;
    atomic_store(&call->cancelled, false);
    call->state = arena_take(call->arena, 1, call->method->state_size);
    if (!call->state) {
        fault_memory(&call->fault);
        call->next = CALL_ENDS;
    }
    proceed(call);
}

void call_start_part(Call *whole, Call *part, Session *session)
{
    if (!part->whole) {
        part->whole = whole;
        part->next_part = whole->parts;
        whole->parts = part;
    }
    whole->active_parts++;
    call_start(part, session);
}

bool call_uses(const Call *call, const Session *session)
{
    const Call *part = call->parts;
    while (part && part->session != session)
        part = part->next_part;
    return part || call->session == session;
}

void call_cancel(Call *call)
{
    if (!call->active)
        return;
    atomic_store(&call->cancelled, true);
    for (Call *part = call->parts; part; part = part->next_part)
        call_cancel(part);
    Session *session = call->session;
    // A call that has the turn may have done things, which its next stage will report.
    if (!session || session->driver == call || call->method->uncancellable)
        return;
    for (Call **link = &session->waiting; *link; link = &(*link)->behind) {
        if (*link == call) {
            *link = call->behind;
            fault_cancelled(&call->fault);
            call->next = CALL_ENDS;
            resume_soon(call);
            return;
        }
    }
}

const JsonValue *call_param(const Call *call, const char *name)
{
    return json_given(call->params, name);
}

bool call_flag(const Call *call, const char *name)
{
    const JsonValue *flag = call_param(call, name);
    return json_is(flag, JSON_BOOL) && cJSON_IsTrue(flag);
}

Next call_fail(Call *call, RpcCode code)
{
    fault_as(&call->fault, code);
    return CALL_ENDS;
}

Next call_refuse(Call *call, const JsonValue *param, const char *message)
{
    json_fail(param, &call->fault.error, "%s", message);
    return call_fail(call, RPC_INVALID_PARAMS);
}

unsigned call_worker_if_slow(const Call *call)
{
    return NEEDS_WORKER | (session_is_quick(call->session) ? LIKELY_QUICK : 0);
}

bool call_advance(Call *call, StepGoal *goal)
{
    assert(call->session->holder == call);
    return session_advance(call->session, goal, needs(call, LIKELY_QUICK), &call->cancelled,
                           &call->fault);
}
