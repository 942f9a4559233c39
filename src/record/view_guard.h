// A file brings the SQL of its own views, which could be made to run for ever.
#pragma once

#include "record/recording.h"

// Whether a view's definition is one that this release or an earlier one writes into a recording.
bool view_is_known(const char *definition);

// For a file that is being opened: sets `unknown_view`, refuses recursion, and limits our queries.
bool guard_views(Recording *recording, Error *error);

// Our own queries fail once the file's views have worked far longer than its size can explain.
// Whoever replaces the connection's progress handler calls this afterwards.
void limit_views(Recording *recording);

// For such a handler: how many of SQLite's steps to leave between two calls, and the limit itself.
int steps_between_checks(const Recording *recording);
bool views_overwork(Recording *recording);
