// The viewer over HTTP, on loopback. All of a site lies under a random token: `/TOKEN/` is the
// page, and each `/TOKEN/NAME` takes a JSON object by POST and answers with JSON. No file is
// served.
//
// Any page in the user's browser can send requests here. The token keeps out those, and the
// machine's other users. Should it leak, the checks of `Host` and `Origin` still keep out a page
// from elsewhere, even one whose name has been pointed at this machine.
#pragma once

#include "json/json.h"

enum {
    SITE_MAX_BODY = 1 << 20, // bytes of a request
    SITE_MAX_CONNECTIONS = 64,
};

typedef struct Site Site;

typedef struct {
    const char *name;
    // Called on each connection's own thread, so several at once. An error is sent as plain text.
    bool (*answer)(void *data, const JsonValue *params, Buffer *reply, Error *error);
} Route;

// `mode` is the `kind` of the page's data, which tells the viewer what to ask for. `routes` ends
// with a zeroed one. Port 0 is any that is free.
Site *site_open(uint16_t port, const char *mode, const Route *routes, void *data, Error *error);
// With the token.
const char *site_address(const Site *site);
// Waits for the answers that are under way. Accepts NULL.
void site_close(Site *site);
