// The options with which `view` and `export` take a part of a recording.
#pragma once

#include "cli/cli.h"
#include "export/excerpt.h"

// Rows for a table of options.
#define OPTION_TICK_RANGE                                                                          \
    {                                                                                              \
        "--ticks", "A:B", "only ticks A to B, both included; either may be left out"               \
    }
#define OPTION_AGENTS                                                                              \
    {                                                                                              \
        "--agents", "NAMES", "only these agents, types, teams or patterns, with commas between",   \
            .repeats = true                                                                        \
    }

// `excerpt` must be zeroed, and is to be closed even after a failure. A sweep's file leaves it as
// it is, and refuses both options.
bool option_excerpt(const Arguments *arguments, Recording *file, Excerpt *excerpt, Error *error);
