// The table of methods, and what they share. A new method is one Method, and one row in methods.c.
#pragma once

#include "server/rpc/router.h"

// Ends with NULL.
extern const Method *const methods[];

// clang-format off
#define PARAM_WORLD {"world", "The world's number", IS_WHOLE, .required = true}
#define RESULT_STATE \
    {"world", "The world's number", IS_WHOLE}, \
    {"tick", "The tick at which it stands", IS_WHOLE}, \
    {"hash", "That tick's hash, as 16 hex digits", IS_TEXT}
// clang-format on

// Only what RESULT_STATE lists, and a last stage that gives it.
extern const Field method_state_results[];
Next method_reply_with_state(Call *call);

// Stops a world's play, on the loop. A slice that is under way is cancelled. Does nothing
// if it is not playing.
void playback_stop(Session *session);

// Loads the scenario that `serve` was given, on any thread. `params` may be NULL.
Scenario *server_load_default(const Server *server, const JsonValue *params, Meter *meter,
                              Error *error);

// Takes no more connections or requests, cancels those under way, and so lets server_run return.
void server_stop(Server *server);
