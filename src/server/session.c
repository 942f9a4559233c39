#include "server/session.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "server/subscription.h"
#include "json/write.h"

// In nanoseconds. The first is how long the loop may be kept; the second, other users of the world.
enum { LOOP_SLICE = 1000000, WORKER_SLICE = 5000000 };
// A world of more memory than this, with its scenario, is never stepped or copied on the loop.
enum { QUICK_BULK = 8 << 20 };

Session *session_add(Server *server, Episode *episode, Fault *fault)
{
    Session *session = malloc(sizeof *session);
    if (!session || !ARRAY_PUSH(&server->sessions, session)) {
        free(session);
        fault_memory(fault);
        return NULL;
    }
    *session = (Session){
        .server = server, .id = ++server->last_world, .episode = *episode, .references = 1};
    *episode = (Episode){.budget = episode->budget};
    session_publish(session);
    return session;
}

// The place of the first session whose id is not below `id`.
static uint32_t place_of(const Server *server, double id)
{
    uint32_t low = 0;
    for (uint32_t high = server->sessions.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if ((double)server->sessions.items[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool refuse_closed(uint64_t id, Fault *fault)
{
    return fault_set(fault, RPC_UNKNOWN_WORLD, "world %" PRIu64 " has been closed", id);
}

Session *session_find(const Server *server, const JsonValue *id, Fault *fault)
{
    uint32_t place = place_of(server, id->number);
    if (place < server->sessions.count && (double)server->sessions.items[place]->id == id->number)
        return server->sessions.items[place];
    if (id->number >= 1 && id->number <= (double)server->last_world)
        refuse_closed((uint64_t)id->number, fault);
    else
        fault_set(fault, RPC_UNKNOWN_WORLD,
                  "there is no world %.0f; world.create makes one, and world.list lists them",
                  id->number);
    return NULL;
}

void session_remove(Session *session)
{
    Server *server = session->server;
    uint32_t place = place_of(server, (double)session->id);
    Session **sessions = server->sessions.items;
    memmove(&sessions[place], &sessions[place + 1],
            (--server->sessions.count - place) * sizeof(Session *));
    subscriptions_close(session);
    session_release(session);
}

Session *session_retain(Session *session)
{
    if (session)
        session->references++;
    return session;
}

void session_release(Session *session)
{
    if (!session || --session->references > 0)
        return;
    episode_end(&session->episode);
    conditions_free(&session->breakpoints);
    budget_charge(&session->server->budget, &session->charged, 0);
    free(session);
}

bool session_is_usable(Session *session, bool accepts_lost_world, Fault *fault)
{
    if (session->closed)
        return refuse_closed(session->id, fault);
    return accepts_lost_world || session->episode.world ||
           episode_can_step(&session->episode, fault);
}

bool session_is_quick(const Session *session)
{
    const Episode *episode = &session->episode;
    return session->slowest_tick < LOOP_SLICE && episode_bulk(episode) < QUICK_BULK &&
           !(episode->recorder && recorder_would_wait(episode->recorder));
}

void session_write_state(const Session *session, Buffer *out)
{
    const World *world = session->episode.world;
    json_number_field(out, "world", (double)session->id);
    json_number_field(out, "tick", world ? world_tick(world) : session->tick);
    json_key(out, "hash");
    json_hash(out, world ? world_hash(world) : session->hash);
}

void session_publish(Session *session)
{
    if (session->episode.world) {
        session->tick = world_tick(session->episode.world);
        session->hash = world_hash(session->episode.world);
    }
    budget_charge(&session->server->budget, &session->charged,
                  sizeof *session + session->breakpoints.arena.size);
    subscriptions_deliver(session);
}

static void stop_for(Stride *stride, const char *reason)
{
    json_open(&stride->stopped, '{');
    json_text_field(&stride->stopped, "reason", reason);
    json_close(&stride->stopped, '}');
}

static void test_for_stop(Session *session, Stride *stride)
{
    World *world = session->episode.world;
    const Expr *stop_when = session->episode.scenario->stop_when;
    conditions_test(&stride->until, world, "until", &stride->stopped);
    conditions_test(&session->breakpoints, world, "breakpoint", &stride->stopped);
    if (stride->stopped.length == 0 && stop_when &&
        world_evaluate(world, stop_when, NO_SLOT, NULL).scalar == 1)
        stop_for(stride, "stop_when");
}

bool stride_is_over(const Stride *stride, const Session *session)
{
    return stride->stopped.length > 0 || world_tick(session->episode.world) >= stride->goal;
}

static void listen_if_needed(const Session *session, const Stride *stride)
{
    const WorldOptions options = {
        .diagnostics = session->episode.recorder || session->subscriptions ||
                       session->breakpoints.reads_journal || stride->until.reads_journal};
    world_set_options(session->episode.world, &options);
}

bool session_advance(Call *call, Stride *stride)
{
    Session *session = call->session;
    Episode *episode = &session->episode;
    if (!episode_can_step(episode, &call->fault))
        return false;
    listen_if_needed(session, stride);

    bool on_loop = !(call->next.needs & NEEDS_WORKER);
    uint64_t now = uv_hrtime();
    uint64_t deadline = now + (on_loop ? LOOP_SLICE : WORKER_SLICE);
    session->slowest_tick = 0;
    bool fine = true;
    for (bool goes_on = true; goes_on && !stride_is_over(stride, session);) {
        if (atomic_load(&call->cancelled)) {
            stop_for(stride, "cancelled");
            break;
        }
        if (!(fine = episode_step(episode, &call->fault)))
            break;
        test_for_stop(session, stride);
        bool roomy = subscriptions_feed(session);
        uint64_t before = now;
        now = uv_hrtime();
        if (now - before > session->slowest_tick)
            session->slowest_tick = now - before;
        goes_on = roomy && now < deadline && (!on_loop || session_is_quick(session));
    }
    episode_weigh(episode);
    return fine && (!stride->stopped.failed || fault_memory(&call->fault));
}

void stride_free(Stride *stride)
{
    conditions_free(&stride->until);
    buffer_free(&stride->stopped);
}
