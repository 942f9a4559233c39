// What the hunt tells worlds apart by. A trait is one thing that a world has reached: a node, a
// state, a transition, a cell, a key's value, or so small a gap between the sides of a comparison.
#pragma once

#include "run/run.h"

// Its two names are hashes, of addresses among other things, so only their equality may matter.
typedef struct {
    uint64_t name;
    uint64_t family; // such as all the values of one key
    double gap;      // of a comparison; otherwise 0
} Trait;

typedef struct {
    const Expr *expr;
    const AgentType *type; // whose agents evaluate it; NULL for no agent
} Comparison;

// The comparisons of numbers in expectations, triggers and brains. Its owner frees `items`.
typedef ARRAY(Comparison) Comparisons;

// A zeroed one is empty. Its owner frees `list.items`.
typedef struct {
    ARRAY(Trait) list;
    bool failed; // memory ran out
} Traits;

// False when memory runs out.
bool comparisons_gather(Comparisons *comparisons, const Scenario *scenario);

// Has each tick add the nodes that it enters and the transitions that it takes.
bool traits_attach(Run *run, Traits *traits, Error *error);
// Adds those of the world as it stands. The scenario has an environment.
bool traits_survey(Traits *traits, Run *run, const Comparisons *comparisons, Error *error);
