#include "server/player.h"

#include <stdlib.h>

#include "server/message.h"
#include "server/subscription.h"
#include "json/write.h"

enum { LONGEST_SLEEP_MILLISECONDS = 60000 };

struct Player {
    Call call; // first, so that the call leads back to its player
    Arena arena;
    Session *session;
    uv_timer_t timer;
    uint64_t began; // nanoseconds
    Tick first_tick;
    double ticks_per_second;
    Stride stride;
};

static Player *player_of(Call *call)
{
    return (Player *)call;
}

static bool has_stopped(const Player *player)
{
    return player->session->player != player;
}

// How far play should have come, as a tick and a fraction.
static double tick_due(const Player *player)
{
    double seconds = (double)(uv_hrtime() - player->began) / 1e9;
    return lesser(player->first_tick + seconds * player->ticks_per_second, MAX_TICKS);
}

// Tells those who follow the world why it has stopped of itself.
static Next announce_stop(Call *call)
{
    Player *player = player_of(call);
    if (has_stopped(player))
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
        json_raw(out, buffer_string(&player->stride.stopped));
    }
    json_close(out, '}');
    subscriptions_announce(call->session, "world.stopped", out->failed ? "{}" : out->bytes);
    player_stop(call->session);
    return CALL_ENDS;
}

static Next find_due_ticks(Call *call);

static Next play_slice(Call *call)
{
    Stride *stride = &player_of(call)->stride;
    if (!session_advance(call, stride) || stride->stopped.length > 0)
        return (Next){announce_stop, NEEDS_WORLD};
    if (stride_is_over(stride, call->session))
        return CALL_ENDS;
    return (Next){find_due_ticks, NEEDS_WORLD | AFTER_OTHERS};
}

static Next find_due_ticks(Call *call)
{
    Player *player = player_of(call);
    if (has_stopped(player))
        return CALL_ENDS;
    if (call->session->tick == MAX_TICKS) {
        fault_set(&call->fault, RPC_LIMIT, "a run ends at tick %u", MAX_TICKS);
        return announce_stop(call);
    }
    bool behind = call->session->tick < player->stride.goal;
    player->stride.goal = (Tick)tick_due(player);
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
    Player *player = timer->data;
    arena_reset(&player->arena);
    call_start(&player->call, player->session);
}

static void on_timer_closed(uv_handle_t *handle)
{
    Player *player = handle->data;
    session_release(player->session);
    stride_free(&player->stride);
    buffer_free(&player->call.result);
    arena_free(&player->arena);
    free(player);
}

static void sleep_or_go(Call *call)
{
    Player *player = player_of(call);
    if (has_stopped(player)) {
        uv_close((uv_handle_t *)&player->timer, on_timer_closed);
        return;
    }
    double seconds = (player->session->tick + 1 - tick_due(player)) / player->ticks_per_second;
    uv_update_time(player->timer.loop);
    uv_timer_start(&player->timer, wake,
                   (uint64_t)clamp(seconds * 1000 + 1, 1, LONGEST_SLEEP_MILLISECONDS), 0);
}

void player_stop(Session *session)
{
    Player *player = session->player;
    session->player = NULL;
    if (player && player->call.active)
        call_cancel(&player->call);
    else if (player)
        sleep_or_go(&player->call);
}

static Next play(Call *call)
{
    Session *session = call->session;
    const JsonValue *speed = call_param(call, "speed");
    if (speed && !(speed->number >= 1e-9))
        return call_refuse(call, speed, "the speed must be above 0; world.pause stops a world");
    if (call->server->stopping)
        fault_cancelled(&call->fault);
    if (call->fault.code || !episode_can_step(&session->episode, &call->fault) ||
        !subscriptions_follow(session, call->client, &call->fault))
        return CALL_ENDS;
    Player *player = calloc(1, sizeof *player);
    if (!player) {
        fault_memory(&call->fault);
        return CALL_ENDS;
    }
    player->call = (Call){.server = call->server,
                          .method = &catching_up,
                          .arena = &player->arena,
                          .ended = sleep_or_go};
    player->session = session_retain(session);
    player->began = uv_hrtime();
    player->first_tick = session->tick;
    player->ticks_per_second =
        (speed ? speed->number : 1) * session->episode.scenario->model.tick_rate;
    player->timer.data = player;
    uv_timer_init(&call->server->loop, &player->timer);
    player_stop(session);
    session->player = player;
    sleep_or_go(&player->call);
    return method_reply_with_state(call);
}

const Method method_play = {
    .name = "world.play",
    .summary = "Runs a world in real time, until it is paused or stopped",
    .params =
        (const Param[]){
            PARAM_WORLD,
            {"speed", IS_NUMBER, "Simulated seconds in a real one; by default 1", .most = 1e15},
            {0},
        },
    .results = method_state_results,
    .first = {play, NEEDS_TURN},
};

static Next pause_world(Call *call)
{
    player_stop(call->session);
    if (call->session->driver)
        call_cancel(call->session->driver);
    return method_reply_with_state(call);
}

const Method method_pause = {
    .name = "world.pause",
    .summary = "Stops a world's play, or another connection's step of it",
    .params = (const Param[]){PARAM_WORLD, {0}},
    .results = method_state_results,
    .first = {pause_world, NEEDS_WORLD},
    .accepts_lost_world = true,
};
