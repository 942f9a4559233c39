// Explains what an agent was doing at a tick, and why. What happened is read from the recorded
// rows. The branches not taken are found by simulating again from the nearest checkpoint;
// if that cannot be done, the answer goes without them and says why.
#pragma once

#include "record/query.h"

typedef struct {
    const char *agent;
    uint64_t tick;
    bool json;                 // one object, instead of lines for people
    bool rows_only;            // do not simulate
    const LoadOptions *host;   // may be NULL
    const QueryLimits *limits; // on the simulating; may be NULL
} WhyQuestion;

// Appends the answer to `out`.
bool why_answer(Recording *recording, const WhyQuestion *question, Buffer *out, Error *error);
