// Maps that are a table of whole numbers, as editors export a layer and spreadsheets save a sheet.
// The text is gone through twice: for its size and whether it has a -1, and then for its cells.
#include <string.h>

#include "base/number.h"
#include "maps/reading.h"

#define SEPARATORS ",;\t"
#define DIGITS "0123456789"
#define MAX_NUMBER 4294967295.0 // a tile's id, with the bits that flip it

enum { LEAST_NUMBERED_COLUMNS = 4 }; // fewer may well be tiles that lie side by side

typedef struct {
    const char *rows; // the first
    uint32_t first_line;
    char separator;
    size_t width, height, empty_cells;
    bool has_minus_one;
    bool is_numbered; // its first row counts the columns, as a data frame's headings do
} Sheet;

// One line, as it is being read.
typedef struct {
    const char *at;
    size_t fields;
    bool ends_open; // its last field is empty
    bool has_minus_one;
} Row;

// Steps over blank lines and the "sep=;" of spreadsheets, and counts them.
static const char *skip_to_row(const char *text, uint32_t *line)
{
    for (;; ++*line) {
        size_t length = map_begins_with(text, "sep=") ? strcspn(text, "\n") : strspn(text, " ");
        if (text[length] != '\n')
            return text;
        text += length + 1;
    }
}

static bool is_whole(double number)
{
    return fabs(number) <= MAX_NUMBER && number == floor(number);
}

static uint64_t key_of_number(double number)
{
    return (uint64_t)(number + MAX_NUMBER + 1);
}

static uint64_t key_of_mark(const char *mark)
{
    double number;
    size_t length = number_parse(mark, &number);
    return length > 0 && !mark[length] && is_whole(number) ? key_of_number(number) : 0;
}

// Stops at the separator or the line's end. An empty field is NAN.
static bool read_field(Row *row, char separator, double *number, Error *error)
{
    const char *padding = separator == '\t' ? " \"" : " \"\t", *start = row->at;
    row->at += strspn(row->at, padding);
    size_t length = number_parse(row->at, number);
    row->at += length + strspn(row->at + length, padding);
    if (separator == ' ' && length > 0 && row->at[-1] == ' ' && *row->at && *row->at != '\n')
        row->at--; // the last of the blanks is the separator
    row->fields++;
    row->ends_open = length == 0;
    if (length == 0)
        *number = NAN;
    row->has_minus_one |= *number == -1;
    if ((*row->at == separator || *row->at == '\n' || !*row->at) &&
        (length == 0 || is_whole(*number)))
        return true;
    length = strcspn(start, (char[]){separator, '\n', '\0'});
    return error_set(error, ERROR_INPUT,
                     "'%.*s' in column %zu is not a whole number of 32 bits; a map in CSV has one "
                     "for each cell, and no headings",
                     (int)(length < 40 ? length : 40), start, row->fields);
}

// Steps over the separator or the line's end, and tells which it was.
static bool has_next_field(Row *row, char separator)
{
    char end = *row->at;
    row->at += end != '\0';
    return end == separator;
}

// Some editors end each row with a separator, and some each but the last.
static bool measure(const char *path, Sheet *sheet, Error *error)
{
    const char *end = sheet->rows + strlen(sheet->rows);
    while (end > sheet->rows && strchr(" \n", end[-1]))
        end--;
    bool all_end_open = true;
    uint32_t line = sheet->first_line - 1;
    for (Row row = {sheet->rows}; row.at < end && sheet->height <= GRID_MAX_SIDE; sheet->height++) {
        line++;
        row = (Row){skip_to_row(row.at, &line)};
        double number;
        size_t counted = 0;
        do {
            if (!read_field(&row, sheet->separator, &number, error))
                return error_prefix(error, "%s:%u", path, line);
            counted += number == (double)counted;
        } while (has_next_field(&row, sheet->separator));
        sheet->has_minus_one |= row.has_minus_one;
        if (sheet->height == 0) {
            sheet->width = row.fields;
            // Above a column of row numbers the heading is empty.
            sheet->is_numbered = counted >= LEAST_NUMBERED_COLUMNS &&
                                 counted + (*sheet->rows == sheet->separator) == row.fields;
        }
        if (row.at >= end && all_end_open && row.fields == sheet->width - 1)
            continue;
        if (row.fields != sheet->width) {
            return error_set(error, ERROR_INPUT,
                             "%s:%u: this row has %zu cells, but the first has %zu", path, line,
                             row.fields, sheet->width);
        }
        all_end_open &= row.ends_open;
    }
    sheet->width -= all_end_open && sheet->width > 0;
    return true;
}

