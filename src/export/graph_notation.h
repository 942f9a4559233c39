// How each language of diagrams spells groups, nodes and edges. A label may have several lines.
#pragma once

#include "base/buffer.h"
#include "export/graph.h"

typedef enum {
    FIGURE_COMPOSITE,
    FIGURE_ACTION,
    FIGURE_STATE,
    FIGURE_FINAL_STATE,
    FIGURE_ANY_STATE,
    FIGURE_START,
} GraphFigure;

typedef enum { EDGE_CHILD, EDGE_TRANSITION, EDGE_RUNS } EdgeKind;

typedef struct {
    const char *opening, *closing, *group_closing;
    void (*group)(Buffer *out, uint32_t id, const char *label);
    void (*node)(Buffer *out, uint32_t id, GraphFigure figure, const char *label);
    void (*edge)(Buffer *out, uint32_t from, uint32_t to, EdgeKind kind, const char *label);
} Notation;

// By GraphFormat.
extern const Notation graph_notations[];
