// How a server is started.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
