// A file that appears under its name whole or not at all. It is written beside its place under a
// random name, and then moved there in one step. The functions return 0 or an errno.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    char target[PATH_MAX]; // where the path leads: a link stays, and its file is replaced
    char name[PATH_MAX + sizeof ".12345678"];
    FILE *stream; // while it is open
    bool exists;  // under `name`
} Draft;

// Only chooses the names. Nothing is on the disk until the first write, which may be of no bytes.
void draft_prepare(Draft *draft, const char *path);
// Whether its folder is there and may be written to, so that long work need not be done in vain.
int draft_check(const Draft *draft);
int draft_write(Draft *draft, const void *bytes, size_t size);
// Ends the writing. After this only the move can fail.
int draft_close(Draft *draft);
// Closes it and moves it into place. Without `overwrite`, a file that is there gives EEXIST.
int draft_commit(Draft *draft, bool overwrite);
// Call it last, whatever happened. It removes what is left under the draft's own name.
void draft_discard(Draft *draft);
