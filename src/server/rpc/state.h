// What the parts of the server share. Workers may use the first group of fields; the
// rest is the loop's alone.
#pragma once

#include "server/base/allocator.h"
#include "server/base/executor.h"
#include "server/base/options.h"
#include "server/base/root.h"
#include "server/transport/connection.h"
#include "server/worlds/session.h"

typedef struct Client Client;
typedef struct Method Method;
typedef struct Server Server;

enum { STOP_SIGNAL_COUNT = 3 };

struct Server {
    ServerOptions options;
    Root root;
    RealPath scenario; // the default one, if it may read only under the root; otherwise empty
    Budget budget;
    const Method *const *methods; // ends with NULL

    uv_loop_t loop;
    uv_tcp_t listener;
    uv_timer_t accept_again;
    uv_signal_t signals[STOP_SIGNAL_COUNT];
    uv_pipe_t standard_input;
    Executor executor;
    Transport transport;
    Allocator allocator;
    bool stopping;

    Client *clients;
    uint32_t client_count;
    SessionTable sessions;
};
