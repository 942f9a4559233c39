// Which nodes, states and transitions any run has reached. A tree or machine that several types or
// scenarios share counts once, and is reached by a run of any of them.
#pragma once

#include <stdatomic.h>

#include "run/run.h"

typedef enum { PART_NODE, PART_STATE, PART_TRANSITION, PART_KIND_COUNT } PartKind;

typedef struct {
    PartKind kind;
    const char *file;  // of the first scenario that has it
    const char *owner; // its tree's or machine's name
    const char *name;  // for a transition, "A, B -> C when CONDITION"
    atomic_bool reached;
} Part;

// A zeroed Coverage is empty.
typedef struct {
    ARRAY(Part) parts; // in the order written
    Table by_address;  // of every copy in a model
    Table by_identity;
    Arena names;
} Coverage;

// `file` and the model must outlive the coverage.
bool coverage_add(Coverage *coverage, const char *file, const Model *model, Error *error);
// Any number of runs, on any threads, may share one coverage, which must outlive them.
bool coverage_attach(Run *run, Coverage *coverage, Error *error);
// Appends a blank line, how many parts were reached, and a line for each that was not.
void coverage_describe(const Coverage *coverage, Buffer *out);
// The same as the field "coverage", inside an object that is open.
void coverage_write_field(const Coverage *coverage, Buffer *out);
void coverage_free(Coverage *coverage);
