// A world as the server keeps it: its episode, what clients have attached to it, and the calls that
// wait for it. Sessions are counted, so that one outlives the calls that name it.
#pragma once

#include "server/call.h"
#include "server/conditions.h"
#include "server/episode.h"

typedef struct Player Player;
typedef struct Subscription Subscription;

struct Session {
    Server *server;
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
    Player *player; // NULL unless it is playing
    Tick tick;      // this and the hash are as of the latest stage
    uint64_t hash;
    size_t charged;
};

// Takes the episode over, leaving it empty, and lists the session with the server.
Session *session_add(Server *server, Episode *episode, Fault *fault);
// `id` is a whole number.
Session *session_find(const Server *server, const JsonValue *id, Fault *fault);
// Strikes it off the server's list, and tells its subscribers. It must be held, on the loop.
void session_remove(Session *session);
Session *session_retain(Session *session); // both accept NULL
void session_release(Session *session);

// For its holder.
bool session_is_usable(Session *session, bool accepts_lost_world, Fault *fault);
bool session_is_quick(const Session *session);
// The members "world", "tick" and "hash".
void session_write_state(const Session *session, Buffer *out);
// Lets the loop and the subscribers know what the holder's latest stage did.
void session_publish(Session *session);

// Steps toward a tick, a slice of time at once.
typedef struct {
    Tick goal;
    Conditions until;
    Buffer stopped; // why it stopped short, as JSON; empty unless it has
} Stride;

// One slice, which is shorter if the call's stage is on the loop. False after a fault.
bool session_advance(Call *call, Stride *stride);
bool stride_is_over(const Stride *stride, const Session *session);
void stride_free(Stride *stride);
