// The files that batch runs look for, and the names of those that they write.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"

enum { MAX_FOLDER_DEPTH = 64 };

// A zeroed list is empty.
typedef struct {
    ARRAY(const char *) scenarios;
    ARRAY(const char *) others; // JSON files in folders that are no scenarios: libraries, maps
    Arena names;
} FoundFiles;

// Adds the file at `path`, or if that is a folder the JSON files anywhere inside it, by name.
// Hidden files, and folders reached through a link, are left out.
bool paths_find(FoundFiles *found, const char *path, Error *error);
void paths_free(FoundFiles *found);

// Appends a file's name without its folder and its ending.
void path_stem(const char *path, Buffer *out);
bool path_is_json(const char *path);
