// How one expectation fared in one run, and how that is told to people and to programs.
#pragma once

#include "scenario/scenario.h"
#include "world/world.h"

typedef enum { VERDICT_OPEN, VERDICT_HELD, VERDICT_FAILED, VERDICT_UNJUDGED } VerdictKind;

// A zeroed Verdict is open. It owns its buffers, and needs no world to be read.
typedef struct {
    VerdictKind kind;
    const char *excuse; // why it was not judged; static text
    // The rest describes a failure.
    bool invalid; // the query could not be run, so the failure says nothing of the run
    Tick tick;
    char agent[AGENT_NAME_SIZE]; // "" unless the expectation has a `for`
    Buffer message;              // what was found, with the values in it
    Buffer values;               // JSON: what the condition read, or the rows that the query gave
} Verdict;

// Leaves it open again.
void verdict_free(Verdict *verdict);

// Appends the expectation as its author wrote it: `always hp > 0, for each guard`.
void expectation_describe(const Expectation *expectation, Buffer *out);
// The fields that identify it, inside an object that is open.
void expectation_write_fields(const Expectation *expectation, Buffer *out);

// Appends a failure: `seed 7, tick 120, agent guard_1: it was false, with hp = 0`.
void verdict_describe(const Verdict *verdict, uint64_t seed, Buffer *out);
// The same as fields, inside an object that is open.
void verdict_write_fields(const Verdict *verdict, uint64_t seed, Buffer *out);
// "passed", "failed" or "not judged".
const char *verdict_name(VerdictKind kind);
