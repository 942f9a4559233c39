// Sends a world's journal to the clients that asked for it. The session's holder writes each tick's
// notifications into the subscriptions' outboxes, on any thread; the loop then delivers them, or
// for a subscriber that is too far behind only notes which ticks it missed.
#pragma once

#include "server/transport/connection.h"
#include "server/worlds/session.h"

// One connection's subscriptions, to any worlds. For the loop.
typedef struct {
    Connection *connection;
    Subscription *subscriptions;
    uint32_t subscription_count;
    bool has_missed; // notifications, and has yet to be told
} Subscriber;

// For the holder. The first makes them an observer of the session's run, whenever that is a new
// one. The second is false once an outbox is full, so that it is time to deliver.
void subscriptions_attach(Session *session);
bool subscriptions_have_room(const Session *session);

// These are for the holder, on the loop.
void subscriptions_deliver(Session *session);
// Returns the new subscription's number, or 0 after a fault. The two lists may be NULL, for all.
uint64_t subscriptions_add(Session *session, Subscriber *subscriber, const JsonValue *kinds,
                           const JsonValue *agents, bool every_tick, Fault *fault);
// Ends the one of that number, or with NULL all of them. Returns how many.
unsigned subscriptions_remove(Session *session, Subscriber *subscriber, const JsonValue *id);
// Makes sure that the subscriber will be told when the world stops playing, or is closed.
bool subscriptions_follow(Session *session, Subscriber *subscriber, Fault *fault);
// Sends a notification, whose params are JSON, once to each subscriber that has a subscription.
void subscriptions_announce(Session *session, const char *method, const char *params);
void subscriptions_close(Session *session);

// These are for the loop, at any time.
void subscriptions_report_missed(Subscriber *subscriber);
void subscriptions_abandon(Subscriber *subscriber);
