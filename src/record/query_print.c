// A query's rows as JSON, as CSV and as a table.
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "record/query.h"
#include "json/write.h"

enum {
    DRAIN_BYTES = 1 << 16,
    // A table's columns are as wide as its first rows need, so that a long one can stream.
    MEASURED_BYTES = 1 << 20,
    WIDEST_PADDING = 100,
};

typedef struct {
    uint32_t width;
    bool textual; // if not, it is aligned to the right
} Column;

typedef struct {
    const QueryOutput *output;
    size_t limit, start, drained;
    int column_count;
    // For a table.
    Column *columns;
    Buffer held; // cells that are not printed yet, each ending in a NUL
    bool measured;
} Printer;

static void write_hex(Buffer *out, sqlite3_stmt *row, int column)
{
    const unsigned char *bytes = sqlite3_column_blob(row, column);
    for (int i = 0; bytes && i < sqlite3_column_bytes(row, column); i++) {
        buffer_char(out, "0123456789abcdef"[bytes[i] >> 4]);
        buffer_char(out, "0123456789abcdef"[bytes[i] & 15]);
    }
}

// A number or a blob, bare.
static void write_plain(Buffer *out, sqlite3_stmt *row, int column)
{
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_BLOB) {
        write_hex(out, row, column);
    } else if (type == SQLITE_INTEGER) {
        buffer_printf(out, "%lld", sqlite3_column_int64(row, column));
    } else if (type == SQLITE_FLOAT) {
        double number = sqlite3_column_double(row, column);
        if (isinf(number))
            buffer_text(out, number > 0 ? "1e999" : "-1e999");
        else
            buffer_number(out, number);
    }
}

typedef void TextWriter(Buffer *out, const char *text, size_t length);

static void write_cell(Buffer *out, sqlite3_stmt *row, int column, TextWriter *write_text)
{
    if (sqlite3_column_type(row, column) != SQLITE_TEXT) {
        write_plain(out, row, column);
        return;
    }
    const char *text = (const char *)sqlite3_column_text(row, column);
    if (text)
        write_text(out, text, (size_t)sqlite3_column_bytes(row, column));
    else
        out->failed = true;
}

void query_json_value(Buffer *out, sqlite3_stmt *row, int column)
{
    int type = sqlite3_column_type(row, column);
    if (type != SQLITE_TEXT)
        json_raw(out, type == SQLITE_NULL ? "null" : type == SQLITE_BLOB ? "\"" : "");
    write_cell(out, row, column, json_text_part);
    if (type == SQLITE_BLOB)
        buffer_char(out, '"');
}

void query_json_row(Buffer *out, sqlite3_stmt *row)
{
    json_open(out, '[');
    for (int column = 0; column < sqlite3_column_count(row); column++)
        query_json_value(out, row, column);
    json_close(out, ']');
}

static void query_csv_text(Buffer *out, const char *text, size_t length)
{
    bool quoted = length == 0; // to tell it from NULL
    for (size_t i = 0; i < length; i++)
        quoted |= text[i] == ',' || text[i] == '"' || (unsigned char)text[i] < ' ';
    if (quoted)
        buffer_char(out, '"');
    if (length > 0 && text[0] && strchr("=+-@\t\r", text[0]))
        buffer_char(out, '\'');
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"')
            buffer_char(out, '"');
        buffer_char(out, text[i]);
    }
    if (quoted)
        buffer_char(out, '"');
}

void query_display_text(Buffer *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        unsigned char byte = (unsigned char)text[at];
        size_t size = utf8_size(text + at, length - at);
        if (byte == '\n')
            buffer_text(out, "\\n");
        else if (size == 0 || byte < ' ' || byte == 0x7F)
            buffer_printf(out, "\\x%02x", byte);
        else
            buffer_add(out, text + at, size);
        at += size > 0 ? size : 1;
    }
}

// Most characters that take three bytes or more from U+3000 up, CJK and emoji, take two columns.
static uint32_t display_width(const char *text)
{
    uint32_t width = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        width += (*at & 0xC0) == 0x80 ? 0 : *at >= 0xE3 ? 2 : 1;
    return width;
}

static void repeat(Buffer *out, char character, uint32_t count)
{
    while (count-- > 0)
        buffer_char(out, character);
}

// Returns the cell after the line's last.
static const char *print_line(const Printer *printer, const char *cell)
{
    Buffer *out = printer->output->text;
    for (int i = 0; i < printer->column_count; i++, cell += strlen(cell) + 1) {
        const Column *column = &printer->columns[i];
        bool last = i == printer->column_count - 1;
        uint32_t width = display_width(cell);
        uint32_t padding = width < column->width ? column->width - width : 0;
        repeat(out, ' ', column->textual ? 0 : padding);
        buffer_text(out, cell);
        repeat(out, ' ', last ? 0 : 2 + (column->textual ? padding : 0));
    }
    buffer_char(out, '\n');
    return cell;
}

static void print_held(Printer *printer)
{
    Buffer *out = printer->output->text;
    out->failed |= printer->held.failed;
    if (out->failed || printer->held.length == 0)
        return;
    const char *cell = printer->held.bytes;
    if (!printer->measured) {
        cell = print_line(printer, cell);
        for (int i = 0; i < printer->column_count; i++) {
            repeat(out, '-', printer->columns[i].width);
            buffer_text(out, i == printer->column_count - 1 ? "\n" : "  ");
        }
        printer->measured = true;
    }
    while (cell < printer->held.bytes + printer->held.length)
        cell = print_line(printer, cell);
    buffer_clear(&printer->held);
}

