// Sends a world's journal to the clients that asked for it. The session's holder writes each tick's
// notifications into the subscriptions' outboxes, on any thread; the loop then delivers them, or
// for a client that is too far behind only notes which ticks it missed.
#pragma once

#include "server/session.h"

// For the holder, after each tick. False if an outbox is full, so that it is time to deliver.
bool subscriptions_feed(Session *session);

// These are for the holder, on the loop.
void subscriptions_deliver(Session *session);
// Makes sure that the client will be told when the world stops playing, or is closed.
bool subscriptions_follow(Session *session, Client *client, Fault *fault);
// Sends a notification, whose params are JSON, once to each client that has a subscription.
void subscriptions_announce(Session *session, const char *method, const char *params);
void subscriptions_close(Session *session);

// These are for the loop, at any time.
void subscriptions_report_missed(Client *client);
void subscriptions_abandon(Client *client);
