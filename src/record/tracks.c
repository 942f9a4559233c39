// Arranges a batch of track rows for storing. They are made tick by tick, but keyed by extent, and
// SQLite appends far faster than it inserts, so they are sorted first. Even an appended row costs
// some 3,000 instructions, so the two tracks that change most may have several changes to a row.
#include "record/tracks.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { ID, MOTION_WIDTH = 5 };
enum { ANGLE = 1, TURN, RATE, HEADING_WIDTH };

enum {
    ROWS_AHEAD = 16, // the sort asks the cache for the place of a row so far ahead
    TIME_BITS = 7,
    MOST_TIMES = 7, // which a cell holds exactly
    // A wide character is 4 bytes of UTF-8 for the code WIDE_ZERO + n, where |n| < WIDE_LIMIT.
    WIDE_ZERO = 0x90000,
    WIDE_LIMIT = 0x80000,
    WIDE_BYTES = 4,
    // An angle is a wide character for its 64s, and a byte for 64 + the rest.
    ANGLE_UNIT = 64,
};

static uint64_t extent_of(const double *row)
{
    return (uint64_t)(int64_t)row[ID] / EPOCH_TICKS;
}

// Nothing is moved up to the first that is replaced.
static double *drop_replaced(double *cells, const double *end, size_t width)
{
    double *kept = cells;
    for (const double *row = cells; row < end; row += width) {
        if (row + width < end && row[width + ID] == row[ID])
            continue;
        for (size_t i = 0; kept != row && i < width; i++)
            kept[i] = row[i];
        kept += width;
    }
    return kept;
}

// A counting sort by extent, which keeps each extent's rows in order of time.
bool tracks_sort(Sorter *sorter, RowSet *rows, double shift)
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
        if ((size_t)(rows->end - row) > ROWS_AHEAD * width)
            __builtin_prefetch(sorted + places[extent_of(row + ROWS_AHEAD * width) - low], 1);
        uint32_t *place = &places[extent_of(row) - low];
        sorted[*place + ID] = row[ID] + shift;
        for (size_t i = ID + 1; i < width; i++)
            sorted[*place + i] = row[i];
        *place += (uint32_t)width;
    }
    rows->cells = sorted;
    rows->end = drop_replaced(sorted, sorted + cell_count, width);
    return true;
}

static char *write_wide(char *text, int32_t number)
{
    uint32_t code = (uint32_t)(number + WIDE_ZERO);
    *text++ = (char)(0xF0 | code >> 18);
    for (int shift = 12; shift >= 0; shift -= 6)
        *text++ = (char)(0x80 | (code >> shift & 0x3F));
    return text;
}

static int32_t read_wide(const unsigned char *text)
{
    int32_t code = text[0] & 7;
    for (int i = 1; i < WIDE_BYTES; i++)
        code = code << 6 | (text[i] & 0x3F);
    return code - WIDE_ZERO;
}

void tracks_read_motion(const unsigned char step[MOTION_STEP_BYTES], double numbers[4])
{
    for (size_t i = 0; i < MOTION_STEP_BYTES / WIDE_BYTES; i++)
        numbers[i] = read_wide(step + i * WIDE_BYTES);
}

static char *write_angle(char *text, double angle)
{
    assert(fabs(angle) < (double)WIDE_LIMIT * ANGLE_UNIT);
    int32_t rest = (int32_t)((uint32_t)(int32_t)angle % ANGLE_UNIT);
    text = write_wide(text, ((int32_t)angle - rest) / ANGLE_UNIT);
    *text++ = (char)(ANGLE_UNIT + rest);
    return text;
}

double tracks_read_angle(const unsigned char bytes[ANGLE_BYTES])
{
    return read_wide(bytes) * ANGLE_UNIT + bytes[WIDE_BYTES] - ANGLE_UNIT;
}

// Whether `row` is soon enough after `first` to be its step of that number.
static bool may_join(const double *first, const double *row, int step)
{
    return extent_of(row) == extent_of(first) &&
           (step <= MOST_TIMES || row[ID] - first[ID] == step);
}

// The cell for a row whose last step is `last`.
static double times_of(const double *first, const double *last, size_t width)
{
    if ((last[ID] - first[ID]) * (double)width == (double)(last - first))
        return NAN;
    int64_t times = 0;
    for (; last > first; last -= width)
        times = times << TIME_BITS | (int64_t)(last[ID] - first[ID]);
    return (double)times;
}

int tracks_step_time(int64_t times, int step)
{
    assert(step > 0);
    if (times == 0)
        return step;
    return step > MOST_TIMES ? 0
                             : (int)((uint64_t)times >> TIME_BITS * (step - 1)) & (EPOCH_TICKS - 1);
}

