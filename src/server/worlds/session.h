// A world as the server keeps it: its episode, what clients have attached to it, and the calls that
// wait for it. Sessions are counted, so that one outlives the calls that name it.
#pragma once

#include "server/worlds/conditions.h"
#include "server/worlds/episode.h"

typedef struct Call Call;
typedef struct Playback Playback;
typedef struct Session Session;
typedef struct Subscription Subscription;

// A server's sessions. Workers may use `budget`; the rest is the loop's alone.
typedef struct {
    Budget *budget;
    ARRAY(Session *) open; // by id
    uint32_t reserved;     // places for calls that are still making their worlds
    uint64_t last_id, last_subscription;
} SessionTable;

struct Session {
    SessionTable *table;
    uint64_t id;

    // For the call that holds the session. The episode's scenario, seed and recording name change
    // only on the loop, which may therefore always read them.
    Episode episode;
    Conditions breakpoints;
    Subscription *subscriptions;
    uint64_t slowest_tick; // nanoseconds, in the latest slice
    bool closed;

    // For the loop.
    unsigned references;
    Call *holder, *driver; // the calls that have the world and the turn
    Call *waiting;
    Playback *playback; // NULL unless it is playing
    Tick tick;          // this and the hash are as of the latest stage
    uint64_t hash;
    size_t charged;
};

// Takes the episode over, leaving it empty, and lists the session in the table.
Session *session_add(SessionTable *table, Episode *episode, Fault *fault);
// `id` is a whole number.
Session *session_find(const SessionTable *table, const JsonValue *id, Fault *fault);
// Strikes it off the table, and tells its subscribers. It must be held, on the loop.
void session_remove(Session *session);
Session *session_retain(Session *session); // both accept NULL
void session_release(Session *session);

// For its holder.
bool session_is_usable(Session *session, bool accepts_lost_world, Fault *fault);
bool session_is_quick(const Session *session);
bool session_is_slow(const Session *session); // too slow for a step of it to be answered promptly
// The members "world", "tick" and "hash".
void session_write_state(const Session *session, Buffer *out);
// Lets the loop and the subscribers know what the holder's latest stage did.
void session_publish(Session *session);

// Steps toward a tick, a slice of time at once.
typedef struct {
    Tick tick;
    Conditions until;
    bool for_learners; // it is over once their episode is
    Buffer stopped;    // why it stopped short, as JSON; empty unless it has
} StepGoal;

// One slice, which is shorter on the loop than on a worker. False after a fault.
bool session_advance(Session *session, StepGoal *goal, bool on_loop, const atomic_bool *cancelled,
                     Fault *fault);
bool goal_is_over(const StepGoal *goal, const Session *session);
void goal_free(StepGoal *goal);
