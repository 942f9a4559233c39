// For subcommands that take long: a progress line, and a clean stop on Ctrl-C or SIGTERM.
#pragma once

#include <stdatomic.h>

#include "cli/cli.h"

// One line on standard error, which is drawn only if that is a terminal.
typedef struct {
    const char *unit; // "ticks"
    bool terminal, drawn;
    uint64_t started, last_drawn; // in nanoseconds
    uint64_t done_at_start;
} Progress;

// `done` is the work that was done earlier, and says nothing of the speed.
Progress progress_start(const char *unit, uint64_t done);
// Cheap enough to call for every tick. `progress` is a Progress.
void progress_update(void *progress, uint64_t done, uint64_t total);
// Wipes the line. The next update draws it again.
void progress_clear(Progress *progress);
double progress_seconds(const Progress *progress);

// From now on the two signals only set this flag.
const atomic_bool *interrupt_watch(void);
// `status`, or after a signal 128 plus its number, as a shell would report it.
ExitStatus interrupt_status(ExitStatus status);
