// Runs a scenario again whenever one of its files changes, or the page changes its seed or params,
// and serves the latest good run. tools/viewer/src/served/watch.js describes what it tells the
// page.
#pragma once

#include <stdatomic.h>

#include "scenario/scenario.h"

typedef struct Watch Watch;

// All that it points at must outlive the watch.
typedef struct {
    const char *path;
    uint16_t port;
    const char *seed; // in decimal, or NULL for the scenario's
    const ParamOverride *overrides;
    uint32_t override_count;
    Tick last_tick; // TICK_NEVER: the scenario's duration
    const atomic_bool *interrupt;
} WatchOptions;

// Starts to serve, with no run yet.
Watch *watch_open(const WatchOptions *options, Error *error);
const char *watch_address(const Watch *watch);
// Waits until there is cause to run, which at first there is. False once it is interrupted.
bool watch_await_change(Watch *watch);
// Loads and runs, and shows the page the run, or else the error. A further change cuts it short,
// which is no error.
bool watch_run(Watch *watch, Error *error);
void watch_close(Watch *watch); // accepts NULL
