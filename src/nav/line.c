#include "nav/line.h"

// Cells off the grid within which an end stays exactly where it is.
#define FRINGE 64.0

// Narrows the shares of the way to those for which one coordinate is near the grid.
static void clip(double from, double to, int32_t origin, int32_t size, double shares[2])
{
    double low = origin - FRINGE, high = (double)origin + size + FRINGE;
    if (greater(from, to) < low || lesser(from, to) > high) {
        shares[0] = INFINITY;
        return;
    }
    if (from < low || from > high)
        shares[0] = greater(shares[0], (clamp(from, low, high) - from) / (to - from));
    if (to < low || to > high)
        shares[1] = lesser(shares[1], (clamp(to, low, high) - from) / (to - from));
}

// Negative if the line leaves the cell across a column's edge, positive across a row's, and 0 by a
// corner.
static int64_t way_out(const Line *line)
{
    if (line->x.cell == line->x.last)
        return 1;
    if (line->y.cell == line->y.last)
        return -1;
    return line->x.to_edge * line->y.length - line->y.to_edge * line->x.length;
}

static bool is_at_end(const Line *line)
{
    return line->x.cell == line->x.last && line->y.cell == line->y.last;
}

static void look_ahead(Line *line)
{
    const Axis *axis = way_out(line) < 0 ? &line->x : &line->y;
    double share = is_at_end(line) ? 1 : (double)axis->to_edge / (double)axis->length;
    line->left = line->skipped + line->kept * share;
}

bool line_begin(Line *line, const Grid *grid, Vec2 from, Vec2 to)
{
    double shares[2] = {0, 1};
    clip(from.x, to.x, grid->origin.x, grid->rows.length, shares);
    clip(from.y, to.y, grid->origin.y, grid->rows.line_count, shares);
    Vec2 along = vec2_sub(to, from);
    if (shares[0] > shares[1] || !isfinite(along.x + along.y))
        return false;
    if (shares[1] < 1)
        to = vec2_add(from, vec2_scale(along, shares[1]));
    from = vec2_add(from, vec2_scale(along, shares[0]));
    *line = (Line){axis_between(from.x, to.x, 0), axis_between(from.y, to.y, 0),
                   .entered = shares[0], .skipped = shares[0], .kept = shares[1] - shares[0]};
    look_ahead(line);
    return true;
}

static void advance(Axis *axis)
{
    axis->cell += axis->step;
    axis->to_edge += SUBCELLS;
}

bool line_next(Line *line)
{
    if (is_at_end(line))
        return false;
    int64_t way = way_out(line);
    if (way <= 0)
        advance(&line->x);
    if (way >= 0)
        advance(&line->y);
    line->by_corner = way == 0;
    line->entered = line->left;
    look_ahead(line);
    return true;
}
