// Commands that are printed for the user to paste into a POSIX shell.
#pragma once

#include "base/buffer.h"

// Appends a space and the word, in quotes if the shell would otherwise change it.
void shell_word(Buffer *out, const char *word);
// The same for a file's name, which gets "./" in front if it would be taken for an option.
void shell_path(Buffer *out, const char *path);
