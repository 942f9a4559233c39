// The folder outside which no client can make the server read or write. A path is judged by where
// it really leads, after `..` and links. A Root is constant, and any thread may use it.
#pragma once

#include <limits.h>

#include "json/files.h"

typedef struct {
    char text[PATH_MAX];
} RealPath;

typedef struct {
    RealPath folder;
} Root;

bool root_open(Root *root, const char *folder, Error *error);

// In all that follow, `path` is relative to the root, or absolute. The errors name it.

// Finds a file that exists.
bool root_find(const Root *root, const char *path, RealPath *real, Error *error);
// Finds a database, or with `may_be_new` the place for one, beside which SQLite can open its own
// files without leaving the root.
bool root_find_database(const Root *root, const char *path, bool may_be_new, RealPath *real,
                        Error *error);

// Reads only under the root, which must outlive it.
FileReader root_reader(const Root *root);
