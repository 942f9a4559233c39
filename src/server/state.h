// What the parts of the server share. Workers may use the first group of fields; the
// rest is the loop's alone.
#pragma once

#include "base/array.h"
#include "scenario/scenario.h"
#include "server/allocator.h"
#include "server/connection.h"
#include "server/root.h"
#include "server/server.h"
#include "server/workers.h"

typedef struct Client Client;
typedef struct Session Session;

enum { STOP_SIGNAL_COUNT = 3 };

struct Server {
    ServerOptions options;
    Root root;
    RealPath scenario; // the default one, if it may read only under the root; otherwise empty
    Budget budget;

    uv_loop_t loop;
    uv_tcp_t listener;
    uv_timer_t accept_again;
    uv_signal_t signals[STOP_SIGNAL_COUNT];
    uv_pipe_t standard_input;
    Workers workers;
    Switchboard switchboard;
    Allocator allocator;
    bool stopping;

    Client *clients;
    uint32_t client_count;
    ARRAY(Session *) sessions; // by id
    uint32_t worlds_promised;  // to calls that are still making them
    uint64_t last_world, last_subscription;
};

// Loads the scenario that `serve` was given, on any thread. `params` may be NULL.
Scenario *server_load_default(const Server *server, const JsonValue *params, Error *error);

// Takes no more connections or requests, cancels those under way, and so lets server_run return.
void server_stop(Server *server);
