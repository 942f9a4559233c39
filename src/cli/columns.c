#include "cli/columns.h"

#include <math.h>
#include <string.h>

#include "batch/sweep_plan.h"

enum { TABLE_COLUMNS = MAX_VARIED_PARAMS + 5 };

static size_t characters(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += ((unsigned char)text[i] & 0xC0) != 0x80;
    return count;
}

void columns_align(const Buffer *cells, Buffer *out)
{
    size_t widths[TABLE_COLUMNS] = {0};
    for (int pass = 0; pass < 2; pass++) {
        size_t column = 0;
        for (const char *cell = buffer_string(cells); *cell;) {
            size_t length = strcspn(cell, "\t\n"), width = characters(cell, length);
            widths[column] = width > widths[column] ? width : widths[column];
            if (pass == 1)
                buffer_printf(out, "%*s%.*s%s", (int)(widths[column] - width + 2), "", (int)length,
                              cell, cell[length] == '\t' ? "" : "\n");
            column = cell[length] == '\t' ? (column + 1) % TABLE_COLUMNS : 0;
            cell += length + (cell[length] != '\0');
        }
    }
    out->failed |= cells->failed;
}

void columns_number(Buffer *cells, double number, bool sign)
{
    if (sign && number > 0)
        buffer_char(cells, '+');
    if (isnan(number))
        buffer_char(cells, '-');
    else if (fabs(number) >= 1000 && fabs(number) < 1e12)
        buffer_printf(cells, "%.0f", number);
    else
        buffer_printf(cells, "%.*g", fabs(number) < 1 ? 3 : 4, number);
}

void columns_estimate(Buffer *cells, Estimate estimate, bool sign)
{
    buffer_char(cells, '\t');
    columns_number(cells, estimate.mean, sign);
    buffer_char(cells, '\t');
    columns_number(cells, estimate.low, sign);
    if (!isnan(estimate.low)) {
        buffer_text(cells, " to ");
        columns_number(cells, estimate.high, sign);
    }
}
