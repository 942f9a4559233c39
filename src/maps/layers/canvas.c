// An area is filled by scanlines under the even-odd rule: along the middle of each row, its edges'
// crossings are sorted, and the cells whose centres lie between the first and second, the third and
// fourth, and so on, are painted. That costs rows times edges, so the work is counted.
//
// A line paints the cells that it passes through: in each row, those from where it enters the row
// to where it leaves. To touch a cell is not to pass through it, but a line that runs along a
// border must still block, so it takes the cells to its right or below.
#include "maps/layers/canvas.h"

#include <stdlib.h>

#define TOUCH 1e-9 // of a cell; a corner that was snapped to the grid is no further off it

bool canvas_check_work(const Canvas *canvas, Error *error)
{
    return canvas->work <= LEVEL_MAX_PAINTING ||
           error_set(error, ERROR_INPUT,
                     "the walls and the terrain cover over the limit of %d cells together",
                     LEVEL_MAX_PAINTING);
}

// Whole numbers from `from` up to `to`.
typedef struct {
    int32_t from, to;
} Span;

static Span clip(double from, double to, int32_t origin, int32_t count)
{
    return (Span){(int32_t)clamp(from, origin, origin + count),
                  (int32_t)clamp(to, origin, origin + count)};
}

static Span clip_rows(const Canvas *canvas, double from, double to)
{
    return clip(from, to, canvas->bounds.origin.y, canvas->bounds.height);
}

// `row` is within the bounds.
static void paint_span(Canvas *canvas, int32_t row, double from, double to)
{
    const Patch *bounds = &canvas->bounds;
    Span span = clip(from, to, bounds->origin.x, bounds->width);
    uint8_t *kinds = canvas->kinds + (size_t)(row - bounds->origin.y) * (size_t)bounds->width;
    for (int32_t x = span.from - bounds->origin.x; x < span.to - bounds->origin.x; x++) {
        canvas->painted += !canvas->is_trial || kinds[x] == TERRAIN_FLOOR;
        canvas->work++;
        if (!canvas->is_trial)
            kinds[x] = canvas->kind;
    }
}

static double crossing(Vec2 a, Vec2 b, double y)
{
    return a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
}

static int compare_crossings(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void fill_row(Canvas *canvas, const Outline *area, Vec2 shift, int32_t row)
{
    double y = row + 0.5, *crossings = canvas->crossings.items;
    size_t count = 0;
    for (uint32_t i = 0; i < area->count; i++) {
        Vec2 a = vec2_add(area->corners[i], shift);
        Vec2 b = vec2_add(area->corners[(i + 1) % area->count], shift);
        if ((a.y < y) != (b.y < y))
            crossings[count++] = crossing(a, b, y);
    }
    qsort(crossings, count, sizeof *crossings, compare_crossings);
    for (size_t i = 0; i + 1 < count; i += 2)
        paint_span(canvas, row, floor(crossings[i] + 0.5), floor(crossings[i + 1] + 0.5));
    canvas->work += area->count;
}

static void paint_area(Canvas *canvas, const Outline *area, Vec2 shift)
{
    double top = INFINITY, bottom = -INFINITY;
    for (uint32_t i = 0; i < area->count; i++) {
        top = lesser(top, area->corners[i].y + shift.y);
        bottom = greater(bottom, area->corners[i].y + shift.y);
    }
    Span rows = clip_rows(canvas, floor(top + 0.5), floor(bottom + 0.5));
    for (int32_t row = rows.from; row < rows.to && canvas->work <= LEVEL_MAX_PAINTING; row++)
        fill_row(canvas, area, shift, row);
}

// Along one axis, the first cell that is passed through between two places, and the one after the
// last.
static Vec2 passed_cells(double a, double b)
{
    double first = floor(lesser(a, b) + TOUCH);
    return (Vec2){first, greater(ceil(greater(a, b) - TOUCH), first + 1)};
}

static void paint_segment(Canvas *canvas, Vec2 a, Vec2 b)
{
    double top = lesser(a.y, b.y), bottom = greater(a.y, b.y);
    Vec2 down = passed_cells(top, bottom);
    Span rows = clip_rows(canvas, down.x, down.y);
    for (int32_t row = rows.from; row < rows.to; row++, canvas->work++) {
        Vec2 across = down.y - down.x == 1 ? passed_cells(a.x, b.x)
                                           : passed_cells(crossing(a, b, greater(row, top)),
                                                          crossing(a, b, lesser(row + 1, bottom)));
        paint_span(canvas, row, across.x, across.y);
    }
}

static void paint_line(Canvas *canvas, const Outline *line, Vec2 shift)
{
    for (uint32_t i = 1; i < line->count && canvas->work <= LEVEL_MAX_PAINTING; i++) {
        Vec2 a = vec2_add(line->corners[i - 1], shift), b = vec2_add(line->corners[i], shift);
        if (!vec2_equal(a, b))
            paint_segment(canvas, a, b);
    }
}

bool canvas_paint_outlines(Canvas *canvas, const Outline *outlines, Vec2 shift, Error *error)
{
    for (const Outline *outline = outlines; outline; outline = outline->next) {
        if (!ARRAY_RESERVE(&canvas->crossings, outline->count))
            return error_memory(error);
        canvas->work += outline->count;
        if (outline->is_line)
            paint_line(canvas, outline, shift);
        else
            paint_area(canvas, outline, shift);
    }
    return canvas_check_work(canvas, error);
}

bool canvas_paint_tile(Canvas *canvas, const Layer *layer, Cell tile, const Outline *outlines,
                       Error *error)
{
    Cell low, high;
    layer_tile_cells(layer, tile, &low, &high);
    if (outlines)
        return canvas_paint_outlines(canvas, outlines, (Vec2){low.x, low.y}, error);
    Span rows = clip_rows(canvas, low.y, high.y);
    for (int32_t row = rows.from; row < rows.to; row++) {
        canvas->work += row > rows.from;
        paint_span(canvas, row, low.x, high.x);
    }
    return canvas_check_work(canvas, error);
}
