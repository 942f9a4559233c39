// What `run` prints once the run has ended.
#pragma once

#include "batch/play.h"
#include "run/mishaps.h"

bool run_has_failures(const Play *play);
// A short summary for people, and what to try next.
void run_report_text(const Play *play, const Mishaps *mishaps, Buffer *out);
// One object. `seconds` is the wall time that the run took.
void run_report_json(const Play *play, const Mishaps *mishaps, double seconds, Buffer *out);
