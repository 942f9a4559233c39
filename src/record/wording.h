// JSON values as people read them, for the reports of `why`, `diff` and `replay`.
#pragma once

#include "json/json.h"

// Reads JSON that the program wrote. An infinity becomes the text "infinite".
const JsonValue *wording_parse(const char *json, Arena *arena, Error *error);

// Text bare, numbers to 7 digits, a point as (1.5, 2), and null or NULL as "unset".
void wording_value(Buffer *out, const JsonValue *value);

// Appends `pattern`, in which {key} stands for that member of `object`, and {data.key} for a member
// of its member.
void wording_fill(Buffer *out, const JsonValue *object, const char *pattern);
