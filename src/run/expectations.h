// Judges `always`, `never`, `eventually` and `at_end`, tick by tick. They speak of the scenario's
// own run, so they are settled where that ends, even if this one goes on.
#pragma once

#include "run/run.h"
#include "run/verdict.h"

// `verdicts` has one for each of the scenario's expectations, and must outlive the run. Those that
// are open are settled as soon as they can be, except for queries.
bool expectations_attach(Run *run, Verdict *verdicts, Error *error);
// The same for a fresh fork of `run`, whose expectations are attached and have not failed. The fork
// remembers what had been met, and `verdicts`, which are zeroed, begin as those of `run` stand.
bool expectations_attach_fork(Run *fork, const Run *run, Verdict *verdicts, Error *error);
