// Tables of figures, for the reports on sweeps. Cells are written with tabs between them.
#pragma once

#include "base/buffer.h"
#include "batch/statistics.h"

// To three or four digits, or "-" for NaN. With `sign`, one above 0 gets a +.
void columns_number(Buffer *cells, double number, bool sign);
// Two more cells: the mean, and its interval.
void columns_estimate(Buffer *cells, Estimate estimate, bool sign);
// Appends the lines, with each cell aligned to the right of its column.
void columns_align(const Buffer *cells, Buffer *out);
