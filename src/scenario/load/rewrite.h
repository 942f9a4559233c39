// Writes parts of a document again, with some values replaced: a file by its rows, so that the text
// stands alone, and in a command's recorded form an expression over params by its value.
#pragma once

#include "scenario/load/loader.h"

void rewrite_value(Loader *loader, const JsonValue *json, ValueType type, Value value);
// Counts as a value, and is not copied.
void rewrite_text(Loader *loader, const JsonValue *json, const char *text);
// Turns the `file` of an object into `rows`, and drops its `walls`.
void rewrite_file(Loader *loader, const JsonValue *object, const Patch *cells);
// The value is written as this JSON, folded or not.
void rewrite_whole(Loader *loader, const JsonValue *json, const char *text);

// With `fold`, values replace expressions too.
void rewrite_write(const Loader *loader, const JsonValue *json, bool fold, Buffer *out);
// The same with its key, for a member of an object.
void rewrite_write_member(const Loader *loader, const JsonValue *member, bool fold, Buffer *out);
