// The envelope of JSON-RPC 2.0: what makes a request, and how a reply is spelled.
#pragma once

#include "server/rpc/router.h"
#include "server/transport/connection.h"

// Checks the envelope, finds the method, and checks the params against it. Unless `trusted`, the
// only method is the one that takes the token.
const Method *message_read_request(const Method *const *methods, const JsonValue *request,
                                   bool trusted, Fault *fault);
// Whether it is a notification, which is never answered. A malformed request is none.
bool message_is_notification(const JsonValue *request, RpcCode outcome);

// `request` may be NULL or malformed; the id is then null.
void message_write_result(const JsonValue *request, const Buffer *result, Buffer *out);
void message_write_fault(const JsonValue *request, const Fault *fault, Buffer *out);

// Whether a connection's first line is what a web browser would send: HTTP, or a TLS handshake.
bool message_is_from_a_browser(Line line);
