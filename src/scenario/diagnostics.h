// Everything that loading found wrong with a scenario, for those who want more than the first
// error.
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"

enum { MAX_DIAGNOSTICS = 1000 }; // of each severity; loading stops at that many errors

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

typedef struct {
    Severity severity;
    const char *file;      // NULL for text that has no name
    uint32_t line, column; // 0 if the fault has no place in the file
    const char *path;      // in the document; "" for the whole of it
    const char *message;
    Advice advice; // that the message gives
} Diagnostic;

// A zeroed list is empty.
typedef struct {
    ARRAY(Diagnostic) list;
    uint32_t errors, warnings;
    Arena texts;
} Diagnostics;

// Copies the texts. False when memory runs out.
bool diagnostics_add(Diagnostics *diagnostics, const Diagnostic *diagnostic);
// By file, line and column.
void diagnostics_sort(Diagnostics *diagnostics);
void diagnostics_free(Diagnostics *diagnostics);

// Appends "file:line:column: path: message", with "warning: " before a warning's path.
void diagnostic_write(const Diagnostic *diagnostic, Buffer *out);
// An object with `file`, `line`, `column`, `path` and `message`.
void diagnostic_write_json(const Diagnostic *diagnostic, Buffer *out);