// Ends the bytes from `start` to `*text`, and returns their cell.
static double end_blob(const Sorter *sorter, const char *start, char **text)
{
    if (*text == start)
        return NAN;
    *(*text)++ = '\0';
    return (double)(start - sorter->texts.items);
}

// With room for a NUL after each step's bytes.
static bool make_room(Sorter *sorter, const RowSet *rows, const char *kinds, size_t step_bytes)
{
    size_t count = (size_t)(rows->end - rows->cells) / rows->width;
    return ARRAY_RESERVE(&sorter->texts, count * (step_bytes + 2)) &&
           ARRAY_RESERVE(&sorter->joined, count * strlen(kinds));
}

static RowSet joined_rows(const Sorter *sorter, const char *kinds, const double *end)
{
    return (RowSet){kinds, sorter->joined.items, end, strlen(kinds), sorter->texts.items};
}

static bool motion_fits(const double *first, const double *row)
{
    bool fits = true;
    for (int i = ID + 1; i < MOTION_WIDTH; i++)
        fits &= fabs(row[i] - first[i]) < WIDE_LIMIT;
    return fits;
}

bool tracks_join_motions(Sorter *sorter, RowSet *rows, bool large)
{
    static const char kinds[] = "iiiiibi";
    assert(rows->width == MOTION_WIDTH);
    if (!make_room(sorter, rows, kinds, MOTION_STEP_BYTES))
        return false;
    char *text = sorter->texts.items;
    double *out = sorter->joined.items;
    for (const double *first = rows->cells, *row; first < rows->end; first = row) {
        const char *later = text;
        row = first + MOTION_WIDTH;
        for (int step = 1;
             large && row < rows->end && may_join(first, row, step) && motion_fits(first, row);
             step++, row += MOTION_WIDTH) {
            for (int i = ID + 1; i < MOTION_WIDTH; i++)
                text = write_wide(text, (int32_t)(row[i] - first[i]));
        }
        memcpy(out, first, MOTION_WIDTH * sizeof *out);
        out += MOTION_WIDTH;
        *out++ = end_blob(sorter, later, &text);
        *out++ = times_of(first, row - MOTION_WIDTH, MOTION_WIDTH);
    }
    *rows = joined_rows(sorter, kinds, out);
    return true;
}

// The end of the headings that follow the first in every tick, with no turn to go.
static const double *angles_joined(const double *first, const double *end)
{
    const double *row = first + HEADING_WIDTH;
    while (row < end && first[TURN] == 0 && row[TURN] == 0 && extent_of(row) == extent_of(first) &&
           row[ID] == row[ID - HEADING_WIDTH] + 1)
        row += HEADING_WIDTH;
    return row;
}

// The end of the headings that can be one row with the first, whose turns are all at `*rate`.
static const double *headings_joined(const double *first, const double *end, double *rate)
{
    *rate = first[RATE];
    bool turned = first[TURN] != 0;
    const double *row = first + HEADING_WIDTH;
    for (int step = 1; row < end && may_join(first, row, step); step++, row += HEADING_WIDTH) {
        if (row[TURN] == 0)
            continue;
        if ((turned && row[RATE] != *rate) || fabs(row[TURN]) >= (double)WIDE_LIMIT * ANGLE_UNIT)
            break;
        *rate = row[RATE];
        turned = true;
    }
    return row;
}

bool tracks_join_headings(Sorter *sorter, RowSet *rows, bool large)
{
    static const char kinds[] = "iiiibib";
    assert(rows->width == HEADING_WIDTH);
    if (!make_room(sorter, rows, kinds, ANGLE_BYTES + ANGLE_BYTES))
        return false;
    char *text = sorter->texts.items;
    double *out = sorter->joined.items;
    for (const double *first = rows->cells, *end; first < rows->end; first = end) {
        memcpy(out, first, HEADING_WIDTH * sizeof *out);
        end =
            large ? headings_joined(first, rows->end, &out[RATE]) : angles_joined(first, rows->end);
        out += HEADING_WIDTH;
        const char *start = text;
        const double *last_turn = first;
        for (const double *row = first + HEADING_WIDTH; row < end; row += HEADING_WIDTH) {
            text = write_angle(text, row[ANGLE]);
            last_turn = row[TURN] != 0 ? row : last_turn;
        }
        *out++ = end_blob(sorter, start, &text);
        *out++ = times_of(first, end - HEADING_WIDTH, HEADING_WIDTH);
        start = text;
        for (const double *row = first + HEADING_WIDTH; row <= last_turn; row += HEADING_WIDTH)
            text = write_angle(text, row[TURN]);
        *out++ = end_blob(sorter, start, &text);
    }
    *rows = joined_rows(sorter, kinds, out);
    return true;
}

void sorter_free(Sorter *sorter)
{
    free(sorter->places.items);
    free(sorter->cells.items);
    free(sorter->joined.items);
    free(sorter->texts.items);
}
