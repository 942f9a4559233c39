// Bounds what SQLite uses besides the recordings themselves: the nameless files of large sorts and
// of temporary recordings, and its heap. SQLite has both settings only for the whole process.
#pragma once

#include "server/base/root.h"

// Call it before any database is opened, and scratch_release after the last is closed.
bool scratch_confine(const Root *root, size_t max_memory, Error *error);
void scratch_release(void);
