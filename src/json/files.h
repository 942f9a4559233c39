// How loading reaches files, so that a server can keep it under a root and a test can do without a
// disk.
#pragma once

#include "base/buffer.h"

typedef struct {
    // Appends the file's bytes to `contents`, refusing one larger than `limit` without reading it.
    // The error says what is wrong, and the caller adds the path.
    bool (*read)(void *data, const char *path, size_t limit, Buffer *contents, Error *error);
    void *data;
    // Appends the name of the folder's first file that has this ending, if there is one. NULL for a
    // reader that has no folders.
    bool (*find)(void *data, const char *folder, const char *ending, Buffer *name);
} FileReader;

// A FileReader's `read` for the disk; it ignores `data`. It takes only regular files, since a pipe
// or a device may never end.
bool file_read_disk(void *data, const char *path, size_t limit, Buffer *contents, Error *error);

// A FileReader's `find` for the disk, by the order of bytes. A folder that cannot be read is empty.
bool file_find_disk(void *data, const char *folder, const char *ending, Buffer *name);

// Refuses every file: a recording from elsewhere must not make us read this machine's.
extern const FileReader no_files;

// Reads through `reader`, or straight from the disk if that is NULL. The error names the path.
bool file_read(const FileReader *reader, const char *path, size_t limit, Buffer *contents,
               Error *error);
// file_read and then file_decode, into an empty buffer.
bool file_read_text(const FileReader *reader, const char *path, size_t limit, Buffer *text,
                    Error *error);

// Completes `path`, which is empty or a folder and a slash, as the reader's `find` does.
bool file_find(const FileReader *reader, Buffer *path, const char *ending);

// Undoes the ways in which editors save text: UTF-16 becomes UTF-8, a byte order mark goes, and
// every line ends in LF. Data with a NUL in it is refused. Other bytes pass as they are, so that a
// parser can name the place of one that is not UTF-8. After a success `text->bytes` is not NULL.
bool file_decode(Buffer *text, Error *error);

// Writes the path of `name`, found relative to the file at `beside`. Backslashes in `name` count as
// slashes.
void file_beside(const char *beside, const char *name, Buffer *path);
