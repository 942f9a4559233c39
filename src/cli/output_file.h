// Where `view`, `export` and `graph` write. A file is replaced whole or not at all, and never if it
// is the input, or a SQLite database that `export` did not write.
#pragma once

#include <stdatomic.h>

#include "cli/cli.h"
#include "export/export.h"
#include "platform/draft.h"

typedef struct {
    Outlet outlet;
    const char *path; // NULL for standard output
    uint64_t bytes;   // written so far
    const atomic_bool *interrupted;
    // Private.
    FILE *stream; // for what cannot be replaced; otherwise NULL, and the draft is used
    Draft draft;
} OutputFile;

// A `path` of NULL or "-" is standard output. After a success the output may not move, and
// must be closed.
bool output_file_open(OutputFile *output, const char *path, const char *input, Error *error);
// In place of the outlet: the file as an empty database, to be closed before the output is. Whoever
// fills it stops once `interrupted` is set.
sqlite3 *output_file_database(OutputFile *output, Error *error);
// Puts the file in place if `whole`, and otherwise removes it. Returns whether it is in place.
bool output_file_close(OutputFile *output, bool whole, Error *error);
// Says what was written, unless that was to standard output; or with an `error`, what went wrong.
ExitStatus output_file_report(const OutputFile *output, const Arguments *arguments,
                              const Error *error);
