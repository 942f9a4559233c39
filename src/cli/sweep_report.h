// The closing summary of `sweep` and `merge`.
#pragma once

#include "cli/cli.h"

// Prints what the sweep's file at `path` holds: tables for people, or one JSON object.
ExitStatus sweep_report(const char *path, bool json);
