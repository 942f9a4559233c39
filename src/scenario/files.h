// How loading reaches files, so that a server can keep it under a root and a test can do without a
// disk.
#pragma once

#include "base/buffer.h"

typedef struct {
    // Appends the file's bytes to `contents`, refusing one larger than `limit` without reading it.
    // The error says what is wrong, and the caller adds the path.
    bool (*read)(void *data, const char *path, size_t limit, Buffer *contents, Error *error);
    void *data;
} FileReader;

// Reads through `reader`, or straight from the disk if that is NULL. The error names the path.
bool file_read(const FileReader *reader, const char *path, size_t limit, Buffer *contents,
               Error *error);

// Writes the path of `name`, found relative to the file at `beside`. Backslashes in `name` count as
// slashes.
void file_beside(const char *beside, const char *name, Buffer *path);
