// A world steps in slices. A slice ends at its goal, at a stop condition, when its time is up, or
// when an outbox is full. It is spared the trip to a worker while the world is likely to be quick:
// small, with no slow tick in its latest slice, and with room in its recorder.
#include "server/worlds/session.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "run/learners.h"
#include "server/base/executor.h"
#include "server/worlds/subscription.h"
#include "json/write.h"

// In nanoseconds. The first is how long the loop may be kept; the second, other users of the world.
enum { LOOP_SLICE = 1000000, WORKER_SLICE = 5000000 };
// A world of more memory than this, with its scenario, is never taken to be quick.
enum { QUICK_FOOTPRINT = 8 << 20 };

Session *session_add(SessionTable *table, Episode *episode, Fault *fault)
{
    Session *session = malloc(sizeof *session);
    if (!session || !ARRAY_PUSH(&table->open, session)) {
        free(session);
        fault_memory(fault);
        return NULL;
    }
    *session =
        (Session){.table = table, .id = ++table->last_id, .episode = *episode, .references = 1};
    *episode = (Episode){.budget = episode->budget};
    subscriptions_attach(session);
    session_publish(session);
    return session;
}

// The place of the first session whose id is not below `id`.
static uint32_t place_of(const SessionTable *table, double id)
{
    uint32_t low = 0;
    for (uint32_t high = table->open.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if ((double)table->open.items[middle]->id < id)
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

Session *session_find(const SessionTable *table, const JsonValue *id, Fault *fault)
{
    uint32_t place = place_of(table, id->valuedouble);
    if (place < table->open.count && (double)table->open.items[place]->id == id->valuedouble)
        return table->open.items[place];
    if (id->valuedouble >= 1 && id->valuedouble <= (double)table->last_id)
        refuse_closed((uint64_t)id->valuedouble, fault);
    else
        fault_set(fault, RPC_UNKNOWN_WORLD,
                  "there is no world %.0f; world.create makes one, and world.list lists them",
                  id->valuedouble);
    return NULL;
}

void session_remove(Session *session)
{
    assert(!session->closed);
    SessionTable *table = session->table;
    uint32_t place = place_of(table, (double)session->id);
    Session **sessions = table->open.items;
    memmove(&sessions[place], &sessions[place + 1],
            (--table->open.count - place) * sizeof(Session *));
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
    budget_charge(session->table->budget, &session->charged, 0);
    free(session);
}

bool session_is_usable(Session *session, bool accepts_lost_world, Fault *fault)
{
    if (session->closed)
        return refuse_closed(session->id, fault);
    return accepts_lost_world || session->episode.run.world ||
           episode_can_step(&session->episode, fault);
}

bool session_is_quick(const Session *session)
{
    const Episode *episode = &session->episode;
    return session->slowest_tick < LOOP_SLICE && !episode->set_back &&
           episode_footprint(episode) < QUICK_FOOTPRINT &&
           !(episode->recorder && recorder_would_wait(episode->recorder));
}

bool session_is_slow(const Session *session)
{
    return session->slowest_tick / 1000000 >= PROMPT_MILLISECONDS;
}

void session_write_state(const Session *session, Buffer *out)
{
    const World *world = session->episode.run.world; // an observer sees it first
    json_number_field(out, "world", (double)session->id);
    json_number_field(out, "tick", world ? world_tick(world) : session->episode.tick);
    json_key(out, "hash");
    json_hash(out, world ? world_hash(world) : session->episode.hash);
}

void session_publish(Session *session)
{
    session->tick = session->episode.tick;
    session->hash = session->episode.hash;
    budget_charge(session->table->budget, &session->charged,
                  sizeof *session + session->breakpoints.arena.size);
    subscriptions_deliver(session);
}

static void stop_for(StepGoal *goal, const char *reason)
{
    json_open(&goal->stopped, '{');
    json_text_field(&goal->stopped, "reason", reason);
    json_close(&goal->stopped, '}');
}

static void test_for_stop(Session *session, StepGoal *goal)
{
    World *world = session->episode.run.world;
    conditions_test(&goal->until, world, "until", &goal->stopped);
    conditions_test(&session->breakpoints, world, "breakpoint", &goal->stopped);
    if (goal->stopped.length == 0 && run_is_stopped(&session->episode.run))
        stop_for(goal, "stop_when");
}

bool goal_is_over(const StepGoal *goal, const Session *session)
{
    return goal->stopped.length > 0 || session->episode.tick >= goal->tick ||
           (goal->for_learners && session->episode.run.learners->ended);
}

bool session_advance(Session *session, StepGoal *goal, bool on_loop, const atomic_bool *cancelled,
                     Fault *fault)
{
    assert(!session->closed && session->holder);
    Episode *episode = &session->episode;
    if (!episode_can_step(episode, fault) ||
        !episode_recover(episode, (Cancellation){cancelled}, fault))
        return false;
    episode->diagnostics = episode->recorder || session->subscriptions ||
                           session->breakpoints.reads_journal || goal->until.reads_journal;

    uint64_t now = uv_hrtime();
    uint64_t deadline = now + (on_loop ? LOOP_SLICE : WORKER_SLICE);
    session->slowest_tick = 0;
    bool fine = true;
    for (bool continues = true; continues && !goal_is_over(goal, session);) {
        fine = atomic_load(cancelled) ? fault_cancelled(fault)
                                      : episode_step(episode, cancelled, fault);
        if (!fine)
            break;
        test_for_stop(session, goal);
        uint64_t before = now;
        now = uv_hrtime();
        if (now - before > session->slowest_tick)
            session->slowest_tick = now - before;
        continues = subscriptions_have_room(session) && now < deadline &&
                    (!on_loop || session_is_quick(session));
    }
    if (!fine && fault->code == RPC_CANCELLED) {
        stop_for(goal, "cancelled");
        fault->code = RPC_FINE;
        fine = true;
    }
    episode_account(episode);
    return fine && (!goal->stopped.failed || fault_memory(fault));
}

void goal_free(StepGoal *goal)
{
    conditions_free(&goal->until);
    buffer_free(&goal->stopped);
}
