// Options that `run`, `test`, `sweep` and `merge` share.
#pragma once

#include "cli/cli.h"
#include "scenario/scenario.h"

// Every --set, in `arena`, as the overrides of `options`.
bool option_overrides(const Arguments *arguments, Arena *arena, LoadOptions *options, Error *error);
// Prints the warnings that cannot wait for `check`: a name that is nearly right silently changes
// the run, and so does a map that is not read as its author meant.
void warn_of_near_misses(const Diagnostics *found);
// The scenario at `path`, or the one that the first operand names, with every --set.
Scenario *named_scenario(const Arguments *arguments, const char *path, Error *error);
Scenario *operand_scenario(const Arguments *arguments, Error *error);

// --jobs, or else one for each core that the program may use.
bool option_jobs(const Arguments *arguments, uint32_t *jobs, Error *error);
// --ticks, or else TICK_NEVER.
bool option_ticks(const Arguments *arguments, Tick *ticks, Error *error);

// Fails if `name` is given together with any of `others`, which ends with NULL.
bool option_excludes(const Arguments *arguments, const char *name, const char *const *others,
                     Error *error);
// Fails if `output` is the very file that `input` is, which even --force must not replace. Either
// may be NULL.
bool output_is_apart(const char *output, const char *input, Error *error);
