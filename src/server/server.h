// The control server: JSON-RPC 2.0 over TCP, one message a line.
//
// One loop owns the sockets (transport/connection.h) and reads requests off them
// (rpc/client.h). Each request is a call (rpc/call.h) of a method (methods/methods.h), which runs
// in stages: short ones on the loop, any that may be long as work (base/executor.h). A stage that
// uses a world holds its session (worlds/session.h).
#pragma once

#include "base/error.h"
#include "server/base/limits.h"
#include "server/base/options.h"

typedef struct Server Server;

enum { SERVER_HOST_SIZE = 64 };

// Listens, and takes over the signals that end a program, for the rest of the program's life.
Server *server_open(const ServerOptions *options, Error *error);
// The first part of that, which touches nothing outside. `server` is zeroed but for its loop.
void server_init(Server *server, const ServerOptions *options);
void server_address(const Server *server, char host[SERVER_HOST_SIZE], uint16_t *port);
// Serves until a signal or a client says to stop, and then closes every world. It fails if a
// recording could not be completed.
bool server_run(Server *server, Error *error);
void server_free(Server *server); // accepts NULL
