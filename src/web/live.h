// Serves the viewer on a control server's worlds. It is an ordinary client of that server, so what
// a page does is checked, ordered and recorded as any script's requests are.
// tools/viewer/src/served/live.js describes what it tells the page.
#pragma once

#include "web/remote.h"

enum {
    LIVE_MAX_MIRRORS = 8, // worlds that are followed at once
    // How far back a page begins, in ticks times agents, and at most in ticks.
    LIVE_MAX_AGENT_TICKS = 4000000,
    LIVE_MAX_TICKS = 200000,
};

typedef struct Live Live;

// What `remote` points at must outlive it.
Live *live_open(const Remote *remote, uint16_t port, Error *error);
const char *live_address(const Live *live);
// Call it once the server has closed its connections. Accepts NULL.
void live_close(Live *live);
