// The page that `view` writes: the viewer from tools/viewer, and after it the data that it shows.
// All of that data is JSON, compressed and in base64, so no user's text is ever part of the markup.
#pragma once

#include "export/export.h"

// Bytes of JSON, before compression. A browser holds several times this while the page is open.
enum { PAGE_MAX_DATA = 128 << 20 };

// A replay, made from the recorded rows alone; tools/viewer/src/run/data.js describes its data. It
// is refused, with advice on cutting it down, as soon as that passes `limit` bytes.
bool page_of_run(const Excerpt *excerpt, size_t limit, Outlet *outlet, Error *error);
// Its data alone. `model` is the recording's, or NULL if that cannot be loaded. Of a sequel, only
// the rows after its first tick are written.
bool page_run_data(const Excerpt *excerpt, const Model *model, size_t limit, Buffer *out,
                   Error *error);

// A member of a table: the JSON values in `values`, as a list. It frees them.
void page_column(Buffer *out, const char *name, Buffer *values);
// The page around any data.
bool page_write(const Buffer *json, Outlet *outlet, Error *error);
