// One connection's side of JSON-RPC. Its requests are carried out one at a time, in the order sent,
// so that a script gives the same run however its packets are timed or split.
#pragma once

#include "server/rpc/call.h"
#include "server/worlds/subscription.h"

struct Client {
    Server *server;
    Connection connection;
    Client *next, **link; // in the server's list
    bool trusted;         // it has given the token, or there is none
    bool dismissed;       // it gets no further request answered
    Subscriber subscriber;

    Call call;
    const JsonValue *message; // the request or batch under way; or NULL
    const JsonValue *request; // the one of the message whose turn it is; or NULL
    bool message_cancelled;

    // Private.
    Arena arena;
    Buffer batch_replies;
    size_t charged;
    uv_timer_t timer;
    WorkItem work_item;
    bool yielded; // its work item is out, to parse a line or only to let others have a turn
    Line line;
    const JsonValue *parsed;
    size_t peeked;
    uint64_t probed_at, flushed_at;
    bool spoken, closed, released;
};

// Lets the transport's connections belong to clients.
void clients_attach(Transport *transport);
// A client in the server's list, whose connection is yet to be opened. NULL if memory ran out.
Client *client_create(Server *server);
// False if memory ran out; the connection then still waits at the listener.
bool client_accept(Server *server);
// Once it has given the token.
void client_trust(Client *client);
// Cancels its request, and closes the connection once that is answered, or after a short while.
void client_dismiss(Client *client);
// Cancels every step and query of the session's world.
void clients_cancel_long_calls(Server *server, const Session *session);
