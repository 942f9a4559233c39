// The places that a search among discs moves between: a square lattice of several nodes to a cell.
#pragma once

#include "nav/grid.h"

typedef struct {
    Vec2 origin;  // the place of node (0, 0)
    double grain; // nodes to a cell
} NodeFrame;

// For a walker of this radius.
static inline int32_t node_grain(double radius)
{
    enum { MOST_GRAIN = 16 };
    return 2 * (int32_t)clamp(-cell_line(-1 / radius), 1, MOST_GRAIN / 2.0);
}

static inline Vec2 in_nodes(const NodeFrame *frame, Vec2 place)
{
    return vec2_scale(vec2_sub(place, frame->origin), frame->grain);
}

static inline Vec2 node_place(const NodeFrame *frame, Cell node)
{
    return vec2_add(frame->origin, (Vec2){node.x / frame->grain, node.y / frame->grain});
}

static inline Cell node_near(const NodeFrame *frame, Vec2 place)
{
    return cell_at(vec2_add(in_nodes(frame, place), (Vec2){0.5, 0.5}));
}