// Ends the cell that began at `start`.
static void hold_cell(Printer *printer, int column, size_t start)
{
    uint32_t width =
        printer->held.failed ? 0 : display_width(buffer_string(&printer->held) + start);
    if (!printer->measured && width > printer->columns[column].width)
        printer->columns[column].width = width < WIDEST_PADDING ? width : WIDEST_PADDING;
    buffer_char(&printer->held, '\0');
}

static void hold_row(Printer *printer, sqlite3_stmt *row)
{
    for (int column = 0; column < printer->column_count; column++) {
        size_t start = printer->held.length;
        int type = sqlite3_column_type(row, column);
        double number = type == SQLITE_FLOAT ? sqlite3_column_double(row, column) : 0;
        char rounded[32];
        if (type == SQLITE_NULL)
            buffer_text(&printer->held, "NULL");
        else if (number != floor(number))
            buffer_text(&printer->held, sqlite3_snprintf(sizeof rounded, rounded, "%.10g", number));
        else
            write_cell(&printer->held, row, column, query_display_text);
        printer->columns[column].textual |= type == SQLITE_TEXT && !printer->measured;
        hold_cell(printer, column, start);
    }
    if (printer->measured || printer->held.length > MEASURED_BYTES)
        print_held(printer);
}

static bool print_header(sqlite3_stmt *statement, void *data, Error *error)
{
    Printer *printer = data;
    QueryFormat format = printer->output->format;
    Buffer *out = printer->output->text;
    printer->column_count = sqlite3_column_count(statement);
    printer->columns = calloc((size_t)printer->column_count, sizeof *printer->columns);
    if (format == QUERY_JSON)
        json_raw(out, "{\"columns\":[");
    for (int column = 0; column < printer->column_count; column++) {
        const char *name = sqlite3_column_name(statement, column);
        if (!name || !printer->columns)
            return error_memory(error);
        size_t start = printer->held.length;
        if (format == QUERY_JSON) {
            json_text(out, name);
        } else if (format == QUERY_CSV) {
            query_csv_text(out, name, strlen(name));
            buffer_char(out, column == printer->column_count - 1 ? '\n' : ',');
        } else {
            query_display_text(&printer->held, name, strlen(name));
            hold_cell(printer, column, start);
        }
    }
    if (format == QUERY_JSON)
        buffer_text(out, "],\"rows\":[");
    return true;
}

// Whether the result would be within its limit with `more` bytes.
static bool check_size(const Printer *printer, size_t more, Error *error)
{
    size_t size = printer->drained + printer->output->text->length - printer->start + more;
    return printer->limit == 0 || size <= printer->limit ||
           error_set(error, ERROR_INPUT,
                     "the result is over the limit of %zu bytes; ask for fewer rows",
                     printer->limit);
}

// One row can be many times the limit, so it is measured before it is spelled out.
static size_t least_row_size(const Printer *printer, sqlite3_stmt *row)
{
    size_t size = 0;
    for (int column = 0; printer->limit > 0 && column < printer->column_count; column++) {
        int type = sqlite3_column_type(row, column);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB)
            size += (size_t)sqlite3_column_bytes(row, column);
    }
    return size;
}

static bool drain(Printer *printer, size_t least, Error *error)
{
    const QueryOutput *output = printer->output;
    if (output->text->failed)
        return error_memory(error);
    if (!check_size(printer, 0, error))
        return false;
    if (!output->drain || output->text->length < least)
        return true;
    if (!output->drain(output->text, output->data, error))
        return false;
    printer->drained += output->text->length;
    buffer_clear(output->text);
    return true;
}

static bool print_row(sqlite3_stmt *row, void *data, Error *error)
{
    Printer *printer = data;
    Buffer *out = printer->output->text;
    if (!check_size(printer, least_row_size(printer, row), error))
        return false;
    switch (printer->output->format) {
    case QUERY_JSON:
        if (out->length == 0) // the row before this one was drained
            buffer_char(out, ',');
        query_json_row(out, row);
        break;
    case QUERY_CSV:
        for (int column = 0; column < printer->column_count; column++) {
            write_cell(out, row, column, query_csv_text);
            buffer_char(out, column == printer->column_count - 1 ? '\n' : ',');
        }
        break;
    case QUERY_TABLE:
        hold_row(printer, row);
        out->failed |= printer->held.failed;
        break;
    }
    return drain(printer, DRAIN_BYTES, error);
}

bool query_print(Recording *recording, const char *sql, const QueryLimits *limits,
                 const QueryOutput *output, Error *error)
{
    Printer printer = {.output = output,
                       .limit = limits ? limits->result_bytes : 0,
                       .start = output->text->length};
    bool fine = query_run_headed(recording, sql, limits, print_header, print_row, &printer, error);
    if (fine && output->format == QUERY_JSON)
        buffer_text(output->text, "]}");
    if (fine && output->format == QUERY_TABLE)
        print_held(&printer);
    free(printer.columns);
    buffer_free(&printer.held);
    return fine && drain(&printer, 0, error);
}
