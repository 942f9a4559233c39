// The methods that play a world in real time, and pause it. The ticks that are due are counted from
// the moment that play began, so lateness never adds up; a world that cannot keep pace runs as fast
// as it can.
#include <stdlib.h>

#include "server/methods/methods.h"
#include "server/rpc/client.h"
#include "server/worlds/subscription.h"
#include "json/write.h"

enum { LONGEST_SLEEP_MILLISECONDS = 60000 };

struct Playback {
    Call call; // first, so that the call leads back to its playback
    Arena arena;
    Session *session;
    uv_timer_t timer;
    uint64_t began; // nanoseconds
    Tick first_tick;
    double ticks_per_second;
    StepGoal goal;
};

static Playback *playback_of(Call *call)
{
    return (Playback *)call;
}

static bool has_stopped(const Playback *playback)
{
    return playback->session->playback != playback;
}

// How far play should have come, as a tick and a fraction.
static double tick_due(const Playback *playback)
{
    double seconds = (double)(uv_hrtime() - playback->began) / 1e9;
    return lesser(playback->first_tick + seconds * playback->ticks_per_second, MAX_TICKS);
}

// Tells those who follow the world why it has stopped of itself.
static Next announce_stop(Call *call)
{
    Playback *playback = playback_of(call);
    if (has_stopped(playback))
        return CALL_ENDS;
    Buffer *out = &call->result;
    json_open(out, '{');
    session_write_state(call->session, out);
    json_key(out, "stopped");
    if (call->fault.code) {
        json_open(out, '{');
        json_text_field(out, "reason", "error");
        json_text_field(out, "message", call->fault.error.message);
        json_close(out, '}');
    } else {
        json_raw(out, buffer_string(&playback->goal.stopped));
    }
    json_close(out, '}');
    subscriptions_announce(call->session, "world.stopped", out->failed ? "{}" : out->bytes);
    playback_stop(call->session);
    return CALL_ENDS;
}

static Next find_due_ticks(Call *call);

static Next play_slice(Call *call)
{
    StepGoal *goal = &playback_of(call)->goal;
    if (!call_advance(call, goal) || goal->stopped.length > 0)
        return (Next){announce_stop, NEEDS_WORLD};
    if (goal_is_over(goal, call->session))
        return CALL_ENDS;
    return (Next){find_due_ticks, NEEDS_WORLD | AFTER_OTHERS};
}

static Next find_due_ticks(Call *call)
{
    Playback *playback = playback_of(call);
    if (has_stopped(playback))
        return CALL_ENDS;
    if (call->session->tick == MAX_TICKS) {
        fault_set(&call->fault, RPC_LIMIT, "a run ends at tick %u", MAX_TICKS);
        return announce_stop(call);
    }
    bool behind = call->session->tick < playback->goal.tick;
    playback->goal.tick = (Tick)tick_due(playback);
    unsigned where = behind ? NEEDS_WORKER | AFTER_OTHERS : call_worker_if_slow(call);
    return (Next){play_slice, NEEDS_WORLD | where};
}

// The server's own call, which plays the ticks that have come due.
static const Method catching_up = {
    .first = {find_due_ticks, NEEDS_WORLD},
    .accepts_lost_world = true,
};

static void wake(uv_timer_t *timer)
{
    Playback *playback = timer->data;
    arena_reset(&playback->arena);
    call_start(&playback->call, playback->session);
}

static void on_timer_closed(uv_handle_t *handle)
{
    Playback *playback = handle->data;
    session_release(playback->session);
    goal_free(&playback->goal);
    buffer_free(&playback->call.result);
    arena_free(&playback->arena);
    free(playback);
}

static void sleep_or_go(Call *call)
{
    Playback *playback = playback_of(call);
    if (has_stopped(playback)) {
        uv_close((uv_handle_t *)&playback->timer, on_timer_closed);
        return;
    }
    double seconds =
        (playback->session->tick + 1 - tick_due(playback)) / playback->ticks_per_second;
    uv_update_time(playback->timer.loop);
    uv_timer_start(&playback->timer, wake,
                   (uint64_t)clamp(seconds * 1000 + 1, 1, LONGEST_SLEEP_MILLISECONDS), 0);
}

void playback_stop(Session *session)
{
    Playback *playback = session->playback;
    session->playback = NULL;
    if (playback && playback->call.active)
        call_cancel(&playback->call);
    else if (playback)
        sleep_or_go(&playback->call);
}

static Next play(Call *call)
{
    Session *session = call->session;
    const JsonValue *speed = call_param(call, "speed");
    if (speed && !(speed->valuedouble >= 1e-9))
        return call_refuse(call, speed, "the speed must be above 0; world.pause stops a world");
    if (call->server->stopping)
        fault_cancelled(&call->fault);
    if (call->fault.code || !episode_can_step(&session->episode, &call->fault) ||
        !subscriptions_follow(session, &call->client->subscriber, &call->fault))
        return CALL_ENDS;
    Playback *playback = calloc(1, sizeof *playback);
    if (!playback) {
        fault_memory(&call->fault);
        return CALL_ENDS;
    }
    playback->call = (Call){.server = call->server,
                            .method = &catching_up,
                            .arena = &playback->arena,
                            .ended = sleep_or_go};
    playback->session = session_retain(session);
    playback->began = uv_hrtime();
    playback->first_tick = session->tick;
    playback->ticks_per_second =
        (speed ? speed->valuedouble : 1) * session->episode.run.scenario->model.tick_rate;
    playback->timer.data = playback;
    uv_timer_init(&call->server->loop, &playback->timer);
    playback_stop(session);
    session->playback = playback;
    sleep_or_go(&playback->call);
    return method_reply_with_state(call);
}

const Method method_play = {
    .name = "world.play",
    .summary = "Runs a world in real time, until it is paused or stopped",
    .params =
        (const Field[]){
            PARAM_WORLD,
            {"speed", "Simulated seconds in a real one; by default 1", IS_NUMBER,
             .range = AT_MOST(1e15)},
            {0},
        },
    .results = method_state_results,
    .first = {play, NEEDS_TURN},
};

static void stop_stepping(Session *session)
{
    playback_stop(session);
    if (session->driver)
        call_cancel(session->driver);
}

// Somebody may have set it going again while this call waited.
static Next confirm_pause(Call *call)
{
    stop_stepping(call->session);
    return method_reply_with_state(call);
}

static Next pause_world(Call *call)
{
    stop_stepping(call->session);
    return (Next){confirm_pause, NEEDS_WORLD};
}

const Method method_pause = {
    .name = "world.pause",
    .summary = "Stops a world's play, or another connection's step of it",
    .params = (const Field[]){PARAM_WORLD, {0}},
    .results = method_state_results,
    .first = {pause_world, 0},
    .accepts_lost_world = true,
};
