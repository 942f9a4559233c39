// Least-cost 8-way paths that cut no corner. The grid says what can be walked: see grid_view.
#pragma once

#include "nav/grid.h"

enum { PATH_MAX_WIDTH = 256 }; // cells; a wider walker goes in a straight line or not at all

// Scratch memory for one thread's searches, and a cache of lengths. Neither can affect a result.
typedef struct Search Search;

Search *search_new(void);
void search_free(Search *search); // accepts NULL
size_t search_bytes(const Search *search);
// How many queries so far needed a search: not a straight line, a refusal or a known length.
uint64_t search_count(const Search *search);

// Ground that the walker's centre keeps off.
typedef struct {
    Vec2 centre;
    double radius;
} Disc;

// One who is in the disc already may leave it.
static inline bool disc_cuts(const Disc *disc, Vec2 from, Vec2 along)
{
    Vec2 offset = vec2_sub(disc->centre, from);
    double ahead = vec2_dot(offset, along), squared = vec2_dot(along, along);
    double apart = vec2_dot(offset, offset) - disc->radius * disc->radius;
    double passed = lesser(ahead, squared); // up to where it is nearest
    return (ahead > 0) & (apart * squared < passed * (2 * ahead - passed));
}

// All that follows `radius` may be left zero.
typedef struct {
    Vec2 from, to;
    double radius;
    const Going *going; // by kind; NULL for the terrain's own
    double reach;       // it may end this near to `to`, which may then be in a wall or cut off
    bool (*accepts)(const void *data, Vec2 end); // a further test of where it may end
    const void *data;
    bool partial; // if there is no way, it ends as near as it can
    const Disc *discs;
    uint32_t disc_count;
    double longest;      // among discs, a way that is longer than this is not looked for
    uint32_t most_nodes; // nor one that takes more than these to find
    // A way by the walls alone. With one, only what nav/flood.h finds close at hand is looked for.
    const Vec2 *onward;
    uint32_t onward_count;
} PathQuery;

static inline bool discs_clear(const PathQuery *query, Vec2 from, Vec2 to)
{
    bool cut = false;
    for (uint32_t i = 0; i < query->disc_count; i++)
        cut |= disc_cuts(&query->discs[i], from, vec2_sub(to, from));
    return !cut;
}

typedef struct {
    const Vec2 *corners; // without the start, the goal last; good until the search's next use
    uint32_t count;      // 0 if there is no way
    uint32_t work;       // steps spent, for budgets; a function of the grid and the query alone
    const Link *link;    // the first that it takes, or NULL; both ends of a link are corners
    uint32_t on_foot;    // how many of the corners come before that link is crossed
    bool falls_short;    // it is a partial one
    bool undecided;      // there is none close at hand, but may be one further off
} Path;

// The way for a walker of `radius`, straightened where it fits and costs no more. One that is over
// a cell wide needs room for a square of whole cells round it, except along a straight line to the
// goal. There is no way from or to a point in a wall. False when memory runs out.
// Among discs, `grid` may be NULL, for open ground.
bool path_find(Search *search, const Grid *grid, const PathQuery *query, Path *path);

// Whether the straight line fits, and no way can be cheaper, so that it is the path.
bool path_is_straight(const Grid *grid, const PathQuery *query);
// What a line costs, as a length of the cheapest ground.
double path_line_cost(const Grid *grid, const Going *going, Vec2 from, Vec2 to);
// Whether the line from `from` to `to` may stand in for the two legs that meet at `corner`, if it
// fits: it costs no more, and crosses nothing dearer than they do.
bool path_may_cut(const Grid *grid, const Going *going, Vec2 from, Vec2 corner, Vec2 to);

// The least cost from cell to cell, INFINITY if there is no way. `going` may be NULL. Asking again
// about the same cells of an unchanged grid does not search again. False when memory runs out.
bool path_cost(Search *search, const Grid *grid, const Going *going, Cell from, Cell to,
               double *cost);