static Sheet open_sheet(const char *text)
{
    Sheet sheet = {.first_line = 1};
    sheet.rows = skip_to_row(text, &sheet.first_line);
    const char *separator = strpbrk(sheet.rows, ",;");
    sheet.separator = *(separator ? separator : strchr(sheet.rows, '\t') ? "\t" : " ");
    return sheet;
}

bool csv_map_recognise(const char *path, const char *text)
{
    Sheet sheet = open_sheet(text);
    text = sheet.rows;
    size_t length = strlen(path);
    if (length >= 4 && map_is_word(path + length - 4, ".csv") && strpbrk(text, DIGITS ",;"))
        return true;
    // Under another name, it must be numbers all through: a drawing may begin with digits too.
    if (text[strspn(text, DIGITS SEPARATORS "+-.eE\" \n")] != '\0' || !strpbrk(text, DIGITS))
        return false;
    // Blanks may be a drawing's floor, unless they part every row into as many numbers.
    Error ignored;
    return sheet.separator == ' ' ? measure(path, &sheet, &ignored) && sheet.width > 1
                                  : strcspn(text, SEPARATORS) < strcspn(text, "\n");
}

static bool read_cells(Sheet *sheet, const Legend *legend, uint8_t *kinds, Error *error)
{
    double empty = sheet->has_minus_one ? -1 : 0, number;
    Row row = {sheet->rows};
    uint32_t line = 0;
    for (size_t y = 0; y < sheet->height; y++, kinds += sheet->width) {
        row = (Row){skip_to_row(row.at, &line)};
        do {
            if (!read_field(&row, sheet->separator, &number, error))
                return false;
            sheet->empty_cells += isnan(number) && row.fields <= sheet->width;
            number = isnan(number) ? empty : number;
            if (row.fields <= sheet->width)
                kinds[row.fields - 1] = legend_kind(legend, key_of_number(number), number != empty);
        } while (has_next_field(&row, sheet->separator));
    }
    return true;
}

static bool warn_of_doubts(MapReading *reading, const Sheet *sheet, Error *error)
{
    if (sheet->is_numbered && sheet->height > 1 &&
        !map_warn(reading, error,
                  "the first row counts 0, 1, 2 and on, as headings do, but is read as cells; "
                  "save a table without its headings and row numbers"))
        return false;
    return sheet->empty_cells == 0 || map_warn(reading, error, "%zu empty cells are read as %d",
                                               sheet->empty_cells, -sheet->has_minus_one);
}

bool csv_map_read(MapReading *reading, const char *text, Error *error)
{
    static const MarkSyntax syntax = {"a whole number", key_of_mark};
    Sheet sheet = open_sheet(text);
    if (!measure(reading->path, &sheet, error))
        return false;
    uint8_t *kinds =
        map_make_cells(reading, (Cell){0, 0}, (int64_t)sheet.width, (int64_t)sheet.height, error);
    Legend legend = {0};
    bool fine = kinds && legend_make(reading->options, &syntax, &legend, error) &&
                read_cells(&sheet, &legend, kinds, error) && warn_of_doubts(reading, &sheet, error);
    legend_describe(&legend, sheet.has_minus_one ? "all but -1" : "all but 0", reading->map);
    table_free(&legend.kinds);
    return fine || error_prefix(error, "%s", reading->path);
}
