// Where `view`, `export` and `graph` write. A file is replaced whole or not at all, and never if it
// is the input or a SQLite database.
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>

#include "cli/cli.h"
#include "export/export.h"

typedef struct {
    Outlet outlet;
    const char *path; // NULL for standard output
    uint64_t bytes;   // written so far
    // Private.
    FILE *stream;
    const atomic_bool *interrupted;
    char target[PATH_MAX];
    char draft[PATH_MAX + sizeof ".12345678"]; // empty if the stream is the thing itself
} Destination;

// A `path` of NULL or "-" is standard output. After a success the destination may not move, and
// must be closed.
bool destination_open(Destination *destination, const char *path, const char *input, Error *error);
// Puts the file in place if `whole`, and otherwise removes it. Returns whether it is in place.
bool destination_close(Destination *destination, bool whole, Error *error);
// Says what was written, unless that was to standard output; or with an `error`, what went wrong.
ExitStatus destination_report(const Destination *destination, const Arguments *arguments,
                              const Error *error);
