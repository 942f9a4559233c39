// A file brings the SQL of its own views, which could be made to run for ever.
#pragma once

#include "record/recording.h"

// For a file that is being opened: sets `unknown_view`, refuses recursion, and limits our queries.
bool guard_views(Recording *recording, Error *error);

// Each of our own queries fails once it has worked far longer than the file's size can explain.
void limit_views(Recording *recording);
// For a query that stays open while other long work is done: call this before taking a row.
void renew_view_budget(Recording *recording);

// Until limit_views is called again, statements have one budget among them, as those within a
// user's query must, and `progress` is SQLite's progress handler.
void watch_query(Recording *recording, int (*progress)(void *), void *data);
// For such a handler. Returns false once the budget is spent.
bool spend_view_budget(Recording *recording);
