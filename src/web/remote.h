// Calls the control server's methods, as any client does. Each call has a connection of its own, so
// any number of threads may call at once, and a pause can reach a step that is under way.
#pragma once

#include "json/json.h"

typedef struct {
    const char *host; // an IP address
    uint16_t port;
    const char *token; // may be NULL
} Remote;

// `params` is a JSON object. The result lives in `arena`. The server's refusal is an error of
// input.
const JsonValue *remote_call(const Remote *remote, const char *method, const Buffer *params,
                             Arena *arena, Error *error);
