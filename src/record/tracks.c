// Arranges a batch of track rows for storing. They are made tick by tick, but keyed by extent, and
// SQLite appends far faster than it inserts, so they are sorted first.
#include "record/tracks.h"

#include <assert.h>
#include <stdlib.h>

enum { ID, ANGLE, TURN, RATE, LATER, HEADING_WIDTH };

static uint64_t extent_of(const double *row)
{
    return (uint64_t)(int64_t)row[ID] / EPOCH_TICKS;
}

static double *drop_replaced(double *cells, const double *end, size_t width)
{
    double *kept = cells;
    for (const double *row = cells; row < end; row += width) {
        if (row + width < end && row[width + ID] == row[ID])
            continue;
        for (size_t i = 0; i < width; i++)
            *kept++ = row[i];
    }
    return kept;
}

// A counting sort by extent, which keeps each extent's rows in order of time.
bool tracks_sort(Sorter *sorter, RowSet *rows)
{
    size_t width = rows->width;
    assert(rows->cells < rows->end);
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (const double *row = rows->cells; row < rows->end; row += width) {
        low = extent_of(row) < low ? extent_of(row) : low;
        high = extent_of(row) > high ? extent_of(row) : high;
    }
    size_t extents = high - low + 1;
    size_t cell_count = (size_t)(rows->end - rows->cells);
    if (!ARRAY_RESERVE(&sorter->places, extents + 1) || !ARRAY_RESERVE(&sorter->cells, cell_count))
        return false;
    uint32_t *places = memset(sorter->places.items, 0, (extents + 1) * sizeof *places);
    for (const double *row = rows->cells; row < rows->end; row += width)
        places[extent_of(row) - low + 1] += (uint32_t)width;
    for (size_t extent = 1; extent < extents; extent++)
        places[extent] += places[extent - 1];
    double *sorted = sorter->cells.items;
    for (const double *row = rows->cells; row < rows->end; row += width) {
        uint32_t *place = &places[extent_of(row) - low];
        for (size_t i = 0; i < width; i++)
            sorted[*place + i] = row[i];
        *place += (uint32_t)width;
    }
    rows->cells = sorted;
    rows->end = drop_replaced(sorted, sorted + cell_count, width);
    return true;
}

static bool follows_on(const double *row, const double *next)
{
    return next[ID] == row[ID] + 1 && extent_of(next) == extent_of(row) && row[TURN] == 0 &&
           next[TURN] == 0;
}

static char *write_angle(char *text, uint32_t angle)
{
    for (int i = ANGLE_DIGITS; i-- > 0; angle /= 10)
        text[i] = (char)('0' + angle % 10);
    return text + ANGLE_DIGITS;
}

bool tracks_join_headings(Sorter *sorter, RowSet *rows)
{
    size_t count = (size_t)(rows->end - rows->cells) / HEADING_WIDTH;
    if (!ARRAY_RESERVE(&sorter->texts, count * ANGLE_DIGITS))
        return false;
    char *text = sorter->texts.items;
    double *kept = sorter->cells.items;
    for (const double *row = rows->cells; row < rows->end; row += HEADING_WIDTH) {
        const double *first = row;
        const char *later = text;
        for (; row + HEADING_WIDTH < rows->end && follows_on(row, row + HEADING_WIDTH);
             row += HEADING_WIDTH)
            text = write_angle(text, (uint32_t)row[HEADING_WIDTH + ANGLE]);
        memmove(kept, first, HEADING_WIDTH * sizeof *kept);
        if (row != first) {
            *text++ = '\0'; // in the room of the first row's own angle
            kept[LATER] = (double)(later - sorter->texts.items);
        }
        kept += HEADING_WIDTH;
    }
    rows->end = kept;
    rows->texts = sorter->texts.items;
    return true;
}

void sorter_free(Sorter *sorter)
{
    free(sorter->places.items);
    free(sorter->cells.items);
    free(sorter->texts.items);
}
