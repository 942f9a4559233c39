// What a world and its lanes keep to make searches cheap. None of it affects a result.
#pragma once

#include "expr/expr.h"

// See sense/populations.h.
typedef struct Population Population;

typedef struct {
    uint64_t still, stills; // the number of the one under way, or 0; and how many there have been
    uint64_t arrivals;      // of agents other than missiles
    Population *rows;       // a hash table
    uint32_t row_count;
} Populations;

// One of the nearest that a search has found; see sense/outward.c.
typedef struct {
    double distance;
    uint64_t rank; // a slot or a handle
} Ranking;

enum { MOST_QUESTION_INPUTS = 8 };

// A call about a group, and all that it takes from whoever asks; see actions/questions.h.
typedef struct {
    const Expr *call;
    uint64_t spelling; // tells apart calls that have had one address in turn
    double inputs[MOST_QUESTION_INPUTS];
} Question;

typedef struct {
    double handle, score; // both unset if there is nobody
} Contender;

// What some members of a group come to.
typedef struct {
    uint32_t count;
    Vec3 total;
    double bulk; // the sizes of all that is in `total`; INFINITY unless all of it is on the lattice
    Contender first, second;
} Summary;

typedef struct {
    Question question;
    Summary summary;
    uint64_t still; // in which it holds
    bool reused;
} Answer;
