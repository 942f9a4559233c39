// The rows that describe a run before it starts: `meta`, the kinds of event, and each type's keys
// and nodes.
#pragma once

#include "record/pending.h"
#include "scenario/scenario.h"

void preamble_add(Pending *pending, const Scenario *scenario, uint64_t seed);
// Adds or replaces a row of `meta`.
void preamble_note(Pending *pending, const char *key, const char *value);
