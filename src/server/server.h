// The control server: JSON-RPC 2.0 over TCP, one message a line.
//
// One thread runs a loop that owns the sockets (connection.h) and reads requests off them
// (client.h). Each request is a call (call.h) of a method (method.h), which runs in stages: short
// ones on the loop, long ones on workers. A stage that uses a world holds its session (session.h).
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "server/limits.h"

typedef struct Server Server;

// The texts must outlive the server.
typedef struct {
    const char *host;     // an IP address, or "localhost"
    uint16_t port;        // 0 picks a free one
    const char *token;    // may be NULL, if the host is a loopback address
    const char *root;     // NULL: the working directory
    const char *scenario; // for a world.create that names none; may be NULL
    uint32_t max_connections, max_worlds;
    size_t max_memory;
    double query_seconds;
    bool until_eof; // stop when standard input, a pipe, ends
} ServerOptions;

enum { SERVER_HOST_SIZE = 64 };

// Listens, and takes over the signals that end a program, for the rest of the program's life.
Server *server_open(const ServerOptions *options, Error *error);
void server_address(const Server *server, char host[SERVER_HOST_SIZE], uint16_t *port);
// Serves until a signal or a client says to stop, and then closes every world. It fails if a
// recording could not be completed.
bool server_run(Server *server, Error *error);
void server_free(Server *server); // accepts NULL
